// What instrumented device code calls, for compilers that have no asanrtl.bc. The build puts it
// before every device source.
//
// The simulator stops a wave as it enters a report function, and writes the report itself. A card
// would need ROCm's host calls for that, so packs that hold these functions are for the simulator.
#pragma once

#define ANDESITE_ASAN_FUNCTION extern "C" __attribute__((device, used, noinline))

// Tells andesite-pack whose functions these are.
ANDESITE_ASAN_FUNCTION void andesite_asan_for_simulator() {}

#define ANDESITE_ASAN_REPORTS(size, ...)                                                  \
  ANDESITE_ASAN_FUNCTION void __asan_report_load##size(__VA_ARGS__) { __builtin_trap(); } \
  ANDESITE_ASAN_FUNCTION void __asan_report_store##size(__VA_ARGS__) { __builtin_trap(); }

ANDESITE_ASAN_REPORTS(1, __UINTPTR_TYPE__)
ANDESITE_ASAN_REPORTS(2, __UINTPTR_TYPE__)
ANDESITE_ASAN_REPORTS(4, __UINTPTR_TYPE__)
ANDESITE_ASAN_REPORTS(8, __UINTPTR_TYPE__)
ANDESITE_ASAN_REPORTS(16, __UINTPTR_TYPE__)
ANDESITE_ASAN_REPORTS(_n, __UINTPTR_TYPE__, __SIZE_TYPE__)

// Stacks are not instrumented, so there is nothing to unpoison.
ANDESITE_ASAN_FUNCTION void __asan_handle_no_return() {}

// The compiler leaves functions called __asan_* alone, but checks every access of these two.
// `volatile` keeps it from turning their loops back into the calls that they implement.
ANDESITE_ASAN_FUNCTION void* andesite_asan_move(void* to, const void* from, __SIZE_TYPE__ bytes) {
  const bool backwards = to > from;
#pragma nounroll
  for (__SIZE_TYPE__ done = 0; done < bytes; ++done) {
    const __SIZE_TYPE__ index = backwards ? bytes - 1 - done : done;
    static_cast<volatile char*>(to)[index] = static_cast<const volatile char*>(from)[index];
  }
  return to;
}

ANDESITE_ASAN_FUNCTION void* andesite_asan_fill(void* to, int value, __SIZE_TYPE__ bytes) {
#pragma nounroll
  for (__SIZE_TYPE__ index = 0; index < bytes; ++index) {
    static_cast<volatile char*>(to)[index] = static_cast<char>(value);
  }
  return to;
}

ANDESITE_ASAN_FUNCTION void* __asan_memcpy(void* to, const void* from, __SIZE_TYPE__ bytes) {
  return andesite_asan_move(to, from, bytes);
}

ANDESITE_ASAN_FUNCTION void* __asan_memmove(void* to, const void* from, __SIZE_TYPE__ bytes) {
  return andesite_asan_move(to, from, bytes);
}

ANDESITE_ASAN_FUNCTION void* __asan_memset(void* to, int value, __SIZE_TYPE__ bytes) {
  return andesite_asan_fill(to, value, bytes);
}

#undef ANDESITE_ASAN_REPORTS
#undef ANDESITE_ASAN_FUNCTION
