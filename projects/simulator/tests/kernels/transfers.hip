// Kernels for the rarer ways to memory: every atomic, records, transposing and asynchronous copies.
#include "../atomic_cases.hpp"
#include "device.hpp"

template <class T>
using InLds = __attribute__((address_space(3))) T*;
template <class T>
using InGlobal = __attribute__((address_space(1))) T*;
template <int Count>
using Ints [[clang::ext_vector_type(Count)]] = int;
template <int Count>
using Shorts [[clang::ext_vector_type(Count)]] = short;

// A lane has its own cell. Each case starts it afresh, and records what came back and what is left.
#define ATOMIC_CASE(T, update, ...)                               \
  {                                                               \
    T* const to = reinterpret_cast<T*>(cell);                     \
    const auto data = static_cast<T>(operand);                    \
    *static_cast<volatile T*>(to) = T(start);                     \
    *reinterpret_cast<T*>(out++) = update;                        \
    *reinterpret_cast<T*>(out++) = *static_cast<volatile T*>(to); \
  }

[[gnu::always_inline]] DEVICE inline void try_atomics(u64* cell, const int* in, u64* out,
                                                      u32 cases) {
  const int start = in[2 * thread()];
  const int operand = in[(2 * thread()) + 1];
  out += 2 * cases * thread();
  // Otherwise a float atomic becomes a loop of compare-and-swap.
  [[clang::atomic(no_remote_memory, no_fine_grained_memory, ignore_denormal_mode)]] {
    ATOMIC_CASES(ATOMIC_CASE)
  }
}

KERNEL each_global_atomic(u64* cells, const int* in, u64* out, u32 cases) {
  try_atomics(cells + thread(), in, out, cases);
}

KERNEL each_lds_atomic(u64* /*cells*/, const int* in, u64* out, u32 cases) {
  static SHARED u64 shared[32];
  try_atomics(shared + thread(), in, out, cases);
}

KERNEL each_flat_atomic(u64* cells, const int* in, u64* out, u32 cases) {
  static SHARED u64 shared[32];
  try_atomics(opaque((thread() % 3 == 0 ? shared : cells) + thread()), in, out, cases);
}

/// Loads into each half of a register, and stores the upper one, by LDS and by global memory.
KERNEL move_halves(const signed char* in, Shorts<2>* out, short* uppers) {
  static SHARED short shared[32];
  Shorts<2> pair = opaque(out[thread()]);
  // NOLINTNEXTLINE(bugprone-signed-char-misuse): extending the sign is the point.
  pair[1] = in[thread()];
  pair = opaque(pair);
  shared[31 - thread()] = pair[1];
  barrier();
  pair[0] = shared[thread()];
  out[thread()] = pair = opaque(pair);
  uppers[thread()] = pair[1];
}

/// Every third lane appends, and then lanes 0 to 4 consume.
KERNEL append_and_consume(u32* out) {
  static SHARED int counter;
  counter = 100;
  barrier();
  if (thread() % 3 == 0) out[thread()] = __builtin_amdgcn_ds_append((InLds<int>)&counter);
  barrier();
  if (thread() < 5) out[32 + thread()] = __builtin_amdgcn_ds_consume((InLds<int>)&counter);
  barrier();
  out[37] = counter;
}

DEVICE u32 load_from_record(__amdgpu_buffer_rsrc_t, int index, int offset, int scalar_offset,
                            int policy) asm("llvm.amdgcn.struct.ptr.buffer.load.i32");
DEVICE Words<4> load_scalars(Words<4> buffer, int offset,
                             int policy) asm("llvm.amdgcn.s.buffer.load.v4i32");

