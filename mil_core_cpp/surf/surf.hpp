// SURF, from Bay, Tuytelaars and Van Gool, "SURF: Speeded Up Robust Features", ECCV 2006.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace mil::surf {

constexpr int kDescriptorLength = 64;
constexpr int kLargestSide = 16384;

struct Point {
  float x, y;      // Whole coordinates are the centres of pixels.
  float scale;     // The deviation of the Gaussian that the box filters stand for.
  float angle;     // Radians, from the x axis towards the y axis.
  float response;  // The determinant of the Hessian.
};

struct Features {
  std::vector<Point> points;       // Strongest first.
  std::vector<float> descriptors;  // kDescriptorLength values of unit length for each point.
};

// The `max_points` strongest points of a row-major grey image. Throws std::invalid_argument if a side is
// longer than kLargestSide. Any number of threads may call it at once.
Features extract(const uint8_t* pixels, size_t width, size_t height, size_t max_points);

}  // namespace mil::surf
