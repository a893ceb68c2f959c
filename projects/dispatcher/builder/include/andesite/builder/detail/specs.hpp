// The spec of every operation that the library has. A test holds it to jit::operations().
#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <tuple>

#include "andesite/attention/append/spec.hpp"
#include "andesite/attention/merge/spec.hpp"
#include "andesite/attention/schedule/spec.hpp"
#include "andesite/attention/spec.hpp"
#include "andesite/conv/finish/spec.hpp"
#include "andesite/conv/spec.hpp"
#include "andesite/gemm/finish/spec.hpp"
#include "andesite/gemm/repack/spec.hpp"
#include "andesite/gemm/spec.hpp"
#include "andesite/gemm/table/spec.hpp"
#include "andesite/precompiled/spec.hpp"
#include "andesite/quantize/spec.hpp"

namespace andesite::detail {

using EverySpec =
    std::tuple<gemm::Spec, gemm::finish::Spec, gemm::table::Spec, gemm::repack::Spec,
               precompiled::Spec, quantize::Spec, conv::Spec, conv::finish::Spec, attention::Spec,
               attention::schedule::Spec, attention::merge::Spec, attention::append::Spec>;

inline constexpr auto every_operation_name =
    std::apply([](auto... spec) { return std::array{decltype(spec)::operation...}; }, EverySpec{});

// For an operation that there is not, it is one whose reader will refuse the name.
constexpr std::size_t spec_index_for(std::string_view operation) {
  std::size_t index = every_operation_name.size() - 1;
  while (index != 0 && every_operation_name[index] != operation) --index;
  return index;
}

}  // namespace andesite::detail
