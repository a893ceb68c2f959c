// The portable GEMM kernel, which runs on every target. A workgroup computes one tile of C, or one
// piece of its K. It joins two loaders, a multiplier and an epilogue by the main loop in
// pipeline.hpp, direct_pipeline.hpp or woven_pipeline.hpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "andesite/device/constant_memory.hpp"
#include "andesite/device/entry.hpp"
#include "andesite/device/this_processor.hpp"
#include "andesite/device/workgroup.hpp"
#include "andesite/gemm/finish/slots.hpp"
#include "andesite/gemm/portable/arguments.hpp"
#include "andesite/gemm/portable/assignment.hpp"
#include "andesite/gemm/portable/block_scaled.hpp"
#include "andesite/gemm/portable/direct_pipeline.hpp"
#include "andesite/gemm/portable/epilogue.hpp"
#include "andesite/gemm/portable/loader.hpp"
#include "andesite/gemm/portable/multiplier.hpp"
#include "andesite/gemm/portable/pipeline.hpp"
#include "andesite/gemm/portable/rules.hpp"
#include "andesite/gemm/portable/wave_loader.hpp"
#include "andesite/gemm/portable/woven_pipeline.hpp"

namespace andesite::detail::gemm::portable {

// Sends a tile's runs to C, or a piece's to its slot.
template <class Sum, class Functor, class Rows = EvenRows>
class Destination : public StoreEpilogue<Sum, Functor, Rows> {
 public:
  ANDESITE_DEVICE Destination(const OutputArguments& output, const Partials& partials,
                              const Assignment& own, const Functor& functor, Rows places = {})
      : StoreEpilogue<Sum, Functor, Rows>(output, own.row, own.column, own.batch,
                                          own.is_piece() ? 0 : own.rows, functor, places),
        partials_(partials),
        own_(own) {}

  template <class... Inputs>
  ANDESITE_DEVICE void store(const Run<Sum>& run, unsigned row, unsigned column,
                             const Inputs&... inputs) const {
    if (!own_.is_piece()) {
      StoreEpilogue<Sum, Functor, Rows>::store(run, row, column, inputs...);
    } else if (row < own_.rows) {
      finish::store_slot(partials_, own_.slot, row, column, run);
    }
  }

 private:
  const Partials& partials_;
  const Assignment& own_;
};

template <class Sum, Tile tile, int threads>
ANDESITE_DEVICE void clear_tile(const OutputArguments& output, const Assignment& own) {
  constexpr unsigned row_runs = tile.n / run_length;
  const Finisher<Sum> finisher(output, 0);
#pragma unroll 1
  for (unsigned run = device::thread_index(); run < tile.m * row_runs; run += threads) {
    finisher.clear(own.row + run / row_runs, own.column + run % row_runs * run_length);
  }
}

template <Geometry geometry, DataType a_type, DataType b_type, class Functor>
ANDESITE_DEVICE void compute_tile(const Arguments& arguments, const Functor& functor) {
  using Plain = Multiplier<geometry, a_type, b_type>;
  using Product = std::conditional_t<geometry.scales_blocks, BlockScaled<geometry, Plain>, Plain>;
  using Sum = typename Product::Sum;
  constexpr Tile tile{geometry.a.tile.rows, geometry.b.tile.rows, geometry.a.depth()};
  const std::uint32_t index = device::workgroup_y() * Schedule::grid_width + device::workgroup_x();
  if (index >= arguments.workgroups) return;
  const Job* listed = find_job(arguments.table, index);
  const Job& job = device::fetch_constant_or(listed, arguments.job);
  const OutputArguments& output = device::constant_or(listed, arguments.job).output;
  const Assignment own = assign<tile>(arguments, job, index - job.first_workgroup);
  if (own.kind == Assignment::Kind::nothing) return;
  if (own.kind == Assignment::Kind::tail) {
    return clear_tile<Sum, tile, geometry.threads()>(output, own);
  }

  constexpr int lds_bytes = geometry.lds_bytes();
  std::byte* lds = device::lds<lds_bytes>();
  constexpr bool by_waves = geometry.is_woven && geometry.is_direct;
  using LoaderA = std::conditional_t<by_waves, WaveLoader<geometry.a>, MatrixLoader<geometry.a>>;
  using LoaderB = std::conditional_t<by_waves, WaveLoader<geometry.b>, MatrixLoader<geometry.b>>;
  using Unwoven =
      std::conditional_t<geometry.is_direct, DirectPipeline<geometry, Product, LoaderA, LoaderB>,
                         Pipeline<geometry, Product, LoaderA, LoaderB>>;
  using MainLoop = std::conditional_t<geometry.is_woven,
                                      WovenPipeline<geometry, Product, LoaderA, LoaderB>, Unwoven>;

  Product product;
  if (own.steps.count > 0) {
    device::assume_global(job.a.data);
    device::assume_global(job.b.data);
    LoaderA a(job.a, own.row, own.batch);
    LoaderB b(job.b, own.column, own.batch);
    a.advance(own.steps.first);
    b.advance(own.steps.first);
    if constexpr (geometry.scales_blocks) {
      product.start(job.a, job.b, own.row, own.column, own.batch, own.steps);
    }
    MainLoop(lds, product, a, b).run(own.steps);
  }
  product.pin();
  store_tile<geometry>(lds, product,
                       Destination<Sum, Functor>(output, arguments.partials, own, functor));
}

// The arguments of a kernel that calls `run` must begin with those of `run`.
template <Spec spec, class Functor = PassThrough>
struct Kernel {
  using Arguments = portable::Arguments;

  static constexpr bool refused = spec_breaks_rule<check(spec, device::this_processor).first()>();
  static constexpr int threads = refused ? 1 : spec.algorithm.waves.size() * device::wave_size;
  static constexpr int cluster_size = 1;

  ANDESITE_DEVICE static void run(const Arguments& arguments, const Functor& functor = {}) {
    if constexpr (!refused) {
      compute_tile<geometry_of(spec, device::this_processor), spec.signature.a, spec.signature.b>(
          arguments, functor);
    }
  }
};

}  // namespace andesite::detail::gemm::portable
