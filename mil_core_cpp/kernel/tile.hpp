// The blocking that all kernels share: a few centres against a panel of instances, summed in registers.
#pragma once

#include "kernel/registers.hpp"

namespace mil {

// Works on 32-bit words: one float, or several codes.
template <class Set, class Word>
struct Tile {
  static_assert(sizeof(Word) == 4);
  using Vector = Register<Word, Set::kLanes>;
  static constexpr size_t kLanes = Set::kLanes;
  static constexpr size_t kCentres = 6;
  static constexpr size_t kVectors = kLanes == 16 ? 4 : 2;  // fills three quarters of the registers
  static constexpr size_t kInstances = kVectors * kLanes;

  Vector sums[kCentres][kVectors];

  // Stores an instance in `panels`. A panel holds word 0 of kInstances instances, then word 1, and so on.
  static void pack(const void* instance, size_t index, size_t words, void* panels) {
    char* to =
        static_cast<char*>(panels) + 4 * (index / kInstances * kInstances * words + index % kInstances);
    for (size_t w = 0; w < words; ++w)
      std::memcpy(to + 4 * w * kInstances, static_cast<const char*>(instance) + 4 * w, 4);
  }

  // Calls visit(sum, centre, first instance) for each register.
  template <class Visit>
  void each(Visit visit) {
#pragma GCC unroll 8
    for (size_t c = 0; c < kCentres; ++c)
#pragma GCC unroll 8
      for (size_t v = 0; v < kVectors; ++v) visit(sums[c][v], c, v * kLanes);
  }

  // Calls step(sum, instances' word, centre's word) for each register and word.
  template <class Step>
  void accumulate(const void* const (&centres)[kCentres], const void* panel, size_t words, Step step) {
    size_t w = 0;
    do {
      each([&](Vector& sum, size_t c, size_t first) {
        Vector instances;
        Word centre;
        load(instances, static_cast<const char*>(panel) + 4 * (w * kInstances + first));
        load(centre, static_cast<const char*>(centres[c]) + 4 * w);
        step(sum, instances, centre);
      });
    } while (++w < words);
  }
};

}  // namespace mil
