// What boosting yields: balls that vote +alpha for a bag with an instance inside, and -alpha otherwise.
#pragma once

#include <vector>

namespace mil {

struct StrongClassifier {
  std::vector<float> centres, radii, alphas;

  void add(const float* centre, std::size_t length, float radius, double alpha) {
    centres.insert(centres.end(), centre, centre + length);
    radii.push_back(radius), alphas.push_back(static_cast<float>(alpha));
  }
};

}  // namespace mil
