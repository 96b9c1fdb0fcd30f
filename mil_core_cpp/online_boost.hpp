// Table I: Oza and Russell's online boosting, over selectors of balls.
#pragma once

#include "selectors.hpp"
#include "strong_classifier.hpp"

namespace mil {

class OnlineBoost {
 public:
  // Throws std::invalid_argument if a size is beyond the limits.
  struct Sizes {
    Sizes(long long length, long long selectors, long long balls, long long history, long long cache);
    size_t length, selectors, balls, history, cache;
  };

  // Each selector starts with the weight `prior` as both right and wrong. From the paper's 0, a few
  // consecutive frames would take nearly all the weight from the selectors that follow.
  static constexpr double kPrior = 2000;

  OnlineBoost(const Sizes& sizes, std::uint64_t seed, double prior = kPrior);

  // Returns whether it learned from the bag, which it cannot before the first positive instance.
  bool update(Rows bag, bool positive);
  StrongClassifier strong() const;

  // Calls visit(name, array) for everything that learning changes. No array ever changes its size.
  template <class Visit>
  void each_array(Visit visit) {
    std::array<std::uint64_t, 1> random{random_.state};
    visit("random", random), visit("selector_right", right_), visit("selector_wrong", wrong_);
    random_.state = random[0];
    cache_.each_array(visit), selectors_.each_array(visit);
  }

  // Throws std::invalid_argument unless the arrays hold a state from which learning can go on.
  void check() const;

 private:
  size_t length_;
  Random random_;
  Cache cache_;
  Selectors selectors_;
  Array<double> right_, wrong_;
};

}  // namespace mil
