// The score above which a bag is positive, which the learner sets for itself.
#pragma once

#include <vector>

#include "soft/balls.hpp"

namespace mil {

class Threshold {
 public:
  // Where false alarms balance misses on the replayed bags.
  float balance() const { return values_[kBalance]; }
  void adjust(float excess_alarms) {
    values_[kBalance] = std::max(balance() + kRate * excess_alarms, kLowest);
  }

  // Replayed bags are cut down and already learned, so new and whole negative bags can score far higher.
  void add_negative(float score) {
    const float count = values_[kCount] = std::min(values_[kCount] + 1, kRecent);
    values_[kMean] += (score - values_[kMean]) / count;
    values_[kDeviation] += (std::fabs(score - values_[kMean]) - values_[kDeviation]) / count;
  }

  float value() const {
    return values_[kCount] ? std::max(balance(), values_[kMean] + kMargin * values_[kDeviation]) : balance();
  }

  template <class Visit>
  void each_array(Visit visit) {
    visit("threshold", values_);
  }
  void check() const {
    require(all_usable(values_.data(), kValues) && values_[kCount] >= 0, "the threshold is not usable");
  }

 private:
  enum Value { kBalance, kCount, kMean, kDeviation, kValues };  // the last three are of new negative bags
  static constexpr float kRate = 0.02f;
  static constexpr float kLowest = SoftBalls::kPrior / 2;  // it must take a vote to make a bag positive
  static constexpr float kRecent = 50, kMargin = 2;        // bags, and mean absolute deviations

  std::vector<float> values_ = std::vector<float>(kValues);
};

}  // namespace mil
