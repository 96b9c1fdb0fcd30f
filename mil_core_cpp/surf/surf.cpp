#include "surf/surf.hpp"

#include <stdexcept>
#include <string>

#include "instruction_set.hpp"
#include "surf/descriptor.hpp"
#include "surf/detector.hpp"

namespace mil::surf {

Features extract(const uint8_t* pixels, size_t width, size_t height, size_t max_points) {
  if (width > kLargestSide || height > kLargestSide) {
    throw std::invalid_argument("SURF takes images of at most " + std::to_string(kLargestSide) +
                                " pixels a side");
  }
  thread_local IntegralImage image;
  thread_local Detector detector;

  Features features;
  vectorised([&](auto) {
    image.assign(pixels, static_cast<int>(width), static_cast<int>(height));
    const std::vector<Point> points = detector.detect(image, max_points);
    features.descriptors.resize(points.size() * kDescriptorLength);
    for (Point point : points) {
      point.angle = dominant_angle(image, point);
      float* descriptor = &features.descriptors[features.points.size() * kDescriptorLength];
      if (describe(image, point, descriptor)) features.points.push_back(point);
    }
  });
  features.descriptors.resize(features.points.size() * kDescriptorLength);
  return features;
}

}  // namespace mil::surf
