// The specs of the portable loop that are built ahead of time.
#include <optional>
#include <utility>
#include <vector>

#include "andesite/gemm/portable/rules.hpp"
#include "main_loop.hpp"

namespace andesite::detail::gemm::portable {
namespace {

struct Shape {
  Grid2 tile;
  Grid2 waves;
  int stages = 1;
};

// Chosen from the compiler's register and instruction counts. Only Hopper's have been timed.
//
// All kernels of one instruction take steps of one length, so those of one scaling sum in one
// order, which lets a batch-invariant plan choose among them.
struct Shapes {
  int step_bytes = 128;
  std::vector<Shape> k_major{};     // only for A and B that both run along K
  std::vector<Shape> any_layout{};  // for all four pairs of k_major and mn_major
  Shape decode{{16, 64}, {1, 4}, 2};
  Shape narrow{{128, 80}, {8, 1}};
  Shape large{};  // for the types that have only one tile
  Shape roomy{};  // leaves registers to widen fp8 and to apply block scales
};

constexpr Shape small{{64, 64}, {2, 2}, 2};

Shapes fma_shapes(const Processor& processor) {
  const int waves = 256 / processor.wave_size;
  const Shape shape{{64, 64}, {waves / 2, 2}};
  return {
      .any_layout = {shape}, .narrow = {{32, 72}, {waves / 4, 3}}, .large = shape, .roomy = shape};
}

Shapes mfma_shapes(MatrixInstruction instruction, const Processor& processor) {
  // A transposed tile is at least 128 wide with 64 banks (see Copy), and there is LDS for two
  // stages.
  const bool has_64_banks = processor.lds_banks == 64;
  const int stages = has_64_banks ? 2 : 1;
  const Shape large{{256, 128}, {2, 2}, stages};
  const Shape medium{{128, 128}, {2, 2}, stages};
  Shapes shapes{
      .any_layout = {large, small}, .narrow = {{128, 80}, {4, 1}}, .large = large, .roomy = medium};
  if (instruction.m == 16) {
    // Four waves would need more than half of the registers each.
    shapes.roomy = {{128, 128}, {4, 2}, 2};
    // The largest fills the accumulation registers.
    const Shape largest{{256, 256}, {2, 2}, stages};
    shapes.any_layout = {largest, medium};
    if (!has_64_banks) {
      shapes.any_layout = {largest, large, small};
      // At 4096x4096, this has one tile for each of an MI300X's 304 compute units.
      shapes.k_major = {{{224, 256}, {2, 2}}};
    }
  } else {
    shapes.decode.tile = {32, 128};
    shapes.narrow.tile = {128, 96};
  }
  return shapes;
}

Shapes wmma_shapes(MatrixInstruction instruction, const Processor& processor) {
  const Shape large{{128, 128}, {4, 2}, 2};
  if (processor.lds_banks == 64) {
    // A wave has registers for only four fragments of the widest fp8 instruction, twice over.
    const bool is_widest = instruction.k == 128;
    const Shape many_waves{{128, 128}, {4, 4}, 2};
    return {.k_major = {small},
            .any_layout = {{{256, 256}, {4, 4}, 2}, {{128, 128}, {2, 2}, 2}},
            .narrow = is_widest ? Shape{{64, 80}, {2, 5}, 2} : Shape{{128, 80}, {8, 1}, 2},
            .large = is_widest ? many_waves : large,
            .roomy = many_waves};
  }
  // RDNA3's fragments are twice the size of RDNA4's, so it has no registers for a second stage's
  // addresses. The largest tile takes fewer instructions with one stage, and leaves LDS for more
  // workgroups.
  const int stages = processor.matrix_layout == MatrixLayout::rdna3 ? 1 : 2;
  return {.step_bytes = 64,
          .k_major = {{large.tile, large.waves, stages}},
          .any_layout = {{{256, 128}, {4, 2}}, small},
          .large = large,
          .roomy = {{128, 64}, {4, 2}, 2}};
}

// A step must outlast the load of the next, and on Hopper one of 64 bytes does not. Direct copies
// leave a wave the registers for 64x64, and two such workgroups share a multiprocessor.
Shapes mma_shapes() {
  const Shape direct{{128, 128}, {2, 2}, 3};
  const Shape large{{128, 128}, {4, 2}, 2};
  return {.k_major = {direct},
          .any_layout = {large, small},
          .decode = {{16, 64}, {1, 4}, 4},
          .narrow = {{128, 80}, {4, 1}, 3},
          .large = direct,
          .roomy = {{128, 64}, {4, 2}, 2}};
}

// For inputs of 32 and 64 bits, whose products are so slow that a modest tile hides its copies.
Shapes wide_input_shapes(MatrixInstruction instruction, DataType type, const Processor& processor) {
  const Grid2 waves{128 / processor.wave_size, 2};
  const bool is_fma = instruction.kind == MatrixKind::fma;
  Shape shape{{128, 64}, waves, 2};
  if (is_fma && type == DataType::f64) shape.tile.m = 64;
  return {.step_bytes = is_fma ? 64 : 128, .any_layout = {shape}};
}

Shapes shapes_for(const TypedInstruction& entry, const Processor& processor) {
  if (size_of(entry.input) >= 4 && !entry.is_reduced) {
    return wide_input_shapes(entry.instruction, entry.input, processor);
  }
  switch (entry.instruction.kind) {
    case MatrixKind::mfma: return mfma_shapes(entry.instruction, processor);
    case MatrixKind::wmma: return wmma_shapes(entry.instruction, processor);
    case MatrixKind::mma: return mma_shapes();
    default: break;
  }
  // A step is unrolled, so it gets no more values of i8 than of f16.
  Shapes shapes = fma_shapes(processor);
  shapes.step_bytes = 64 * size_of(entry.input);
  return shapes;
}

// Adds kernels that all use one instruction.
class Family {
 public:
  Family(std::vector<Spec>& specs, const TypedInstruction& entry, const Processor& processor)
      : shapes(shapes_for(entry, processor)),
        specs_(specs),
        instruction_(entry.instruction),
        wave_size_(processor.wave_size) {}

