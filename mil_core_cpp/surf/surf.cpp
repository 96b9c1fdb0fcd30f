#include "surf/surf.hpp"

#include <stdexcept>
#include <string>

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
  image.assign(pixels, static_cast<int>(width), static_cast<int>(height));

  Features features;
  for (Point point : detector.detect(image, max_points)) {
    point.angle = dominant_angle(image, point);
    std::array<float, kDescriptorLength> descriptor;
    if (!describe(image, point, descriptor.data())) continue;
    features.points.push_back(point);
    features.descriptors.insert(features.descriptors.end(), descriptor.begin(), descriptor.end());
  }
  return features;
}

}  // namespace mil::surf
