#include "statistics/matrix_work.hpp"

#include "andesite/targets/occupancy.hpp"
#include "semantics/matrix_shape.hpp"

namespace andesite::detail::sim::statistics {
namespace {

/// Of a compute unit. The table of targets lists few shapes, so other rates follow from those of
/// dense 16-bit inputs.
int operations_per_cycle(const MatrixShape& shape, const Processor& processor) {
  using enum Architecture;
  const Architecture architecture = processor.architecture;
  const Element input = shape.inputs[0];
  if (input == Element::f32) return 256;
  if (input == Element::xf32) return 1024;
  if (input == Element::f64) return (architecture == cdna4 ? 128 : 256) / (shape.size == 4 ? 2 : 1);

  const bool bytes_are_faster =
      architecture != cdna1 && architecture != cdna2 && architecture != rdna3;
  const int factor = (bits_in(input) <= 8 && bytes_are_faster ? 2 : 1) *
                     (bits_in(input) == 4 ? 2 : 1) * (shape.is_sparse ? 2 : 1);
  const auto size = static_cast<int>(shape.size);
  const int listed =
      processor.flops_per_cycle({shape.is_wmma ? MatrixKind::wmma : MatrixKind::mfma, size, size,
                                 static_cast<int>(shape.k) / factor},
                                input == Element::bf16 ? DataType::bf16 : DataType::f16);
  // gfx90a keeps gfx908's bf16 instructions, at half the rate of its own.
  const bool is_old_bf16 = input == Element::bf16 && shape.size * shape.k * shape.blocks == 128;
  const int unlisted = processor.matrix_instructions[0].flops_per_cycle / (is_old_bf16 ? 2 : 1);
  return (listed != 0 ? listed : unlisted) * factor;
}

}  // namespace

MatrixWork matrix_work(std::string_view text, const Processor& processor) {
  const std::optional<MatrixShape> shape = matrix_shape(text);
  if (!shape) return {};
  const u64 simds = simds_per_compute_unit(processor);
  const u64 operations = u64{2} * shape->size * shape->size * shape->k * shape->blocks;
  return {operations, operations * simds / operations_per_cycle(*shape, processor)};
}

}  // namespace andesite::detail::sim::statistics
