#include "andesite/conv/launch.hpp"

#include <fmt/format.h>

#include <limits>
#include <utility>

#include "product.hpp"

namespace andesite::detail::conv {
namespace {

bool is_hopper(const gemm::Spec& spec) { return spec.algorithm.loop == gemm::Loop::hopper; }

gemm::Spec tiled_spec(const PassSpec& spec) {
  return spec.is_direct ? direct::tiled_like(spec.product.signature.a, spec.summed) : spec.product;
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
  const gemm::CostedSplit best =
      is_direct_ ? direct::resolve(pass_, product_, machine)
                 : gemm::resolve_split(spec_, product_, machine, gemm::Operation::max_slot_bytes);
  product_.split = best.split;
  cycles_ = best.cycles;
}

std::size_t Launches::workspace_bytes() const {
  return gemm::slot_bytes(gemm::loop_of(spec_).tiling(spec_, product_, machine_), product_);
}

runtime::Launch Launches::main(const gemm::Operands& operands,
                               const runtime::TensorMapEncoder& encoder) const {
  const gemm::Operands first = at_origins(pass_, operands);
  if (is_direct_) return direct::launch(spec_, pass_, product_, first, machine_);
  return is_hopper(spec_) ? hopper::launch(spec_, pass_, product_, first, machine_, encoder)
                          : portable::launch(spec_, pass_, product_, first, machine_);
}

runtime::Launch Launches::finishing(const gemm::Operands& operands) const {
  const gemm::finish::Arguments slots =
      gemm::finish_arguments(gemm::loop_of(spec_).tiling(spec_, product_, machine_), product_,
                             at_origins(pass_, operands));
  return gemm::launch_finishing(slots, FinishArguments{slots, row_arguments(pass_)});
}

}  // namespace andesite::detail::conv
