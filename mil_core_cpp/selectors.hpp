// Table III: pools of balls, each of which answers with its best ball and replaces its worst.
#pragma once

#include "balls.hpp"
#include "cache.hpp"

namespace mil {

// All pools share their arrays, so that one pass of the kernel measures a bag for every ball.
class Selectors {
 public:
  Selectors(size_t count, size_t pool, size_t history, size_t length)
      : pool_(pool),
        stride_(round_up(pool, kGroup)),
        length_(length),
        balls_(count * stride_, history),
        centres_(count * pool * length),
        distances_(count * pool + kGroup),
        right_(count * pool),
        wrong_(count * pool),
        filled_(count),
        chosen_(count) {}

  size_t count() const { return chosen_.size(); }
  const float* centre(size_t selector) const {
    return &centres_[(selector * pool_ + chosen_[selector]) * length_];
  }
  float radius(size_t selector) const { return balls_.radii[selector * stride_ + chosen_[selector]]; }

  // Makes `bag` the one that `learn` uses. A pool starts with one ball and gains one with each bag, because
  // filling it at once would take all its centres from the first positive bag.
  void measure(Rows bag, const Cache& cache, Random& random) {
    for (size_t selector = 0; selector < count(); ++selector)
      if (filled_[selector] == 0) renew(selector, filled_[selector]++, cache.draw(random));
    bag_distances({centres_.data(), right_.size(), length_}, bag, distances_.data());
  }

  // The learning principle. Returns whether the selector now classifies the bag rightly.
  template <class Set>
  bool learn(size_t selector, bool positive, float weight, const Cache& cache, Random& random) {
    const size_t filled = filled_[selector];
    const float *distances = &distances_[selector * pool_], *radii = &balls_.radii[selector * stride_];
    double *right = &right_[selector * pool_], *wrong = &wrong_[selector * pool_];

    for (size_t i = 0; i < filled; i += Set::kLanes)
      balls_.learn<Set::kLanes>(selector * stride_ + i, distances + i, positive ? weight : -weight);
    for (size_t i = 0; i < filled; ++i) {
      const double earned = (distances[i] <= radii[i]) == positive ? weight : 0;
      right[i] += earned, wrong[i] += weight - earned;
    }

    // The best has the lowest error if the bags that came before a ball count as half right and half wrong.
    // By its own bags alone, a new ball would win with its first.
    const size_t best = last_highest(filled, [&](size_t i) { return right[i] - wrong[i]; });
    const size_t worst =
        filled < pool_ ? filled_[selector]++
                       : last_highest(pool_, [&](size_t i) { return wrong[i] / (right[i] + wrong[i]); });
    chosen_[selector] = best;
    if (worst != best) renew(selector, worst, cache.draw(random));
    return (distances[best] <= radii[best]) == positive;
  }

  template <class Visit>
  void each_array(Visit visit) {
    balls_.each_array(visit);
    visit("centres", centres_), visit("ball_right", right_), visit("ball_wrong", wrong_);
    visit("filled", filled_), visit("chosen", chosen_);
  }

  void check() const {
    balls_.check();
    require(all_usable(centres_.data(), centres_.size()), "a centre is not finite");
    for (size_t ball = 0; ball < right_.size(); ++ball)
      require(right_[ball] >= 0 && wrong_[ball] >= 0 && right_[ball] + wrong_[ball] < 1e100,
              "a ball's error is impossible");
    for (size_t selector = 0; selector < count(); ++selector)
      require(filled_[selector] <= pool_ && chosen_[selector] < pool_,
              "a selector names a ball that it does not have");
  }

 private:
  template <class Value>
  static size_t last_highest(size_t count, Value value) {
    size_t found = 0;
    double highest = value(0);
    for (size_t i = 1; i < count; ++i)
      if (const double candidate = value(i); candidate >= highest) highest = candidate, found = i;
    return found;
  }

  void renew(size_t selector, size_t ball, const float* centre) {
    std::copy_n(centre, length_, &centres_[(selector * pool_ + ball) * length_]);
    balls_.forget(selector * stride_ + ball);
    right_[selector * pool_ + ball] = wrong_[selector * pool_ + ball] = 0;
  }

  size_t pool_, stride_, length_;
  Balls balls_;
  Array<float> centres_, distances_;
  Array<double> right_, wrong_;           // the weight that each ball has classified so
  Array<std::uint32_t> filled_, chosen_;  // for each pool, how many balls it has and which is its best
};

}  // namespace mil
