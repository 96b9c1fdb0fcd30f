#include "batch_boost.hpp"

#include <numeric>

#include "kernel/distances.hpp"
#include "random.hpp"

namespace mil {

BatchBoost::BatchBoost(const std::vector<Rows>& bags, const std::vector<bool>& sources, size_t candidates,
                       std::uint64_t seed)
    : bags_(bags.size()), length_(bags.empty() ? 0 : bags[0].length) {
  require(!bags.empty(), "there must be at least one bag");
  require(sources.size() == bags_, "sources must have one value for each bag");
  draw_centres(bags, sources, candidates, seed);
  rank_bags(bags);
}

// Selection sampling (Knuth's algorithm S), then a shuffle so that each group of candidates is a fair sample.
void BatchBoost::draw_centres(const std::vector<Rows>& bags, const std::vector<bool>& sources,
                              size_t candidates, std::uint64_t seed) {
  size_t left = 0;
  for (size_t b = 0; b < bags_; ++b) left += sources[b] ? bags[b].count : 0;
  require(round_up(std::min(candidates, left), kGroup) * (2 * bags_ + length_) <= kMaxValues,
          "the candidates and their distances would take more than 1 GiB: use fewer candidates");
  Random random{seed};
  std::vector<std::pair<size_t, const float*>> drawn;
  for (size_t b = 0; b < bags_; ++b)
    for (size_t i = 0; sources[b] && i < bags[b].count; ++i, --left)
      if (random.below(left) < candidates - drawn.size()) drawn.emplace_back(b, bags[b][i]);
  for (size_t i = 1; i < drawn.size(); ++i) std::swap(drawn[i], drawn[random.below(i + 1)]);
  for (const auto& [bag, instance] : drawn) {
    origins_.push_back(bag);
    centres_.insert(centres_.end(), instance, instance + length_);
  }
}

void BatchBoost::rank_bags(const std::vector<Rows>& bags) {
  const size_t count = origins_.size();
  distances_.assign(round_up(count, kGroup) * bags_, kFar), order_.resize(distances_.size());
  std::vector<float> measured(count);
  for (size_t b = 0; b < bags_; ++b) {
    bag_distances({centres_.data(), count, length_}, bags[b], measured.data());
    for (size_t c = 0; c < count; ++c) distances_[at(c, b)] = measured[c];
  }
  std::vector<std::uint64_t> keys(bags_);
  for (size_t c = 0; c < count; ++c) {
    for (size_t b = 0; b < bags_; ++b) keys[b] = sort_key(distances_[at(c, b)], b);
    std::sort(keys.begin(), keys.end());
    for (size_t rank = 0; rank < bags_; ++rank)
      distances_[at(c, rank)] = distance_of(keys[rank]), order_[at(c, rank)] = index_of(keys[rank]);
  }
}

// What the best radius gains, for kGroup candidates from `first`.
void BatchBoost::search_group(size_t first, const float* weights, float* gains) const {
  vectorised([&](auto set) {
    constexpr int kLanes = decltype(set)::kLanes;
    for (size_t lane = 0; lane < kGroup; lane += kLanes) {
      const float* distances = &distances_[at(first + lane, 0)];
      const std::int32_t* order = &order_[at(first + lane, 0)];
      RadiusSearch<kLanes> search;
      Register<float, kLanes> distance, weight{};
      for (size_t rank = 0; rank < bags_; ++rank, distances += kGroup, order += kGroup) {
        load(distance, distances);
        for (int i = 0; i < kLanes; ++i) weight[i] = weights[order[i]];
        search.add(distance, weight);
      }
      search.finish(distance);
      store(gains + lane, search.gain);
    }
  });
}

// The search again for one candidate, so that the bags which are left out have no say in where the radius
// lies.
float BatchBoost::radius(size_t candidate, const std::vector<int>& labels, const float* weights) const {
  RadiusSearch<4> search;
  Register<float, 4> radius{};
  for (size_t rank = 0; rank < bags_; ++rank) {
    const size_t entry = at(candidate, rank), bag = order_[entry];
    if (labels[bag] >= 0) search.add(radius + distances_[entry], radius + weights[bag]);
  }
  search.finish(radius);
  return radius[0];
}

StrongClassifier BatchBoost::fit(const std::vector<int>& labels, size_t rounds, std::uint64_t seed,
                                 double share, double rate) const {
  require(labels.size() == bags_, "labels must have one value for each bag");
  require(std::all_of(labels.begin(), labels.end(), [](int label) { return label >= -1 && label <= 1; }),
          "labels must be 1, 0 or -1");
  require(share > 0 && share <= 1 && rate > 0 && rate <= 1, "share and rate must be above 0 and at most 1");

  const double labelled = bags_ - std::count(labels.begin(), labels.end(), -1);
  std::vector<float> weights(bags_);  // negated for negative bags; their sizes sum to 1
  for (size_t b = 0; b < bags_; ++b) weights[b] = labels[b] < 0 ? 0 : (2 * labels[b] - 1) / labelled;
  std::vector<bool> usable(round_up(origins_.size(), kGroup)), wrong(bags_);
  for (size_t c = 0; c < origins_.size(); ++c) usable[c] = labels[origins_[c]] == 1;
  std::vector<size_t> groups(usable.size() / kGroup);
  std::iota(groups.begin(), groups.end(), 0);

  Random random{seed};
  StrongClassifier strong;
  for (size_t round = 0; round < rounds; ++round) {
    size_t best = usable.size();
    float most = -kFar, gains[kGroup];
    for (size_t g = 0; g < groups.size() && (g < share * groups.size() || best == usable.size()); ++g) {
      if (share < 1) std::swap(groups[g], groups[g + random.below(groups.size() - g)]);
      const size_t first = groups[g] * kGroup;
      search_group(first, weights.data(), gains);
      for (size_t i = 0; i < kGroup; ++i)
        if (usable[first + i] && gains[i] > most) most = gains[i], best = first + i;
    }
    if (best == usable.size()) break;

    const float reach = radius(best, labels, weights.data());
    double error = 0, total = 0;
    for (size_t rank = 0; rank < bags_; ++rank) {
      const size_t entry = at(best, rank), bag = order_[entry];
      wrong[bag] = (distances_[entry] <= reach) != (labels[bag] == 1);
      error += wrong[bag] * std::fabs(weights[bag]);
    }
    // A perfect ball changes no weight, so it would win every round.
    if (error == 0) usable[best] = false;
    // Half a bag's weight on each side keeps a perfect ball's alpha finite (Schapire and Singer, 1999).
    const double alpha = rate * std::log((1 - error + 0.5 / labelled) / (error + 0.5 / labelled));
    if (alpha <= 0) continue;
    strong.add(&centres_[best * length_], length_, reach, alpha);
    for (size_t b = 0; b < bags_; ++b) total += std::fabs(weights[b] *= wrong[b] ? std::exp(alpha) : 1);
    for (float& weight : weights) weight /= total;
  }
  return strong;
}

}  // namespace mil
