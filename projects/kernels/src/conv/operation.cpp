// What a spec's own fields say about a problem.
#include "andesite/conv/operation.hpp"

#include <fmt/format.h>

#include <cstdint>

#include "andesite/gemm/operation.hpp"
#include "passage.hpp"

namespace andesite::detail::conv {
namespace {

// An index with one value is contiguous whatever its stride.
bool has_layout(const Problem& problem, Role role, Layout layout) {
  if (layout == Layout::any) return true;
  const int index = layout == Layout::channels_last ? 1 : tensor_rank - 1;
  return problem.shape(role)[index] <= 1 || problem.tensor(role).strides[index] == 1;
}

EpilogueKinds kinds_of(const gemm::Epilogue& epilogue) {
  EpilogueKinds kinds;
  for (const gemm::EpilogueOp& op : epilogue) kinds.add(op.kind);
  return kinds;
}

Refusal types_refusal(const Signature& signature, const Problem& problem) {
  if (signature.direction != problem.direction) {
    return fmt::format("its direction is {}, not {}", name_of(signature.direction),
                       name_of(problem.direction));
  }
  const DataType type = problem.tensor(problem.roles().a).type;
  if (signature.type == type) return std::nullopt;
  return fmt::format("it multiplies {}, not {}", name_of(signature.type), name_of(type));
}

Refusal signature_refusal(const Signature& signature, const Problem& problem) {
  if (Refusal refusal = types_refusal(signature, problem)) return refusal;
  if (signature.dimensions != 0 && signature.dimensions != problem.dimensions) {
    return fmt::format("it is for {}D problems, not {}D", signature.dimensions, problem.dimensions);
  }
  if (const DataType type = problem.tensor(problem.roles().result).type;
      !signature.result_type.admits(type)) {
    return fmt::format("its result is {}, not {}", name_of(signature.result_type.value),
                       name_of(type));
  }
  for (const Role role : {Role::x, Role::w, Role::y}) {
    const Layout layout = member_for(role, signature);
    if (!has_layout(problem, role, layout))
      return fmt::format("{} is not {}", name_of(role), name_of(layout));
  }
  if (const EpilogueKinds kinds = kinds_of(problem.epilogue); !signature.epilogue.admits(kinds)) {
    return fmt::format("its epilogue is {}, not {}", text::spell(signature.epilogue),
                       text::spell(kinds));
  }
  return std::nullopt;
}

}  // namespace

KernelRecipe recipe_of(const Spec& spec) {
  constexpr std::array<std::string_view, directions.size()> spec_types{
      "conv::ForwardSpec", "conv::BackwardDataSpec", "conv::BackwardWeightSpec"};
  const std::string_view type = spec_types[spec.own.index()];
  switch (spec.algorithm.loop) {
    case Loop::hopper:
      return {"conv-hopper", "andesite/conv/hopper/kernel.hpp", type, "conv::hopper::Kernel",
              spec.algorithm.cluster != Grid2{}};
    case Loop::direct:
      return {"conv-portable", "andesite/conv/direct/kernel.hpp", type, "conv::direct::Kernel"};
    case Loop::portable: break;
  }
  return {"conv-portable", "andesite/conv/portable/kernel.hpp", type, "conv::portable::Kernel"};
}

// An `add` with a factor of 0 keeps its kind, which a signature may name.
Operation::Key Operation::key_of(const Problem& problem) {
  EpilogueShape epilogue{};
  for (std::size_t index = 0; index < epilogue.size(); ++index) {
    const gemm::EpilogueOp& op = problem.epilogue[index];
    epilogue[index].first = op.kind;
    if (!op.does_nothing())
      epilogue[index].second = {op.tensor.type, problem.epilogue_strides[index]};
  }
  return {problem.direction,
          problem.dimensions,
          {problem.batch, problem.in_channels, problem.out_channels, problem.groups},
          problem.axes,
          problem.x,
          problem.w,
          problem.y,
          problem.split,
          epilogue};
}

BrokenRule Operation::check(const Spec& spec, const Processor& processor) {
  return conv::check(spec, processor);
}

Spec Operation::code_of(const Spec& spec) { return conv::code_of(spec); }

int Operation::dynamic_lds_bytes(const Spec& spec, const Processor& processor) {
  if (spec.algorithm.loop == Loop::direct) return 0;
  if (spec.algorithm.loop == Loop::hopper) {
    return hopper::geometry_of(spec.signature, spec.algorithm).shared_bytes();
  }
  return gemm::Operation::dynamic_lds_bytes(product_spec(spec.signature, spec.algorithm),
                                            processor);
}

bool Operation::takes_types(const Spec& spec, const Problem& problem) {
  return !types_refusal(spec.signature, problem);
}

Refusal Operation::supports(const Spec& spec, const Problem& problem) {
  if (Refusal refusal = signature_refusal(spec.signature, problem)) return refusal;
  return is_empty(problem) ? std::nullopt : passes_refusal(spec, problem);
}

bool Operation::accepts(const Spec& spec, const Operands& operands) {
  const auto suits = [&](Transfer transfer, Role role) {
    return transfer == Transfer::elements ||
           reinterpret_cast<std::uintptr_t>(member_for(role, operands)) % 16 == 0;
  };
  const Roles roles = roles_in(spec.signature.direction);
  return suits(spec.algorithm.a, roles.a) && suits(spec.algorithm.b, roles.b);
}

bool Operation::accepts_any_operands(const Spec& spec) {
  return spec.algorithm.a == Transfer::elements && spec.algorithm.b == Transfer::elements;
}

}  // namespace andesite::detail::conv
