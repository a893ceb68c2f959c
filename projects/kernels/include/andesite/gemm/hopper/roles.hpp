// The Hopper main loop. One workgroup stays on each multiprocessor and works through many tiles.
// Its first warp group is the producer, in which a single lane keeps a ring of stages filled by
// TMA. The other groups are consumers: they multiply the stages by wgmma, and store the results.
#pragma once

#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/shared_memory.hpp"
#include "andesite/device/hopper/warp_group.hpp"
#include "andesite/gemm/hopper/arguments.hpp"
#include "andesite/gemm/hopper/epilogue.hpp"
#include "andesite/gemm/hopper/geometry.hpp"
#include "andesite/gemm/hopper/loader.hpp"
#include "andesite/gemm/hopper/multiplier.hpp"
#include "andesite/gemm/hopper/pipeline.hpp"
#include "andesite/gemm/hopper/scheduler.hpp"

namespace andesite::detail::gemm::hopper {

template <Geometry geometry, class Scheduler, class Loader>
ANDESITE_DEVICE void produce(Pipeline<geometry>& pipeline, Scheduler scheduler,
                             const Loader& loader) {
  while (scheduler.has_work()) {
    const Work work = scheduler.take();
#pragma unroll 1
    for (int step = 0; step < work.steps; ++step) {
      loader.load(pipeline.acquire_empty(loader.stage_bytes()), work, step);
    }
  }
  pipeline.drain();
}

template <DataType type, Geometry geometry, class Scheduler, class Epilogue>
ANDESITE_DEVICE void consume(Pipeline<geometry>& pipeline, Scheduler scheduler, Epilogue epilogue,
                             int group) {
  Multiplier<geometry, type> multiplier(group);
  while (scheduler.has_work()) {
    const Work work = scheduler.take();
    const auto& block =
        multiplier.multiply(pipeline, work.steps, [&] { epilogue.make_progress(); });
    epilogue.accept(block, work.row + multiplier.row(), work.column + multiplier.column(),
                    work.batch);
  }
  epilogue.finish();
}

// `arguments` must be the kernel's __grid_constant__ parameter: TMA reads the tensor maps in place.
template <Geometry geometry, DataType type>
ANDESITE_DEVICE void play_role(const Arguments& arguments) {
  const hw::SharedAddress shared = hw::dynamic_shared_memory();
  const int warp = hw::warp_index();

  const PersistentScheduler<geometry> scheduler(arguments.schedule, arguments.steps);
  const MatrixLoader<geometry> loader(arguments.inputs);
  if (warp == 0 && hw::elect_one_lane()) loader.prefetch();
  Pipeline<geometry> pipeline(shared);

  if (warp < group_warps) {
    if constexpr (geometry.moves_registers()) hw::shrink_registers<producer_registers>();
    if (warp == 0 && hw::elect_one_lane()) produce(pipeline, scheduler, loader);
  } else {
    if constexpr (geometry.moves_registers()) hw::grow_registers<consumer_registers>();
    const int consumer_warp = warp - group_warps;
    const StoreEpilogue<geometry.block_columns> epilogue(
        arguments.output, shared + geometry.output_offset(), consumer_warp);
    consume<type>(pipeline, scheduler, epilogue, consumer_warp / group_warps);
  }
}

}  // namespace andesite::detail::gemm::hopper
