// The Fast-Hessian detector: maxima, over position and scale, of a Hessian made of box filters.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <tuple>
#include <vector>

#include "surf/integral_image.hpp"
#include "surf/surf.hpp"

namespace mil::surf {

// Holds its buffers between images.
class Detector {
 public:
  // The strongest points, strongest first, with no angle yet.
  std::vector<Point> detect(const IntegralImage& image, size_t max_points) {
    found_.clear();
    for (int octave = 0; octave < kOctaves; ++octave) {
      step_ = 1 << octave;
      columns_ = (image.width() + step_ - 1) / step_;
      rows_ = (image.height() + step_ - 1) / step_;
      for (int layer = 0; layer < kLayers; ++layer) fill(image, layer);
      for (int layer = 1; layer + 1 < kLayers; ++layer) find_maxima(image, layer);
    }
    const auto last = found_.begin() + std::min(max_points, found_.size());
    const auto stronger = [](const Point& a, const Point& b) {
      return std::tie(b.response, a.y, a.x, a.scale) < std::tie(a.response, b.y, b.x, b.scale);
    };
    std::nth_element(found_.begin(), last, found_.end(), stronger);
    std::sort(found_.begin(), last, stronger);
    return {found_.begin(), last};
  }

 private:
  static constexpr int kOctaves = 4;
  static constexpr int kLayers = 4;
  static constexpr float kCrossWeight = 0.9f;   // Balances the box filters' Dxy against their Dxx and Dyy.
  static constexpr float kScalePerLobe = 0.4f;  // The 9 x 9 filter, whose lobes are 3 wide, has scale 1.2.
  static constexpr float kThreshold = 0.1f;     // Just above a camera's noise, so plain scenes give points.

  // A third of the filter's side: the sides are 9, 15, 21, 27, then 15, 27, 39, 51, and so on.
  float lobe(float layer) const { return 2 * step_ * (layer + 1) + 1; }

  // The samples from `first` up to `end` are those at which a layer's filter lies inside the image.
  int first(int layer) const { return (static_cast<int>(lobe(layer)) * 3 / 2 + step_ - 1) / step_; }
  int end(int layer, int side) const {
    return (side - static_cast<int>(lobe(layer)) * 3 / 2 + step_ - 1) / step_;
  }

  // Each filter is separable, so its rows are combined once for a whole row of samples.
  void fill(const IntegralImage& image, int layer) {
    const int l = static_cast<int>(lobe(layer)), reach = 3 * l / 2, middle = l / 2, stride = image.stride();
    const int step = step_, left = first(layer), right = end(layer, image.width());
    const float per_area = 1.0f / (9.0f * l * l);
    layers_[layer].resize(static_cast<size_t>(rows_) * columns_);
    combined_.resize(3 * static_cast<size_t>(stride));
    uint32_t *xx = combined_.data(), *yy = xx + stride, *xy = yy + stride;

    for (int row = left; row < end(layer, image.height()); ++row) {
      const auto sums = [&](int offset) { return image.row(row * step + offset); };
      const uint32_t *a = sums(l), *b = sums(1 - l);
      for (int x = 0; x < stride; ++x) xx[x] = a[x] - b[x];
      const uint32_t *c = sums(reach + 1), *d = sums(-reach), *e = sums(middle + 1), *f = sums(-middle);
      for (int x = 0; x < stride; ++x) yy[x] = c[x] - d[x] - 3 * (e[x] - f[x]);
      const uint32_t *g = sums(l + 1), *h = sums(1), *i = sums(0), *j = sums(-l);
      for (int x = 0; x < stride; ++x) xy[x] = g[x] - h[x] - i[x] + j[x];

      float* responses = layers_[layer].data() + static_cast<size_t>(row) * columns_;
      for (int column = left; column < right; ++column) {
        const ptrdiff_t x = static_cast<ptrdiff_t>(column) * step;
        const float dxx =
            signed_sum(xx[x + reach + 1] - xx[x - reach] - 3 * (xx[x + middle + 1] - xx[x - middle]));
        const float dyy = signed_sum(yy[x + l] - yy[x + 1 - l]);
        const float dxy = signed_sum(xy[x + l + 1] - xy[x + 1] - xy[x] + xy[x - l]) * kCrossWeight;
        responses[column] = (dxx * dyy - dxy * dxy) * (per_area * per_area);
      }
    }
  }

