// Advice to clang about when to compute a value. It changes no result.
#pragma once

#include "andesite/device/entry.hpp"

namespace andesite::detail::device::hints {

// The word must have been computed by here.
template <class Word>
ANDESITE_DEVICE void demand([[maybe_unused]] Word word) {
#ifndef __NVCC__
  asm volatile("" : : "v"(word));
#endif
}

}  // namespace andesite::detail::device::hints
