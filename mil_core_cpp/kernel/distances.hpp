// Centres against the instances of a bag. Both have the same length, from 1 to kMaxLength, and usable values.
// Each thread keeps its own working memory, so nothing is allocated once it has seen its largest bag.
#pragma once

#include <cstdint>

#include "rows.hpp"

namespace mil {

// out[c * bag.count + i] = centres[c] . bag[i]
void dot_products(Rows centres, Rows bag, float* out);

// out[c * bag.count + i] = |centres[c] - bag[i]|^2
void squared_distances(Rows centres, Rows bag, float* out);

// For each centre, the squared distance to its nearest instance and, unless `indices` is null, the first
// instance at that distance. An empty bag gives infinity and -1.
void nearest(Rows centres, Rows bag, float* distances, std::int32_t* indices = nullptr);

}  // namespace mil
