// A convolution kernel as a value: what it computes, and how.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <variant>

#include "andesite/conv/problem.hpp"
#include "andesite/spec/field.hpp"
#include "andesite/spec/open.hpp"
#include "andesite/targets/processor.hpp"

namespace andesite::detail::conv {

// Which index of a tensor is contiguous: the channels, the last axis, or perhaps none.
enum class Layout : std::uint8_t { any, channels_last, channels_first };

constexpr auto enumerator_names(Layout /*tag*/) {
  return std::to_array<std::string_view>({"any", "channels_last", "channels_first"});
}

// GEMM's two main loops, and one without matrix instructions for groups too small to fill one.
enum class Loop : std::uint8_t { portable, hopper, direct };

constexpr auto enumerator_names(Loop /*tag*/) {
  return std::to_array<std::string_view>({"portable", "hopper", "direct"});
}

// How an input is read. `elements` takes any strides and alignment. `chunks` are 16 bytes of
// channels.
enum class Transfer : std::uint8_t { elements, chunks };

constexpr auto enumerator_names(Transfer /*tag*/) {
  return std::to_array<std::string_view>({"elements", "chunks"});
}

using EpilogueKinds = ListOrAny<gemm::EpilogueKind, gemm::max_epilogue_ops>;

struct Signature {
  Direction direction = Direction::forward;
  int dimensions = 0;             // 0 is any
  DataType type = DataType::f16;  // of both inputs
  OneOrAny<DataType> result_type{};
  Layout x = Layout::any;
  Layout w = Layout::any;
  Layout y = Layout::any;
  EpilogueKinds epilogue{};

  friend constexpr bool operator==(const Signature&, const Signature&) = default;
};

// A is the windows, and B the other input: see pass.hpp.
struct Algorithm {
  Loop loop = Loop::portable;
  Tile tile{};
  Grid2 waves{};
  MatrixInstruction instruction{};
  int stages = 1;
  Grid2 cluster{1, 1};
  Transfer a = Transfer::elements;
  Transfer b = Transfer::elements;

  friend constexpr bool operator==(const Algorithm&, const Algorithm&) = default;
};

// What the kernels of only one direction have.
struct Forward {
  static constexpr Direction direction = Direction::forward;

  friend constexpr bool operator==(const Forward&, const Forward&) = default;
};

struct BackwardData {
  static constexpr Direction direction = Direction::backward_data;

  friend constexpr bool operator==(const BackwardData&, const BackwardData&) = default;
};

// A 0 leaves the choice to the plan.
struct BackwardWeight {
  static constexpr Direction direction = Direction::backward_weight;

  int split = 0;          // the parts into which each sum is cut
  int merged_groups = 0;  // how many groups share a tile

  friend constexpr bool operator==(const BackwardWeight&, const BackwardWeight&) = default;
};

// In the order of Direction.
using AnyDirection = std::variant<Forward, BackwardData, BackwardWeight>;

template <class Own>
inline constexpr Direction first_direction = Own::direction;
template <>
inline constexpr Direction first_direction<AnyDirection> = Direction::forward;

template <class Own>
struct SpecWith {
  static constexpr std::string_view operation = "conv";

  Signature signature{.direction = first_direction<Own>};
  Algorithm algorithm{};
  Own own{};

