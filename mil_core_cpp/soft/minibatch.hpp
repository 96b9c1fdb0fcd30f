// A few bags as one step of learning sees them, and the weight that each instance gets.
#pragma once

#include <vector>

#include "soft/memory.hpp"

namespace mil {

constexpr size_t kWitnesses = 8;  // the highest instances of a bag, which decide its label
constexpr float kWitnessWeight = 4, kNegativeWeight = 1, kRestWeight = 0.3f;
constexpr float kTargetWeight = 48;  // shared by a bag's positives, so a glimpse counts like a full view
constexpr float kOpenOdds = 2;  // during the warm-up, the log odds that a bag's label gives each instance
// Labelled positives are the easy ones, a target well in view, so the threshold leans towards finding it.
constexpr float kMissCost = 6;
constexpr size_t kScored = 4;  // a bag's score is the mean log odds of this many best instances

inline float logistic(float log_odds) { return 1 / (1 + std::exp(-std::clamp(log_odds, -30.f, 30.f))); }

struct Minibatch {
  Array<float> values, responses, log_odds;
  std::vector<std::int8_t> marks;
  std::vector<float> prior_logits;  // added to the log odds in ranking; 0 except in a bag with no marks
  // Of the log likelihood by each instance's log odds. Its size is boosting's weight of the instance.
  std::vector<float> gradients;
  std::vector<size_t> ends;  // where each bag ends
  std::vector<std::uint32_t> order;

  size_t size() const { return ends.empty() ? 0 : ends.back(); }

  // Leaves in `order` the instances from `first` to `last` with this mark, the `best` highest in front.
  void rank(size_t first, size_t last, Mark mark, size_t best) {
    order.clear();
    for (size_t i = first; i < last; ++i)
      if (marks[i] == mark) order.push_back(i);
    std::partial_sort(
        order.begin(), order.begin() + std::min(best, order.size()), order.end(), [&](auto a, auto b) {
          return std::pair(log_odds[a] + prior_logits[a], b) > std::pair(log_odds[b] + prior_logits[b], a);
        });
  }

  // The score that the ranked instances would give a bag.
  float score() const {
    const size_t count = std::min(kScored, order.size());
    float total = 0;
    for (size_t place = 0; place < count; ++place) total += log_odds[order[place]];
    return total / count;
  }

  // Sets the gradients. Returns by how much false alarms outweigh misses at this threshold.
  // With `warm_up` near 1, every instance of a bag without marks counts as weakly positive instead, which
  // keeps the first balls from choosing their own witnesses.
  float weigh(float threshold, float warm_up) {
    const auto set_gradient = [&](size_t i, bool positive, float weight) {
      gradients[i] = weight * (positive - logistic(log_odds[i]));
    };
    float alarms = 0, misses = 0;
    size_t first = 0, negative_bags = 0, positive_bags = 0;
    std::fill_n(gradients.begin(), size(), 0.f);
    for (const size_t last : ends) {
      // A negative bag is wrong by its highest instances, so they count most.
      rank(first, last, kNegative, kWitnesses);
      for (size_t place = 0; place < order.size(); ++place)
        set_gradient(order[place], false, place < kWitnesses ? kWitnessWeight : kNegativeWeight);
      if (!order.empty()) alarms += logistic(score() - threshold), ++negative_bags;

      rank(first, last, kPositive, kScored);
      for (const size_t i : order) set_gradient(i, true, kTargetWeight / std::max(order.size(), kScored));
      if (order.empty()) {
        // With no marks, the highest instances stand for the target. The rest count a little against, so that
        // the part which every positive bag shows wins over whatever often comes with it.
        rank(first, last, kUnknown, 2 * kWitnesses);
        const size_t few = std::min(kWitnesses, (order.size() + 3) / 4);
        for (size_t place = 0; place < order.size(); ++place) {
          const size_t i = order[place];
          set_gradient(i, place < few,
                       place < few              ? kWitnessWeight
                       : place < 2 * kWitnesses ? 0
                                                : kRestWeight);
          gradients[i] += warm_up * (1 - logistic(log_odds[i] + kOpenOdds) - gradients[i]);
        }
      }
      if (!order.empty()) misses += logistic(threshold - score()), ++positive_bags;
      first = last;
    }
    return negative_bags && positive_bags ? alarms / negative_bags - kMissCost * misses / positive_bags : 0;
  }
};

}  // namespace mil
