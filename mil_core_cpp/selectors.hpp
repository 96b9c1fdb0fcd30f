// Table III: pools of balls, each of which answers with its best ball and replaces its worst.
#pragma once

#include "balls.hpp"
#include "cache.hpp"

namespace mil {

// All pools share their arrays, so that one pass of the kernel measures a bag for every ball.
class Selectors {
 public:
  // The weight that a ball starts with as both right and wrong. From 0, one bag would make it perfect.
  static constexpr double kPrior = 1;

  Selectors(size_t count, size_t pool, size_t history, size_t length)
      : pool_(pool),
        stride_(round_up(pool, kGroup)),
        length_(length),
        balls_(count * stride_, history),
        centres_(count * pool * length),
        distances_(count * pool + kGroup),
        right_(count * pool, kPrior),
        wrong_(count * pool, kPrior),
        sleep_(count * pool),
        chosen_(count) {}

  size_t count() const { return chosen_.size(); }
  const float* centre(size_t selector) const {
    return &centres_[(selector * pool_ + chosen_[selector]) * length_];
  }
  float radius(size_t selector) const { return balls_.radii[selector * stride_ + chosen_[selector]]; }

  // Gives every ball its first centre.
  void fill(const Cache& cache, Random& random) {
    for (size_t ball = 0; ball < sleep_.size(); ++ball)
      std::copy_n(cache.draw(random), length_, &centres_[ball * length_]);
  }

  // Makes `bag` the one that `learn` uses.
  void measure(Rows bag) { bag_distances({centres_.data(), sleep_.size(), length_}, bag, distances_.data()); }

  // The learning principle. Returns whether the selector now classifies the bag rightly.
  template <class Set>
  bool learn(size_t selector, bool positive, float weight, const Cache& cache, Random& random) {
    const size_t first = selector * pool_;
    const float *distances = &distances_[first], *radii = &balls_.radii[selector * stride_];
    for (size_t i = 0; i < pool_; i += Set::kLanes)
      balls_.learn<Set::kLanes>(selector * stride_ + i, distances + i, positive ? weight : -weight);

    size_t best = chosen_[selector], worst = pool_;
    double least = 2, most = -1;
    for (size_t i = 0; i < pool_; ++i) {
      const size_t ball = first + i;
      ((distances[i] <= radii[i]) == positive ? right_ : wrong_)[ball] += weight;
      if (sleep_[ball] > 0 && --sleep_[ball] > 0) continue;
      const double error = wrong_[ball] / (right_[ball] + wrong_[ball]);
      if (error < least) least = error, best = i;
      if (error >= most) most = error, worst = i;
    }
    chosen_[selector] = best;
    if (worst != pool_ && worst != best) {
      std::copy_n(cache.draw(random), length_, &centres_[(first + worst) * length_]);
      balls_.forget(selector * stride_ + worst);
      right_[first + worst] = wrong_[first + worst] = kPrior, sleep_[first + worst] = pool_ / 2;
    }
    return (distances[best] <= radii[best]) == positive;
  }

  template <class Visit>
  void each_array(Visit visit) {
    balls_.each_array(visit);
    visit("centres", centres_), visit("ball_right", right_), visit("ball_wrong", wrong_);
    visit("sleep", sleep_), visit("chosen", chosen_);
  }

  void check() const {
    balls_.check();
    require(all_usable(centres_.data(), centres_.size()), "a centre is not finite");
    for (size_t ball = 0; ball < sleep_.size(); ++ball)
      require(right_[ball] > 0 && wrong_[ball] > 0 && right_[ball] + wrong_[ball] < 1e100,
              "a ball's error is impossible");
    for (const auto ball : chosen_)
      require(ball < pool_, "a selector has chosen a ball that it does not have");
  }

 private:
  size_t pool_, stride_, length_;
  Balls balls_;
  Array<float> centres_, distances_;
  Array<double> right_, wrong_;
  Array<std::uint32_t> sleep_, chosen_;
};

}  // namespace mil
