// A workgroup's copies of consecutive 16-byte chunks between global memory and LDS. Both addresses
// are multiples of 16, there are at most `most` chunks, and all `threads` make the call.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/device/wide_access.hpp"
#include "andesite/device/workgroup.hpp"

#ifdef __NVCC__
#include "andesite/device/hopper/tma.hpp"
#endif

namespace andesite::detail::device {

inline constexpr unsigned chunk_bytes = 16;

#ifdef __NVCC__

// cp.async holds no registers while it waits, and is quickest if `to` is a multiple of 128. It gets
// no cache policy, with which ptxas 13.0 can make an illegal instruction of it.
template <unsigned threads, unsigned most>
ANDESITE_DEVICE void copy_to_lds(std::byte* to, const std::byte* from, unsigned chunks) {
  const auto address = static_cast<std::uint32_t>(__cvta_generic_to_shared(to));
#pragma unroll 1
  for (unsigned byte = thread_index() * chunk_bytes; byte < chunks * chunk_bytes;
       byte += threads * chunk_bytes) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;"
                 :
                 : "r"(address + byte), "l"(from + byte)
                 : "memory");
  }
}

// A barrier after which all threads see what was copied to LDS.
ANDESITE_DEVICE void barrier_after_copies() {
  asm volatile("cp.async.wait_all;" : : : "memory");
  barrier();
}

// One thread asks for chunks to be brought into L2, and does not wait.
ANDESITE_DEVICE void prefetch_chunks(const void* from, unsigned chunks) {
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;"
               :
               : "l"(from), "r"(chunks * chunk_bytes)
               : "memory");
}

// A barrier after which what all threads wrote to LDS can be copied out of it.
ANDESITE_DEVICE void barrier_before_copies() {
  hopper::tma::publish_shared_writes();
  barrier();
}

// LDS may change again after the next barrier. With one bulk copy in place of the threads' stores,
// an H200 scans 2^28 int32 5% sooner.
template <unsigned threads, unsigned most>
ANDESITE_DEVICE void copy_from_lds(std::byte* to, const std::byte* from, unsigned chunks) {
  if (thread_index() != 0 || chunks == 0) return;
  const auto address = static_cast<std::uint32_t>(__cvta_generic_to_shared(from));
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
               :
               : "l"(to), "r"(address), "r"(chunks * chunk_bytes)
               : "memory");
  hopper::tma::end_store_batch();
  hopper::tma::wait_for_store_reads<0>();
}

#else

template <unsigned threads, unsigned most>
ANDESITE_DEVICE void copy_to_lds(std::byte* to, const std::byte* from, unsigned chunks) {
  if (chunks == 0) return;
  constexpr unsigned rounds = (most + threads - 1) / threads;
  // Threads past the end load the last chunk again, so that no branch parts the loads. The bound
  // is on bytes: given one on chunks, clang 22 leaves high bits in an index that gfx1250 scales.
  const unsigned last = chunks * chunk_bytes - chunk_bytes;
  Chunk held[rounds];
#pragma unroll
  for (unsigned round = 0; round < rounds; ++round) {
    const unsigned byte = (round * threads + thread_index()) * chunk_bytes;
    held[round] = load_wide<Chunk>(from + (byte < last ? byte : last));
  }
#pragma unroll
  for (unsigned round = 0; round < rounds; ++round) {
    const unsigned chunk = round * threads + thread_index();
    if (chunk < chunks) store_wide(to + chunk * chunk_bytes, held[round]);
  }
}

ANDESITE_DEVICE void barrier_after_copies() { barrier(); }

ANDESITE_DEVICE void prefetch_chunks(const void* /*from*/, unsigned /*chunks*/) {}

ANDESITE_DEVICE void barrier_before_copies() { barrier(); }

template <unsigned threads, unsigned most>
ANDESITE_DEVICE void copy_from_lds(std::byte* to, const std::byte* from, unsigned chunks) {
  using Moved = BitsOfSize<chunk_bytes>::Type;
  const unsigned own = thread_index() * chunk_bytes;
#pragma unroll
  for (unsigned first = 0; first < most; first += threads) {
    if (first + thread_index() < chunks) {
      store_wide(to + own + first * chunk_bytes,
                 load_wide<Moved>(from + own + first * chunk_bytes));
    }
  }
}

#endif

}  // namespace andesite::detail::device
