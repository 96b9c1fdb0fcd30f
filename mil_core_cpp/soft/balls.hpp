// Soft balls on unit descriptors, and the refinement of their centres, radii and votes.
#pragma once

#include <vector>

#include "kernel/distances.hpp"
#include "rows.hpp"

namespace mil {

// A ball's response is 0 outside it and grows towards its centre. On the unit sphere r^2 - |x - c|^2 equals
// 2 (x . c - edge), with edge = 1 - r^2 / 2, so a ball is kept as a centre, an edge and a vote.
class SoftBalls {
 public:
  static constexpr float kSlope = 8;   // response = kSlope * (x . c - edge)
  static constexpr float kPrior = -3;  // log odds of an instance that lies in no ball

  SoftBalls(size_t count, size_t length);

  size_t count() const { return count_; }
  Rows centres() const { return {centres_.data(), count_, length_}; }
  static float response(float dot, float edge) { return std::max(kSlope * (dot - edge), 0.f); }

  // responses[ball * bag.count + i], and each instance's log odds: kPrior plus the weighted votes.
  void respond(Rows bag, float* responses, float* log_odds) const;

  // One Adam step (Kingma and Ba, 2015) up the log likelihood, given its gradient at each instance.
  void refine(Rows bag, const float* responses, const float* gradients);

  // The ball to give up for a new one: an unused one, or a settled one that adds next to nothing; else
  // count().
  size_t weakest() const;
  void replace(size_t ball, const float* centre, float edge, float vote);

  // The running means of centres, Euclidean radii and votes on r^2 - |x - c|^2, which are steadier than the
  // latest.
  void averaged(std::vector<float>& centres, std::vector<float>& radii, std::vector<float>& alphas) const;

  // The quoted names are those in model files, so they cannot change.
  template <class Visit>
  void each_array(Visit visit) {
    visit("centres", centres_), visit("edges", edges_), visit("votes", votes_);
    visit("means", means_), visit("momenta", momenta_), visit("spreads", second_moments_);
    visit("worths", contributions_), visit("ages", ages_);
  }
  void check() const;

 private:
  size_t count_, length_;
  Array<float> centres_, edges_, votes_;
  Array<float> means_, momenta_;  // a row a ball: centre, edge, vote
  Array<float> second_moments_;   // three a ball: mean squared gradient of centre, edge and vote
  Array<float> contributions_;    // mean size of each ball's term in the log odds
  std::vector<std::uint32_t> ages_;
  Array<float> ball_gradient_;
};

}  // namespace mil
