// Arithmetic on single descriptors.
#pragma once

#include "rows.hpp"

namespace mil {

// Sums in 16 separate lanes, which the compiler may keep in vector registers.
inline float dot(const float* a, const float* b, size_t length) {
  float lanes[16] = {}, total = 0;
  size_t j = 0;
  for (; j + 16 <= length; j += 16)
    for (size_t lane = 0; lane < 16; ++lane) lanes[lane] += a[j + lane] * b[j + lane];
  for (; j < length; ++j) total += a[j] * b[j];
  for (const float lane : lanes) total += lane;
  return total;
}

// Scales to unit length. A zero descriptor stays zero.
inline void normalise(float* values, size_t length) {
  const float square = dot(values, values, length), scale = square > 0 ? 1 / std::sqrt(square) : 0;
  for (size_t j = 0; j < length; ++j) values[j] *= scale;
}

// Running means decay towards subnormal numbers, on which processors are very slow.
inline float flushed(float value) { return std::fabs(value) < 1e-30f ? 0 : value; }

}  // namespace mil
