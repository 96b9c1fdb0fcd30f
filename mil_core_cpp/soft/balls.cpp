#include "soft/balls.hpp"

#include "instruction_set.hpp"
#include "soft/sphere.hpp"

namespace mil {
namespace {

constexpr float kRate = 0.003f, kVoteRate = 0.015f;  // Adam's step for centres and edges, and for votes
constexpr float kAveraging = 0.005f;                 // the least share of the newest step in a running mean
constexpr float kIdle = 0.25f;                       // a ball is replaced below this share of the mean worth
constexpr float kMomentum = 0.1f, kSpreading = 0.01f;  // Adam's 1 - beta1 and 1 - beta2
constexpr float kCalm = 1e-6f;                         // slopes far below this move nothing
constexpr float kFaint = 1e-3f;                        // an instance that pulls less is skipped
constexpr float kLargestVote = 100;
constexpr std::uint32_t kSettled = 400, kOldest = 1 << 20;  // ages, in steps

// The share that a running mean gives its newest value: all values count alike until there are 1 / least.
float share(float least, std::uint32_t age) { return std::max(least, 1.f / age); }

}  // namespace

SoftBalls::SoftBalls(size_t count, size_t length)
    : count_(count),
      length_(length),
      centres_(count * length),
      edges_(count),
      votes_(count),
      means_(count * (length + 2)),
      momenta_(count * (length + 2)),
      spreads_(count * 3),
      worths_(count),
      ages_(count),
      slopes_(length + 2) {}

void SoftBalls::respond(Rows bag, float* responses, float* log_odds) const {
  dot_products(centres(), bag, responses);
  std::fill_n(log_odds, bag.count, kPrior);
  vectorised([&](auto) {
    for (size_t ball = 0; ball < count_; ++ball) {
      float* __restrict row = responses + ball * bag.count;
      const float edge = edges_[ball], vote = votes_[ball];
      for (size_t i = 0; i < bag.count; ++i) log_odds[i] += vote * (row[i] = response(row[i], edge));
    }
  });
}

void SoftBalls::refine(Rows bag, const float* responses, const float* pulls) {
  const size_t length = length_, width = length + 2;
  vectorised([&](auto) {
    for (size_t ball = 0; ball < count_; ++ball) {
      if (!ages_[ball]) continue;
      float* __restrict const slope = slopes_.data();
      float* __restrict const centre = &centres_[ball * length];
      float &edge = edges_[ball], &vote = votes_[ball];
      const float* const row = responses + ball * bag.count;
      std::fill_n(slope, width, 0.f);
      float say = 0;
      for (size_t i = 0; i < bag.count; ++i) {
        say += row[i];
        if (row[i] <= 0 || std::fabs(pulls[i]) < kFaint) continue;
        const float pull = pulls[i] / bag.count, inwards = pull * kSlope * vote;
        const float* __restrict const instance = bag[i];
        for (size_t j = 0; j < length; ++j) slope[j] += inwards * instance[j];
        slope[length] -= inwards;
        slope[length + 1] += pull * row[i];
      }
      const float radial = dot(slope, centre, length);
      for (size_t j = 0; j < length; ++j) slope[j] -= radial * centre[j];

      const std::uint32_t age = ages_[ball];
      ages_[ball] = std::min(age + 1, kOldest);
      const float squares[3] = {dot(slope, slope, length) / length, slope[length] * slope[length],
                                slope[length + 1] * slope[length + 1]};
      float scale[3];
      for (size_t part = 0; part < 3; ++part) {
        float& spread = spreads_[ball * 3 + part];
        spread = flushed(spread + share(kSpreading, age) * (squares[part] - spread));
        scale[part] = 1 / (std::sqrt(spread) + kCalm);
      }
      float* __restrict const momentum = &momenta_[ball * width];
      const float newest = share(kMomentum, age);
      for (size_t j = 0; j < width; ++j)
        momentum[j] = flushed(momentum[j] + newest * (slope[j] - momentum[j]));
      const float stride = kRate * scale[0];
      for (size_t j = 0; j < length; ++j) centre[j] += stride * momentum[j];
      normalise(centre, length);
      edge = std::clamp(edge + kRate * scale[1] * momentum[length], -1.f, 1.f);
      vote = std::clamp(vote + kVoteRate * scale[2] * momentum[length + 1], -kLargestVote, kLargestVote);

      float* __restrict const mean = &means_[ball * width];
      const float recent = std::max(kAveraging, 4.f / (age + 3));
      for (size_t j = 0; j < length; ++j) mean[j] += recent * (centre[j] - mean[j]);
      mean[length] += recent * (edge - mean[length]);
      mean[length + 1] += recent * (vote - mean[length + 1]);
      worths_[ball] = flushed(worths_[ball] + recent * (std::fabs(vote) * say / bag.count - worths_[ball]));
    }
  });
}

size_t SoftBalls::weakest() const {
  float total = 0;
  for (const float worth : worths_) total += worth;
  size_t found = count_;
  float least = kIdle * total / count_;
  for (size_t ball = 0; ball < count_; ++ball) {
    if (!ages_[ball]) return ball;
    if (ages_[ball] > kSettled && worths_[ball] < least) least = worths_[found = ball];
  }
  return found;
}

void SoftBalls::replace(size_t ball, const float* centre, float edge, float vote) {
  std::copy_n(centre, length_, &centres_[ball * length_]);
  edges_[ball] = edge, votes_[ball] = vote;
  ages_[ball] = 1;  // the running means forget the old ball at their first step
}

void SoftBalls::averaged(std::vector<float>& centres, std::vector<float>& radii,
                         std::vector<float>& alphas) const {
  for (size_t ball = 0; ball < count_; ++ball) {
    const float* const mean = &means_[ball * (length_ + 2)];
    centres.insert(centres.end(), mean, mean + length_);
    // A mean of unit centres is a little short, which the radius makes up for.
    radii.push_back(std::sqrt(std::max(1 + dot(mean, mean, length_) - 2 * mean[length_], 0.f)));
    alphas.push_back(mean[length_ + 1] * kSlope / 2);
  }
}

void SoftBalls::check() const {
  const auto within = [](const Array<float>& values, float low, float high) {
    return std::all_of(values.begin(), values.end(),
                       [&](float value) { return low <= value && value <= high; });
  };
  constexpr float kSteepest = 1e9f;
  require(within(centres_, -2, 2) && within(edges_, -1, 1) && within(votes_, -kLargestVote, kLargestVote) &&
              within(means_, -2 * kLargestVote, 2 * kLargestVote) &&
              within(momenta_, -kSteepest, kSteepest) && within(spreads_, 0, kSteepest * kSteepest) &&
              within(worths_, 0, kSteepest) && *std::max_element(ages_.begin(), ages_.end()) <= kOldest,
          "a soft ball holds a value out of range");
}

}  // namespace mil
