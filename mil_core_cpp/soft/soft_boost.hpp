// Online boosting of soft balls, with every ball corrected at every step and old bags replayed.
#pragma once

#include "soft/balls.hpp"
#include "soft/memory.hpp"
#include "soft/minibatch.hpp"
#include "soft/threshold.hpp"
#include "strong_classifier.hpp"

namespace mil {

class SoftBoost {
 public:
  struct Sizes {
    Sizes(long long length, long long selectors, long long balls);
    size_t length, selectors, balls;
  };

  // What is added to each unit descriptor before a step, so that the balls hold more than they were shown.
  struct Augmentation {
    float noise;   // the length of a random vector
    float mixing;  // the largest share of a random negative instance, which stands for another background
  };

  SoftBoost(const Sizes& sizes, const Augmentation& augmentation, std::uint64_t seed);

  // `marks` has one Mark an instance. A positive bag with none marked positive holds the target somewhere.
  // There, `prior_logits` count towards making each instance one of those that stand for it.
  // Returns whether it learned from the bag.
  bool update(Rows bag, bool positive, const std::int8_t* marks, const float* prior_logits);

  StrongClassifier strong() const;
  float threshold() const { return threshold_.value(); }

  template <class Visit>
  void each_array(Visit visit) {
    balls_.each_array(visit);
    marked_.each_array("marked", visit), open_.each_array("open", visit),
        negative_.each_array("negative", visit);
    threshold_.each_array(visit), visit("counters", counters_);
  }
  // Throws unless restored arrays are safe to go on from.
  void check() const;

 private:
  enum Counter { kRandom, kSteps, kNegativeRun, kCounters };

  Rows instances() const { return {batch_.values.data(), batch_.size(), sizes_.length}; }
  void reserve(size_t instances);
  void respond();
  void admit(Rows bag, bool positive, const std::int8_t* marks, const float* prior_logits);
  void thin(size_t rows, bool open, Random& random);
  void recall(const Memory& memory, Random& random);
  void augment(Random& random);
  void step(bool may_select, Random& random);
  void select(size_t ball, Random& random);

  Sizes sizes_;
  float mixing_;
  SoftBalls balls_;
  Memory marked_, open_, negative_;  // positive bags with and without marks, and negative bags
  Threshold threshold_;
  std::vector<std::uint64_t> counters_;

  Minibatch batch_;
  Array<float> noise_, unaugmented_, pool_;
};

}  // namespace mil
