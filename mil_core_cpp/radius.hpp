// The best radius of a ball: the search that the online and the batch learner share.
#pragma once

#include <limits>

#include "kernel/distances.hpp"
#include "kernel/registers.hpp"

namespace mil {

constexpr float kFar = std::numeric_limits<float>::max();  // the distance to an empty bag

// The Euclidean distance from each centre to its nearest instance.
inline void bag_distances(Rows centres, Rows bag, float* out) {
  nearest(centres, bag, out);
  for (size_t c = 0; c < centres.count; ++c) out[c] = std::min(std::sqrt(out[c]), kFar);
}

// Balls are stored in groups as wide as the widest register: entry 0 of each ball, then entry 1, and so on.
constexpr size_t kGroup = 16;
constexpr size_t interleaved(size_t ball, size_t entry, size_t entries) {
  return (ball / kGroup * entries + entry) * kGroup + ball % kGroup;
}

// Maximises the distribution accuracy of kLanes balls at once. Give it each ball's bags from the nearest to
// the farthest, with the weights of negative bags negated. A ball then gains the sum of the weights that it
// holds.
template <int kLanes>
struct RadiusSearch {
  using Floats = Register<float, kLanes>;

  Floats gain{};                  // of the best radius, over a ball that holds nothing
  Floats inside{};                // the farthest bag that the best radius holds, or 0
  Floats outside = Floats{} - 1;  // the nearest that it does not

  void add(const Floats& distance, const Floats& weight) {
    // A radius cannot part bags at one distance, nor hold an empty one. The smallest best radius wins.
    const Floats candidate = distance > last_ ? sum_ : -kFar;
    const auto better = candidate > bar_;
    bar_ = better ? candidate : bar_;
    inside = better ? last_ : inside, outside = better ? distance : outside;
    sum_ += weight, last_ = distance;
  }

  // Call once, after the last bag. The radius lies midway between `inside` and `outside`.
  void finish(Floats& radius) {
    add(Floats{} + kFar, Floats{});
    gain = bar_;
    radius = outside < kFar ? (inside + outside) / 2 : inside;
    radius = radius < outside ? radius : inside;
  }

 private:
  Floats sum_{}, last_{}, bar_ = Floats{} - kFar;
};

}  // namespace mil
