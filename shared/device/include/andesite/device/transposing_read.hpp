// The LDS loads of gfx950 and gfx1250 that transpose 16-bit elements. PanelTile says which lane
// points where.
#pragma once

#include <cstddef>

#include "andesite/device/vector.hpp"

namespace andesite::detail::device {

// All lanes must be active. Without `__restrict__`, clang would first wait for every direct copy,
// also those to another stage.
template <int words>
ANDESITE_DEVICE Words<words> read_transposed([[maybe_unused]] const std::byte* __restrict__ lds) {
  // Only C's casts change an address space.
  // NOLINTBEGIN(google-readability-casting,modernize-avoid-c-style-cast)
#ifdef __gfx950__
  using Pointer = __attribute__((address_space(3))) Vector<short, 4>*;
  return __builtin_bit_cast(Words<words>, __builtin_amdgcn_ds_read_tr16_b64_v4i16((Pointer)lds));
#elif defined(__gfx1250__)
  using Pointer = __attribute__((address_space(3))) Vector<short, 8>*;
  return __builtin_bit_cast(Words<words>, __builtin_amdgcn_ds_load_tr16_b128_v8i16((Pointer)lds));
#else
  static_assert(words == 0, "this target has no transposing load");
  return {};
#endif
  // NOLINTEND(google-readability-casting,modernize-avoid-c-style-cast)
}

}  // namespace andesite::detail::device
