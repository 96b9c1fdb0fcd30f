#include "soft/balls.hpp"

#include "instruction_set.hpp"
#include "soft/sphere.hpp"

namespace mil {
namespace {

constexpr float kRate = 0.003f, kVoteRate = 0.015f;  // Adam's step for centres and edges, and for votes
constexpr float kAveraging = 0.005f;                 // the least share of the newest step in a running mean
constexpr float kIdle = 0.25f;  // a ball is replaced below this share of the mean contribution
constexpr float kMomentum = 0.1f, kSecondMomentRate = 0.01f;  // Adam's 1 - beta1 and 1 - beta2
constexpr float kEpsilon = 1e-6f;                             // gradients far below this move nothing
constexpr float kLeastGradient = 1e-3f;                       // an instance with a smaller one is skipped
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
      second_moments_(count * 3),
      contributions_(count),
      ages_(count),
      ball_gradient_(length + 2) {}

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

void SoftBalls::refine(Rows bag, const float* responses, const float* gradients) {
  const size_t length = length_, width = length + 2;
  vectorised([&](auto) {
    for (size_t ball = 0; ball < count_; ++ball) {
      if (!ages_[ball]) continue;
      float* __restrict const gradient = ball_gradient_.data();
      float* __restrict const centre = &centres_[ball * length];
      float &edge = edges_[ball], &vote = votes_[ball];
      const float* const row = responses + ball * bag.count;
      std::fill_n(gradient, width, 0.f);
      float total_response = 0;
      for (size_t i = 0; i < bag.count; ++i) {
        total_response += row[i];
        if (row[i] <= 0 || std::fabs(gradients[i]) < kLeastGradient) continue;
        const float weight = gradients[i] / bag.count, inwards = weight * kSlope * vote;
        const float* __restrict const instance = bag[i];
        for (size_t j = 0; j < length; ++j) gradient[j] += inwards * instance[j];
        gradient[length] -= inwards;
        gradient[length + 1] += weight * row[i];
      }
      const float radial = dot(gradient, centre, length);
      for (size_t j = 0; j < length; ++j) gradient[j] -= radial * centre[j];

      const std::uint32_t age = ages_[ball];
      ages_[ball] = std::min(age + 1, kOldest);
      const float squares[3] = {dot(gradient, gradient, length) / length, gradient[length] * gradient[length],
                                gradient[length + 1] * gradient[length + 1]};
      float scale[3];
      for (size_t part = 0; part < 3; ++part) {
        float& second_moment = second_moments_[ball * 3 + part];
        second_moment =
            flushed(second_moment + share(kSecondMomentRate, age) * (squares[part] - second_moment));
        scale[part] = 1 / (std::sqrt(second_moment) + kEpsilon);
      }
      float* __restrict const momentum = &momenta_[ball * width];
      const float newest = share(kMomentum, age);
      for (size_t j = 0; j < width; ++j)
        momentum[j] = flushed(momentum[j] + newest * (gradient[j] - momentum[j]));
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
      contributions_[ball] =
          flushed(contributions_[ball] +
                  recent * (std::fabs(vote) * total_response / bag.count - contributions_[ball]));
    }
  });
}

size_t SoftBalls::weakest() const {
  float total = 0;
  for (const float contribution : contributions_) total += contribution;
  size_t found = count_;
  float least = kIdle * total / count_;
  for (size_t ball = 0; ball < count_; ++ball) {
    if (!ages_[ball]) return ball;
    if (ages_[ball] > kSettled && contributions_[ball] < least) least = contributions_[found = ball];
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
  constexpr float kLargestGradient = 1e9f;
  require(within(centres_, -2, 2) && within(edges_, -1, 1) && within(votes_, -kLargestVote, kLargestVote) &&
              within(means_, -2 * kLargestVote, 2 * kLargestVote) &&
              within(momenta_, -kLargestGradient, kLargestGradient) &&
              within(second_moments_, 0, kLargestGradient * kLargestGradient) &&
              within(contributions_, 0, kLargestGradient) &&
              *std::max_element(ages_.begin(), ages_.end()) <= kOldest,
          "a soft ball holds a value out of range");
}

}  // namespace mil
