#include "andesite/conv/launch.hpp"

#include <fmt/format.h>

#include <limits>
#include <utility>

#include "../gemm/narrow.hpp"
#include "../gemm/output.hpp"
#include "product.hpp"

namespace andesite::detail::conv {
namespace {

bool is_hopper(const gemm::Spec& spec) { return spec.algorithm.loop == gemm::Loop::hopper; }

gemm::Spec tiled_spec(const PassSpec& spec) {
  return spec.is_direct ? direct::tiled_like(spec.product.signature.a, spec.summed) : spec.product;
}

Refusal refuse_merged(const PassSpec& spec, const Pass& pass) {
  const Tile tile = spec.product.algorithm.tile;
  if (spec.is_direct) return "a direct kernel has no use for merged groups";
  if (pass.columns > tile.n) return "the columns of merged groups must fit in one tile";
  const std::int64_t steps = gemm::ceil_div(count_of(pass.positions), tile.k);
  const std::int64_t tiles = gemm::ceil_div(count_of(pass.taps), tile.m) * pass.groups;
  if (steps < 2 || steps > static_cast<std::int64_t>(gemm::Division::max_shared_steps) / tiles) {
    return fmt::format("the sums of merged groups must be split, and {} steps cannot be", steps);
  }
  return std::nullopt;
}

// What C's views describe.
Pass unmerged(Pass pass) {
  pass.taps[3] /= pass.merged_groups;
  pass.columns /= pass.merged_groups;
  pass.groups *= pass.merged_groups;
  return pass;
}

}  // namespace

Refusal supports(const PassSpec& spec, const Pass& pass) {
  const gemm::Signature& signature = spec.product.signature;
  if (spec.summed != pass.summed) return "it is for another direction";
  if (signature.a != pass.a.type) {
    return fmt::format("it multiplies {} and not {}", name_of(signature.a), name_of(pass.a.type));
  }
  const Tile tile = tiled_spec(spec).algorithm.tile;
  const auto [columns, batch] =
      spec.is_direct ? std::pair(pass.groups, pass.columns) : std::pair(pass.columns, pass.groups);
  const auto count_tiles = [](std::int64_t size, int side) {
    return static_cast<double>(gemm::ceil_div(size, side));
  };
  if (count_tiles(count_of(pass.rows()), tile.m) * count_tiles(columns, tile.n) *
          static_cast<double>(batch) >
      std::numeric_limits<std::int32_t>::max()) {
    return "it would take 2^31 tiles or more";
  }
  if (pass.merged_groups > 1) {
    if (Refusal refusal = refuse_merged(spec, pass)) return refusal;
  }
  if (spec.is_direct) return std::nullopt;
  return is_hopper(spec.product) ? hopper::supports(spec.product, pass)
                                 : portable::supports(spec.product, pass);
}

Launches::Launches(const PassSpec& spec, const Pass& pass, gemm::Split split,
                   const Machine& machine)
    : is_direct_(spec.is_direct),
      spec_(tiled_spec(spec)),
      pass_(is_direct_ ? direct::exchanged(pass) : pass),
      product_(product_of(pass_)),
      machine_(machine) {
  product_.split = split;
  if (is_hopper(spec_)) product_.k = hopper::padded_terms(pass);
  const auto resolve = [&] {
    return is_direct_
               ? direct::resolve(pass_, product_, machine)
               : gemm::resolve_split(spec_, product_, machine, gemm::Operation::max_slot_bytes);
  };
  gemm::CostedSplit best = resolve();
  product_.split = best.split;
  if (pass.merged_groups > 1 && tiling().division.whole_tiles != 0) {
    product_.split = {gemm::Split::Kind::even, 2};
    best = resolve();
  }
  product_.split = best.split;
  cycles_ = best.cycles;
}

gemm::Tiling Launches::tiling() const {
  return gemm::loop_of(spec_).tiling(spec_, product_, machine_);
}

std::size_t Launches::workspace_bytes() const { return gemm::slot_bytes(tiling(), product_); }

runtime::Launch Launches::main(const gemm::Operands& operands,
                               const runtime::TensorMapEncoder& encoder) const {
  const gemm::Operands first = at_origins(pass_, operands);
  if (is_direct_) return direct::launch(spec_, pass_, product_, first, machine_);
  return is_hopper(spec_) ? hopper::launch(spec_, pass_, product_, first, machine_, encoder)
                          : portable::launch(spec_, pass_, product_, first, machine_);
}

runtime::Launch Launches::finishing(const gemm::Operands& operands) const {
  gemm::finish::Arguments slots = gemm::finish_arguments(tiling(), product_, operands);
  const Pass result = unmerged(pass_);
  slots.output = gemm::output_arguments(product_of(result), at_origins(result, operands));
  return gemm::launch_finishing(
      slots, FinishArguments{slots, row_arguments(result), gemm::narrow(pass_.merged_groups)});
}

}  // namespace andesite::detail::conv
