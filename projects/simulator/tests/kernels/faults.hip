// Kernels that fail. In most, only thread 70 of workgroup (1, 2, 0) does.
#include "device.hpp"

DEVICE inline bool is_culprit() {
  return thread() == 70 && group() == 1 && __builtin_amdgcn_workgroup_id_y() == 2;
}

KERNEL load_byte(const u8* at, u32* out) {
  if (is_culprit()) *out = at[opaque(0U)];
}

KERNEL store_byte(u8* at, u32* /*out*/) {
  if (is_culprit()) *at = 1;
}

KERNEL load_16_bytes(const Words<4>* at, Words<4>* out) {
  if (is_culprit()) *out = at[opaque(0U)];
}

KERNEL add_atomically(u32* at, u32* /*out*/) {
  if (is_culprit()) __atomic_fetch_add(at + opaque(0U), 1, __ATOMIC_RELAXED);
}

KERNEL load_scalar(const u32 __attribute__((address_space(4))) * at, u32* out) {
  if (thread() >= 64 && group() == 1 && __builtin_amdgcn_workgroup_id_y() == 2) *out = *at;
}

/// Every lane takes part, and the culprit's byte is `step` away from that of the others.
KERNEL load_together(const u8* at, int step, u32* out) {
  *out = at[opaque(is_culprit() ? step : 0)];
}

KERNEL load_lds_together(int index, u32* out) {
  static SHARED u8 bytes[100];
  bytes[thread() % 100] = 1;
  barrier();
  *out = bytes[opaque(is_culprit() ? index : 0)];
}

KERNEL load_lds(int index, u32* out) {
  static SHARED u8 bytes[100];
  bytes[thread() % 100] = 1;
  barrier();
  if (is_culprit()) *out = bytes[opaque(index)];
}

KERNEL store_lds(int index, u32* out) {
  static SHARED u8 bytes[100];
  if (is_culprit()) bytes[opaque(index)] = 1;
  barrier();
  if (is_culprit()) *out = bytes[opaque(0)];
}

KERNEL store_scratch(int index, u32* /*out*/) {
  u8 bytes[100];
  if (is_culprit()) static_cast<volatile u8*>(opaque(+bytes))[index] = 1;
}

KERNEL store_to_constant() {
  static constexpr u32 table[] = {1, 2, 3, 4};
  if (is_culprit()) *opaque(const_cast<u32*>(table)) = 0;
}

KERNEL no_encoding(u32 reached) {
  if (reached != 0 && is_culprit()) asm volatile(".long 0xffffffff");
}

KERNEL not_implemented() {
  if (is_culprit()) asm volatile("s_sethalt 1");
}

KERNEL trap() {
  if (is_culprit()) __builtin_trap();
}

KERNEL call(u64 address) {
  if (is_culprit()) reinterpret_cast<void (*)()>(address)();
}

/// Before the barrier, some waves wait for a flag that is set after it.
KERNEL stuck_barrier(u32* flag) {
  if (thread() < 64 && group() == 1 && __builtin_amdgcn_workgroup_id_y() == 2) {
    while (__atomic_load_n(flag, __ATOMIC_RELAXED) == 0) {
    }
  }
  barrier();
  if (is_culprit()) __atomic_store_n(flag, 1, __ATOMIC_RELAXED);
}

#ifdef __GFX12__
KERNEL wait_without_signal() { __builtin_amdgcn_s_barrier_wait(-1); }
#endif
