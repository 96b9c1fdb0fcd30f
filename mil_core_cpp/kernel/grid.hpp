// Rounds descriptors to 8 bits, on a grid laid over one bag.
#pragma once

#include "kernel/registers.hpp"

namespace mil {

class Grid {
 public:
  // Centres the grid on the bag, which is not empty, and makes its 255 steps span the widest dimension.
  void fit(Rows bag) {
    middle_.assign(bag[0], bag[1]), rounded_.assign(bag[0], bag[1]);
    float *low = middle_.data(), *high = rounded_.data(), reach = 0;
    for (size_t i = 1; i < bag.count; ++i)
      for (size_t j = 0; j < bag.length; ++j) {
        const float value = bag[i][j];
        low[j] = value < low[j] ? value : low[j], high[j] = value > high[j] ? value : high[j];
      }
    for (size_t j = 0; j < bag.length; ++j) {
      reach = std::max(reach, (high[j] - low[j]) / 2);
      middle_[j] = (low[j] + high[j]) / 2;
    }
    scale_ = kEdge / std::max(reach, 1e-18f);
  }

  // Of a rounded descriptor, in steps: the sum of its values, of their squares, and how far rounding moved
  // it.
  struct Summary {
    float sum, squares, error;
  };

  // Writes the nearest grid point, plus `bias`, to `codes`.
  template <class Set, class Code>
  Summary round(const float* descriptor, int bias, Code* __restrict codes) {
    using Floats = Register<float, Set::kLanes>;
    const size_t length = middle_.size();
    float* const rounded = rounded_.data();
    Floats sum{}, squares{}, error{};
    const auto round_lanes = [&](size_t first, size_t lanes) {
      Floats value{}, middle{};
      std::memcpy(&value, descriptor + first, 4 * lanes), std::memcpy(&middle, &middle_[first], 4 * lanes);
      value = (value - middle) * scale_;
      Floats point = value > -kEdge ? value : -kEdge;
      point = ((point < kEdge ? point : kEdge) + kShift) - kShift;
      sum += point, squares += point * point, error += (value - point) * (value - point);
      std::memcpy(rounded + first, &point, 4 * lanes);
    };
    size_t first = 0;
    for (; first + Set::kLanes <= length; first += Set::kLanes) round_lanes(first, Set::kLanes);
    if (first < length) round_lanes(first, length - first);
    for (size_t j = 0; j < length; ++j) codes[j] = static_cast<Code>(static_cast<int>(rounded[j]) + bias);
    const auto total = [](const Floats& lanes) { return fold<float, Set::kLanes>(lanes, kAdd); };
    return {total(sum), total(squares), std::sqrt(total(error))};
  }

 private:
  static constexpr float kEdge = 127;
  static constexpr float kShift = 0x1.8p23f;  // floats near this are whole, so adding it rounds
  Array<float> middle_, rounded_;
  float scale_ = 1;
};

}  // namespace mil
