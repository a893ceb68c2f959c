// Kernels for the state at entry, control flow, calls, scratch and waiting.
#include "device.hpp"

KERNEL coordinates(u32* out, u32* sizes) {
  const u32 block[] = {__builtin_amdgcn_workgroup_size_x(), __builtin_amdgcn_workgroup_size_y(),
                       __builtin_amdgcn_workgroup_size_z()};
  const u32 grid[] = {__builtin_amdgcn_grid_size_x(), __builtin_amdgcn_grid_size_y(),
                      __builtin_amdgcn_grid_size_z()};
  const u32 x = (group() * block[0]) + thread();
  const u32 y = (__builtin_amdgcn_workgroup_id_y() * block[1]) + __builtin_amdgcn_workitem_id_y();
  const u32 z = (__builtin_amdgcn_workgroup_id_z() * block[2]) + __builtin_amdgcn_workitem_id_z();
  out[x + (grid[0] * (y + (grid[1] * z)))] = x | y << 8 | z << 16;
  for (int axis = 0; axis < 3; ++axis) {
    sizes[axis] = block[axis];
    sizes[3 + axis] = grid[axis];
  }
}

struct Mixed {
  short half;
  double real;
  u8 bytes[3];
};

KERNEL arguments(u8 byte, Mixed mixed, float real, double* out) {
  out[0] = byte;
  out[1] = mixed.half;
  out[2] = mixed.real;
  out[3] = mixed.bytes[2];
  out[4] = real;
}

KERNEL collatz(u32* steps) {
  u32 count = 0;
  for (u32 n = thread() + 1; n != 1; ++count) n = n % 2 == 0 ? n / 2 : (3 * n) + 1;
  steps[thread()] = count;
}

[[gnu::noinline]] DEVICE inline u32 fibonacci(u32 n) {
  return n < 2 ? n : opaque(fibonacci(n - 1)) + opaque(fibonacci(n - 2));
}

KERNEL recursion(u32* out) { out[thread()] = fibonacci(thread() % 7); }

[[gnu::noinline]] DEVICE inline u32 doubled(u32 n) { return 2 * n; }
[[gnu::noinline]] DEVICE inline u32 squared(u32 n) { return n * n; }
DEVICE u32 (*functions[])(u32) = {doubled, squared};

KERNEL indirect_calls(u32* out) { out[thread()] = functions[opaque(thread() % 2)](thread()); }

[[gnu::noinline]] DEVICE inline void count_from(u32 first, u32* to, u32 count) {
  for (u32 i = 0; i < count; ++i) to[i] = first + i;
}

/// One function writes through flat pointers to scratch, to LDS and to global memory.
KERNEL three_spaces(u32* out) {
  static SHARED u32 shared[100][3];
  u32 own[50];
  u32* const mine = out + (3 * thread());
  count_from(1000 * thread(), own, 50);
  count_from(7 * thread(), shared[thread()], 3);
  count_from(thread(), mine, 3);
  barrier();
  mine[0] = own[thread() % 50];
  mine[1] = shared[99 - thread()][2];
}

/// The compiler keeps this array in registers, and indexes them.
KERNEL indexed_registers(u32* out, u32 written, u32 read) {
  Words<16> values;
  for (u32 i = 0; i < 16; ++i) values[i] = opaque(thread() + i);
  values[written] = 1000;
  out[thread()] = values[read];
}

/// More values are live than an instruction can name, so they go to AGPRs, banks or scratch.
[[gnu::always_inline]] DEVICE inline void subtract_from_mirror(Words<4>* data) {
  Words<4> values[75];
#pragma unroll
  for (u32 i = 0; i < 75; ++i) values[i] = data[(32 * i) + thread()];
  barrier();
#pragma unroll
  for (u32 i = 0; i < 75; ++i) data[(32 * i) + thread()] = values[74 - i] - values[i];
}

__attribute__((amdgpu_flat_work_group_size(1, 32))) KERNEL many_registers(Words<4>* data) {
  subtract_from_mirror(data);
}

#if defined(__gfx1250__) && defined(__OPTIMIZE__)
/// v5 and v261 have one name. The immediate has two bits for each source, then for the result.
__attribute__((amdgpu_flat_work_group_size(1, 32))) KERNEL register_banks(u32* out,
                                                                          Words<4>* null) {
  // Assembly cannot ask for the upper registers, but this branch does.
  if (null != nullptr) return subtract_from_mirror(null);
  asm volatile(R"(
      v_mov_b32 v5, 1
      v_mov_b32 v6, 300
      s_set_vgpr_msb 0x40
      v_mov_b32 v5, 20
      v_mov_b32 v6, 4
      s_set_vgpr_msb 0x11
      v_mad_u32_u24 %0, v5, v6, v6
      s_set_vgpr_msb 0)"
               : "=v"(*out)
               :
               : "v5", "v6");
}
#endif

DEVICE u32 launches = 40;
KERNEL count_launch(u32* out) { *out = ++launches; }

KERNEL tree_sum(const u32* values, u32* sums) {
  static SHARED u32 partial[256];
  partial[thread()] = values[(256 * group()) + thread()];
  for (u32 half = 128; half > 0; half /= 2) {
    barrier();
    if (thread() < half) partial[thread()] += partial[thread() + half];
  }
  if (thread() == 0) sums[group()] = partial[0];
}

KERNEL barrier_after_exits(u32* out) {
  static SHARED u32 value;
  if (thread() >= 128) return;
  if (thread() == 127) value = 5;
  barrier();
  out[thread()] = value;
}

/// Each workgroup waits for the one after it, which starts later.
KERNEL chain(u32* counts, u32 sleeps) {
  u32 next = 0;
  while ((next = __atomic_load_n(&counts[group() + 1], __ATOMIC_ACQUIRE)) == 0) {
    if (sleeps != 0) __builtin_amdgcn_s_sleep(1);
  }
  __atomic_store_n(&counts[group()], next + 1, __ATOMIC_RELEASE);
}

KERNEL locked_increment(u32* lock, volatile u32* count) {
  while (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE) != 0) {
  }
  const u32 before = *count;
  __builtin_amdgcn_s_sleep(1);
  *count = before + 1;
  __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
}

/// The first wave waits for the last, with no barrier to give the last its turn.
KERNEL wait_for_last_wave(u32* out) {
  static SHARED u32 flag;
  if (thread() == 0) flag = 0;
  barrier();
  if (thread() == 0) {
    while ((*out = __atomic_load_n(&flag, __ATOMIC_ACQUIRE)) == 0) {
    }
  }
  if (opaque(thread()) == 255) __atomic_store_n(&flag, 9, __ATOMIC_RELEASE);
}

/// Reads what nothing wrote, and then leaves zeros there for a later workgroup not to find.
KERNEL unwritten(u32* out) {
  static SHARED u32 shared[4];
  u32 own[4];
  u32* const results = out + (4 * group());
  volatile u32* const places[] = {opaque(shared + 3), opaque(own + 3)};
  asm volatile("v_mov_b32 %0, v60\nv_mov_b32 v60, 0" : "=v"(results[0]) : : "v60");
  asm volatile("v_mov_b32 %0, s70\ns_mov_b32 s70, 0" : "=v"(results[1]) : : "s70");
  for (int i = 0; i < 2; ++i) {
    results[2 + i] = *places[i];
    *places[i] = 0;
  }
}
