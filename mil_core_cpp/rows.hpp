// Descriptors as the core passes them around, and the limits on their size.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <new>
#include <stdexcept>
#include <string>
#include <vector>

namespace mil {

using std::size_t;

constexpr size_t kMaxLength = 16384;       // values in a descriptor; keeps 8-bit dot products within 32 bits
constexpr size_t kMaxInstances = 1 << 20;  // instances in a bag
constexpr size_t kMaxValues = 1 << 28;     // values in any one array
constexpr float kMaxMagnitude = 1e15f;     // keeps squared distances finite

// A view of `count` descriptors of `length` values each, one after another.
struct Rows {
  const float* data;
  size_t count, length;

  const float* operator[](size_t row) const { return data + row * length; }
  Rows slice(size_t first, size_t rows) const { return {(*this)[first], rows, length}; }
};

// Python sees the exception as ValueError.
inline void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

inline size_t in_range(const char* name, long long value, size_t low, size_t high) {
  if (value >= 0 && static_cast<size_t>(value) >= low && static_cast<size_t>(value) <= high) return value;
  throw std::invalid_argument(std::string(name) + " must be from " + std::to_string(low) + " to " +
                              std::to_string(high) + ", not " + std::to_string(value));
}

// False for NaN, infinity and anything beyond kMaxMagnitude.
inline bool all_usable(const float* values, size_t count) {
  int usable = 1;
  for (size_t i = 0; i < count; ++i) usable &= std::fabs(values[i]) <= kMaxMagnitude;
  return usable;
}

constexpr size_t round_up(size_t count, size_t multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

// Starts arrays on a cache line, so that no vector load straddles two.
template <class T>
struct CacheLineAllocator {
  using value_type = T;
  CacheLineAllocator() = default;
  template <class U>
  CacheLineAllocator(const CacheLineAllocator<U>&) {}
  T* allocate(size_t count) {
    return static_cast<T*>(::operator new(count * sizeof(T), std::align_val_t{64}));
  }
  void deallocate(T* data, size_t) { ::operator delete(data, std::align_val_t{64}); }
  bool operator==(const CacheLineAllocator&) const { return true; }
  bool operator!=(const CacheLineAllocator&) const { return false; }
};

template <class T>
using Array = std::vector<T, CacheLineAllocator<T>>;

}  // namespace mil
