// A GEMM kernel as a value: what it computes, and how.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "andesite/spec/field.hpp"
#include "andesite/targets/processor.hpp"

namespace andesite::detail::gemm {

// Which way an input is contiguous. `strided` takes any strides and alignment, an element at a
// time.
enum class Layout : std::uint8_t { k_major, mn_major, strided };

constexpr auto enumerator_names(Layout /*tag*/) {
  return std::to_array<std::string_view>({"k_major", "mn_major", "strided"});
}

enum class Loop : std::uint8_t { portable, hopper };

constexpr auto enumerator_names(Loop /*tag*/) {
  return std::to_array<std::string_view>({"portable", "hopper"});
}

// What lies in memory. `any_fp8` is any pair of the four fp8 types, named at run time, which the
// loaders convert exactly to the signature's.
enum class Source : std::uint8_t { same, any_fp8 };

constexpr auto enumerator_names(Source /*tag*/) {
  return std::to_array<std::string_view>({"same", "any_fp8"});
}

// Scales of a tensor or a line are the epilogue's work. Those of blocks are the main loop's.
enum class Scaling : std::uint8_t { epilogue, blocks };

constexpr auto enumerator_names(Scaling /*tag*/) {
  return std::to_array<std::string_view>({"epilogue", "blocks"});
}

// `reduced` is for callers who allow it: tf32 for f32, or fp8 sums that stay in the matrix unit.
enum class Precision : std::uint8_t { full, reduced };

constexpr auto enumerator_names(Precision /*tag*/) {
  return std::to_array<std::string_view>({"full", "reduced"});
}

// The type and strides of C, and the epilogue, are arguments of every kernel.
struct Signature {
  DataType a = DataType::f16;
  DataType b = DataType::f16;
  Layout a_layout = Layout::k_major;
  Layout b_layout = Layout::k_major;
  Source source = Source::same;
  Scaling scaling = Scaling::epilogue;
  Precision precision = Precision::full;

  friend constexpr bool operator==(const Signature&, const Signature&) = default;
};

struct Algorithm {
  Loop loop = Loop::portable;
  Tile tile;    // a workgroup's part of C, and how far each step goes along K
  Grid2 waves;  // that share the tile; in the Hopper loop, consumer warp groups
  MatrixInstruction instruction;
  int stages = 1;       // steps that LDS holds at once
  Grid2 cluster{1, 1};  // workgroups that share their loads

  friend constexpr bool operator==(const Algorithm&, const Algorithm&) = default;
};

struct Spec {
  static constexpr std::string_view operation = "gemm";

  Signature signature;
  Algorithm algorithm;

  friend constexpr bool operator==(const Spec&, const Spec&) = default;
};

template <class Visit>
constexpr void visit_fields(Spec& spec, Visit visit) {
  auto& [signature, algorithm] = spec;
  visit(Field{"a", "signature.a", "type of A"}, signature.a);
  visit(Field{"b", "signature.b", "type of B"}, signature.b);
  visit(Field{"la", "signature.a_layout", "layout of A"}, signature.a_layout);
  visit(Field{"lb", "signature.b_layout", "layout of B"}, signature.b_layout);
  visit(Field{"from", "signature.source", "types in memory", /*optional=*/true}, signature.source);
  visit(Field{"scaling", "signature.scaling", "scaling", /*optional=*/true}, signature.scaling);
  visit(Field{"precision", "signature.precision", "precision", /*optional=*/true},
        signature.precision);
  visit(Field{"loop", "algorithm.loop", "main loop"}, algorithm.loop);
  visit(Field{"tile", "algorithm.tile", "tile, MxNxK"}, algorithm.tile);
  visit(Field{"waves", "algorithm.waves", "waves, MxN"}, algorithm.waves);
  visit(Field{"op", "algorithm.instruction", "matrix instruction"}, algorithm.instruction);
  visit(Field{"stages", "algorithm.stages", "LDS stages"}, algorithm.stages);
  visit(Field{"cluster", "algorithm.cluster", "cluster, MxN", /*optional=*/true},
        algorithm.cluster);
}

}  // namespace andesite::detail::gemm
