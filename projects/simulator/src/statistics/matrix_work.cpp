#include "statistics/matrix_work.hpp"

#include <charconv>

#include "andesite/targets/occupancy.hpp"

namespace andesite::detail::sim::statistics {
namespace {

/// Takes a number from the front of `text`, and an `x` or `_` after it.
int take_number(std::string_view& text) {
  int value = 0;
  const char* const end = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  if (text.starts_with('x') || text.starts_with('_')) text.remove_prefix(1);
  return value;
}

/// Of a compute unit. The table of targets lists few shapes, so 8-bit rates follow from 16-bit
/// ones.
int operations_per_cycle(MatrixInstruction shape, std::string_view input,
                         const Processor& processor) {
  using enum Architecture;
  const Architecture architecture = processor.architecture;
  if (input.starts_with("f32")) return 256;
  if (input.starts_with("xf32")) return 1024;
  if (input.starts_with("f64")) return architecture == cdna4 ? 128 : 256;

  const bool is_8_bit = !input.starts_with("f16") && !input.starts_with("bf16");
  const bool doubles =
      is_8_bit && architecture != cdna1 && architecture != cdna2 && architecture != rdna3;
  if (doubles) shape.k /= 2;
  const int listed =
      processor.flops_per_cycle(shape, input.starts_with("bf16") ? DataType::bf16 : DataType::f16);
  // gfx90a keeps gfx908's bf16 instructions, at half the rate of its own.
  const int best = processor.matrix_instructions[0].flops_per_cycle;
  const int unlisted = input.starts_with("bf16") ? best / 2 : best;
  return (listed != 0 ? listed : unlisted) * (doubles ? 2 : 1);
}

}  // namespace

// A name is like v_mfma_f32_16x16x16_f16: the type of the sums, the shape, and that of the inputs.
MatrixWork matrix_work(std::string_view text, const Processor& processor) {
  MatrixInstruction shape{text.starts_with("v_mfma") ? MatrixKind::mfma : MatrixKind::wmma};
  text.remove_prefix(text.rfind('_', text.find('x')) + 1);
  for (int* const size : {&shape.m, &shape.n, &shape.k}) *size = take_number(text);

  const u64 simds = simds_per_compute_unit(processor);
  const u64 operations = u64{2} * shape.m * shape.n * shape.k;
  return {operations, operations * simds / operations_per_cycle(shape, text, processor)};
}

}  // namespace andesite::detail::sim::statistics
