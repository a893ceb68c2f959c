// Kernels that move values between the lanes of one wave. Lane n starts with 100 + n.
#include "device.hpp"

#define LANE_KERNEL(name, ...)        \
  KERNEL name(u32* out) {             \
    const u32 lane = thread();        \
    const u32 x = opaque(100 + lane); \
    out[lane] = __VA_ARGS__;          \
  }

/// A lane that gets no value keeps 7, or with `zero` gets 0.
#define DPP_KERNEL(name, control, rows, banks, zero) \
  LANE_KERNEL(name, __builtin_amdgcn_update_dpp(7U, x, control, rows, banks, zero))

LANE_KERNEL(read_lane, __builtin_amdgcn_readlane(x, 29))
LANE_KERNEL(first_active, lane < 5 ? 0 : __builtin_amdgcn_readfirstlane(x))
LANE_KERNEL(rank, [&] {
  const u64 mask = __builtin_amdgcn_ballot_w64(x % 3 == 0);
  return __builtin_amdgcn_mbcnt_hi(mask >> 32, __builtin_amdgcn_mbcnt_lo(mask, 0));
}())
LANE_KERNEL(pull, __builtin_amdgcn_ds_bpermute(4 * (lane ^ 21), x))
LANE_KERNEL(push, __builtin_amdgcn_ds_permute(4 * ((lane & 32) + ((lane + 1) % 32)), x))
LANE_KERNEL(swizzle_xor, __builtin_amdgcn_ds_swizzle(x, 5 << 10 | 0x1f))
LANE_KERNEL(swizzle_quad, __builtin_amdgcn_ds_swizzle(x, 0x8000 | 0b00'01'10'11))
LANE_KERNEL(swizzle_rotate, __builtin_amdgcn_ds_swizzle(x, 0xc000 | 1 << 10 | 3 << 5 | 0b11000))
LANE_KERNEL(swizzle_fft, __builtin_amdgcn_ds_swizzle(x, 0xe000 | 0b11000))
DPP_KERNEL(quad_perm, 0b00'11'10'01, 15, 15, false)
DPP_KERNEL(row_shl, 0x103, 15, 15, false)
DPP_KERNEL(row_shr_zero, 0x112, 15, 15, true)
DPP_KERNEL(row_ror, 0x125, 15, 15, false)
DPP_KERNEL(row_mirror_masked, 0x140, 0b1010, 0b0110, false)
DPP_KERNEL(row_half_mirror, 0x141, 15, 15, false)
#ifdef __GFX9__
DPP_KERNEL(wave_shr, 0x138, 15, 15, false)
DPP_KERNEL(row_bcast15, 0x142, 0b1010, 15, false)
DPP_KERNEL(row_bcast31, 0x143, 0b1100, 15, false)
#else
DPP_KERNEL(row_share, 0x153, 15, 15, false)
DPP_KERNEL(row_xmask, 0x166, 15, 15, false)
LANE_KERNEL(dpp8, __builtin_amdgcn_mov_dpp8(x, 001234567))
LANE_KERNEL(permlane16, __builtin_amdgcn_permlane16(x, x, 0x89abcdef, 0x01234567, false, false))
LANE_KERNEL(permlanex16, __builtin_amdgcn_permlanex16(x, x, 0x76543210, 0xfedcba98, false, false))
#endif
#ifdef __GFX12__
LANE_KERNEL(pull_from_idle,
            lane % 2 == 0 ? 0 : __builtin_amdgcn_ds_bpermute_fi_b32(4 * (lane - 1), x))

/// Two barriers, each of which one wave reaches first.
KERNEL count_first_waves(u32* firsts) {
  for (int turn = 0; turn < 2; ++turn) {
    if (__builtin_amdgcn_s_barrier_signal_isfirst(-1))
      __atomic_fetch_add(firsts, 1, __ATOMIC_RELAXED);
    __builtin_amdgcn_s_barrier_wait(-1);
  }
#ifdef __gfx1250__
  __builtin_amdgcn_s_cluster_barrier();
#endif
}
#endif
#ifdef __gfx1250__
LANE_KERNEL(group_broadcast, __builtin_amdgcn_permlane_bcast(x, 3, 8))
LANE_KERNEL(group_up, __builtin_amdgcn_permlane_up(x, 3, 8))
LANE_KERNEL(group_down, __builtin_amdgcn_permlane_down(x, 5, 16))
LANE_KERNEL(group_xor, __builtin_amdgcn_permlane_xor(x, 9, 8))
LANE_KERNEL(group_pull,
            __builtin_amdgcn_ds_bpermute(__builtin_amdgcn_permlane_idx_gen(lane + 1, 4), x))
#endif

/// The clock twice, and the wave's slot.
KERNEL read_hardware(u64* out) {
  out += 3 * (thread() / __builtin_amdgcn_wavefrontsize());
  out[0] = __builtin_readcyclecounter();
  __builtin_amdgcn_s_sleep(1);
  out[1] = __builtin_readcyclecounter();
#ifdef __GFX9__
  constexpr int hardware_id = 4;
#else
  constexpr int hardware_id = 23;
#endif
  out[2] = __builtin_amdgcn_s_getreg(hardware_id | 3 << 11);
}
