#include "andesite/quantize/operation.hpp"

namespace andesite::detail::quantize {

std::vector<Spec> Operation::instances(const Processor& /*processor*/) {
  return {{DataType::f16}, {DataType::bf16}, {DataType::f32}};
}

std::vector<Problem> Operation::probes(const Spec& spec) {
  const DataType in = spec.input;
  return {// Rows, aligned, with a short last run.
          {5, 300, 2, {in, 304, 1, 1600}, {DataType::f8_e4m3, 320, 1, 1600}, {5, 1, 1, 1, 7}},
          // Parts of rows, at odd strides.
          {19, 130, 1, {in, 131, 1, 0}, {DataType::i8, 133, 1, 0}, {19, 2, 1, 19, 0}},
          // Square blocks, read across the rows.
          {130, 20, 1, {in, 1, 130, 0}, {DataType::f8_e5m2_fnuz, 32, 1, 0}, {2, 1, 1, 1, 0}}};
}

KernelRecipe recipe_of(const Spec& /*spec*/) {
  return {.family = "quantize",
          .header = "andesite/quantize/kernel.hpp",
          .spec_type = "quantize::Spec",
          .kernel_template = "quantize::Kernel"};
}

}  // namespace andesite::detail::quantize
