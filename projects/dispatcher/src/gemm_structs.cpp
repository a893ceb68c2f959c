#include "gemm_structs.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <string>

#include "boundary.hpp"
#include "public_types.hpp"

namespace andesite::detail::dispatch {
namespace {

using gemm::EpilogueKind;

static_assert(gemm::max_epilogue_ops == ANDESITE_EPILOGUE_OPS);
static_assert(static_cast<int>(EpilogueKind::silu) == ANDESITE_EPILOGUE_SILU);

// `name` is called only to refuse.
gemm::Matrix read_named_matrix(const andesite_matrix& matrix, auto name) {
  if (matrix.type == ANDESITE_TYPE_NONE) {
    throw Error(ErrorKind::invalid_argument, "the type of " + name() + " is not set");
  }
  const auto known = from_public(matrix.type);
  const DataType type = known ? *known : read_type(matrix.type, "the type of " + name());
  if (matrix.reserved != 0) {
    throw Error(ErrorKind::invalid_argument, "`reserved` of " + name() + " must be 0");
  }
  return {type, matrix.row_stride, matrix.column_stride, matrix.batch_stride};
}

bool is_zero(const andesite_matrix& matrix) {
  return matrix.type == ANDESITE_TYPE_NONE && matrix.reserved == 0 && matrix.row_stride == 0 &&
         matrix.column_stride == 0 && matrix.batch_stride == 0;
}

// Most places of most epilogues are, and this tells so faster than reading their members.
bool is_blank(const andesite_epilogue_op& op) {
  std::uint64_t bits = 0;
  for (const std::uint64_t word : std::bit_cast<std::array<std::uint64_t, 8>>(op)) bits |= word;
  return bits == 0;
}

// The first member that is set although the operation does not use it, or "".
std::string_view stray_member(const andesite_epilogue_op& given, const gemm::EpilogueOp& op) {
  const bool has_factor = op.kind == EpilogueKind::scale || op.kind == EpilogueKind::add;
  const bool has_bounds = op.kind == EpilogueKind::clamp;
  if (given.reserved != 0) return "reserved";
  if (!has_factor && given.factor != 0) return "factor";
  if (!has_bounds && given.low != 0) return "low";
  if (!has_bounds && given.high != 0) return "high";
  if (!op.has_tensor() && !is_zero(given.tensor)) return "tensor";
  return "";
}

gemm::EpilogueOp read_op(const andesite_epilogue_op& given, std::size_t index) {
  const auto name = [&] { return "epilogue[" + std::to_string(index) + "]"; };
  const auto number = static_cast<std::uint32_t>(given.kind);
  if (number > ANDESITE_EPILOGUE_SILU) {
    throw Error(ErrorKind::unsupported, "the kind of " + name() + " is " + std::to_string(number) +
                                            ", which is no andesite_epilogue_kind of this version");
  }
  gemm::EpilogueOp op{static_cast<EpilogueKind>(number), given.factor, given.low, given.high};
  if (const std::string_view stray = stray_member(given, op); !stray.empty()) {
    throw Error(ErrorKind::invalid_argument, "`" + std::string(stray) + "` of " + name() +
                                                 " must be 0, as its kind is " +
                                                 std::string(name_of(op.kind)));
  }
  if (op.has_tensor()) {
    op.tensor = read_named_matrix(given.tensor, [&] { return "the tensor of " + name(); });
  }
  return op;
}

gemm::Flags read_flags(std::uint64_t given) {
  std::uint64_t unknown = given;
  const auto take = [&](std::uint64_t flag) {
    unknown &= ~flag;
    return (given & flag) != 0;
  };
  const gemm::Flags flags{.grouped_rows = take(ANDESITE_GEMM_GROUPED_ROWS),
                          .batch_invariant = take(ANDESITE_GEMM_BATCH_INVARIANT),
                          .fast_accumulation = take(ANDESITE_GEMM_FAST_ACCUMULATION),
                          .allow_tf32 = take(ANDESITE_GEMM_ALLOW_TF32),
                          .unaligned_a = take(ANDESITE_GEMM_UNALIGNED_A),
                          .unaligned_b = take(ANDESITE_GEMM_UNALIGNED_B)};
  if (unknown != 0) {
    throw Error(ErrorKind::unsupported, "`flags` sets bit " +
                                            std::to_string(std::countr_zero(unknown)) +
                                            ", which is no ANDESITE_GEMM_ flag of this version");
  }
  return flags;
}

}  // namespace

gemm::Matrix read_matrix(const andesite_matrix& matrix, std::string_view name) {
  return read_named_matrix(matrix, [&] { return std::string(name); });
}

gemm::Scale read_scale(const andesite_scale& scale) {
  return {scale.rows, scale.columns, scale.row_stride, scale.column_stride, scale.batch_stride};
}

gemm::EpilogueOp read_epilogue_op(const andesite_epilogue_op& op, std::size_t index) {
  return is_blank(op) ? gemm::EpilogueOp{} : read_op(op, index);
}

gemm::Problem read_problem(const andesite_gemm_problem* given) {
  const andesite_gemm_problem problem = read_struct(given, "problem");
  gemm::Problem read{.m = problem.m,
                     .n = problem.n,
                     .k = problem.k,
                     .batch = problem.batch,
                     .a = read_matrix(problem.a, "A"),
                     .b = read_matrix(problem.b, "B"),
                     .c = read_matrix(problem.c, "C"),
                     .a_scale = read_scale(problem.a_scale),
                     .b_scale = read_scale(problem.b_scale),
                     .flags = read_flags(problem.flags)};
  for (std::size_t index = 0; index < read.epilogue.size(); ++index) {
    const andesite_epilogue_op& op = problem.epilogue[index];
    if (!is_blank(op)) read.epilogue[index] = read_op(op, index);
  }
  return read;
}

gemm::Operands read_operands(const andesite_gemm_operands* given) {
  const andesite_gemm_operands operands = read_struct(given, "operands");
  return {.a = operands.a,
          .b = operands.b,
          .c = operands.c,
          .a_scale = operands.a_scale,
          .b_scale = operands.b_scale,
          .tensors = std::to_array(operands.tensors),
          .offsets = operands.offsets};
}

}  // namespace andesite::detail::dispatch
