// Finds nearest instances in two passes. 8-bit dot products give every distance roughly; by the triangle
// inequality each is wrong by at most the rounding errors of its two ends. That leaves a few instances that
// can be the nearest, and these are measured in floats. So the answer is exact for any input; if the grid
// suits the data badly, more instances need measuring.
#include "kernel/distances.hpp"
#include "kernel/grid.hpp"
#include "kernel/tile.hpp"

namespace mil {
namespace {

constexpr size_t kSmallBag = 8;  // up to here, measuring every instance is quicker

class Nearest {
 public:
  template <class Set>
  void measure(const float* centre, Rows bag, size_t instance) {
    const float distance = squared_distance<Set>(centre, bag[instance], bag.length);
    key_ = std::min(key_, sort_key(distance, instance));
  }
  float distance() const { return distance_of(key_); }
  std::int32_t index() const { return index_of(key_); }

 private:
  std::uint64_t key_ = sort_key(INFINITY, -1);
};

// An instance's score for a centre is c . x - |x|^2 / 2 on the grid: the higher, the nearer.
template <class Set>
class Search {
  using Code = typename Codes<Set>::Code;
  using Sum = typename Codes<Set>::Sum;
  using Block = Tile<Set, Sum>;
  using Sums = typename Block::Vector;
  static constexpr Sum kNever = -(1 << 30);  // the score of padding
  static constexpr size_t kBits = 64;

 public:
  static constexpr size_t kCentres = Block::kCentres;

  void set_bag(Rows bag) {
    bag_ = bag, padded_ = round_up(bag.count, kBits), bag_error_ = 0;
    stride_ = round_up(bag.length, 4 / sizeof(Code)), words_ = stride_ * sizeof(Code) / 4;
    grid_.fit(bag);
    codes_.assign(kCentres * stride_, 0), panels_.assign(padded_ * words_, 0);
    starts_.assign(padded_, kNever), scores_.resize(kCentres * padded_),
        candidates_.resize(kCentres * padded_ + 1);
    for (size_t i = 0; i < bag.count; ++i) {
      const auto rounded = grid_.round<Set>(bag[i], Codes<Set>::kBias, codes_.data());
      Block::pack(codes_.data(), i, words_, panels_.data());
      starts_[i] = static_cast<Sum>(-rounded.squares / 2);
      bag_error_ = std::max(bag_error_, rounded.error);
    }
  }

  // Takes up to kCentres centres.
  void find(Rows centres, Nearest* found) {
    Grid::Summary rounded[kCentres];
    for (size_t c = 0; c < centres.count; ++c)
      rounded[c] = grid_.round<Set>(centres[c], 0, &codes_[c * stride_]);
    Sums best[kCentres];
    score(best);
    Sum least[kCentres];
    for (size_t c = 0; c < centres.count; ++c)
      least[c] = least_score(fold<Sum, Set::kLanes>(best[c], kMax), rounded[c]);
    std::uint32_t* end = candidates_.data();
    for (size_t c = 0; c < centres.count; ++c) end = list_candidates(c, least[c], end);
    const Rows bag = bag_;
    for (const std::uint32_t* pair = candidates_.data(); pair < end; ++pair) {
      const size_t c = *pair / kMaxInstances;
      found[c].measure<Set>(centres[c], bag, *pair % kMaxInstances);
    }
  }

 private:
  void score(Sums (&best)[kCentres]) {
    const void* rows[kCentres];
    for (size_t c = 0; c < kCentres; ++c) rows[c] = &codes_[c * stride_], best[c] = Sums{} + kNever;
    const size_t padded = padded_, words = words_;
    const Sum *starts = starts_.data(), *panels = panels_.data();
    Sum* const scores = scores_.data();
    for (size_t start = 0; start < padded; start += Block::kInstances) {
      Block tile;
      tile.each([&](Sums& sum, size_t, size_t first) { load(sum, starts + start + first); });
      tile.accumulate(rows, panels + start * words, words,
                      [](Sums& sum, const Sums& x, Sum c) { Codes<Set>::multiply_add(sum, x, c); });
      tile.each([&](Sums& sum, size_t c, size_t first) {
        store(scores + c * padded + start + first, sum);
        kMax(best[c], sum);
      });
    }
  }

  // The lowest score that the truly nearest instance can have.
  Sum least_score(Sum best, const Grid::Summary& centre) const {
    const double length = bag_.length,
                 slack = 2 + length * length / 256;  // for sums that were made in floats
    const double rough =
        std::sqrt(std::max(0.0, centre.squares - 2.0 * (best - Codes<Set>::kBias * centre.sum)) + slack);
    const double margin = 2.001 * (centre.error + bag_error_) + 1e-3 * rough;
    return static_cast<Sum>(std::max(best - margin * (rough + margin / 2) - slack, 0.9 * kNever));
  }

  // Appends centre * kMaxInstances + instance for each instance that scores at least `least`.
  std::uint32_t* list_candidates(size_t centre, Sum least, std::uint32_t* out) const {
    const Sum* scores = &scores_[centre * padded_];
    for (size_t start = 0, end = padded_; start < end; start += kBits) {
      std::uint64_t bits = 0;
      for (size_t lane = 0; lane < kBits; lane += Set::kLanes) {
        Sums sums;
        load(sums, scores + start + lane);
        bits |= std::uint64_t{Codes<Set>::at_least(sums, least)} << lane;
      }
      do {  // Two at a time whether they exist or not, because a branch for each would be mispredicted.
        for (int i = 0; i < 2; ++i) {
          *out = centre * kMaxInstances + start + __builtin_ctzll(bits | std::uint64_t{1} << 63);
          out += bits != 0, bits &= bits - 1;
        }
      } while (bits);
    }
    return out;
  }

  Rows bag_{};
  Grid grid_;
  size_t padded_ = 0, stride_ = 0, words_ = 0;
  float bag_error_ = 0;
  Array<Code> codes_;
  Array<Sum> panels_, starts_, scores_;
  Array<std::uint32_t> candidates_;
};

// Out of line, or every use of a member would look the thread's copy up again.
template <class Set>
__attribute__((noinline)) Search<Set>& search_of_this_thread() {
  thread_local Search<Set> search;
  return search;
}

}  // namespace

void nearest(Rows centres, Rows bag, float* distances, std::int32_t* indices) {
  vectorised([=](auto set) {
    using Set = decltype(set);
    constexpr size_t kCentres = Search<Set>::kCentres;
    Search<Set>& search = search_of_this_thread<Set>();
    if (bag.count > kSmallBag) search.set_bag(bag);
    for (size_t top = 0; top < centres.count; top += kCentres) {
      const Rows some = centres.slice(top, std::min(kCentres, centres.count - top));
      Nearest found[kCentres];
      if (bag.count > kSmallBag) search.find(some, found);
      for (size_t c = 0; c < some.count; ++c) {
        if (bag.count <= kSmallBag)
          for (size_t i = 0; i < bag.count; ++i) found[c].template measure<Set>(some[c], bag, i);
        distances[top + c] = found[c].distance();
        if (indices) indices[top + c] = found[c].index();
      }
    }
  });
}

}  // namespace mil
