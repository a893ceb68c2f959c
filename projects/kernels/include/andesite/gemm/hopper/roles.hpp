// The Hopper main loop. One workgroup stays on each multiprocessor and works through many tiles.
// Its first warp group is the producer, in which a single lane keeps a ring of stages filled by
// TMA. The other groups are consumers: they multiply the stages by wgmma, and store the results.
#pragma once

#include <type_traits>

#include "andesite/device/early_start.hpp"
#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/cluster.hpp"
#include "andesite/device/hopper/shared_memory.hpp"
#include "andesite/device/hopper/warp_group.hpp"
#include "andesite/gemm/hopper/arguments.hpp"
#include "andesite/gemm/hopper/block_factors.hpp"
#include "andesite/gemm/hopper/epilogue.hpp"
#include "andesite/gemm/hopper/factors.hpp"
#include "andesite/gemm/hopper/geometry.hpp"
#include "andesite/gemm/hopper/loader.hpp"
#include "andesite/gemm/hopper/mailbox.hpp"
#include "andesite/gemm/hopper/multiplier.hpp"
#include "andesite/gemm/hopper/pipeline.hpp"
#include "andesite/gemm/hopper/scheduler.hpp"

namespace andesite::detail::gemm::hopper {

// A Work without steps still takes a stage, an empty one, to deliver it. The loader may amend any
// other before the consumers see it, and then fills a stage for each of its steps.
template <Geometry geometry, class Scheduler, class Loader>
ANDESITE_DEVICE void produce(Pipeline<geometry>& pipeline, Mailbox<geometry> mailbox,
                             Scheduler scheduler, const Loader& loader) {
  bool is_first = true;
  for (Work work; work.turn != Turn::past_the_end; is_first = false) {
    if (!scheduler.take(work)) work = {.turn = Turn::past_the_end};
    if (work.steps != 0) loader.amend(work);
    if (is_first) hw::Cluster<geometry.cluster_size()>::await_barriers();
    pipeline.await_empty();
    if (hw::elect_one_lane()) mailbox.post(work);
    mailbox.advance();
    if (work.steps == 0) {
      pipeline.fill(0, [](const Stage& /*stage*/) {});
    } else {
      loader.load(work, pipeline);
    }
  }
  pipeline.drain();
}

template <Geometry geometry, class Scheduler>
ANDESITE_DEVICE void fetch_factors(Factors<geometry> factors, Scheduler scheduler) {
  for (Work work; scheduler.take(work);) {
    if (work.finishes()) factors.fetch(work);
  }
}

// `warp` counts consumer warps.
template <Signature signature, Geometry geometry, class Rows>
ANDESITE_DEVICE void consume(Pipeline<geometry>& pipeline, Mailbox<geometry> mailbox,
                             const Arguments& arguments, Rows rows, hw::SharedAddress shared,
                             int warp) {
  using Product = Multiplier<geometry, signature>;
  using Scales =
      std::conditional_t<signature.scaling == Scaling::blocks,
                         BlockFactors<Product::parts, Product::part_columns>, NoBlockFactors>;
  const Product product(warp / group_warps);
  const int tile_row = product.row() + warp % group_warps * warp_rows;
  const int columns = static_cast<int>(arguments.output.general.columns);
  StoreEpilogue<geometry, typename Product::Sum, Rows> epilogue(arguments.output, shared, warp,
                                                                rows);
  const auto meanwhile = [&] { epilogue.make_progress(); };

  const auto own_work = [&] {
    Work work = mailbox.read();
    work.row += tile_row;
    work.column += product.column();
    return work;
  };

  typename Product::Block block = {};
  hw::Cluster<geometry.cluster_size()>::await_barriers();
  for (;; mailbox.advance()) {
    pipeline.await_full();
    const Work work = mailbox.read();
    // A block below C, or below its group, leaves the tensor cores to the other consumer.
    if (work.steps == 0 || work.row + product.row() >= work.row_end) {
      pipeline.skip(max(work.steps, 1));
    } else if constexpr (geometry.promotes) {
      product.promote(block, pipeline, work.steps,
                      Scales(arguments.block_scales, own_work(), columns), meanwhile);
    } else {
      product.accumulate(block, pipeline, work.steps, meanwhile);
    }
    epilogue.flush();
    if (mailbox.read().turn == Turn::past_the_end) break;
    epilogue.accept(block, own_work(), tile_row, product.column());
  }
  epilogue.finish();
}

// `arguments` must be the kernel's __grid_constant__ parameter: TMA reads the tensor maps in place.
template <Geometry geometry, Signature signature, class Loader, class Rows>
ANDESITE_DEVICE void play_role(const Arguments& arguments, const Loader& loader, Rows rows) {
  using Cluster = hw::Cluster<geometry.cluster_size()>;
  const hw::SharedAddress shared = hw::dynamic_shared_memory();
  const int warp = hw::warp_index();

  const PersistentScheduler<geometry, Loader::takes_groups> scheduler(arguments.course);
  const Mailbox<geometry> mailbox(shared);
  const Factors<geometry> factors(arguments.output, shared);
  Pipeline<geometry> pipeline(shared);
  // The producer finds its first tile while another warp sets up the barriers.
  if (warp == 0 && hw::elect_one_lane()) loader.prefetch();
  if (warp == 1 && hw::elect_one_lane()) {
    factors.initialize();
    pipeline.initialize();
  }
  Cluster::offer_barriers();
  device::wait_for_earlier_kernel();

  // Code is fetched as it is first run, and ptxas puts an `else` first. So the producer's comes
  // straight after this.
  if (warp >= group_warps) {
    if constexpr (geometry.moves_registers()) hw::grow_registers<consumer_registers>();
    consume<signature>(pipeline, mailbox, arguments, rows, shared, warp - group_warps);
  } else {
    if constexpr (geometry.moves_registers()) hw::shrink_registers<producer_registers>();
    if (warp > 0) {
      Cluster::await_barriers();
      if (factors.are_used()) fetch_factors(factors, scheduler);
    } else {
      produce(pipeline, mailbox, scheduler, loader);
    }
  }
}

template <Geometry geometry, Signature signature>
ANDESITE_DEVICE void multiply_matrices(const Arguments& arguments) {
  play_role<geometry, signature>(arguments, MatrixLoader<geometry>(arguments.inputs), EvenRows{});
}

}  // namespace andesite::detail::gemm::hopper
