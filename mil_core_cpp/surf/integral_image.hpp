// The summed-area table from which SURF reads every box filter.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace mil::surf {

// row(y)[x] is the sum of the pixels above row y and left of column x. Sums wrap around on large images,
// which is harmless: the difference that gives a box is still right.
class IntegralImage {
 public:
  void assign(const uint8_t* pixels, int width, int height) {
    width_ = width;
    height_ = height;
    sums_.resize(static_cast<size_t>(stride()) * (height + 1));
    std::fill_n(sums_.begin(), stride(), 0);
    for (int y = 0; y < height; ++y, pixels += width) {
      const uint32_t* above = row(y);
      uint32_t* sums = &sums_[static_cast<size_t>(y + 1) * stride()];
      uint32_t running = sums[0] = 0;
      for (int x = 0; x < width; ++x) {
        running += pixels[x];
        sums[x + 1] = above[x + 1] + running;
      }
    }
  }

  int width() const { return width_; }
  int height() const { return height_; }
  int stride() const { return width_ + 1; }
  const uint32_t* row(int y) const { return &sums_[static_cast<size_t>(y) * stride()]; }

 private:
  int width_ = 0;
  int height_ = 0;
  std::vector<uint32_t> sums_;
};

// A signed combination of box sums, taken modulo 2^32, as a number.
inline float signed_sum(uint32_t sum) { return static_cast<float>(static_cast<int32_t>(sum)); }

}  // namespace mil::surf
