// Copies Q, K and V into their tiles in LDS, in the type of the products. What lies past a head's
// end, and each key that the table places nowhere, becomes zeros.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/attention/portable/key_table.hpp"
#include "andesite/attention/runs.hpp"
#include "andesite/device/transpose.hpp"

namespace andesite::detail::attention::portable {

// A few runs are in flight at a time.
template <Spec spec>
ANDESITE_DEVICE void copy_queries(const Job& job) {
  constexpr Geometry geometry = geometry_for<spec>;
  constexpr LdsTile tile = geometry.q_tile();
  constexpr bool is_aligned = spec.algorithm.transfer == Transfer::runs;
  constexpr int together = is_aligned && geometry.q_runs() % 4 == 0 ? 4 : 1;
  constexpr unsigned pass_rows = geometry.threads() / tile.row_chunks;

  const Arguments& arguments = job.arguments();
  const TokenTensor& q = arguments.q;
  const bool is_bytes = spec.signature.cache != CacheKind::same && is_fp8(q.type);
  const unsigned run = device::thread_index() % tile.row_chunks;
#pragma unroll 1
  for (unsigned first = 0; first < spec.algorithm.tile.m; first += together * pass_rows) {
    const unsigned row = first + device::thread_index() / tile.row_chunks;
    Chunk runs[together] = {};
    if (run * run_length < arguments.cache.k.dim) {
#pragma unroll
      for (int index = 0; index < together; ++index) {
        const Query query = job.query_at(row + index * pass_rows, arguments.result.group);
        const std::byte* address = job.address_in(q, query) + run * run_length * q.stride;
        runs[index] = is_aligned
                          ? load_run(address, is_bytes)
                          : gather_run(is_bytes, [&](int at) { return address + at * q.stride; });
      }
    }
#pragma unroll
    for (int index = 0; index < together; ++index) {
      // Queries of fp8 are multiplied as bf16.
      if (spec.signature.type == DataType::bf16 && is_bytes) {
        runs[index] = widen_run<DataType::bf16>(runs[index], device::Fp8Widening(q.type));
      }
      device::store(job.lds + tile.offset(row + index * pass_rows, run), runs[index]);
    }
  }
}

// For any strides. Nothing is fetched ahead.
template <Spec spec>
class ElementCopy {
 public:
  ANDESITE_DEVICE void fetch(const Job& /*job*/, std::uint32_t /*step*/) {}

  ANDESITE_DEVICE void deposit(const Job& job, std::uint32_t step) const {
    constexpr Geometry geometry = geometry_for<spec>;
    const Table table(job, step);
    copy<geometry.k_tile()>(
        job, geometry.k_start(), [&](const CacheArguments& cache, unsigned number) {
          constexpr Geometry shape = geometry_for<spec>;
          const unsigned key = number / shape.k_tile().row_chunks;
          const unsigned run = number % shape.k_tile().row_chunks;
          return Piece{shape.row_of_key(key), run,
                       gather_run(holds_fp8<spec>(cache), [&](int index) {
                         return address_of(job, cache.k, table.offset(Side::k, key),
                                           run * run_length + index);
                       })};
        });
    copy<geometry.v_tile()>(
        job, geometry.v_start(), [&](const CacheArguments& cache, unsigned number) {
          const unsigned element = number % spec.signature.v_dim;
          const unsigned run = number / spec.signature.v_dim;
          return Piece{
              across_band(element), run, gather_run(holds_fp8<spec>(cache), [&](int index) {
                return address_of(job, cache.v, table.offset(Side::v, run * run_length + index),
                                  element);
              })};
        });
  }

 private:
  using Table = KeyTable<spec>;
  static constexpr unsigned threads = geometry_for<spec>.threads();

  struct Piece {
    unsigned row;
    unsigned chunk;
    Chunk run;
  };

  ANDESITE_DEVICE static const std::byte* address_of(const Job& job, const CacheTensor& tensor,
                                                     std::int64_t key_offset, unsigned element) {
    if (!Table::is_somewhere(key_offset) || element >= tensor.dim) return nullptr;
    return tensor.at(0, job.cache_head) + key_offset + tensor.element.offset(element);
  }

