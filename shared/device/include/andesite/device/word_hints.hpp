// Advice to the compilers about one word. None of it changes a result.
#pragma once

#include <cstdint>

#include "andesite/device/entry.hpp"

namespace andesite::detail::device::hints {

// The same word, in a vector register. What is computed from it then takes no scalar ones.
ANDESITE_DEVICE std::uint32_t per_lane(std::uint32_t word) {
#ifndef __NVCC__
  asm("" : "+v"(word));
#endif
  return word;
}

// The same word, made anew here. Nothing that is computed from it moves ahead of a loop, where a
// seldom-taken branch would hold registers all the time.
ANDESITE_DEVICE std::uint32_t anew(std::uint32_t word) {
#ifdef __NVCC__
  asm volatile("" : "+r"(word));
#else
  asm volatile("" : "+v"(word));
#endif
  return word;
}

// The same word, of whose origin nvcc may assume nothing.
ANDESITE_DEVICE std::uint32_t opaque(std::uint32_t word) {
#ifdef __NVCC__
  asm("" : "+r"(word));
#endif
  return word;
}

// In the form that is shortest for a ballot. ptxas merges the tests of one word into one
// instruction.
ANDESITE_DEVICE bool test_bit(std::uint32_t word, unsigned bit) {
#ifdef __NVCC__
  return opaque(word & 1U << bit) != 0;
#else
  return static_cast<int>(word << (31 - bit)) >> 31 != 0;
#endif
}

}  // namespace andesite::detail::device::hints