  void find_maxima(const IntegralImage& image, int layer) {
    const int left = first(layer + 1) + 1, right = end(layer + 1, image.width()) - 1;
    const ptrdiff_t down = columns_;
    rivals_.resize(columns_);
    float* rivals = rivals_.data();
    for (int row = left; row < end(layer + 1, image.height()) - 1; ++row) {
      const float* own = layers_[layer].data() + row * down;
      // Samples that come later only have to be equalled, so that two equal neighbours give one point.
      for (ptrdiff_t x = left; x < right; ++x) {
        const float* p = own + x;
        const float earlier = larger(larger(p[-down - 1], p[-down]), larger(p[-down + 1], p[-1]));
        const float later = larger(larger(p[1], p[down - 1]), larger(p[down], p[down + 1]));
        rivals[x] = larger(larger(earlier * kJustAboveOne, later), kThreshold);
      }
      for (int x = left; x < right; ++x) {
        if (own[x] < rivals[x]) continue;
        if (const auto point = refine(layer, row, x)) found_.push_back(*point);
      }
    }
  }

  // The peak of the quadratic through a sample's 3 x 3 x 3 neighbourhood, if the sample is its maximum.
  std::optional<Point> refine(int layer, int row, int column) const {
    const auto at = [&](int x, int y, int s) {
      return layers_[layer + s][static_cast<size_t>(row + y) * columns_ + column + x];
    };
    const float peak = at(0, 0, 0);
    float rival = 0;
    for (int y = -1; y <= 1; ++y) {
      for (int x = -1; x <= 1; ++x) rival = larger(rival, larger(at(x, y, -1), at(x, y, 1)));
    }
    if (rival >= peak) return {};

    const auto slope = [&](int x, int y, int s) { return (at(x, y, s) - at(-x, -y, -s)) / 2.0; };
    const auto bend = [&](int x, int y, int s) { return at(x, y, s) - 2.0 * peak + at(-x, -y, -s); };
    const double gx = slope(1, 0, 0), gy = slope(0, 1, 0), gs = slope(0, 0, 1);
    const double xx = bend(1, 0, 0), yy = bend(0, 1, 0), ss = bend(0, 0, 1);
    const double xy = (bend(1, 1, 0) - bend(1, -1, 0)) / 4, xs = (bend(1, 0, 1) - bend(1, 0, -1)) / 4,
                 ys = (bend(0, 1, 1) - bend(0, 1, -1)) / 4;
    // Cramer's rule; a to f are the cofactors of the symmetric matrix.
    const double a = yy * ss - ys * ys, b = xs * ys - xy * ss, c = xy * ys - xs * yy;
    const double d = xx * ss - xs * xs, e = xy * xs - xx * ys, f = xx * yy - xy * xy;
    const double determinant = xx * a + xy * b + xs * c;
    if (determinant == 0) return {};
    const float x = -(a * gx + b * gy + c * gs) / determinant, y = -(b * gx + d * gy + e * gs) / determinant,
                s = -(c * gx + e * gy + f * gs) / determinant;
    if (std::max({std::abs(x), std::abs(y), std::abs(s)}) > 1) return {};
    return Point{(column + x) * step_, (row + y) * step_, kScalePerLobe * lobe(layer + s), 0, peak};
  }

  static constexpr float kJustAboveOne = 1 + 0x1p-23f;
  static float larger(float a, float b) { return a > b ? a : b; }

  int step_ = 1, columns_ = 0, rows_ = 0;  // The sampling grid of the current octave.
  std::array<std::vector<float>, kLayers> layers_;
  std::vector<uint32_t> combined_;
  std::vector<float> rivals_;
  std::vector<Point> found_;
};

}  // namespace mil::surf
