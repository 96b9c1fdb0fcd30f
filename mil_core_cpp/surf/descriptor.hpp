// A point's dominant direction, and its 64 values.
#pragma once

#include <array>
#include <cmath>
#include <limits>

#include "surf/wavelets.hpp"

namespace mil::surf {

// The angle of (x, y) in turns, from 0 to 1, right to a quarter of a degree. Unlike atan2, it vectorises.
inline float turns(float x, float y) {
  const float ax = std::abs(x), ay = std::abs(y);
  const float t = (ay - ax) / (ay + ax + std::numeric_limits<float>::min());  // tan(angle - 45 degrees)
  const float quadrant = 0.125f + t * (0.125f + 0.0434f * (1 - std::abs(t)));
  const float half = 0.25f - std::copysign(0.25f - quadrant, x);
  return 0.5f - std::copysign(0.5f - half, y);
}

// The direction of the longest sum of responses within a window of 60 degrees. `point.angle` must be 0.
inline float dominant_angle(const IntegralImage& image, const Point& point) {
  constexpr int kRadius = 6, kSamples = 112;  // The 109 grid points inside that radius, and 3 of no weight.
  constexpr int kBins = 72, kWindow = kBins / 6;
  static const auto pattern = [] {
    Pattern<kSamples> disc;
    int count = 0;
    for (int y = -kRadius; y <= kRadius; ++y) {
      for (int x = -kRadius; x <= kRadius; ++x) {
        if (x * x + y * y < kRadius * kRadius) disc.set(count++, x, y, 2.5f);
      }
    }
    return disc;
  }();
  const auto [dx, dy] = sample(image, point, pattern, 4);

  std::array<int, kSamples> bins;
  for (int i = 0; i < kSamples; ++i)
    bins[i] = std::min(static_cast<int>(turns(dx[i], dy[i]) * kBins), kBins - 1);
  std::array<float, kBins + kWindow> bin_x{}, bin_y{};
  for (int i = 0; i < kSamples; ++i) {
    bin_x[bins[i]] += dx[i];
    bin_y[bins[i]] += dy[i];
  }
  std::copy_n(bin_x.begin(), kWindow, bin_x.begin() + kBins);
  std::copy_n(bin_y.begin(), kWindow, bin_y.begin() + kBins);

  std::array<float, kBins> sum_x{}, sum_y{}, length;
  for (int offset = 0; offset < kWindow; ++offset) {
    for (int bin = 0; bin < kBins; ++bin) {
      sum_x[bin] += bin_x[bin + offset];
      sum_y[bin] += bin_y[bin + offset];
    }
  }
  for (int bin = 0; bin < kBins; ++bin) length[bin] = sum_x[bin] * sum_x[bin] + sum_y[bin] * sum_y[bin];
  const auto best = std::max_element(length.begin(), length.end()) - length.begin();
  return std::atan2(sum_y[best], sum_x[best]);
}

// Writes the sums of dx, dy, |dx| and |dy| in each of 4 x 4 cells of 5 x 5 samples, scaled to unit length.
// Returns false if every response is zero.
inline bool describe(const IntegralImage& image, const Point& point, float* descriptor) {
  constexpr int kCells = 16, kInCell = 25;
  static const auto pattern = [] {
    Pattern<kCells * kInCell> square;  // The cell varies fastest, so the cells are summed side by side.
    for (int i = 0; i < kInCell; ++i) {
      for (int cell = 0; cell < kCells; ++cell) {
        square.set(i * kCells + cell, cell % 4 * 5 + i % 5 - 9.5f, cell / 4 * 5 + i / 5 - 9.5f, 3.3f);
      }
    }
    return square;
  }();
  const auto [dx, dy] = sample(image, point, pattern, 2);

  std::array<std::array<float, kCells>, 4> sums{};
  for (int first = 0; first < kCells * kInCell; first += kCells) {
#pragma GCC unroll 1
    for (int cell = 0; cell < kCells; ++cell) {
      sums[0][cell] += dx[first + cell];
      sums[1][cell] += dy[first + cell];
      sums[2][cell] += std::abs(dx[first + cell]);
      sums[3][cell] += std::abs(dy[first + cell]);
    }
  }
  float squares = 0;
  for (int i = 0; i < kDescriptorLength; ++i) {
    descriptor[i] = sums[i % 4][i / 4];
    squares += descriptor[i] * descriptor[i];
  }
  if (squares == 0) return false;
  const float gain = 1 / std::sqrt(squares);
  for (int i = 0; i < kDescriptorLength; ++i) descriptor[i] *= gain;
  return true;
}

}  // namespace mil::surf
