#include "gemm_random_cases.hpp"

#include <algorithm>

#include "dice.hpp"

namespace andesite::conformance {
namespace {

GemmProblem draw_product(Dice& dice, int size) {
  const int unit = dice.one_in(3) ? 1 : 16;
  const auto extent = [&](int most) { return std::int64_t{unit} * (1 + dice.below(most / unit)); };
  const DataType input = dice.pick(input_types);
  const Shape shape{dice.one_in(2) ? extent(size) : 1 + dice.below(size), extent(size),
                    dice.one_in(20) ? 0 : extent(3 * size), 1 + dice.below(3)};
  GemmProblem problem =
      make_problem(shape, {dice.one_in(2) ? "rcr" : dice.pick(every_layout), input,
                           dice.one_in(2) ? sum_type_of(input) : dice.pick(outputs_of(input)), unit,
                           unit * dice.below(3)});
  if (is_fp8(input) && dice.one_in(2)) problem.b.type = dice.pick(fp8_types);
  if (dice.one_in(6)) problem.b.batch_stride = 0;
  if (problem.c.type == f64 || problem.c.type == i32) return problem;
  const int modes = is_fp8(input) ? 4 : 3;
  const Scaled a = every_scaling[dice.below(modes)];
  return with_scales(problem, a, every_scaling[dice.below(modes)]);
}

EpilogueOp draw_operation(Dice& dice, const GemmProblem& problem) {
  const bool is_integer = problem.c.type == i32;
  Matrix tensor =
      dice.pick(std::vector{row_bias(problem), column_bias(problem), full_tensor(problem)});
  if (!is_integer && problem.c.type != f64) tensor.type = dice.pick(float_types);
  const double factor = (dice.below(7) - 3) * (is_integer ? 1 : 0.375);
  switch (dice.below(is_integer ? 6 : 9)) {
    case 0: return {};
    case 1: return epilogue::scale(factor == 0 ? 1 : factor);
    case 2: return epilogue::add(tensor, factor);
    case 3: return epilogue::multiply(tensor);
    case 4: return epilogue::clamp(-100, 300);
    case 5: return epilogue::relu();
    case 6: return epilogue::gelu();
    case 7: return epilogue::gelu_tanh();
    default: return epilogue::silu();
  }
}

}  // namespace

RandomCase random_case(std::uint32_t seed, int size) {
  Dice dice(seed);
  const auto offset = [&] { return dice.one_in(5) ? 1 + dice.below(7) : 0; };
  RandomCase drawn{.problem = draw_product(dice, size),
                   .trial = {values_of_turn(dice.below(2)), seed, offset(), offset(), offset(),
                             offset(), offset()}};
  auto& [problem, trial, plan] = drawn;

  if (dice.one_in(3)) {
    problem = with_grouped_rows(problem);
    for (int group = 0; group < problem.batch; ++group) {
      trial.group_ends.push_back(dice.below(problem.m + 1));
    }
    if (!dice.one_in(4)) std::ranges::sort(trial.group_ends);
  } else {
    plan.stream_k = dice.one_in(5);
    plan.split_k = plan.stream_k ? 0 : dice.below(4);
  }

  const int operations = dice.below(5);
  for (int index = 0; index < operations; ++index) {
    problem.epilogue[index] = draw_operation(dice, problem);
  }
  if (!is_fp8(problem.c.type) && dice.one_in(4)) {
    problem.epilogue[operations] = epilogue::add(problem.c, dice.below(3));
    trial.in_place = operations;
  }

  problem.batch_invariant = !plan.stream_k && plan.split_k <= 1 && dice.one_in(4);
  problem.fast_accumulation = dice.one_in(4);
  problem.allow_tf32 = dice.one_in(4);
  problem.unaligned_a = dice.one_in(4) || (problem.batch_invariant && trial.a_offset != 0);
  problem.unaligned_b = dice.one_in(4) || (problem.batch_invariant && trial.b_offset != 0);
  return drawn;
}

}  // namespace andesite::conformance
