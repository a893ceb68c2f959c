#include "andesite/gemm/operation.hpp"

#include <fmt/format.h>

#include <cstdint>

#include "main_loop.hpp"

namespace andesite::detail::gemm {
namespace {

Refusal types_refusal(const Signature& signature, const Oriented& problem) {
  const DataType a = problem.a.type;
  const DataType b = problem.b.type;
  if (signature.source == Source::any_fp8) {
    if (!is_fp8(a) || !is_fp8(b))
      return fmt::format("it multiplies fp8, not {} by {}", name_of(a), name_of(b));
  } else if (signature.a != a || signature.b != b) {
    return fmt::format("it multiplies {} by {}, not {} by {}", name_of(signature.a),
                       name_of(signature.b), name_of(a), name_of(b));
  }
  return std::nullopt;
}

Refusal signature_refusal(const Signature& signature, const Oriented& problem) {
  if (Refusal refusal = types_refusal(signature, problem)) return refusal;
  if (problem.has_block_scales() && signature.scaling != Scaling::blocks)
    return "it does not take block scales";
  const bool may_reduce =
      is_fp8(problem.a.type) ? problem.flags.fast_accumulation : problem.flags.allow_tf32;
  if (signature.precision == Precision::reduced && !may_reduce)
    return "it has reduced precision, which the problem does not allow";
  return std::nullopt;
}

}  // namespace

KernelRecipe recipe_of(const Spec& spec) {
  KernelRecipe recipe = loop_of(spec).recipe;
  recipe.clustered = spec.algorithm.cluster != Grid2{};
  return recipe;
}

Operation::Key Operation::key_of(const Problem& problem) {
  EpilogueShape epilogue{};
  for (std::size_t index = 0; index < epilogue.size(); ++index) {
    const EpilogueOp& op = problem.epilogue[index];
    if (!op.does_nothing()) epilogue[index] = {op.kind, op.tensor};
  }
  return {problem.m, problem.n,       problem.k,       problem.batch, problem.a,     problem.b,
          problem.c, problem.a_scale, problem.b_scale, problem.flags, problem.split, epilogue};
}

std::vector<Spec> Operation::instances(const Processor& processor) {
  std::vector<Spec> specs;
  for (const MainLoop* loop : {&portable::main_loop, &hopper::main_loop}) {
    const std::vector<Spec> own = loop->instances(processor);
    specs.insert(specs.end(), own.begin(), own.end());
  }
  return specs;
}

Verdict<Rule> Operation::verdict(const Spec& spec, const Processor& processor) {
  return loop_of(spec).check(spec, processor);
}

Rule Operation::check(const Spec& spec, const Processor& processor) {
  return verdict(spec, processor).first();
}

int Operation::dynamic_lds_bytes(const Spec& spec, const Processor& processor) {
  return loop_of(spec).dynamic_lds_bytes(spec, processor);
}

bool Operation::takes_types(const Spec& spec, const Problem& problem) {
  return !types_refusal(spec.signature, orient(problem));
}

Refusal Operation::supports(const Spec& spec, const Problem& problem) {
  const Oriented oriented = orient(problem);
  if (Refusal refusal = signature_refusal(spec.signature, oriented)) return refusal;
  if (is_empty(problem)) return std::nullopt;
  const Flags flags = oriented.flags;
  if ((flags.unaligned_a || flags.unaligned_b) && problem.k != 0 && !accepts_any_operands(spec)) {
    return fmt::format("the pointer to {} may not be a multiple of 16",
                       flags.unaligned_a ? "A" : "B");
  }
  return loop_of(spec).supports(spec, oriented);
}

// Either input may end up in either place (see Oriented), so a kernel with one wide load wants both
// to be aligned.
bool Operation::accepts(const Spec& spec, const Operands& operands) {
  const auto is_aligned = [](const void* data) {
    return reinterpret_cast<std::uintptr_t>(data) % 16 == 0;
  };
  return accepts_any_operands(spec) || (is_aligned(operands.a) && is_aligned(operands.b));
}

bool Operation::accepts_any_operands(const Spec& spec) {
  return spec.signature.a_layout == Layout::strided && spec.signature.b_layout == Layout::strided;
}

runtime::Launch Operation::launch(const Spec& spec, const Problem& problem,
                                  const Operands& operands, const Machine& machine,
                                  const runtime::TensorMapEncoder& encoder) {
  const Oriented oriented = orient(problem);
  return loop_of(spec).launch(spec, oriented, oriented.orient(operands), machine, encoder);
}

}  // namespace andesite::detail::gemm
