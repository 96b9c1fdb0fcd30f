#include "online_boost.hpp"

namespace mil {
namespace {

// A long chain of selectors could otherwise take a bag's weight out of a float's range.
constexpr double kLightest = 1e-15, kHeaviest = 1e14;

}  // namespace

OnlineBoost::Sizes::Sizes(long long length, long long selectors, long long balls, long long history,
                          long long cache)
    : length(in_range("the descriptor length", length, 1, kMaxLength)),
      selectors(in_range("selectors", selectors, 1, 10000)),
      balls(in_range("balls", balls, 2, 10000)),
      history(in_range("history", history, 1, 10000)),
      cache(in_range("cache", cache, 1, kMaxInstances)) {
  const size_t values = selectors * (balls * (length + 5) + round_up(balls, kGroup) * (2 * history + 1));
  require(values + cache * length <= kMaxValues / 2,
          "the learner would take more than 512 MiB: lower selectors, balls, history or cache");
}

OnlineBoost::OnlineBoost(const Sizes& sizes, std::uint64_t seed, double prior)
    : length_(sizes.length),
      random_{seed},
      cache_(sizes.cache, sizes.length),
      selectors_(sizes.selectors, sizes.balls, sizes.history, sizes.length),
      right_(sizes.selectors, prior),
      wrong_(sizes.selectors, prior) {
  require(prior >= kLightest && prior <= kHeaviest, "prior must be from 1e-15 to 1e14");
}

bool OnlineBoost::update(Rows bag, bool positive) {
  if (positive) cache_.add(bag);
  if (cache_.empty()) return false;
  selectors_.measure(bag, cache_, random_);

  vectorised([&](auto set) {
    double weight = 1;
    for (size_t n = 0; n < selectors_.count(); ++n) {
      const bool right = selectors_.learn<decltype(set)>(n, positive, weight, cache_, random_);
      double& share = right ? right_[n] : wrong_[n];
      share += weight;
      weight = std::clamp(weight * (right_[n] + wrong_[n]) / (2 * share), kLightest, kHeaviest);
    }
  });
  return true;
}

StrongClassifier OnlineBoost::strong() const {
  StrongClassifier strong;
  for (size_t n = 0; n < selectors_.count(); ++n)
    strong.add(selectors_.centre(n), length_, selectors_.radius(n), std::log(right_[n] / wrong_[n]));
  return strong;
}

void OnlineBoost::check() const {
  cache_.check(), selectors_.check();
  for (size_t n = 0; n < right_.size(); ++n)
    require(right_[n] >= kLightest && wrong_[n] >= kLightest && right_[n] + wrong_[n] < 1e100,
            "a selector's error is impossible");
}

}  // namespace mil
