// Everything in device memory that attention reads or writes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "andesite/attention/problem.hpp"
#include "andesite/attention/requests.hpp"
#include "tensors.hpp"

namespace andesite::detail::attention {

struct OperandList {
  // Their places in `all`.
  enum Name : std::uint8_t {
    out,
    lse,
    q,
    k,
    v,
    k_descale,
    v_descale,
    q_descale,
    bias,
    sinks,
    q_offsets,
    page_indices,
    kv_lens,
    kv_indptr,
    last_page_lens,
    count
  };
  static constexpr std::size_t outputs = 2;

  explicit OperandList(const Problem& problem, const Operands& operands = {});

  std::array<Operand, count> all;
};

[[nodiscard]] Window window_of(const Mask& mask);
[[nodiscard]] Requests requests_of(const Problem& problem, const Operands& operands);
// All but the schedule and the slots.
[[nodiscard]] Arguments arguments_of(const Problem& problem, const Operands& operands);

}  // namespace andesite::detail::attention
