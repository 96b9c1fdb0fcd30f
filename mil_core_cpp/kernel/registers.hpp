// Vector registers, and the few operations on them that differ between instruction sets.
// Registers go by reference: by value their calling convention would depend on the instruction set.
#pragma once

#include <cstdint>
#include <cstring>

#include "instruction_set.hpp"
#include "rows.hpp"

#ifdef MIL_X86
#include <immintrin.h>
#endif

namespace mil {

template <class T, int kLanes>
struct RegisterOf {
  typedef T Type __attribute__((vector_size(sizeof(T) * kLanes)));
};
template <class T, int kLanes>
using Register = typename RegisterOf<T, kLanes>::Type;

template <class Vector>
void load(Vector& to, const void* from) {
  Vector value;  // GCC keeps an array in memory if memcpy touches it directly
  std::memcpy(&value, from, sizeof value);
  to = value;
}

template <class Vector>
void store(void* to, const Vector& from) {
  const Vector value = from;
  std::memcpy(to, &value, sizeof value);
}

// Combines all lanes into one value by halving; combine(a, b) folds b into a.
template <class T, int kLanes, class Combine>
T fold(const Register<T, kLanes>& lanes, Combine combine) {
  if constexpr (kLanes == 4) {
    T a = lanes[0], b = lanes[1];
    combine(a, lanes[2]), combine(b, lanes[3]), combine(a, b);
    return a;
  } else {
    Register<T, kLanes / 2> low, high;
    load(low, &lanes), load(high, reinterpret_cast<const char*>(&lanes) + sizeof low);
    combine(low, high);
    return fold<T, kLanes / 2>(low, combine);
  }
}

inline constexpr auto kAdd = [](auto& sum, const auto& value) { sum += value; };
inline constexpr auto kMax = [](auto& most, const auto& value) { most = value > most ? value : most; };

// Dot products of whole numbers from -127 to 127. Each 32-bit lane holds as many `Code`s as fit, and
// multiply_add adds the products of a lane's codes to that lane of `sums`. An instance's codes are stored
// with kBias added. at_least gives a bit for each lane.
template <class Set>
struct Codes;

template <>
struct Codes<Portable> {
  using Code = float;
  using Sum = float;
  using Sums = Register<Sum, 4>;
  static constexpr int kBias = 0;
  static void multiply_add(Sums& sums, const Sums& instances, Sum centre) { sums += instances * centre; }
  static unsigned at_least(const Sums& sums, Sum least) {
    return fold<std::int32_t, 4>((sums >= least) & Register<std::int32_t, 4>{1, 2, 4, 8}, kAdd);
  }
};

#ifdef MIL_X86
template <>
struct Codes<Avx2> {
  using Code = std::int16_t;  // AVX2's 8-bit product saturates
  using Sum = std::int32_t;
  using Sums = Register<Sum, 8>;
  static constexpr int kBias = 0;
  MIL_AVX2 static void multiply_add(Sums& sums, const Sums& instances, Sum centre) {
    sums += Sums(_mm256_madd_epi16(__m256i(instances), _mm256_set1_epi32(centre)));
  }
  MIL_AVX2 static unsigned at_least(const Sums& sums, Sum least) {
    return _mm256_movemask_ps(__m256(sums > least - 1));
  }
};

template <>
struct Codes<Avx512> {
  using Code = std::int8_t;
  using Sum = std::int32_t;
  using Sums = Register<Sum, 16>;
  static constexpr int kBias = 128;  // VNNI wants one side unsigned
  MIL_AVX512 static void multiply_add(Sums& sums, const Sums& instances, Sum centre) {
    // GCC 12 surrounds _mm512_dpbusd_epi32 with register copies that halve its speed.
    Sums result = sums;
    asm("vpdpbusd %2, %1, %0" : "+v"(result) : "v"(instances), "v"(_mm512_set1_epi32(centre)));
    sums = result;
  }
  MIL_AVX512 static unsigned at_least(const Sums& sums, Sum least) {
    return _mm512_cmpge_epi32_mask(__m512i(sums), _mm512_set1_epi32(least));
  }
};
#endif

// The squared distance between two descriptors.
template <class Set>
float squared_distance(const float* a, const float* b, size_t length) {
  Register<float, Set::kLanes> sums{}, x, y;
  size_t i = 0;
  for (; i + Set::kLanes <= length; i += Set::kLanes) {
    load(x, a + i), load(y, b + i);
    sums += (x - y) * (x - y);
  }
  float sum = fold<float, Set::kLanes>(sums, kAdd);
  for (; i < length; ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

// A distance and an index as one number that sorts by both: floats that are not negative order as their bits
// do.
inline std::uint64_t sort_key(float distance, std::uint32_t index) {
  std::uint32_t bits;
  load(bits, &distance);
  return std::uint64_t{bits} << 32 | index;
}

inline float distance_of(std::uint64_t key) {
  float distance;
  store(&distance, static_cast<std::uint32_t>(key >> 32));
  return distance;
}

inline std::int32_t index_of(std::uint64_t key) { return static_cast<std::int32_t>(key); }

}  // namespace mil
