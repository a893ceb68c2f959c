#include "andesite/conv/launch.hpp"

#include <fmt/format.h>

#include <limits>

#include "../gemm/splitting.hpp"
#include "product.hpp"

namespace andesite::detail::conv {
namespace {

bool is_hopper(const gemm::Spec& spec) { return spec.algorithm.loop == gemm::Loop::hopper; }

}  // namespace

Refusal supports(const PassSpec& spec, const Pass& pass) {
  const auto& [signature, algorithm] = spec.product;
  if (spec.summed != pass.summed) return "it is for another direction";
  if (signature.a != pass.a.type) {
    return fmt::format("it multiplies {} and not {}", name_of(signature.a), name_of(pass.a.type));
  }
  const auto count_tiles = [](std::int64_t size, int tile) {
    return static_cast<double>(gemm::ceil_div(size, tile));
  };
  if (count_tiles(count_of(pass.rows()), algorithm.tile.m) *
          count_tiles(pass.columns, algorithm.tile.n) * static_cast<double>(pass.groups) >
      std::numeric_limits<std::int32_t>::max()) {
    return "it would take 2^31 tiles or more";
  }
  return is_hopper(spec.product) ? hopper::supports(spec.product, pass)
                                 : portable::supports(spec.product, pass);
}

Launches::Launches(const gemm::Spec& spec, const Pass& pass, gemm::Split split,
                   const Machine& machine)
    : spec_(spec), pass_(pass), product_(product_of(pass)), machine_(machine) {
  product_.split = split;
  if (is_hopper(spec)) product_.k = hopper::padded_terms(pass);
}

std::size_t Launches::workspace_bytes() const {
  return gemm::slot_bytes(gemm::loop_of(spec_).tiling(spec_, product_, machine_), product_);
}

runtime::Launch Launches::main(const gemm::Operands& operands,
                               const runtime::TensorMapEncoder& encoder) const {
  const gemm::Operands first = at_origins(pass_, operands);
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
