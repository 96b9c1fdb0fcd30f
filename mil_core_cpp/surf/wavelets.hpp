// Haar wavelet responses at a pattern of samples around a point.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "surf/integral_image.hpp"
#include "surf/surf.hpp"

namespace mil::surf {

// Where to sample, in units of the point's scale and along its own axes, and with what weight.
template <int N>
struct Pattern {
  std::array<float, N> x{}, y{}, weight{};

  void set(int index, float sample_x, float sample_y, float sigma) {
    x[index] = sample_x;
    y[index] = sample_y;
    weight[index] = std::exp(-(sample_x * sample_x + sample_y * sample_y) / (2 * sigma * sigma));
  }
};

// Weighted responses along the point's own axes.
template <int N>
struct Responses {
  std::array<float, N> dx, dy;
};

// `side` is the wavelets' side in units of the scale. A wavelet that leaves the image responds with zero.
// The three loops are apart so that the compiler vectorises each.
template <int N>
Responses<N> sample(const IntegralImage& image, const Point& point, const Pattern<N>& pattern, float side) {
  const int half = std::max(1, static_cast<int>(side * point.scale / 2 + 0.5f));
  const int stride = image.stride(), last_x = image.width() - half, last_y = image.height() - half;
  if (last_x < half || last_y < half) return {};
  const float cos = std::cos(point.angle), sin = std::sin(point.angle);
  const float along = point.scale * cos, across = point.scale * sin;

  // A wavelet's centre is a corner between pixels, and the corner nearest to x is number floor(x + 1).
  const float origin_x = point.x + 1, origin_y = point.y + 1;
  std::array<int, N> corners, inside;
  for (int i = 0; i < N; ++i) {
    const int x = static_cast<int>(origin_x + along * pattern.x[i] - across * pattern.y[i]);
    const int y = static_cast<int>(origin_y + across * pattern.x[i] + along * pattern.y[i]);
    inside[i] = -((x >= half) & (x <= last_x) & (y >= half) & (y <= last_y));
    corners[i] = ((y - half) * stride + x - half) & inside[i];
  }

  const uint32_t *top = image.row(0), *middle = image.row(half), *bottom = image.row(2 * half);
  const ptrdiff_t centre = half, right = 2 * half;
  std::array<uint32_t, N> horizontal, vertical;
  for (int i = 0; i < N; ++i) {
    const uint32_t *t = top + corners[i], *m = middle + corners[i], *b = bottom + corners[i];
    const uint32_t falling = b[right] - t[0], rising = t[right] - b[0];
    horizontal[i] = falling - rising - 2 * (b[centre] - t[centre]);
    vertical[i] = falling + rising - 2 * (m[right] - m[0]);
  }

  Responses<N> responses;
  for (int i = 0; i < N; ++i) {
    const float dx = pattern.weight[i] * signed_sum(horizontal[i] & inside[i]);
    const float dy = pattern.weight[i] * signed_sum(vertical[i] & inside[i]);
    responses.dx[i] = cos * dx + sin * dy;
    responses.dy[i] = cos * dy - sin * dx;
  }
  return responses;
}

}  // namespace mil::surf