  template <LdsTile shape, class Read>
  ANDESITE_DEVICE static void copy(const Job& job, int start, Read read) {
    constexpr LdsTile tile = shape;
#pragma unroll 1
    for (unsigned first = 0; first < tile.rows * tile.row_chunks; first += threads) {
      const CacheArguments& cache = job.arguments().cache;
      Piece piece = read(cache, first + device::thread_index());
      if (holds_fp8<spec>(cache)) {
        piece.run = widen_run<spec.signature.type>(piece.run, device::Fp8Widening(cache.type));
      }
      device::store(job.lds + start + tile.offset(piece.row, piece.chunk), piece.run);
    }
  }
};

// For aligned runs, which wait in registers while the step before them is multiplied.
//
// A run of K is part of one key in both layouts. A run of vectorized V is eight keys, and so a
// chunk of V's tile as it is. Of linear V, a thread takes the same run of several keys, and
// transposes.
template <Spec spec>
class RunCopy {
 public:
  ANDESITE_DEVICE void fetch(const Job& job, std::uint32_t step) {
    // These stay in registers, so that each lane's part of the addresses is worked out once.
    const CacheArguments& cache = job.all_arguments.cache;
    const Table table(job, step);
    const unsigned thread = device::thread_index();
    const auto load = [&](const CacheTensor& tensor, std::int64_t key_offset, unsigned element) {
      if (!Table::is_somewhere(key_offset) || element >= tensor.dim) return Chunk{};
      return load_run(tensor.at(0, job.cache_head) + tensor.element.offset(element) + key_offset,
                      holds_fp8<spec>(cache));
    };

    std::int64_t k_offsets[k_runs];
    std::int64_t v_offsets[v_runs];
    const bool is_vectorized = cache.v.token.shift != 0;
#pragma unroll
    for (int pass = 0; pass < k_runs; ++pass) {
      k_offsets[pass] = table.offset(Side::k, thread / key_runs + pass * pass_keys);
    }
#pragma unroll
    for (int pass = 0; pass < v_runs; ++pass) {
      v_offsets[pass] = table.offset(
          Side::v, is_vectorized ? eight_at(pass) * run_length : first_linear_key() + pass);
    }
#pragma unroll
    for (int pass = 0; pass < k_runs; ++pass) {
      k_[pass] = load(cache.k, k_offsets[pass], thread % key_runs * run_length);
    }
#pragma unroll
    for (int pass = 0; pass < v_runs; ++pass) {
      v_[pass] = load(cache.v, v_offsets[pass],
                      across_band(is_vectorized ? row_at(pass) : first_linear_row()));
    }
  }

  ANDESITE_DEVICE void deposit(const Job& job, std::uint32_t step) {
    constexpr Geometry geometry = geometry_for<spec>;
    const CacheArguments& cache = job.arguments().cache;
    if (holds_fp8<spec>(cache)) {
      const device::Fp8Widening widening(cache.type);
#pragma unroll
      for (Chunk& run : k_) run = widen_run<spec.signature.type>(run, widening);
#pragma unroll
      for (Chunk& run : v_) run = widen_run<spec.signature.type>(run, widening);
    }

    const unsigned thread = device::thread_index();
#pragma unroll
    for (int pass = 0; pass < k_runs; ++pass) {
      const unsigned offset =
          geometry.k_tile().offset(geometry.row_of_key(thread / key_runs), thread % key_runs,
                                   geometry.row_of_key(pass * pass_keys));
      device::store(job.lds + geometry.k_start() + offset, k_[pass]);
    }
    if (cache.v.token.shift != 0) {
      deposit_vectorized(job, job.work.first_key(step, keys));
    } else {
      deposit_linear(job);
    }
  }

 private:
  using Table = KeyTable<spec>;
  static constexpr unsigned threads = geometry_for<spec>.threads();
  static constexpr unsigned keys = spec.algorithm.tile.n;
  static constexpr unsigned v_dim = spec.signature.v_dim;
  static constexpr int k_runs = geometry_for<spec>.k_runs();
  static constexpr int v_runs = geometry_for<spec>.v_runs();
  static constexpr unsigned key_runs = spec.signature.k_dim / run_length;
  static constexpr unsigned pass_keys = threads / key_runs;
  static constexpr unsigned band_threads = keys / v_runs * run_length;

  // Of V's tile: the row and the chunk that a vectorized run fills, and where a linear block
  // starts.
  ANDESITE_DEVICE static unsigned row_at(int pass) {
    return device::thread_index() % v_dim + pass * threads % v_dim;
  }
  ANDESITE_DEVICE static unsigned eight_at(int pass) {
    return device::thread_index() / v_dim + pass * threads / v_dim;
  }
  ANDESITE_DEVICE static unsigned first_linear_row() {
    return device::thread_index() / band_threads * band_length +
           device::thread_index() % run_length;
  }
  ANDESITE_DEVICE static unsigned first_linear_key() {
    return device::thread_index() % band_threads / run_length * v_runs;
  }

  ANDESITE_DEVICE void deposit_linear(const Job& job) const {
    constexpr Geometry geometry = geometry_for<spec>;
    const unsigned key = first_linear_key();
    std::byte* const start = job.lds + geometry.v_start() + key % run_length * 2;
#pragma unroll
    for (int index = 0; index < run_length; ++index) {
      device::store(start + geometry.v_tile().offset(first_linear_row(), key / run_length,
                                                     index * run_length),
                    device::column_of<2>(v_, index));
    }
  }

  // A run may hold keys that nobody sees. Their weights are 0, but their values could be NaNs.
  ANDESITE_DEVICE void deposit_vectorized(const Job& job, std::uint32_t first_key) {
    constexpr Geometry geometry = geometry_for<spec>;
    const KeyRange seen = job.work.seen;
    if (!seen.includes(first_key, keys)) {
#pragma unroll
      for (int pass = 0; pass < v_runs; ++pass) {
        const std::uint32_t key = first_key + eight_at(pass) * run_length;
#pragma unroll
        for (int pair = 0; pair < 4; ++pair) {
          v_[pass][pair] &= (seen.includes(key + 2 * pair) ? 0xffffU : 0) |
                            (seen.includes(key + 2 * pair + 1) ? 0xffff0000U : 0);
        }
      }
    }
#pragma unroll
    for (int pass = 0; pass < v_runs; ++pass) {
      device::store(
          job.lds + geometry.v_start() + geometry.v_tile().offset(row_at(pass), eight_at(pass)),
          v_[pass]);
    }
  }

  Chunk k_[k_runs];
  Chunk v_[v_runs];
};

}  // namespace andesite::detail::attention::portable
