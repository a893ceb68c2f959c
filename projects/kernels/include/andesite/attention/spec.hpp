// An attention kernel as a value: what it computes, and how. The masks, the page table, the layout,
// the soft cap, the bias, the sinks and the type of the output are arguments.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "andesite/attention/kv_cache.hpp"
#include "andesite/spec/field.hpp"
#include "andesite/targets/processor.hpp"

namespace andesite::detail::attention {

// What the cache holds: the type of the products, any fp8 type, or either.
enum class CacheKind : std::uint8_t { same, fp8, any };

constexpr auto enumerator_names(CacheKind /*tag*/) {
  return std::to_array<std::string_view>({"same", "fp8", "any"});
}

enum class Loop : std::uint8_t { portable, hopper };

constexpr auto enumerator_names(Loop /*tag*/) {
  return std::to_array<std::string_view>({"portable", "hopper"});
}

// How q, the cache and the output are moved. `elements` takes any strides and alignment. `runs`
// takes eight contiguous elements, aligned to their size, at a time.
enum class Transfer : std::uint8_t { elements, runs };

constexpr auto enumerator_names(Transfer /*tag*/) {
  return std::to_array<std::string_view>({"elements", "runs"});
}

struct Signature {
  DataType type = DataType::f16;  // of the inputs of both products
  CacheKind cache = CacheKind::same;
  int k_dim = 0;  // the largest head sizes that it takes
  int v_dim = 0;

  friend constexpr bool operator==(const Signature&, const Signature&) = default;
};

struct Algorithm {
  Loop loop = Loop::portable;
  Grid2 tile{};   // M rows of queries, and the N keys of one step
  int waves = 1;  // that share the rows
  MatrixInstruction instruction{};
  int stages = 1;
  Transfer transfer = Transfer::elements;

  friend constexpr bool operator==(const Algorithm&, const Algorithm&) = default;
};

struct Spec {
  static constexpr std::string_view operation = "attention";

  Signature signature{};
  Algorithm algorithm{};

  friend constexpr bool operator==(const Spec&, const Spec&) = default;
};

template <class Visit>
constexpr void visit_fields(Spec& spec, Visit visit) {
  auto& [signature, algorithm] = spec;
  visit(Field{"type", "signature.type", "type of the products"}, signature.type);
  visit(Field{"cache", "signature.cache", "type of the cache"}, signature.cache);
  visit(Field{"kdim", "signature.k_dim", "largest head size of Q and K"}, signature.k_dim);
  visit(Field{"vdim", "signature.v_dim", "largest head size of V"}, signature.v_dim);
  visit(Field{"loop", "algorithm.loop", "main loop"}, algorithm.loop);
  visit(Field{"tile", "algorithm.tile", "tile, queries x keys"}, algorithm.tile);
  visit(Field{"waves", "algorithm.waves", "waves"}, algorithm.waves);
  visit(Field{"op", "algorithm.instruction", "matrix instruction"}, algorithm.instruction);
  visit(Field{"stages", "algorithm.stages", "LDS stages"}, algorithm.stages);
  visit(Field{"transfer", "algorithm.transfer", "transfer"}, algorithm.transfer);
}

}  // namespace andesite::detail::attention
