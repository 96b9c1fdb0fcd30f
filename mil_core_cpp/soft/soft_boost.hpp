// Online boosting of soft balls, with every ball corrected at every step and old bags replayed.
#pragma once

#include "soft/balls.hpp"
#include "soft/lesson.hpp"
#include "soft/memory.hpp"
#include "strong_classifier.hpp"

namespace mil {

class SoftBoost {
 public:
  struct Sizes {
    Sizes(long long length, long long selectors, long long balls);
    size_t length, selectors, balls;
  };

  SoftBoost(const Sizes& sizes, std::uint64_t seed);

  // `marks` has one Mark an instance. A positive bag with none marked positive holds the target somewhere.
  void update(Rows bag, bool positive, const std::int8_t* marks);

  StrongClassifier strong() const;
  // The score above which a bag is positive.
  float threshold() const { return threshold_[0]; }

  template <class Visit>
  void each_array(Visit visit) {
    balls_.each_array(visit);
    marked_.each_array("marked", visit), open_.each_array("open", visit),
        negative_.each_array("negative", visit);
    visit("threshold", threshold_), visit("counters", counters_);
  }
  // Throws unless restored arrays are safe to go on from.
  void check() const;

 private:
  enum Counter { kRandom, kSteps, kNegativeRun, kCounters };

  Rows taught() const { return {lesson_.values.data(), lesson_.size(), sizes_.length}; }
  void reserve(size_t instances);
  void respond();
  void admit(Rows bag, bool positive, const std::int8_t* marks);
  void thin(size_t rows, bool open, Random& random);
  void recall(const Memory& memory, Random& random);
  void step(bool may_select, Random& random);
  void select(size_t ball, Random& random);

  Sizes sizes_;
  SoftBalls balls_;
  Memory marked_, open_, negative_;  // positive bags with and without marks, and negative bags
  std::vector<float> threshold_{0};
  std::vector<std::uint64_t> counters_;

  Lesson lesson_;
  Array<float> noise_, spare_, pool_;
};

}  // namespace mil
