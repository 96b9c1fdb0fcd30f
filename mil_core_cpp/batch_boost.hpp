// AdaBoost over balls centred on positive instances (Auer and Ortner, "A Boosting Approach to Multiple
// Instance Learning", ECML 2004).
#pragma once

#include <cstdint>

#include "radius.hpp"
#include "strong_classifier.hpp"

namespace mil {

class BatchBoost {
 public:
  // Draws at most `candidates` centres from the bags marked in `sources` and ranks all bags by their distance
  // from each. That takes 8 bytes for each candidate and bag; the bags themselves are not kept.
  BatchBoost(const std::vector<Rows>& bags, const std::vector<bool>& sources, size_t candidates,
             std::uint64_t seed);

  // Labels are 1, 0, or -1 to leave a bag out; only candidates from bags labelled 1 are used. Each round adds
  // the best ball among a random `share` of them, with `rate` times AdaBoost's alpha.
  StrongClassifier fit(const std::vector<int>& labels, size_t rounds, std::uint64_t seed, double share,
                       double rate) const;

  size_t length() const { return length_; }

 private:
  void draw_centres(const std::vector<Rows>& bags, const std::vector<bool>& sources, size_t candidates,
                    std::uint64_t seed);
  void rank_bags(const std::vector<Rows>& bags);
  void search_group(size_t first, const float* weights, float* gains) const;
  float radius(size_t candidate, const std::vector<int>& labels, const float* weights) const;
  size_t at(size_t candidate, size_t rank) const { return interleaved(candidate, rank, bags_); }

  size_t bags_, length_;
  Array<float> centres_;
  std::vector<size_t> origins_;  // the bag of each centre
  Array<float> distances_;       // for each candidate, from its nearest bag to its farthest
  Array<std::int32_t> order_;    // which bags those are
};

}  // namespace mil
