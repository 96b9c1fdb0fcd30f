// Random numbers that are the same on every platform, which the standard distributions are not.
#pragma once

#include <cstdint>

namespace mil {

// SplitMix64 (Steele, Lea and Flood, 2014). Every value of `state` is valid, so saving it saves the stream.
struct Random {
  std::uint64_t state = 0;

  std::uint64_t next() {
    std::uint64_t z = state += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  // From 0 to count - 1. The bias is below count / 2^64.
  std::uint64_t below(std::uint64_t count) { return next() % count; }

  // From 0 up to, but not including, 1.
  double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }
};

}  // namespace mil
