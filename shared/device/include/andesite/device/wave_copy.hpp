// A wave's copies from global memory straight to LDS, on gfx950 and gfx1250. Elsewhere they are
// ordinary loads and stores, and under ASAN too, which does not see the builtins.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/device/lanes.hpp"
#include "andesite/device/lds_tile.hpp"
#include "andesite/device/vector.hpp"
#include "andesite/device/workgroup.hpp"

#if defined(__gfx950__) || defined(__gfx1250__)
#if !__has_feature(address_sanitizer)
#define ANDESITE_HAS_WAVE_COPIES
#endif
#endif

namespace andesite::detail::device::wave_copy {

// What one copy moves: a chunk for each lane.
inline constexpr int bytes = wave_size * chunk_bytes;

// An instruction's own offset reaches so many copies, which then share one address in LDS.
inline constexpr int copies_per_address = 4;

// Where a wave's copies land: `offset`, which is the same in all lanes, in the form that the
// instruction takes.
ANDESITE_DEVICE unsigned landing(unsigned offset) {
#if defined(ANDESITE_HAS_WAVE_COPIES) && defined(__gfx950__)
  return uniform(offset);
#else
  return offset + lane_index() * chunk_bytes;
#endif
}

// Starts a copy from each lane's `from + further` to `lds + further`, where the lanes' chunks land
// side by side. `lds` includes a `landing`. The wave must not diverge here.
template <int further>
ANDESITE_DEVICE void start(std::byte* lds, const std::byte* from) {
  static_assert(further < copies_per_address * bytes);
  // Only C's casts change an address space.
  // NOLINTBEGIN(google-readability-casting,modernize-avoid-c-style-cast)
#ifndef ANDESITE_HAS_WAVE_COPIES
  store(lds + further, load<Chunk>(from + further));
#elif defined(__gfx950__)
  __builtin_amdgcn_global_load_lds((__attribute__((address_space(1))) void*)from,
                                   (__attribute__((address_space(3))) void*)lds, 16, further, 0);
#else
  __builtin_amdgcn_global_load_async_to_lds_b128(
      (__attribute__((address_space(1))) Vector<int, 4>*)from,
      (__attribute__((address_space(3))) Vector<int, 4>*)lds, further, 0);
#endif
  // NOLINTEND(google-readability-casting,modernize-avoid-c-style-cast)
}

// Waits until this wave's copies have landed. Other waves see them after a barrier.
ANDESITE_DEVICE void wait() {
#if defined(ANDESITE_HAS_WAVE_COPIES) && defined(__gfx950__)
  __builtin_amdgcn_s_waitcnt(0x0f70);  // vmcnt(0)
#elif defined(ANDESITE_HAS_WAVE_COPIES)
  __builtin_amdgcn_s_wait_asynccnt(0);
#endif
}

}  // namespace andesite::detail::device::wave_copy

#undef ANDESITE_HAS_WAVE_COPIES
