#include "pass_launches.hpp"

#include <fmt/format.h>

#include <limits>
#include <utility>

#include "../gemm/narrow.hpp"
#include "../gemm/output.hpp"
#include "andesite/conv/finish/arguments.hpp"
#include "andesite/conv/product_spec.hpp"
#include "product.hpp"

namespace andesite::detail::conv {
namespace {

using enum gemm::Split::Kind;

Refusal refuse_tiles(const Tile& tile, const Pass& pass) {
  const auto count_tiles = [](std::int64_t size, int side) {
    return static_cast<double>(gemm::ceil_div(size, side));
  };
  const double tiles = count_tiles(count_of(pass.rows()), tile.m) *
                       count_tiles(pass.columns, tile.n) * static_cast<double>(pass.groups);
  if (tiles <= std::numeric_limits<std::int32_t>::max()) return std::nullopt;
  return "it would take 2^31 tiles or more";
}

// A cluster's tile is a multiple of the spec's, so this counts no fewer than there are.
Refusal refuse_merged(const Tile& tile, const Pass& pass) {
  if (pass.merged_groups == 1) return std::nullopt;
  if (pass.columns > tile.n) return "the columns of merged groups must fit in one tile";
  if (count_of(pass.taps) > max_count) return "merged groups would have too many taps";
  const std::int64_t steps = gemm::ceil_div(count_of(pass.positions), tile.k);
  const std::int64_t tiles = gemm::ceil_div(count_of(pass.taps), tile.m) * pass.groups;
  if (steps < 2 || steps > static_cast<std::int64_t>(gemm::Division::max_shared_steps) / tiles) {
    return fmt::format("the sums of merged groups must be split, and {} steps cannot be", steps);
  }
  return std::nullopt;
}

// All tiles of a weight's gradient read the same positions. They find them in the cache only if
// they go through them in step, which stream-K's workers do only in the Hopper loop.
gemm::CostedSplit best_even_split(const gemm::Spec& spec, gemm::Oriented product,
                                  const Machine& machine, std::size_t room) {
  constexpr std::uint32_t most_rounds = 4;
  const auto tiling_for = [&](gemm::Split split) {
    product.split = split;
    return gemm::loop_of(spec).tiling(spec, product, machine);
  };
  const gemm::Tiling streamed = tiling_for({stream});
  product.split = {none};
  gemm::CostedSplit best = gemm::resolve_split(spec, product, machine, room);
  for (std::uint32_t rounds = 1; rounds <= most_rounds; ++rounds) {
    const gemm::Tiling tiling =
        tiling_for({even, rounds * streamed.division.workers / streamed.schedule.size()});
    if (gemm::slot_bytes(tiling, product) > room) break;
    const gemm::CostedSplit other = gemm::resolve_split(spec, product, machine, room);
    if (other.cycles < best.cycles) best = other;
  }
  return best;
}

// What C's views describe.
Pass unmerged(Pass pass) {
  pass.taps[3] /= pass.merged_groups;
  pass.columns /= pass.merged_groups;
  pass.groups *= pass.merged_groups;
  return pass;
}

}  // namespace

bool is_transposed(const Algorithm& algorithm, const Pass& pass) {
  return algorithm.loop == Loop::hopper &&
         hopper::has_windows_for_b(hopper::form_of(algorithm, pass));
}

Refusal supports(const Spec& spec, const Pass& pass) {
  Tile tile = spec.algorithm.tile;
  if (is_transposed(spec.algorithm, pass)) std::swap(tile.m, tile.n);
  if (spec.algorithm.loop == Loop::direct) return refuse_tiles(tile, direct::exchanged(pass));
  if (Refusal refusal = refuse_merged(tile, pass)) return refusal;
  if (Refusal refusal = refuse_tiles(tile, pass)) return refusal;
  if (spec.algorithm.loop == Loop::hopper) return hopper::supports(spec, pass);
  return portable::supports(product_spec(spec.signature, spec.algorithm), pass);
}

gemm::Split Launches::resolve(const Spec& spec, const Pass& pass, gemm::Split asked,
                              const Machine& machine, std::size_t room) {
  Launches launches(spec, pass, asked, machine);
  launches.product_.split = launches.cost(room).split;
  const bool keeps_tiles_whole = launches.tiling().division.whole_tiles != 0;
  if (pass.merged_groups > 1 && keeps_tiles_whole) return {even, 2};
  return launches.product_.split;
}

Launches::Launches(const Spec& spec, const Pass& pass, gemm::Split split, const Machine& machine)
    : loop_(spec.algorithm.loop),
      spec_(product_spec(spec.signature, spec.algorithm)),
      direct_width_(direct::width_of(pass)),
      pass_(loop_ == Loop::direct ? direct::exchanged(pass) : pass),
      machine_(machine) {
  if (loop_ == Loop::hopper) pass_ = hopper_.emplace(spec, pass).result();
  product_ = hopper_ ? hopper_->product(machine) : product_of(pass_);
  product_.split = strip_taps(spec.signature, spec.algorithm) > 1 ? gemm::Split{none} : split;
}

bool Launches::join(const Pass& pass) {
  if (!hopper_ || product_.split.kind != none || !hopper_->join(pass)) return false;
  product_ = hopper_->product(machine_);
  product_.split = {none};
  return true;
}

gemm::Tiling Launches::tiling() const {
  return gemm::loop_of(spec_).tiling(spec_, product_, machine_);
}

gemm::CostedSplit Launches::cost(std::size_t room) const {
  if (hopper_) {
    return gemm::resolve_split(spec_, product_, machine_, room, [&](const gemm::Oriented& product) {
      return hopper_->cycles(product, machine_);
    });
  }
  // The other loops are put on the scale of that estimate, by an H200's times. There the portable
  // one takes longer over windows than GEMM's estimate says.
  constexpr double launch_cycles = 10000;
  constexpr double window_factor = 2;
  if (loop_ == Loop::direct) {
    const auto [split, cycles] =
        direct::resolve(spec_, pass_, direct_width_, product_, machine_, room);
    return {split, launch_cycles + cycles};
  }
  gemm::CostedSplit best = gemm::resolve_split(spec_, product_, machine_, room);
  const bool chose_stream = product_.split.kind == automatic && best.split.kind == stream;
  if (chose_stream && pass_.summed == Summed::positions) {
    best = best_even_split(spec_, product_, machine_, room);
  }
  return {best.split, launch_cycles + window_factor * best.cycles};
}

std::size_t Launches::workspace_bytes() const { return gemm::slot_bytes(tiling(), product_); }

runtime::Launch Launches::main(const gemm::Operands& operands,
                               const runtime::TensorMapEncoder& encoder) const {
  if (hopper_) return hopper_->launch(product_, operands, machine_, encoder);
  const gemm::Operands first = at_origins(pass_, operands);
  return loop_ == Loop::direct
             ? direct::launch(spec_, pass_, direct_width_, product_, first, machine_)
             : portable::launch(spec_, pass_, product_, first, machine_);
}

runtime::Launch Launches::finishing(const gemm::Operands& operands) const {
  gemm::finish::Arguments slots = gemm::finish_arguments(tiling(), product_, operands);
  const Pass result = unmerged(pass_);
  slots.output = gemm::output_arguments(product_of(result), at_origins(result, operands));
  return gemm::launch_finishing(
      slots, finish::SlotArguments{slots, row_arguments(result), gemm::narrow(pass_.merged_groups),
                                   hopper_ && hopper_->has_windows_for_b()});
}

}  // namespace andesite::detail::conv
