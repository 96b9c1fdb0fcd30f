#include "soft/soft_boost.hpp"

#include "instruction_set.hpp"
#include "soft/sphere.hpp"

namespace mil {
namespace {

// Memory.
constexpr size_t kBags = 256, kRows = 64;          // bags, and instances a bag, for marked and negative bags
constexpr size_t kOpenBags = 96, kOpenRows = 320;  // a bag with no marks is kept nearly whole
constexpr size_t kMostPositive = 24, kHardest = 24;  // instances that have first claim on a bag's rows
constexpr size_t kLongRun = 200;                     // negative bags in a row after which only mistakes count
constexpr float kSureMargin = 1;                     // a score this far below the threshold is no mistake

// Steps.
constexpr size_t kStepsPerBag = 4, kPairs = 2;  // each step sees kPairs positive and kPairs negative bags
constexpr size_t kWarmUpSteps = 600;            // it lasts this long, and until the open memory is full
constexpr size_t kNoiseValues = 1 << 15;

// Rounds. Each positive bag earns kRounds balls, once there are kFewest, so no first mistake founds them all.
constexpr size_t kRounds = 2, kFewest = 6;
constexpr float kFirstVote = 0.3f;
constexpr float kEdges[] = {0.4f, 0.5f, 0.6f, 0.7f, 0.8f, 0.9f};  // the sizes tried for a new ball

}  // namespace

SoftBoost::Sizes::Sizes(long long length, long long selectors, long long balls)
    : length(in_range("length", length, 1, 2048)),
      selectors(in_range("selectors", selectors, 1, 1000)),
      balls(in_range("balls", balls, 1, 1000)) {}

SoftBoost::SoftBoost(const Sizes& sizes, const Augmentation& augmentation, std::uint64_t seed)
    : sizes_(sizes),
      mixing_(augmentation.mixing),
      balls_(sizes.selectors, sizes.length),
      marked_(kBags, kRows, sizes.length),
      open_(kOpenBags, kOpenRows, sizes.length),
      negative_(kBags, kRows, sizes.length),
      counters_(kCounters),
      noise_(kNoiseValues + sizes.length) {
  require(0 <= augmentation.noise && augmentation.noise <= 2 && 0 <= augmentation.mixing &&
              augmentation.mixing <= 2,
          "noise and mixing must be from 0 to 2");
  counters_[kRandom] = seed;
  Random random;
  for (float& value : noise_)  // the sum of three uniform values has deviation 1/2
    value = (random.uniform() + random.uniform() + random.uniform() - 1.5) * 2 * augmentation.noise /
            std::sqrt(sizes.length);
}

bool SoftBoost::update(Rows bag, bool positive, const std::int8_t* marks, const float* prior_logits) {
  admit(bag, positive, marks, prior_logits);
  if (!batch_.size()) return false;
  respond();
  counters_[kNegativeRun] = positive ? 0 : counters_[kNegativeRun] + 1;
  if (!positive) {
    batch_.rank(0, batch_.size(), kNegative, kScored);
    // An hour of empty frames must not crowd out the rest.
    if (counters_[kNegativeRun] > kLongRun && batch_.score() < threshold() - kSureMargin) return false;
    threshold_.add_negative(batch_.score());
  }
  const bool open = positive && batch_.marks[0] == kUnknown;
  Memory& memory = open ? open_ : positive ? marked_ : negative_;
  Random random{counters_[kRandom]};
  thin(memory.rows(), open, random);
  memory.offer(instances(), batch_.marks.data(), batch_.prior_logits.data(), random);

  // The first step sees the new bag itself, whether or not the memory kept it.
  if (marked_.size() >= kFewest || (open_.size() >= kFewest && negative_.size())) {
    for (size_t count = 0; count < kStepsPerBag; ++count) {
      if (count) batch_.ends.clear();
      for (size_t pair = 0; pair < kPairs; ++pair) {
        const bool first = !count && !pair;
        if (!first || !positive)
          recall(random.below(marked_.size() + open_.size()) < marked_.size() ? marked_ : open_, random);
        if (!first || positive) recall(negative_.size() ? negative_ : marked_, random);
      }
      step(count < kRounds, random);
    }
  }
  counters_[kRandom] = random.state;
  return true;
}

StrongClassifier SoftBoost::strong() const {
  StrongClassifier strong;
  balls_.averaged(strong.centres, strong.radii, strong.alphas);
  return strong;
}

void SoftBoost::check() const {
  balls_.check(), marked_.check(), open_.check(), negative_.check(), threshold_.check();
}

void SoftBoost::reserve(size_t instances) {
  if (instances <= batch_.marks.size()) return;
  batch_.values.resize(instances * sizes_.length), batch_.responses.resize(instances * sizes_.selectors);
  batch_.log_odds.resize(instances), batch_.marks.resize(instances), batch_.gradients.resize(instances);
  batch_.prior_logits.resize(instances);
}

void SoftBoost::respond() { balls_.respond(instances(), batch_.responses.data(), batch_.log_odds.data()); }

// Makes the bag the minibatch, at unit length. Either all its instances have marks or none: the unknown ones
// are dropped, unless the target must be among them, in which case they are all that is kept.
void SoftBoost::admit(Rows bag, bool positive, const std::int8_t* marks, const float* prior_logits) {
  in_range("instances times selectors", bag.count * sizes_.selectors, 0, kMaxValues);
  const bool open = positive && std::find(marks, marks + bag.count, kPositive) == marks + bag.count;
  reserve(bag.count);
  size_t kept = 0;
  vectorised([&](auto) {
    for (size_t i = 0; i < bag.count; ++i) {
      if (open != (marks[i] == kUnknown)) continue;
      float* const row = &batch_.values[kept * bag.length];
      std::copy_n(bag[i], bag.length, row);
      normalise(row, bag.length);
      batch_.prior_logits[kept] = open ? prior_logits[i] : 0;
      batch_.marks[kept++] = positive ? marks[i] : +kNegative;
    }
  });
  batch_.ends.assign(1, kept);
}

// Cuts the minibatch's one bag down to `rows`: some positive instances, the negative ones that score highest,
// and any others. An open bag's scores are only a guess, so it is cut at random.
void SoftBoost::thin(size_t rows, bool open, Random& random) {
  const size_t count = batch_.size(), length = sizes_.length;
  if (count <= rows) return;
  std::vector<std::uint32_t> chosen;
  const auto choose = [&](size_t best, size_t wanted) {
    auto& order = batch_.order;
    for (size_t place = 0; place < order.size() && chosen.size() < wanted; ++place) {
      if (place >= best) std::swap(order[place], order[place + random.below(order.size() - place)]);
      chosen.push_back(order[place]);
    }
  };
  batch_.rank(0, count, open ? kUnknown : kPositive, 0), choose(0, open ? rows : kMostPositive);
  batch_.rank(0, count, kNegative, kHardest), choose(kHardest, rows);
  std::sort(chosen.begin(), chosen.end());
  for (size_t place = 0; place < chosen.size(); ++place) {
    if (chosen[place] == place) continue;
    std::copy_n(&batch_.values[chosen[place] * length], length, &batch_.values[place * length]);
    batch_.marks[place] = batch_.marks[chosen[place]],
    batch_.prior_logits[place] = batch_.prior_logits[chosen[place]];
  }
  batch_.ends.assign(1, chosen.size());
}

void SoftBoost::recall(const Memory& memory, Random& random) {
  const size_t first = batch_.size();
  reserve(first + memory.rows());
  vectorised([&](auto) {
    batch_.ends.push_back(first + memory.recall(&batch_.values[first * sizes_.length], &batch_.marks[first],
                                                &batch_.prior_logits[first], random));
  });
}

void SoftBoost::augment(Random& random) {
  const size_t length = sizes_.length, count = batch_.size();
  vectorised([&](auto) {
    for (size_t i = 0; mixing_ > 0 && i < count; ++i) {
      const size_t other = random.below(count);
      if (other == i || batch_.marks[other] != kNegative) continue;
      const float* __restrict const background = &batch_.values[other * length];
      float* __restrict const row = &batch_.values[i * length];
      const float share = mixing_ * random.uniform();
      for (size_t j = 0; j < length; ++j) row[j] += share * background[j];
      normalise(row, length);
    }
    for (size_t i = 0; i < count; ++i) {
      const float* __restrict const noise = &noise_[random.below(kNoiseValues)];
      float* __restrict const row = &batch_.values[i * length];
      for (size_t j = 0; j < length; ++j) row[j] += noise[j];
    }
  });
}

void SoftBoost::step(bool may_select, Random& random) {
  const size_t length = sizes_.length, count = batch_.size();
  if (!count) return;
  const size_t vacancy = balls_.weakest();
  const bool round =
      may_select && vacancy < std::min(balls_.count(), kRounds * (marked_.size() + open_.size()));
  counters_[kSteps] = std::min<std::uint64_t>(counters_[kSteps], kWarmUpSteps - 1) + 1;
  const float warm_up = 1 - std::min(1.f * counters_[kSteps] / kWarmUpSteps, 1.f * open_.size() / kOpenBags);
  if (round) unaugmented_.assign(batch_.values.begin(), batch_.values.begin() + count * length);
  augment(random), respond();
  threshold_.adjust(batch_.weigh(threshold_.balance(), warm_up));
  if (round) {
    select(vacancy, random);
    respond(), batch_.weigh(threshold_.balance(), warm_up);
  }
  balls_.refine(instances(), batch_.responses.data(), batch_.gradients.data());
}

// A round of boosting. The selector's pool is centred on instances drawn by their weight; it keeps the centre
// and radius that best tell the weighted positives from the weighted negatives.
void SoftBoost::select(size_t ball, Random& random) {
  const size_t length = sizes_.length, count = batch_.size();
  const float* const gradients = batch_.gradients.data();
  std::vector<double> totals(count);
  double total = 0;
  for (size_t i = 0; i < count; ++i) totals[i] = total += std::fabs(gradients[i]);
  pool_.resize(sizes_.balls * length);
  for (size_t member = 0; member < sizes_.balls; ++member) {
    const size_t drawn =
        std::upper_bound(totals.begin(), totals.end() - 1, total * random.uniform()) - totals.begin();
    std::copy_n(&unaugmented_[drawn * length], length, &pool_[member * length]);
  }
  std::vector<float> dots(sizes_.balls * count);
  dot_products({pool_.data(), sizes_.balls, length}, instances(), dots.data());

  float best = 0;
  for (size_t member = 0; member < sizes_.balls; ++member) {
    for (const float edge : kEdges) {
      float agreement = 0, energy = 1;  // a start of 1 holds back balls that cover next to nothing
      for (size_t i = 0; i < count; ++i) {
        const float response = SoftBalls::response(dots[member * count + i], edge);
        agreement += gradients[i] * response, energy += response * response;
      }
      if (const float merit = agreement * agreement / energy; merit > best) {
        best = merit;
        balls_.replace(ball, &pool_[member * length], edge, std::copysign(kFirstVote, agreement));
      }
    }
  }
}

}  // namespace mil
