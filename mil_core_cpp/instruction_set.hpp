// Chooses vector instructions at run time, so that one build is fast on every processor.
#pragma once

#include <atomic>

#if defined(__x86_64__)
#define MIL_X86 1
#define MIL_AVX2 __attribute__((target("avx2,fma,bmi,bmi2,popcnt")))
#define MIL_AVX512 \
  __attribute__((target("avx2,fma,bmi,bmi2,popcnt,avx512f,avx512bw,avx512dq,avx512vl,avx512vnni")))
#endif

namespace mil {

// Each includes the ones before it. AVX-512 counts only with VNNI.
enum class InstructionSet { kPortable, kAvx2, kAvx512 };

inline InstructionSet best_instruction_set() {
#ifdef MIL_X86
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2"))
    return InstructionSet::kPortable;
  const bool avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vnni");
  return avx512 ? InstructionSet::kAvx512 : InstructionSet::kAvx2;
#else
  return InstructionSet::kPortable;
#endif
}

// The set in use. Tests and benchmarks may lower it.
inline std::atomic<InstructionSet>& instruction_set() {
  static std::atomic<InstructionSet> chosen{best_instruction_set()};
  return chosen;
}

// Tags for the sets; kLanes is the number of floats in a register.
struct Portable {
  static constexpr int kLanes = 4;
};
struct Avx2 {
  static constexpr int kLanes = 8;
};
struct Avx512 {
  static constexpr int kLanes = 16;
};

namespace detail {
template <class Work>
__attribute__((flatten)) void run_portable(Work& work) {
  work(Portable{});
}
#ifdef MIL_X86
template <class Work>
MIL_AVX2 __attribute__((flatten)) void run_avx2(Work& work) {
  work(Avx2{});
}
template <class Work>
MIL_AVX512 __attribute__((flatten)) void run_avx512(Work& work) {
  work(Avx512{});
}
#endif
}  // namespace detail

// Calls work(tag), with it and all that it calls inlined and compiled for the set in use:
//   vectorised([&](auto) { for (size_t i = 0; i < n; ++i) y[i] += a * x[i]; });
template <class Work>
void vectorised(Work&& work) {
#ifdef MIL_X86
  const InstructionSet set = instruction_set();
  if (set == InstructionSet::kAvx512) return detail::run_avx512(work);
  if (set == InstructionSet::kAvx2) return detail::run_avx2(work);
#endif
  detail::run_portable(work);
}

}  // namespace mil
