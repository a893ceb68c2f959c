// Copies A and B, of any strides and alignment, into aligned lines that have zeros past K.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/device/entry.hpp"
#include "andesite/device/vector.hpp"
#include "andesite/device/wide_access.hpp"
#include "andesite/device/workgroup.hpp"
#include "andesite/gemm/repack/arguments.hpp"
#include "andesite/gemm/repack/spec.hpp"

namespace andesite::detail::gemm::repack {

// A thread's chunk, and where the first of its lines starts.
struct Share {
  const std::byte* input;
  std::byte* copy;
  std::uint32_t chunk;
};

ANDESITE_DEVICE Share share_of(const Job& job, std::uint32_t thread, std::uint32_t own_lines) {
  const std::uint32_t band_threads = job.lines / own_lines;
  const std::uint32_t band_index = thread / job.band_chunks;
  const std::uint32_t line = band_index % band_threads * own_lines;
  const std::uint32_t band = band_index / band_threads % job.bands;
  const std::uint32_t batch = band_index / band_threads / job.bands;
  const std::uint32_t chunk = band * job.band_chunks + thread % job.band_chunks;
  const std::uint32_t offset = (batch * job.lines + line) * job.pitch + chunk * chunk_bytes;
  return {job.input + batch * job.batch_stride + line * job.line_stride, job.copy + offset, chunk};
}

// Past K this reads the last element again. Loads without branches are all in flight at once.
template <class T>
ANDESITE_DEVICE T load_or_zero(const Job& job, const Share& share, std::uint32_t k) {
  const T bits = device::load<T>(share.input + (k < job.k ? k : job.k - 1) * job.k_stride);
  return k < job.k ? bits : 0;
}

// The chunk at any address, out of the two aligned ones that it overlaps.
ANDESITE_DEVICE device::Chunk load_unaligned(const std::byte* address) {
  const auto skipped =
      static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(address) % chunk_bytes);
  const auto low = device::load<device::Chunk>(address - skipped);
  const auto high = device::load<device::Chunk>(address - skipped + chunk_bytes);
  std::uint32_t words[]{low[0], low[1], low[2], low[3], high[0], high[1], high[2], high[3]};
#pragma unroll
  for (int distance = 2; distance > 0; --distance) {
    const bool moves = (skipped / 4 & distance) != 0;
#pragma unroll
    for (int index = 0; index < 4 + distance; ++index) {
      const std::uint32_t own = words[index];
      const std::uint32_t later = words[index + distance];
      words[index] = moves ? later : own;
    }
  }
  device::Chunk chunk;
#pragma unroll
  for (int index = 0; index < 4; ++index) {
    const std::uint64_t pair = std::uint64_t{words[index + 1]} << 32 | words[index];
    chunk[index] = static_cast<std::uint32_t>(pair >> (skipped % 4 * 8));
  }
  return chunk;
}

template <int bits>
ANDESITE_DEVICE void fill_chunk(const Job& job, std::uint32_t thread) {
  using Element = typename device::BitsOfSize<bits / 8>::Type;
  constexpr int elements = chunk_bytes / sizeof(Element);
  const Share share = share_of(job, thread, 1);
  // At the ends of a line, aligned chunks would reach outside it.
  if (job.k_stride == sizeof(Element) && share.chunk > 0 && share.chunk + 2 <= job.k / elements) {
    device::store(share.copy, load_unaligned(share.input + std::size_t{share.chunk} * chunk_bytes));
    return;
  }
  device::Chunk words{};
#pragma unroll
  for (int index = 0; index < elements; ++index) {
    const auto element = load_or_zero<Element>(job, share, share.chunk * elements + index);
    words[index * bits / 32] |= static_cast<std::uint32_t>(element) << (index * bits % 32);
    if constexpr (bits == 64) words[2 * index + 1] = static_cast<std::uint32_t>(element >> 32);
  }
  device::store(share.copy, words);
}

ANDESITE_DEVICE void transpose_bytes(const Job& job, std::uint32_t thread) {
  const Share share = share_of(job, thread, word_lines);
  device::Chunk chunks[word_lines]{};
#pragma unroll
  for (int index = 0; index < chunk_bytes; ++index) {
    const auto word = load_or_zero<std::uint32_t>(job, share, share.chunk * chunk_bytes + index);
#pragma unroll
    for (int line = 0; line < word_lines; ++line) {
      chunks[line][index / 4] |= (word >> (8 * line) & 0xff) << (index % 4 * 8);
    }
  }
#pragma unroll
  for (int line = 0; line < word_lines; ++line) {
    device::store(share.copy + std::size_t{job.pitch} * line, chunks[line]);
  }
}

template <Spec spec>
struct Kernel {
  using Arguments = repack::Arguments;

  static constexpr bool refused = spec_breaks_rule<first_broken_rule(spec)>();
  static constexpr int threads = refused ? 1 : workgroup_threads;

  ANDESITE_DEVICE static void run(const Arguments& arguments) {
    if constexpr (!refused) {
      copy(arguments.a);
      copy(arguments.b);
    }
  }

  ANDESITE_DEVICE static void copy(const Job& job) {
    const std::uint32_t thread = device::workgroup_x() * threads + device::thread_index();
    if (thread >= job.threads) return;
    if (spec.bits == 8 && job.by_words) {
      transpose_bytes(job, thread);
    } else {
      fill_chunk<spec.bits>(job, thread);
    }
  }
};

}  // namespace andesite::detail::gemm::repack
