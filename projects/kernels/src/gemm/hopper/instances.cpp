#include "instances.hpp"

#include <initializer_list>
#include <utility>

#include "andesite/gemm/hopper/geometry.hpp"

namespace andesite::detail::gemm::hopper {
namespace {

// Each has as many stages as shared memory holds.
struct Shape {
  Grid2 tile;
  int depth_lines = 1;
  Grid2 consumers;
  int stages = 0;
  Grid2 cluster;
};

constexpr Shape tall_pair{{128, 256}, 1, {2, 1}, 4, {2, 1}};
// For groups of rows, whose ends would leave half of a tall pair idle.
constexpr Shape wide_pair{{128, 256}, 1, {2, 1}, 4, {1, 2}};
constexpr Shape square{{128, 128}, 1, {2, 1}, 6, {1, 1}};
constexpr Shape upright{{128, 64}, 1, {2, 1}, 8, {1, 1}};
constexpr Shape small{{64, 128}, 1, {1, 2}, 8, {1, 1}};
constexpr Shape narrow{{64, 80}, 2, {1, 1}, 5, {1, 1}};
constexpr Shape decode{{64, 64}, 2, {1, 1}, 6, {1, 1}};
constexpr Shape shallow_decode{{64, 64}, 1, {1, 1}, 12, {1, 1}};
// Widths between those, which fill a round of multiprocessors that they would not.
constexpr Shape pair_208{{128, 208}, 1, {2, 1}, 4, {2, 1}};
constexpr Shape pair_192{{128, 192}, 1, {2, 1}, 4, {2, 1}};
constexpr Shape pair_160{{128, 160}, 1, {2, 1}, 5, {2, 1}};
constexpr Shape wide_pair_112{{128, 112}, 1, {2, 1}, 6, {1, 2}};
constexpr Shape single_112{{128, 112}, 1, {2, 1}, 6, {1, 1}};
constexpr Shape single_96{{128, 96}, 1, {2, 1}, 6, {1, 1}};

Spec spec_of(const Signature& signature, const Shape& shape) {
  const int bytes = size_of(signature.a);
  Spec spec{signature,
            {.loop = Loop::hopper,
             .tile = {shape.tile.m, shape.tile.n, shape.depth_lines * line_bytes / bytes},
             .waves = shape.consumers,
             .instruction = {MatrixKind::wgmma, wgmma_rows, shape.tile.n / shape.consumers.n,
                             wgmma_depth_bytes / bytes},
             .stages = shape.stages,
             .cluster = shape.cluster}};
  if (geometry_of(spec).accumulators() > max_result_registers) spec.algorithm.instruction.n /= 2;
  return spec;
}

}  // namespace

std::vector<Spec> instances(const Processor& processor) {
  std::vector<Spec> specs;
  if (!processor.has_tensor_copies) return specs;
  const auto add = [&](const Signature& signature, std::initializer_list<Shape> shapes) {
    for (const Shape& shape : shapes) specs.push_back(spec_of(signature, shape));
  };

  // Models keep their weights K-major, so that layout has the most shapes.
  using enum Layout;
  for (const DataType type : {DataType::f16, DataType::bf16}) {
    add({type, type}, {tall_pair, wide_pair, pair_208, pair_160, square, single_112, single_96,
                       upright, small, narrow, decode});
    add({type, type, k_major, mn_major}, {tall_pair, wide_pair, small});
    add({type, type, mn_major, k_major}, {tall_pair, small});
    add({type, type, mn_major, mn_major}, {tall_pair, small});
  }

  // A kernel with block scales also serves problems without, and one in full precision those that
  // allow less.
  constexpr DataType e4m3 = DataType::f8_e4m3;
  constexpr DataType e5m2 = DataType::f8_e5m2;
  add({e4m3, e4m3}, {tall_pair, wide_pair, pair_192, square, single_112, small, shallow_decode});
  add({.a = e4m3, .b = e4m3, .precision = Precision::reduced},
      {tall_pair, wide_pair, wide_pair_112});
  add({.a = e4m3, .b = e4m3, .scaling = Scaling::blocks}, {tall_pair, square, small});
  for (const auto& [a, b] : {std::pair{e4m3, e5m2}, {e5m2, e4m3}, {e5m2, e5m2}}) {
    add({a, b}, {wide_pair});
    add({.a = a, .b = b, .scaling = Scaling::blocks}, {small});
  }
  add({DataType::i8, DataType::i8}, {tall_pair, small});
  return specs;
}

}  // namespace andesite::detail::gemm::hopper
