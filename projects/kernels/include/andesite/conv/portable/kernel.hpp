// A pass of a convolution on GEMM's portable loop. Only the loaders and the rows' places differ.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "andesite/conv/digit_rows.hpp"
#include "andesite/conv/portable/loader.hpp"
#include "andesite/conv/portable/multiplier.hpp"
#include "andesite/conv/portable/sources.hpp"
#include "andesite/conv/rules.hpp"
#include "andesite/device/late_arguments.hpp"
#include "andesite/gemm/portable/kernel.hpp"

namespace andesite::detail::conv::portable {

template <gemm::Spec spec, Summed summed>
ANDESITE_DEVICE void compute_tile(const Arguments& arguments) {
  namespace loop = gemm::portable;
  constexpr loop::Geometry geometry =
      loop::geometry_of(spec, device::this_processor, loop::Inputs::gathered);
  using Product = Multiplier<geometry, spec.signature.a>;
  using LoaderA = GatherLoader<geometry.a, WindowSource<summed>>;
  using LoaderB = GatherLoader<geometry.b, ChannelSource<summed>>;
  using MainLoop = std::conditional_t<geometry.is_direct,
                                      loop::DirectPipeline<geometry, Product, LoaderA, LoaderB>,
                                      loop::Pipeline<geometry, Product, LoaderA, LoaderB>>;
  using Destination = loop::Destination<typename Product::Sum, gemm::PassThrough, DigitRows>;

  const std::uint32_t index =
      device::workgroup_y() * gemm::Schedule::grid_width + device::workgroup_x();
  if (index >= arguments.product.workgroups) return;
  const loop::Job& job = arguments.product.job;
  const loop::Assignment own = loop::assign<spec.algorithm.tile>(arguments.product, job, index);
  if (own.kind == loop::Assignment::Kind::nothing) return;

  constexpr int lds_bytes = geometry.lds_bytes();
  std::byte* lds = device::lds<lds_bytes>();
  Product product;
  if (own.steps.count > 0) {
    device::assume_global(job.a.data);
    device::assume_global(job.b.data);
    LoaderA a(WindowSource<summed>(arguments), job.a, arguments.terms, own.row, own.batch);
    LoaderB b(ChannelSource<summed>(arguments), job.b, arguments.terms, own.column, own.batch);
    a.advance(own.steps.first);
    b.advance(own.steps.first);
    MainLoop(lds, product, a, b).run(own.steps);
  }
  const Arguments& late = device::from_here(arguments);
  loop::store_tile<geometry>(
      lds, product,
      Destination(late.product.job.output, late.product.partials, own, {}, {late.rows}));
}

template <auto spec>
struct Kernel {
  using Arguments = portable::Arguments;

  static constexpr bool refused =
      kernel_is_refused<check(any_spec(spec), device::this_processor)>();
  static constexpr int threads = refused ? 1 : spec.algorithm.waves.size() * device::wave_size;

  ANDESITE_DEVICE static void run(const Arguments& arguments) {
    if constexpr (!refused) {
      compute_tile<product_spec(spec.signature, spec.algorithm),
                   summed_in(spec.signature.direction)>(arguments);
    }
  }
};

}  // namespace andesite::detail::conv::portable
