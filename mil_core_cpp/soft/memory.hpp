// A bounded, even sample of past bags. Consecutive frames are nearly alike, so learning replays old ones.
#pragma once

#include <cstdint>
#include <vector>

#include "random.hpp"
#include "rows.hpp"

namespace mil {

// What is known of one instance.
enum Mark : std::int8_t { kNegative = -1, kUnknown = 0, kPositive = 1 };

// Holds `bags` bags of up to `rows` instances, at a byte a value.
class Memory {
 public:
  Memory(size_t bags, size_t rows, size_t length)
      : rows_(rows),
        length_(length),
        values_(bags * rows * length),
        scales_(bags * rows),
        prior_logits_(bags * rows),
        marks_(bags * rows),
        counts_(bags) {}

  size_t rows() const { return rows_; }
  size_t size() const { return std::min<size_t>(seen_[0], counts_.size()); }

  // Reservoir sampling, except that a new bag's chance never falls below 1 / kRenewal, so the robot can
  // change.
  void offer(Rows bag, const std::int8_t* marks, const float* prior_logits, Random& random) {
    const size_t slot = size() < counts_.size() ? size() : random.below(seen_[0] + 1);
    seen_[0] = std::min<size_t>(seen_[0] + 1, kRenewal * counts_.size());
    if (slot >= counts_.size()) return;
    counts_[slot] = bag.count;
    for (size_t i = 0, row = slot * rows_; i < bag.count; ++i, ++row) {
      float largest = kSmallest;
      for (size_t j = 0; j < length_; ++j) largest = std::max(largest, std::fabs(bag[i][j]));
      scales_[row] = largest / 127;
      marks_[row] = marks[i], prior_logits_[row] = prior_logits[i];
      for (size_t j = 0; j < length_; ++j)
        values_[row * length_ + j] = static_cast<int>(bag[i][j] * (127 / largest) + 128.5f) - 128;
    }
  }

  // Writes a random bag's instances, marks and prior logits, and returns their number. The memory must not be
  // empty.
  size_t recall(float* __restrict values, std::int8_t* marks, float* prior_logits, Random& random) const {
    const size_t slot = random.below(size());
    for (size_t i = 0, row = slot * rows_; i < counts_[slot]; ++i, ++row) {
      const std::int8_t* __restrict stored = &values_[row * length_];
      const float scale = scales_[row];
      for (size_t j = 0; j < length_; ++j) values[i * length_ + j] = scale * stored[j];
      marks[i] = marks_[row], prior_logits[i] = prior_logits_[row];
    }
    return counts_[slot];
  }

  template <class Visit>
  void each_array(const std::string& name, Visit visit) {
    visit((name + "_values").c_str(), values_);
    visit((name + "_scales").c_str(), scales_);
    visit((name + "_leads").c_str(), prior_logits_);  // its name in model files
    visit((name + "_marks").c_str(), marks_);
    visit((name + "_counts").c_str(), counts_);
    visit((name + "_seen").c_str(), seen_);
  }

  void check() const {
    require(seen_[0] <= kRenewal * counts_.size(), "a memory's count of bags is out of range");
    for (const auto count : counts_) require(count <= rows_, "a remembered bag is too large");
    require(all_usable(prior_logits_.data(), prior_logits_.size()), "a remembered prior logit is not usable");
    for (const float scale : scales_)
      require(scale >= 0 && scale <= 1, "a remembered instance is not usable");
  }

 private:
  static constexpr size_t kRenewal = 8;
  static constexpr float kSmallest = 1e-6f;  // stands in for the largest value of an all-zero descriptor

  size_t rows_, length_;
  std::vector<std::int8_t> values_;
  std::vector<float> scales_, prior_logits_;
  std::vector<std::int8_t> marks_;
  std::vector<std::uint32_t> counts_, seen_{0};
};

}  // namespace mil