  friend constexpr bool operator==(const SpecWith&, const SpecWith&) = default;
};

// These three are the kernels' template arguments, which a variant cannot be.
using ForwardSpec = SpecWith<Forward>;
using BackwardDataSpec = SpecWith<BackwardData>;
using BackwardWeightSpec = SpecWith<BackwardWeight>;
// Whichever of them a name spells at run time.
using Spec = SpecWith<AnyDirection>;

constexpr AnyDirection own_for(Direction direction) {
  if (direction == Direction::forward) return Forward{};
  if (direction == Direction::backward_data) return BackwardData{};
  return BackwardWeight{};
}

constexpr Spec spec_of(const Signature& signature, const Algorithm& algorithm) {
  return {signature, algorithm, own_for(signature.direction)};
}

template <class Own>
constexpr Spec any_spec(const SpecWith<Own>& spec) {
  return {spec.signature, spec.algorithm, spec.own};
}

// The most general spec that has the same code. The fields that it leaves open are arguments of the
// kernel, and a spec that fixes them only narrows the problems that a plan accepts.
constexpr Spec code_of(const Spec& spec) {
  const auto layout_for = [](Transfer transfer) {
    return transfer == Transfer::chunks ? Layout::channels_last : Layout::any;
  };
  Signature signature{.direction = spec.signature.direction, .type = spec.signature.type};
  const Roles roles = roles_in(signature.direction);
  member_for(roles.a, signature) = layout_for(spec.algorithm.a);
  member_for(roles.b, signature) = layout_for(spec.algorithm.b);
  return spec_of(signature, spec.algorithm);
}

template <class Own, class Visit>
constexpr void visit_own_fields(Own& /*own*/, Direction /*direction*/, Visit /*visit*/) {}

template <class Visit>
constexpr void visit_own_fields(BackwardWeight& own, Direction /*direction*/, Visit visit) {
  visit(Field{"split", "own.split", "parts of each sum (0 is automatic)", /*optional=*/true},
        own.split);
  visit(Field{"merge", "own.merged_groups", "merged groups (0 is automatic)", /*optional=*/true},
        own.merged_groups);
}

// The visitor may just have set the direction, as a parser does.
template <class Visit>
constexpr void visit_own_fields(AnyDirection& own, Direction direction, Visit visit) {
  if (own.index() != static_cast<std::size_t>(direction)) own = own_for(direction);
  std::visit([&](auto& held) { visit_own_fields(held, direction, visit); }, own);
}

// Why a spec lacks a field that others have, or nothing if none has it.
template <class Own>
constexpr std::string_view why_absent(const SpecWith<Own>& /*spec*/, std::string_view tag) {
  std::string_view why;
  BackwardWeight own;
  visit_own_fields(own, own.direction, [&](const Field& field, int /*value*/) {
    if (field.tag == tag) why = "only backward_weight has";
  });
  return why;
}

template <class Own, class Visit>
constexpr void visit_fields(SpecWith<Own>& spec, Visit visit) {
  constexpr bool optional = true;
  auto& [signature, algorithm, own] = spec;
  visit(Field{"dir", "signature.direction", "direction"}, signature.direction);
  visit(Field{"dims", "signature.dimensions", "dimensions (0 is any)", optional},
        signature.dimensions);
  visit(Field{"type", "signature.type", "type of the inputs"}, signature.type);
  visit(Field{"result", "signature.result_type", "type of the result", optional},
        signature.result_type);
  visit(Field{"x", "signature.x", "layout of x", optional}, signature.x);
  visit(Field{"w", "signature.w", "layout of w", optional}, signature.w);
  visit(Field{"y", "signature.y", "layout of y", optional}, signature.y);
  visit(Field{"epilogue", "signature.epilogue", "epilogue", optional}, signature.epilogue);
  visit(Field{"loop", "algorithm.loop", "main loop"}, algorithm.loop);
  visit(Field{"tile", "algorithm.tile", "tile, MxNxK"}, algorithm.tile);
  visit(Field{"waves", "algorithm.waves", "waves, MxN"}, algorithm.waves);
  visit(Field{"op", "algorithm.instruction", "matrix instruction"}, algorithm.instruction);
  visit(Field{"stages", "algorithm.stages", "LDS stages"}, algorithm.stages);
  visit(Field{"cluster", "algorithm.cluster", "cluster, MxN", optional}, algorithm.cluster);
  visit(Field{"ta", "algorithm.a", "transfer of A"}, algorithm.a);
  visit(Field{"tb", "algorithm.b", "transfer of B"}, algorithm.b);
  visit_own_fields(own, signature.direction, visit);
}

}  // namespace andesite::detail::conv
