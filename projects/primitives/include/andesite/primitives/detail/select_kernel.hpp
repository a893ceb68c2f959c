// The kernel of select, partition and unique. It packs a tile's chosen items at the tile's front
// and its rejects after them, and then looks back for the number of items chosen so far.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "andesite/primitives/detail/look_back.hpp"
#include "andesite/primitives/detail/select_plan.hpp"
#include "andesite/primitives/detail/staged_tile.hpp"
#include "andesite/primitives/detail/thread_sums.hpp"
#include "andesite/primitives/functional.hpp"

namespace andesite::primitives::detail {

// Lies in LDS. `load` runs beside the tile's own, and `choose` after the barrier that follows: it
// calls keep(position, chosen) for each of the caller's `count` items.
template <class Chooser, class Item, class Config>
struct Choice;

template <class Predicate, class Item, class Config>
struct Choice<ByPredicate<Predicate>, Item, Config> {
  template <class Input>
  ANDESITE_DEVICE void load(ByPredicate<Predicate>& /*chooser*/, Input& /*input*/,
                            std::size_t /*start*/, unsigned /*valid*/) {}

  template <class Keep>
  ANDESITE_DEVICE void choose(ByPredicate<Predicate>& chooser, const StagedTile<Item, Config>& tile,
                              std::size_t /*start*/, unsigned count, Keep keep) const {
    tile.for_each(count, [&](unsigned position, Item& item) {
      keep(position, static_cast<bool>(chooser.predicate(item)));
    });
  }
};

template <class Flags, class Item, class Config>
struct Choice<ByFlags<Flags>, Item, Config> {
  using Flag = typename ByFlags<Flags>::Flag;

  StagedTile<Flag, Config> flags;

  template <class Input>
  ANDESITE_DEVICE void load(ByFlags<Flags>& chooser, Input& /*input*/, std::size_t start,
                            unsigned valid) {
    flags.load(chooser.flags, start, valid);
  }

  template <class Keep>
  ANDESITE_DEVICE void choose(ByFlags<Flags>& /*chooser*/, const StagedTile<Item, Config>& /*tile*/,
                              std::size_t /*start*/, unsigned count, Keep keep) const {
    flags.for_each(count, [&](unsigned position, const Flag& flag) {
      keep(position, static_cast<bool>(flag));
    });
  }
};

template <class Equal, class Item, class Config>
struct Choice<FirstOfRuns<Equal>, Item, Config> {
  Item before_tile;

  template <class Input>
  ANDESITE_DEVICE void load(FirstOfRuns<Equal>& /*chooser*/, Input& input, std::size_t start,
                            unsigned /*valid*/) {
    if (device::thread_index() == 0)
      before_tile = static_cast<Item>(input[start - (start != 0 ? 1 : 0)]);
  }

  template <class Keep>
  ANDESITE_DEVICE void choose(FirstOfRuns<Equal>& chooser, const StagedTile<Item, Config>& tile,
                              std::size_t start, unsigned count, Keep keep) const {
    if (count == 0) return;
    const unsigned first = device::thread_index() * Config::items_per_thread;
    Item previous = first == 0 ? before_tile : tile.get(first - 1);
    tile.for_each(count, [&](unsigned position, Item& item) {
      keep(position, (position == 0 && start + first == 0) || !chooser.equal(previous, item));
      previous = item;
    });
  }
};

template <class Config, class Input, class Chooser, class Output, class Rejects, class Count>
ANDESITE_DEVICE void run(
    Select<Config, Input, Chooser, Output, Rejects, Count> /*tag*/,
    const typename Select<Config, Input, Chooser, Output, Rejects, Count>::Arguments& given) {
  using Item = value_of<Input>;
  using Tile = StagedTile<Item, Config>;
  using Mask = std::conditional_t<Tile::run <= 32, std::uint32_t, std::uint64_t>;
  constexpr bool keeps_rejects = !std::is_same_v<Rejects, DropRejects>;
  struct Shared {
    Tile tile;
    Choice<Chooser, Item, Config> choice;
    ThreadSums<unsigned, Tile::threads> counts;
    LookBack<std::uint64_t> look_back;
  };
  Tile::prefetch_first(given.input, given.state.tile_items, given.size);
  device::wait_for_earlier_kernel();
  auto arguments = given;
  const std::size_t size = arguments.size;
  const unsigned thread = device::thread_index();
  if (size == 0) {
    if (thread == 0) arguments.count[0] = size;
    return;
  }
  Shared& shared = staged_lds<Shared>();
  const auto [tile, start, valid, is_last] =
      shared.look_back.take_tile(arguments.state, size, tile_items<Config>);
  Tile::prefetch_after(arguments.input, start, size);
  shared.choice.load(arguments.chooser, arguments.input, start, valid);
  shared.tile.load(arguments.input, start, valid);
  device::barrier_after_copies();

  const unsigned count = Tile::own_items(valid);
  Mask chosen = 0;
  shared.choice.choose(arguments.chooser, shared.tile, start, count,
                       [&](unsigned position, bool is_chosen) {
                         if (is_chosen) chosen |= Mask{1} << position;
                       });
  // Packing overwrites other threads' items, so they wait in registers.
  const typename Tile::Run own = shared.tile.get_run(count);
  plus<> add;
  const auto counts = shared.counts.scan(device::count_bits(chosen), AllValid{}, add);

  unsigned next_chosen = counts.before.present ? counts.before.value : 0;
  unsigned next_reject = counts.total + thread * Tile::run - next_chosen;
#pragma unroll
  for (unsigned position = 0; position < Tile::run; ++position) {
    const bool is_chosen = (chosen >> position & 1) != 0;
    if (is_chosen || (keeps_rejects && position < count)) {
      shared.tile.set(is_chosen ? next_chosen++ : next_reject++, own[position]);
    }
  }

  shared.look_back.start(arguments.state, tile, is_last, {}, counts.total, add);
  const std::size_t chosen_before = shared.look_back.finish();
  // A wave's stores start at a multiple of 32 items, and so meet fewer cache lines.
  const unsigned lead = chosen_before % 32;
#pragma unroll 4
  for (unsigned i = thread; i < lead + counts.total; i += Tile::threads) {
    if (i >= lead) arguments.output[chosen_before + (i - lead)] = shared.tile.get(i - lead);
  }
  if (is_last && thread == 0) arguments.count[0] = chosen_before + counts.total;
  if constexpr (keeps_rejects) {
    const RejectOrder order = arguments.rejects.order;
    if (order == RejectOrder::dropped) return;
    for (unsigned i = counts.total + thread; i < valid; i += Tile::threads) {
      const std::size_t rank = start - chosen_before + (i - counts.total);
      arguments.rejects.output[order == RejectOrder::from_the_back ? size - 1 - rank : rank] =
          shared.tile.get(i);
    }
  }
}

}  // namespace andesite::primitives::detail
