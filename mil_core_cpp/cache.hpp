// The weak learner cache: the latest instances of positive bags, as centres for new balls.
#pragma once

#include <array>

#include "random.hpp"
#include "rows.hpp"

namespace mil {

class Cache {
 public:
  Cache(size_t capacity, size_t length)
      : capacity_(capacity), length_(length), instances_(capacity * length) {}

  void add(Rows bag) {
    for (size_t i = 0; i < bag.count; ++i, ++seen_[0])
      std::copy_n(bag[i], length_, &instances_[seen_[0] % capacity_ * length_]);
  }

  Rows rows() const { return {instances_.data(), std::min<size_t>(seen_[0], capacity_), length_}; }
  bool empty() const { return seen_[0] == 0; }
  const float* draw(Random& random) const { return rows()[random.below(rows().count)]; }

  template <class Visit>
  void each_array(Visit visit) {
    visit("cache", instances_), visit("cache_seen", seen_);
  }

  void check() const {
    require(all_usable(instances_.data(), instances_.size()), "a cached instance is not finite");
    require(seen_[0] < std::uint64_t{1} << 62, "the cache's count is impossible");
  }

 private:
  size_t capacity_, length_;
  Array<float> instances_;
  std::array<std::uint64_t, 1> seen_{};
};

}  // namespace mil
