// The host's side of attention's Hopper loop: its instances, what it takes, and its launch.
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "../gemm/hopper/tensor.hpp"
#include "andesite/attention/hopper/arguments.hpp"
#include "andesite/attention/hopper/rules.hpp"
#include "main_loop.hpp"

namespace andesite::detail::attention {
namespace hopper {
namespace {

std::vector<Spec> instances(const Processor& processor) {
  struct Shape {
    int dim, groups, step_keys, stages;
  };
  // With a head size of 64 the softmax takes as long as the products, and a third group hides it.
  constexpr Shape shapes[] = {{64, 3, 128, 4}, {128, 2, 128, 2}, {256, 2, 64, 2}};
  std::vector<Spec> specs;
  for (const DataType type : {DataType::f16, DataType::bf16}) {
    for (const auto [dim, groups, step_keys, stages] : shapes) {
      const MatrixInstruction instruction{MatrixKind::wgmma, wgmma_rows, step_keys, wgmma_depth};
      if (!processor.has(instruction, type)) continue;
      specs.push_back({.signature = {type, CacheKind::same, dim, dim},
                       .algorithm = {.loop = Loop::hopper,
                                     .tile = {groups * wgmma_rows, step_keys},
                                     .waves = groups,
                                     .instruction = instruction,
                                     .stages = stages,
                                     .transfer = Transfer::runs}});
    }
  }
  return specs;
}

int dynamic_lds_bytes(const Spec& spec, const Processor& processor) {
  return geometry_of(spec, processor).shared_bytes();
}

Refusal supports(const Spec& spec, const Problem& problem) {
  if (problem.cache.layout != Layout::linear) return "the Hopper loop reads only a linear cache";
  if (problem.cache.k_descale || problem.cache.v_descale || problem.q_descale) {
    return "the Hopper loop applies no descales";
  }
  if (problem.bias) return "the Hopper loop adds no bias";
  if (problem.out.type != spec.signature.type && problem.out.type != DataType::f32) {
    return "the Hopper loop writes only f32 or the type of q";
  }
  return {};
}

Pace pace(const Spec& spec, const Problem& /*problem*/, const Processor& processor) {
  // Round figures for an H100.
  constexpr double cycles_per_score = 0.08;
  constexpr double busy_share = 0.85;
  constexpr double start_cycles = 1000;
  constexpr std::uint32_t merging_keys = 8;

  const auto& [signature, algorithm] = spec;
  const double scores = algorithm.tile.size();
  const double products = 2 * scores * (signature.k_dim + signature.v_dim) /
                          processor.flops_per_cycle(algorithm.instruction, signature.type);
  return {.tile_rows = static_cast<std::uint32_t>(algorithm.tile.m),
          .step_cycles = std::max(products / busy_share, scores * cycles_per_score),
          .start_cycles = start_cycles,
          .merging_keys = merging_keys};
}

// K or V, in TMA's terms.
class MappedCache {
 public:
  MappedCache(const CacheArguments& cache, const CacheTensor& tensor)
      : tensor_(tensor),
        axes_{{cache.page_size.value, tensor.token.stride / element_bytes},
              {cache.heads.value, tensor.head_stride / element_bytes},
              {cache.pages, tensor.page_stride / element_bytes}} {}

  [[nodiscard]] bool is_addressable() const {
    return std::ranges::all_of(
        axes_, [](Axis axis) { return axis.extent > 0 && along(axis).obstacle().empty(); });
  }

  [[nodiscard]] runtime::TensorMapLayout layout(std::uint32_t box_keys) const {
    const auto extent = [](Axis axis) { return static_cast<std::uint64_t>(axis.extent); };
    const auto stride = [](Axis axis) { return along(axis).byte_stride(axis); };
    const auto [tokens, heads, pages] = axes_;
    return {.base = tensor_.data,
            .element_bytes = element_bytes,
            .rank = 5,
            .extents = {tensor_.dim, extent(tokens), extent(heads), extent(pages), 1},
            .byte_strides = {stride(tokens), stride(heads), stride(pages), stride({1, 0})},
            .box = {line_elements, box_keys, 1, 1, 1},
            .swizzle_bytes = line_bytes,
            .l2_promotion_bytes = line_bytes};
  }

 private:
  using Axis = gemm::hopper::Axis;

  static gemm::hopper::Tensor along(Axis axis) { return {element_bytes, {1, 1}, axis, {1, 0}}; }

  const CacheTensor& tensor_;
  Axis axes_[3];
};

runtime::Launch launch(const Spec& spec, const Problem& /*problem*/,
                       const attention::Arguments& common, std::uint32_t max_jobs,
                       const Machine& machine, const runtime::TensorMapEncoder& encoder) {
  const Geometry geometry = geometry_of(spec, *machine.processor);
  Arguments arguments{common, {}, {}};
  if (common.soft_cap > 0) arguments.inverse_cap = 1 / common.soft_cap;

  // A box is whole repeats of the swizzle. Without one, the lanes gather every key.
  const std::uint32_t box_keys =
      std::gcd(common.cache.page_size.value, static_cast<std::uint32_t>(geometry.k.rows));
  const MappedCache k(common.cache, common.cache.k);
  const MappedCache v(common.cache, common.cache.v);
  if (box_keys % swizzle_lines == 0 && k.is_addressable() && v.is_addressable()) {
    arguments.box_keys = box_keys;
    arguments.k_map = encoder.encode(k.layout(box_keys));
    arguments.v_map = encoder.encode(v.layout(box_keys));
  }

  runtime::Launch launch = runtime::Launch::of(
      {.grid = {std::clamp(max_jobs, 1U, static_cast<std::uint32_t>(machine.compute_units))},
       .block = static_cast<std::uint32_t>(geometry.threads()),
       .dynamic_lds_bytes = static_cast<std::uint32_t>(geometry.shared_bytes())},
      arguments);
  launch.may_start_early = true;
  return launch;
}

}  // namespace
}  // namespace hopper

const MainLoop hopper_loop{
    .recipe = {.family = "attention-hopper",
               .header = "andesite/attention/hopper/kernel.hpp",
               .spec_type = "attention::Spec",
               .kernel_template = "attention::hopper::Kernel"},
    .instances = hopper::instances,
    .check = hopper::check,
    .dynamic_lds_bytes = hopper::dynamic_lds_bytes,
    .supports = hopper::supports,
    .pace = hopper::pace,
    .launch = hopper::launch,
};

}  // namespace andesite::detail::attention
