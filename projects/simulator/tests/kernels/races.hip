// Kernels for two waves or more, which are right when `bug` is 0 and otherwise have that bug.
// A report must name the lines that `#line` numbers.
#include <initializer_list>

#include "device.hpp"

namespace {

constexpr u32 threads = 128;

DEVICE u32 across() { return (thread() + 64) % threads; }

DEVICE void add(u32* to, u32 value) {
  __hip_atomic_fetch_add(to, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
}

DEVICE void raise(u32* flag) {
  __hip_atomic_store(flag, 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

DEVICE void await(const u32* flag) {
  while (__hip_atomic_load(flag, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT) == 0) {
    __builtin_amdgcn_s_sleep(1);
  }
}

/// Keeps the compiler from moving or joining accesses, and does nothing else.
DEVICE void compiler_fence() { asm volatile("" ::: "memory"); }

DEVICE void release() { __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent"); }
DEVICE void acquire() { __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent"); }

}  // namespace

KERNEL exchange(int bug, u32* out) {
  SHARED u32 lds[threads];
  lds[thread()] = thread();
  barrier();
#line 1000
  const u32 first = lds[across()];
  if (bug != 1) barrier();
  lds[thread()] = first + 1;
  if (bug != 2) barrier();
  out[thread()] = lds[across()];
}

KERNEL write_twice(int bug, u32* out) {
  SHARED u8 lds[4 * 64];
  // Two waves share each dword, but no byte.
  lds[(4 * (thread() % 64)) + (bug == 1 ? 0 : thread() / 64)] = static_cast<u8>(thread());
  barrier();
  out[thread()] = lds[(4 * (across() % 64)) + (across() / 64)];
}

KERNEL count(int bug, u32* out) {
  SHARED u32 bins[4];
  if (bug != 1 && thread() < 4) bins[thread()] = 0;
  if (bug != 2) barrier();
  add(&bins[thread() % 4], 1);
  if (bug != 3) barrier();
  if (thread() >= threads - 4) out[thread() % 4] = bins[thread() % 4];
}

KERNEL read_unwritten(int bug, u32* out) {
  SHARED Words<4> lds[threads];
  u32* const words = reinterpret_cast<u32*>(&lds[thread()]);
  if (bug != 1 || thread() != 70) {
    for (const u32 word : {0, 1, 2}) words[opaque(word)] = thread();
  }
  barrier();
  // The last word is padding: moving it is harmless.
  const Words<4> item = opaque(lds[across()]);
  reinterpret_cast<Words<4>*>(out)[thread()] = item;
  if (bug == 2) out[4 * thread()] = item.x * item.w;
}

// The compiler loads all the parts, and then selects.
KERNEL sum_earlier_parts(int bug, u32* out) {
  SHARED u32 parts[8];
  if (thread() % 64 == 0) parts[thread() / 64] = 5;
  barrier();
  const u32 count = (thread() / 64) + 1 + bug;
  u32 sum = 0;
#pragma unroll
  for (u32 part = 0; part < 8; ++part) sum += part < count ? parts[part] : 0;
  out[thread()] = sum;
}

KERNEL branch_on_unwritten(int bug, u32* out) {
  SHARED u32 word;
  if (bug != 1 && thread() == 0) word = out[0] + 1;
  barrier();
  if (word == 3) out[thread()] = 1;
}

// Every lane compares, and a second mask drops those beyond `count`. Then the mask guards a store,
// selects, is added, or is itself stored.
KERNEL compare_unwritten(int use, u32 count, u32* out) {
  SHARED u32 lds[threads];
  if (thread() < 100) lds[thread()] = thread();
  barrier();
  const u32 word = opaque(lds[opaque(thread())]);
  const bool is_inside = opaque(thread()) < count;
  const bool is_beyond = opaque(thread()) >= count;
  const bool is_small = word < 50;
  if (use == 0 && is_inside && is_small) out[thread()] = 1;
  if (use == 1) out[thread()] = is_beyond || is_small ? opaque(1) : opaque(0);
  if (use == 2) out[thread()] = opaque(0) + static_cast<u32>(is_inside && !is_small);
  if (use == 3) out[thread()] = __builtin_amdgcn_ballot_w64(is_inside && is_small) != 0 ? 1 : 0;
}

// The whole tile goes through LDS a second time, alone and in a wider store, and only `count` items
// of it come out.
KERNEL copy_unwritten(int use, u32 count, u32* out) {
  SHARED u32 first[threads];
  SHARED Words<2> second[threads];
  SHARED u32 third[threads];
  if (thread() < 100) first[thread()] = thread();
  barrier();
  const u32 word = opaque(first[opaque(thread())]);
  second[thread()] = opaque(Words<2>{1, word});
  third[use == 2 ? word % threads : thread()] = word;
  barrier();
  const Words<2> pair = opaque(second[across()]);
  const u32 alone = opaque(third[across()]);
  out[thread()] = pair.x;
  compiler_fence();
  if (across() < count) out[thread()] = use == 0 ? pair.y : alone;
}

// The test's command line knows of the first three of these bugs.
KERNEL known_bugs(int bug, u32* out) {
  SHARED u32 lds[2 * threads];
  lds[thread()] = 0;
  barrier();
  lds[thread()] = 1;
  if (bug != 1) barrier();
#line 3000
  u32 sum = lds[across()];
  if (bug == 2) sum += lds[threads + thread()];
  if (bug == 3) sum += out[128 * (1 - group())];
  compiler_fence();
  if (bug == 4) lds[across()] = lds[opaque(thread())] + 1;
  out[(128 * group()) + thread()] = sum;
}

// With its padding, the tag 0xf7 looks like a word that nothing has written.
KERNEL tag_like_poison(u32* out) {
  SHARED Words<2> items[threads];
  *reinterpret_cast<u8*>(&items[thread()]) = static_cast<u8>(opaque(0xf7));
  items[thread()].y = 2;
  barrier();
  const Words<2> item = opaque(items[across()]);
  out[thread()] = (item.x & 0xff) * item.y;
}

// No target has this atomic in LDS.
KERNEL count_in_bytes(int bug, const u8* in, u32* out) {
  SHARED u8 bins[4];
  if (thread() < 4) bins[thread()] = 0;
  if (bug != 1) barrier();
  __hip_atomic_fetch_add(&bins[thread() % 4], in[thread()], __ATOMIC_RELAXED,
                         __HIP_MEMORY_SCOPE_WORKGROUP);
  if (bug != 2) barrier();
  if (thread() >= threads - 4) out[thread() % 4] = bins[thread() % 4];
}

DEVICE static void await_in_lds(const u32* flag, u32 value) {
  while (__hip_atomic_load(flag, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_WORKGROUP) < value) {
    __builtin_amdgcn_s_sleep(1);
  }
}

// The upper 64 threads fill a buffer three times, and the lower ones empty it.
KERNEL produce_and_consume(int bug, u32* out) {
  SHARED u32 buffer[64];
  SHARED u32 counts[2];
  if (thread() < 64) buffer[thread()] = 0;
  if (thread() < 2) counts[thread()] = 0;
  barrier();
  const auto announce = [](u32* count) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    add(count, 1);
  };
  u32 sum = 0;
  for (u32 round = 0; round < 3; ++round) {
    if (thread() >= 64) {
      await_in_lds(&counts[1], 64 * round);
      if (bug != 2) buffer[thread() - 64] = thread();
      announce(&counts[0]);
      compiler_fence();
      if (bug == 2) buffer[thread() - 64] = thread();
    } else {
      await_in_lds(&counts[0], 64 * (round + 1));
      if (bug == 1) announce(&counts[1]);
      compiler_fence();
      sum += buffer[63 - thread()];
      if (bug != 1) announce(&counts[1]);
    }
  }
  out[thread()] = sum;
}

KERNEL lock_in_lds(int bug, u32* out) {
  SHARED u32 lock;
  SHARED u32 total;
  if (thread() == 0) lock = total = 0;
  barrier();
  if (thread() % 64 == 0) {
    for (u32 seen = 0; !__hip_atomic_compare_exchange_strong(
             &lock, &seen, 1, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);) {
      seen = 0;
    }
    total += 3;
    if (bug != 1) __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    compiler_fence();
    __hip_atomic_store(&lock, 0, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
  }
  barrier();
  *out = total;
}

// This loop too reads one address again and again, but it does not wait.
KERNEL broadcast_in_turn(int bug, u32 turns, u32* out) {
  SHARED u32 word;
  if (thread() == 0) word = 0;
  barrier();
  u32 sum = 0;
  for (u32 turn = 0; turn < turns; ++turn) {
    if (thread() == turn && bug == 1) word = turn;
    compiler_fence();
    sum += word;
  }
  out[thread()] = sum;
}

// The odd words are unwritten, and only a bug takes one of them from a neighbouring lane.
KERNEL shuffle_unwritten(int bug, u32* out) {
  SHARED u32 lds[threads];
  if (thread() % 2 == 0) lds[thread()] = thread();
  barrier();
  const u32 own = lds[opaque(thread())];
  const u32 source = (thread() & ~1U) + bug;
  const u32 theirs =
      __builtin_amdgcn_ds_bpermute(static_cast<int>(4 * source), static_cast<int>(own));
  if (thread() % 2 == 0) out[thread() / 2] = theirs;
}

KERNEL leave_early(int bug, u32* out) {
  SHARED u32 lds[threads];
  lds[thread()] = thread();
  if (thread() < 64) return;
  if (bug != 1) barrier();
  out[thread() - 64] = lds[across()];
}

#if defined(__GFX12__)
KERNEL split_barrier(int bug, u32* out) {
  SHARED u32 lds[threads];
  lds[thread()] = 0;
  barrier();
  if (bug != 1) lds[thread()] = thread();
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier_signal(-1);
  if (bug == 1) lds[thread()] = thread();
  __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup");
  if (bug == 2) out[thread()] = lds[across()];
  __builtin_amdgcn_s_barrier_wait(-1);
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  out[thread()] = lds[across()];
}
#endif

// The last wave of workgroup 0 writes, and the first raises the flag. Likewise for the reader.
KERNEL hand_over(int bug, u32* data, u32* flag, u32* out) {
  if (group() == 0) {
#line 2000
    if (thread() >= 64) data[thread() - 64] = thread();
    if (bug != 1) barrier();
    if (thread() != 0) return;
    if (bug != 2) release();
    raise(flag);
  } else {
    if (thread() == 0 && bug != 3) await(flag);
    if (thread() == 0 && bug != 4) acquire();
    if (bug != 5) barrier();
    if (thread() >= 64) out[thread() - 64] = data[thread() - 64];
  }
}

// One wave writes and raises the flag, so only the fence stands between the two.
KERNEL hand_over_alone(int bug, u32* data, u32* flag, u32* out) {
  if (thread() != 0) return;
  if (group() == 0) {
    *data = 7;
    compiler_fence();
    if (bug != 1) release();
    raise(flag);
  } else {
    await(flag);
    acquire();
    *out = *data;
  }
}

// The constant address space makes the load a scalar one.
KERNEL hand_over_to_scalar(int bug, u32* data, u32* flag, u32* out) {
  if (thread() != 0) return;
  if (group() == 0) {
    *data = 7;
    release();
    raise(flag);
  } else {
    await(flag);
    acquire();
    if (bug != 1) asm volatile("s_dcache_inv");
    auto* constant = (const __attribute__((address_space(4))) u32*)data;
    asm volatile("" : "+s"(constant));
    *out = *constant;
  }
}

KERNEL reuse_buffer(int bug, u32* data, u32* flag, u32* out) {
  if (thread() >= 32) return;
  if (group() == 0) {
    out[thread()] = data[thread()];
    release();
    raise(flag);
  } else {
    if (bug != 1) await(flag);
    acquire();
    data[thread()] = 1;
  }
}

// The last workgroup to finish sums what the others wrote, and resets the counter.
KERNEL last_sums(int bug, u32 groups, u32* parts, u32* counter, u32* out) {
  if (thread() != 0) return;
  parts[group()] = group();
  if (bug != 1 || group() != 3) release();
  compiler_fence();
  if (__hip_atomic_fetch_add(counter, 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT) + 1 < groups) {
    return;
  }
  acquire();
  u32 sum = 0;
  for (u32 part = 0; part < groups; ++part) sum += parts[part];
  *out = sum;
  *counter = 0;
}

// Each workgroup hears only from the one before it, and reads what the first wrote.
KERNEL relay(int bug, u32* data, u32* flags, u32* out) {
  if (thread() != 0) return;
  if (group() == 0) {
    *data = 7;
  } else if (bug != 1 || group() != 2) {
    await(&flags[group() - 1]);
  }
  acquire();
  if (group() == 4) *out = *data;
  release();
  raise(&flags[group()]);
}

// No target has this atomic, so it becomes a plain load and a loop of compare-and-swap.
KERNEL complement(int bug, u32* data, u32* uniform, u32* out) {
  if (thread() != 0) return;
  if (bug == 1) *out = *data;
  __atomic_fetch_nand(&data[opaque(0)], ~0U, __ATOMIC_RELAXED);
  __atomic_fetch_nand(uniform, ~0U, __ATOMIC_RELAXED);
}

KERNEL write_neighbours(int bug, u8* out) {
  if (thread() == 0) out[bug == 1 ? group() / 2 : group()] = static_cast<u8>(group());
}
