// Table II: online MIL weak learners. They are stored and updated side by side, one to a vector lane.
#pragma once

#include "radius.hpp"

namespace mil {

class Balls {
 public:
  Array<float> radii;

  // `count` is a multiple of kGroup.
  Balls(size_t count, size_t history)
      : radii(count), history_(history), distances_(count * history, kFar), weights_(count * history) {}

  void forget(size_t ball) {
    radii[ball] = 0;
    for (size_t slot = 0; slot < history_; ++slot)
      distances_[at(ball, slot)] = kFar, weights_[at(ball, slot)] = 0;
  }

  // The learning principle, for kLanes balls from `first`. `weight` is negated for a negative bag.
  template <int kLanes>
  void learn(size_t first, const float* bag_distances, float weight) {
    using Floats = Register<float, kLanes>;
    float *const distances = &distances_[at(first, 0)], *const weights = &weights_[at(first, 0)];
    const size_t history = history_;

    // Find the lightest bag; among equals, the farthest. Unused slots weigh nothing.
    Floats lightest = Floats{} + kFar, dropped{}, slots{};
    for (size_t slot = 0; slot < history; ++slot, slots += 1) {
      Floats stored;
      load(stored, weights + slot * kGroup);
      kMax(stored, -stored);
      dropped = stored <= lightest ? slots : dropped;
      lightest = stored < lightest ? stored : lightest;
    }
    // The new bag takes its place, unless that is lighter still.
    Floats carried, carried_weight = Floats{} + weight;
    load(carried, bag_distances);
    const auto kept = lightest <= std::fabs(weight);
    carried = kept ? carried : kFar, dropped = kept ? dropped : kFar;

    // One pass closes the gap, sorts the new bag in and searches for the radius.
    RadiusSearch<kLanes> search;
    slots = Floats{};
    for (size_t slot = 0; slot < history; ++slot, slots += 1) {
      Floats distance, stored, next = carried, next_weight = carried_weight;
      load(distance, distances + slot * kGroup), load(stored, weights + slot * kGroup);
      if (slot + 1 < history)
        load(next, distances + (slot + 1) * kGroup), load(next_weight, weights + (slot + 1) * kGroup);
      distance = slots < dropped ? distance : next, stored = slots < dropped ? stored : next_weight;
      const auto swap = carried < distance;
      const Floats near = swap ? carried : distance, near_weight = swap ? carried_weight : stored;
      carried = swap ? distance : carried, carried_weight = swap ? stored : carried_weight;
      store(distances + slot * kGroup, near), store(weights + slot * kGroup, near_weight);
      search.add(near, near_weight);
    }
    Floats radius;
    search.finish(radius);
    store(&radii[first], radius);
  }

  template <class Visit>
  void each_array(Visit visit) {
    visit("radii", radii), visit("history_distances", distances_), visit("history_weights", weights_);
  }

  void check() const {
    const auto length = [](float value) { return value >= 0 && value <= kFar; };
    require(std::all_of(radii.begin(), radii.end(), length), "a radius is negative or not finite");
    require(std::all_of(distances_.begin(), distances_.end(), length),
            "a distance is negative or not finite");
    require(all_usable(weights_.data(), weights_.size()), "a weight is not finite");
  }

 private:
  size_t at(size_t ball, size_t slot) const { return interleaved(ball, slot, history_); }

  size_t history_;
  Array<float> distances_, weights_;  // each ball's bags, from the nearest to the farthest
};

}  // namespace mil