/// Lane n loads word n % 3 of record 31 - n, of which there are 20 with 3 words each.
KERNEL buffer_of_records(u32* data, u32* out) {
#ifdef __GFX9__
  const auto buffer = __builtin_amdgcn_make_buffer_rsrc(data, 12, 20, 0x0002'7000);
#elif defined(__gfx1250__)
  const auto buffer = __builtin_amdgcn_make_buffer_rsrc(data, 12, 20 * 12, 0);
#else
  const auto buffer = __builtin_amdgcn_make_buffer_rsrc(data, 12, 20, 0x1102'7000);
#endif
  const int lane = static_cast<int>(thread());
  out[lane] = load_from_record(buffer, 31 - lane, 4 * (lane % 3), 0, 0);
}

KERNEL scalar_buffer(u32* data, u32 bytes, int offset, Words<4>* out) {
  const auto address = reinterpret_cast<u64>(data);
  Words<4> buffer = {static_cast<u32>(address), static_cast<u32>(address >> 32), bytes, 0};
#ifdef __gfx1250__
  buffer[1] |= bytes << 25;
  buffer[2] = bytes >> 7;
#endif
  *out = load_scalars(buffer, offset, 0);
}

/// Each lane loads from `offsets` of `in`, or of a copy in LDS, and stores what it gets.
#define TRANSPOSING_KERNEL(name, builtin, Pointer, source, lanes)                   \
  KERNEL name(const Words<4>* in, const u32* offsets, Words<4>* out) {              \
    static SHARED Words<4> shared[64];                                              \
    shared[thread()] = in[thread()];                                                \
    barrier();                                                                      \
    if (thread() >= (lanes)) return;                                                \
    const u8* const from = reinterpret_cast<const u8*>(source) + offsets[thread()]; \
    const auto loaded = __builtin_amdgcn_##builtin((Pointer)from);                  \
    __builtin_memcpy(out + thread(), &loaded, sizeof loaded);                       \
  }

#if defined(__gfx950__)
TRANSPOSING_KERNEL(lds_tr16, ds_read_tr16_b64_v4i16, InLds<Shorts<4>>, shared, 64)
TRANSPOSING_KERNEL(lds_tr8, ds_read_tr8_b64_v2i32, InLds<Ints<2>>, shared, 64)
TRANSPOSING_KERNEL(lds_tr4, ds_read_tr4_b64_v2i32, InLds<Ints<2>>, shared, 64)
TRANSPOSING_KERNEL(tr_of_few_lanes, ds_read_tr16_b64_v4i16, InLds<Shorts<4>>, shared, 20)
#elif defined(__gfx1250__)
TRANSPOSING_KERNEL(lds_tr16, ds_load_tr16_b128_v8i16, InLds<Shorts<8>>, shared, 32)
TRANSPOSING_KERNEL(lds_tr8, ds_load_tr8_b64_v2i32, InLds<Ints<2>>, shared, 32)
TRANSPOSING_KERNEL(lds_tr6, ds_load_tr6_b96_v3i32, InLds<Ints<3>>, shared, 32)
TRANSPOSING_KERNEL(lds_tr4, ds_load_tr4_b64_v2i32, InLds<Ints<2>>, shared, 32)
TRANSPOSING_KERNEL(global_tr16, global_load_tr16_b128_v8i16, InGlobal<Shorts<8>>, in, 32)
TRANSPOSING_KERNEL(global_tr8, global_load_tr8_b64_v2i32, InGlobal<Ints<2>>, in, 32)
TRANSPOSING_KERNEL(global_tr6, global_load_tr6_b96_v3i32, InGlobal<Ints<3>>, in, 32)
TRANSPOSING_KERNEL(global_tr4, global_load_tr4_b64_v2i32, InGlobal<Ints<2>>, in, 32)
TRANSPOSING_KERNEL(tr_of_few_lanes, global_load_tr16_b128_v8i16, InGlobal<Shorts<8>>, in, 20)
#elif defined(__GFX12__) && defined(OTHER_WAVE_SIZE)
TRANSPOSING_KERNEL(global_tr16, global_load_tr_b128_v4i16, InGlobal<Shorts<4>>, in, 64)
TRANSPOSING_KERNEL(tr_of_few_lanes, global_load_tr_b128_v4i16, InGlobal<Shorts<4>>, in, 20)
#elif defined(__GFX12__)
TRANSPOSING_KERNEL(global_tr16, global_load_tr_b128_v8i16, InGlobal<Shorts<8>>, in, 32)
TRANSPOSING_KERNEL(global_tr8, global_load_tr_b64_v2i32, InGlobal<Ints<2>>, in, 32)
TRANSPOSING_KERNEL(tr_of_few_lanes, global_load_tr_b128_v8i16, InGlobal<Shorts<8>>, in, 20)
#endif

#ifdef __GFX12__
/// Each lane adds 1 to the lower half and 2 to the upper, in f16 and in bf16.
KERNEL add_pairs(u32* words) {
  using Halves [[clang::ext_vector_type(2)]] = _Float16;
  __builtin_amdgcn_global_atomic_fadd_v2f16((InGlobal<Halves>)words, Halves{1, 2});
  __builtin_amdgcn_global_atomic_fadd_v2bf16((InGlobal<Shorts<2>>)(words + 1),
                                             Shorts<2>{0x3f80, 0x4000});
}

/// Lane n takes n from its two words: one stops at zero, and one stays if it is too small.
KERNEL subtract_if_possible(u32* words) {
  u32 clamped = 0;
  u32 kept = 0;
  asm volatile(
      "global_atomic_sub_clamp_u32 %0, %2, %3, off th:TH_ATOMIC_RETURN\n"
      "global_atomic_cond_sub_u32 %1, %2, %3, off offset:128 th:TH_ATOMIC_RETURN\n"
      "s_wait_loadcnt 0"
      : "=&v"(clamped), "=&v"(kept)
      : "v"(words + thread()), "v"(thread())
      : "memory");
}
#endif

#ifdef __gfx1250__
/// Reverses 32 items of 16 bytes on their way through LDS, which no register sees.
KERNEL copy_through_lds(Ints<4>* in, Ints<4>* out) {
  static SHARED Ints<4> shared[32];
  __builtin_amdgcn_cluster_load_async_to_lds_b128(
      (InGlobal<Ints<4>>)(in + thread()), (InLds<Ints<4>>)(shared + 31 - thread()), 0, 0, 0);
  __builtin_amdgcn_s_wait_asynccnt(0);
  __builtin_amdgcn_global_store_async_from_lds_b128((InGlobal<Ints<4>>)(out + thread()),
                                                    (InLds<Ints<4>>)(shared + thread()), 0, 0);
  __builtin_amdgcn_s_wait_asynccnt(0);
}

SHARED __amdgpu_named_workgroup_barrier_t pair_barriers[2];

/// Waves 0 and 2 make a pair, and 1 and 3. Three times, each gives `partner` a word through LDS.
KERNEL exchange_in_pairs(u32* out, u32 members, u32 partner) {
  static SHARED u32 words[128];
  auto* const own = &pair_barriers[__builtin_amdgcn_readfirstlane(thread() / 32) % 2];
  if (thread() < 64) __builtin_amdgcn_s_barrier_init(own, members);
  __builtin_amdgcn_s_barrier_join(own);
  u32 value = words[thread()] = thread();
  barrier();
  const auto meet = [&] {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier_signal_var(own, 0);
    __builtin_amdgcn_s_barrier_wait(1);
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  };
  for (int turn = 0; turn < 3; ++turn) {
    words[thread()] = value + 1000;
    meet();
    value = words[thread() ^ (32 * partner)];
    meet();
  }
  // The wave that stays is then the only member.
  if (thread() < 64) {
    meet();
  } else {
    __builtin_amdgcn_s_barrier_leave(1);
  }
  out[thread()] = value;
}

KERNEL load_with_hints(int* in, int* out) {
  const auto global = (InGlobal<int>)(in + thread());
  out[thread()] = __builtin_amdgcn_cluster_load_b32(global, 0, 0) +
                  __builtin_amdgcn_global_load_monitor_b32(global + 32, 0) +
                  __builtin_amdgcn_flat_load_monitor_b32(in + 64 + thread(), 0);
}

/// All of LDS, 64 words, starts as `words` and ends there. The descriptor has 20 words.
KERNEL tensor_copy(const Ints<4>* descriptor, u32* words, u32 stores, u32 waits) {
  static SHARED u32 shared[64];
  for (u32 i = thread(); i < 64; i += 32) shared[i] = words[i];
  barrier();
  const Ints<8> shape =
      __builtin_shufflevector(descriptor[1], descriptor[2], 0, 1, 2, 3, 4, 5, 6, 7);
  Ints<4> places = descriptor[0];
  places[1] += static_cast<int>(reinterpret_cast<std::uintptr_t>((InLds<u32>)shared));
  if (stores != 0) {
    __builtin_amdgcn_tensor_store_from_lds(places, shape, descriptor[3], descriptor[4], 0);
  } else {
    __builtin_amdgcn_tensor_load_to_lds(places, shape, descriptor[3], descriptor[4], 0);
  }
  if (waits != 0) __builtin_amdgcn_s_wait_tensorcnt(0);
  for (u32 i = thread(); i < 64; i += 32) words[i] = *static_cast<volatile u32*>(shared + i);
}
#endif
