#include "ck_tile.hpp"

#include <algorithm>
#include <utility>
#include <variant>

#include "andesite/gemm/operation.hpp"

namespace andesite::detail::gen {
namespace {

using gemm::Layout;
using gemm::Rule;
using jit::BrokenRule;

BrokenRule broken(Rule rule, const std::string& more = "") {
  return {spelling(rule), std::string(explain(rule)) + more};
}

// As in Composable Kernel, fp8 and bf8 are in the target's own encoding.
std::optional<DataType> type_named(std::string_view name, const Processor& processor) {
  using enum DataType;
  const bool is_fnuz = processor.fp8 == Fp8Encoding::fnuz;
  for (const auto& [known, type] : {std::pair{"fp16", f16},
                                    {"fp32", f32},
                                    {"fp64", f64},
                                    {"int8", i8},
                                    {"int32", i32},
                                    {"fp8", is_fnuz ? f8_e4m3_fnuz : f8_e4m3},
                                    {"bf8", is_fnuz ? f8_e5m2_fnuz : f8_e5m2}}) {
    if (name == known) return type;
  }
  return find_data_type(name);
}

// Those that a warp's GEMM is made of, best first. Without a type, those of every type.
std::vector<MatrixInstruction> warp_instructions(const Processor& processor,
                                                 std::optional<DataType> type = std::nullopt) {
  std::vector<MatrixInstruction> found;
  for (const auto& [instruction, input, rate, is_reduced] : processor.matrix_instructions) {
    const bool suits = instruction.kind != MatrixKind::fma && instruction.kind != MatrixKind::wgmma;
    if (suits && !is_reduced && input == type.value_or(input)) found.push_back(instruction);
  }
  return found;
}

// A warp tile is one instruction, or several along K. Where the target has its M and N only for
// other types, our kernels use just the smaller instruction, and several of those cover it.
std::optional<MatrixInstruction> instruction_for(Tile warp_tile, DataType type,
                                                 const Processor& processor) {
  const auto has_face = [&](MatrixInstruction one) {
    return one.m == warp_tile.m && one.n == warp_tile.n;
  };
  const std::vector<MatrixInstruction> own = warp_instructions(processor, type);
  if (std::ranges::none_of(warp_instructions(processor), has_face)) return std::nullopt;
  const bool is_exact = std::ranges::any_of(own, has_face);
  for (const MatrixInstruction one : own) {
    if (is_exact ? has_face(one) && warp_tile.k % one.k == 0
                 : warp_tile.m % one.m == 0 && warp_tile.n % one.n == 0) {
      return one;
    }
  }
  return std::nullopt;
}

std::optional<BrokenRule> check_sizes(const CkTile& given) {
  for (const auto [m, n, k] : {given.tile, given.warps, given.warp_tile}) {
    if (std::min({m, n, k}) < 1 || std::max({m, n, k}) > 1024) return broken(Rule::sizes_in_range);
  }
  if (given.warps.k != 1) {
    return BrokenRule{"one_wave_along_k", "warp_k must be 1; a plan's split_k divides K instead"};
  }
  if (given.tile.m % (given.warps.m * given.warp_tile.m) != 0 ||
      given.tile.n % (given.warps.n * given.warp_tile.n) != 0 ||
      given.tile.k % given.warp_tile.k != 0) {
    return broken(Rule::tile_divides_among_waves);
  }
  if (given.scale_depth != 0 && given.scale_depth != gemm::scale_block) {
    return BrokenRule{"scale_blocks_are_128_deep", "quant_group_k must be 128"};
  }
  return std::nullopt;
}

std::variant<gemm::Spec, BrokenRule> spec_of(const CkTile& given, const Processor& processor) {
  const std::optional<DataType> type = type_named(given.type, processor);
  if (!type) {
    return BrokenRule{"type_is_known", "the type must be fp16, bf16, fp32, fp64, int8, fp8 or bf8"};
  }
  if (auto rule = check_sizes(given)) return std::move(*rule);
  const auto instruction = instruction_for(given.warp_tile, *type, processor);
  if (!instruction) {
    std::string choices;
    for (const auto one : warp_instructions(processor, type)) choices += " " + text::spell(one);
    return broken(Rule::target_has_instruction,
                  "; for " + given.type + " it has" + (choices.empty() ? " none" : choices));
  }

  gemm::Spec spec{{.a = *type,
                   .b = *type,
                   .a_layout = given.layout[0] == 'r' ? Layout::k_major : Layout::mn_major,
                   .b_layout = given.layout[1] == 'c' ? Layout::k_major : Layout::mn_major},
                  {.tile = given.tile,
                   .waves = {given.warps.m, given.warps.n},
                   .instruction = *instruction,
                   .stages = given.stages}};
  if (given.scale_depth != 0) {
    spec.signature.scaling = gemm::Scaling::blocks;
  } else if (given.layout[2] == 'c') {
    // Such a problem reaches its kernel transposed: see gemm::orient.
    std::swap(spec.signature.a_layout, spec.signature.b_layout);
    std::swap(spec.algorithm.tile.m, spec.algorithm.tile.n);
    std::swap(spec.algorithm.waves.m, spec.algorithm.waves.n);
  }
  return spec;
}

// One tile of a sweep may be valid with some settings, and refused with others.
std::string identifier_of(const CkTile& tile) {
  std::string name = tile.type + "_" + tile.layout + "_" + text::spell(tile.tile) + "_" +
                     text::spell(tile.warps) + "_" + text::spell(tile.warp_tile);
  if (tile.stages != 1) name += ", with " + std::to_string(tile.stages) + " stages";
  if (tile.scale_depth != 0) name += ", with quant_group_k " + std::to_string(tile.scale_depth);
  return name;
}

}  // namespace

void add_ck_tile(Sweep& sweep, const CkTile& tile, std::string place, const Processor& processor) {
  Wish wish{.place = std::move(place), .asked = identifier_of(tile)};
  const auto outcome = spec_of(tile, processor);
  if (const auto* spec = std::get_if<gemm::Spec>(&outcome)) {
    wish.kernel = name_of(*spec);
    const MatrixInstruction instruction = spec->algorithm.instruction;
    if (tile.warp_tile != Tile{instruction.m, instruction.n, instruction.k}) {
      sweep.note("the " + tile.type + " warp tile " + text::spell(tile.warp_tile) +
                 " is made of the instruction " + text::spell(instruction));
    }
  } else {
    wish.refusal = std::get<BrokenRule>(outcome);
  }
  sweep.wishes.push_back(std::move(wish));
}

}  // namespace andesite::detail::gen
