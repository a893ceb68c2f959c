// Writes a wave's rows: to the output, or for a part of a split tile to its slots. The sums pass
// through LDS one band at a time, which puts them in order and makes runs of them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/attention/portable/rows.hpp"
#include "andesite/attention/runs.hpp"

namespace andesite::detail::attention::portable {

template <Spec spec>
class Results {
 public:
  // No wave still reads the tiles.
  ANDESITE_DEVICE static void write(const Job& job, const Rows<spec>& rows, Sums<spec>& sums) {
    float factors[Rows<spec>::count];
#pragma unroll
    for (int own = 0; own < Rows<spec>::count; ++own) {
      factors[own] = rows.unit(own) * end(job, row_of<spec>(own), rows.softmax(own));
    }
#pragma unroll 1
    for (int band = 0; band * band_length < static_cast<int>(job.arguments().cache.v.dim); ++band) {
      device::wave_barrier();
#pragma unroll
      for (int known = 0; known < spec.signature.v_dim / band_length; ++known) {
        if (known == band) fill_strip(job, known, sums, factors);
      }
      device::wave_barrier();
      empty_strip(job, band);
    }
  }

 private:
  // Writes what the row has beside its sums, and returns their factor.
  ANDESITE_DEVICE static float end(const Job& job, unsigned row, Softmax softmax) {
    constexpr unsigned sharing_bits = geometry_for<spec>.sharing_bits();
    const ResultArguments& result = job.arguments().result;
    const bool writes = row < job.work.rows && (device::lane_index() & sharing_bits) == 0;
    if (job.work.first_slot != Work::whole) {
      if (writes)
        result.slots.softmaxes[result.slots.index(job.cache_head, job.work.first_slot + row)] =
            softmax;
      return 1;
    }
    const Query query = job.query_at(row, result.group);
    const auto [factor, lse] = end_row(softmax, result.sinks, query.head);
    if (writes && result.lse.data != nullptr) device::store(job.address_in(result.lse, query), lse);
    return factor;
  }

  ANDESITE_DEVICE static void fill_strip(const Job& job, int band, Sums<spec>& sums,
                                         const float (&factors)[Rows<spec>::count]) {
    constexpr Geometry geometry = geometry_for<spec>;
    constexpr int band_blocks = band_length / geometry.side();
    const unsigned lane = device::hints::anew(device::lane_index());
#pragma unroll
    for (int row = 0; row < geometry.query_blocks(); ++row) {
#pragma unroll
      for (int block = 0; block < band_blocks; ++block) {
#pragma unroll
        for (int slot = 0; slot < AtomFor<spec>::results; ++slot) {
          const int own = row * geometry.lane_queries() + geometry.lane_query(slot);
          const unsigned element =
              across_band(geometry.place(lane, 0).other) +
              across_band(block * geometry.side() + geometry.place(0, slot).other);
          const unsigned offset = geometry.strip().offset(row_of<spec>(own), element / 4);
          device::store<float>(job.lds + offset + element % 4 * 4,
                               sums.at[row][band * band_blocks + block][slot] * factors[own]);
        }
      }
    }
  }

  ANDESITE_DEVICE static void empty_strip(const Job& job, int band) {
    constexpr Geometry geometry = geometry_for<spec>;
    constexpr LdsTile strip = geometry.strip();
    const Arguments& arguments = job.arguments();
    const ResultArguments& result = arguments.result;
    const unsigned run = device::lane_index() % run_length;
    const unsigned element = band * band_length + run * run_length;
    if (element >= arguments.cache.v.dim) return;

    const unsigned end = lesser(first_wave_row<spec>() + geometry.wave_rows(), job.work.rows);
#pragma unroll 1
    for (unsigned row = first_wave_row<spec>() + device::lane_index() / run_length; row < end;
         row += device::wave_size / run_length) {
      const Floats values = load_floats(job.lds + strip.offset(row, 2 * run),
                                        job.lds + strip.offset(row, 2 * run + 1));
      if (job.work.first_slot != Work::whole) {
        const std::uint64_t slot = result.slots.index(job.cache_head, job.work.first_slot + row);
        float* const sums = result.slots.sums + slot * arguments.cache.v.dim + element;
        store_floats(reinterpret_cast<std::byte*>(sums), sizeof(float), DataType::f32,
                     /*is_aligned=*/true, values);
      } else {
        const TokenTensor& out = result.out;
        store_floats(job.address_in(out, job.query_at(row, result.group)) + element * out.stride,
                     out.stride, out.type, spec.algorithm.transfer == Transfer::runs, values);
      }
    }
  }
};

}  // namespace andesite::detail::attention::portable
