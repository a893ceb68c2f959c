// The portable GEMM kernel, which runs on every target. A workgroup computes one tile of C: it
// joins two loaders, a multiplier and an epilogue by the main loop in pipeline.hpp, or by that in
// direct_pipeline.hpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "andesite/device/entry.hpp"
#include "andesite/device/this_processor.hpp"
#include "andesite/device/workgroup.hpp"
#include "andesite/gemm/portable/arguments.hpp"
#include "andesite/gemm/portable/direct_pipeline.hpp"
#include "andesite/gemm/portable/epilogue.hpp"
#include "andesite/gemm/portable/loader.hpp"
#include "andesite/gemm/portable/multiplier.hpp"
#include "andesite/gemm/portable/pipeline.hpp"
#include "andesite/gemm/portable/rules.hpp"

namespace andesite::detail::gemm::portable {

template <Geometry geometry, DataType type>
ANDESITE_DEVICE void compute_tile(const Arguments& arguments) {
  const std::uint32_t index = device::workgroup_y() * Schedule::grid_width + device::workgroup_x();
  if (index >= arguments.schedule.size()) return;
  const TilePlace place = arguments.schedule[index];
  const std::int64_t row = std::int64_t{place.row} * geometry.a.tile.rows;
  const std::int64_t column = std::int64_t{place.column} * geometry.b.tile.rows;

  constexpr int lds_bytes = geometry.lds_bytes();
  std::byte* lds = device::lds<lds_bytes>();
  using Product = Multiplier<geometry, type>;
  using LoaderA = MatrixLoader<geometry.a>;
  using LoaderB = MatrixLoader<geometry.b>;
  using MainLoop =
      std::conditional_t<geometry.is_direct, DirectPipeline<geometry, Product, LoaderA, LoaderB>,
                         Pipeline<geometry, Product, LoaderA, LoaderB>>;

  Product product;
  if (arguments.steps.count > 0) {
    MainLoop(lds, product, LoaderA(arguments.a, row, place.batch),
             LoaderB(arguments.b, column, place.batch))
        .run(arguments.steps);
  }
  store_tile<geometry>(lds, product,
                       StoreEpilogue<float>(arguments.output, row, column, place.batch));
}

template <Spec spec>
struct Kernel {
  using Arguments = portable::Arguments;

  static constexpr bool refused = spec_breaks_rule<check(spec, device::this_processor).first()>();
  static constexpr int threads = refused ? 1 : spec.algorithm.waves.size() * device::wave_size;
  static constexpr int cluster_size = 1;

  ANDESITE_DEVICE static void run(const Arguments& arguments) {
    if constexpr (!refused) {
      compute_tile<geometry_of(spec, device::this_processor), spec.signature.a>(arguments);
    }
  }
};

}  // namespace andesite::detail::gemm::portable