  void add(const Signature& signature, const Shape& shape) const {
    const Tile tile{shape.tile.m, shape.tile.n, shapes.step_bytes / size_of(signature.a)};
    specs_.push_back({signature, {Loop::portable, tile, shape.waves, instruction_, shape.stages}});
  }

  // Each element has a load and a register of its own, so many threads share a small tile.
  void add_strided(Signature signature) const {
    signature.a_layout = signature.b_layout = Layout::strided;
    add(signature, {{64, 64}, {128 / wave_size_, 2}});
  }

  void add_every_layout(DataType type) const {
    for (const Shape& shape : shapes.k_major) add({type, type}, shape);
    for (const Shape& shape : shapes.any_layout) {
      for (const Layout a_layout : {Layout::k_major, Layout::mn_major}) {
        for (const Layout b_layout : {Layout::k_major, Layout::mn_major}) {
          add({type, type, a_layout, b_layout}, shape);
        }
      }
    }
    add_strided({type, type});
  }

  const Shapes shapes;

 private:
  std::vector<Spec>& specs_;
  MatrixInstruction instruction_;
  int wave_size_;
};

// E4M3 by E4M3 is what inference uses, so it gets the most tiles.
void add_native_fp8(const Family& family, DataType e4m3, DataType e5m2) {
  const Shapes& shapes = family.shapes;
  for (const DataType a : {e4m3, e5m2}) {
    for (const DataType b : {e4m3, e5m2}) family.add({a, b}, shapes.large);
  }
  for (const Shape& shape : {small, shapes.decode, shapes.narrow}) family.add({e4m3, e4m3}, shape);
  family.add({e5m2, e5m2}, shapes.decode);
  for (const Shape& shape : {shapes.roomy, shapes.decode}) {
    family.add({.a = e4m3, .b = e4m3, .scaling = Scaling::blocks}, shape);
  }
}

// These take whatever fp8 problem the native kernels leave. One for block scales takes problems
// without them too.
void add_widening(const Family& family, bool has_native) {
  Signature signature{.a = DataType::bf16, .b = DataType::bf16, .source = Source::any_fp8};
  // Inputs pass through registers, which take the place of further stages.
  const Shape decode{family.shapes.decode.tile, family.shapes.decode.waves, 2};
  if (!has_native) {
    family.add(signature, family.shapes.roomy);
    family.add(signature, decode);
    family.add_strided(signature);
  }
  signature.scaling = Scaling::blocks;
  family.add(signature, family.shapes.roomy);
  if (has_native) family.add(signature, decode);
  family.add_strided(signature);
}

}  // namespace

std::vector<Spec> instances(const Processor& processor) {
  using enum DataType;
  std::vector<Spec> specs;
  const auto family_of = [&](DataType type, Precision precision = Precision::full) {
    const auto entry = best_instruction(type, precision, processor);
    return entry ? std::optional<Family>(std::in_place, specs, *entry, processor) : std::nullopt;
  };

  for (const DataType type : {f16, bf16}) {
    const Family family = family_of(type).value();
    family.add_every_layout(type);
    family.add({type, type}, family.shapes.decode);
    family.add({type, type}, family.shapes.narrow);
  }

  const bool is_fnuz = processor.fp8 == Fp8Encoding::fnuz;
  const DataType e4m3 = is_fnuz ? f8_e4m3_fnuz : f8_e4m3;
  const auto native = family_of(e4m3);
  if (native) add_native_fp8(*native, e4m3, is_fnuz ? f8_e5m2_fnuz : f8_e5m2);
  add_widening(family_of(bf16).value(), native.has_value());

  const Family bytes = family_of(i8).value();
  bytes.add({i8, i8}, bytes.shapes.large);
  bytes.add({i8, i8}, bytes.shapes.decode);
  bytes.add_strided({i8, i8});

  // BLAS calls have no workspace in which to repack, so these types have every layout.
  for (const DataType type : {f32, f64}) family_of(type).value().add_every_layout(type);
  if (const auto reduced = family_of(f32, Precision::reduced)) {
    reduced->add({.a = f32, .b = f32, .precision = Precision::reduced}, reduced->shapes.large);
  }
  family_of(i32).value().add_strided({i32, i32});
  return specs;
}

}  // namespace andesite::detail::gemm::portable
