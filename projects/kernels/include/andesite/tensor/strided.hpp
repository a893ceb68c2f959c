// An operand of any rank, as validation sees it.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "andesite/targets/data_type.hpp"
#include "andesite/tensor/validation.hpp"

namespace andesite::detail {

struct StridedTensor {
  std::string_view name;
  DataType type = DataType::f16;
  int rank = 0;
  std::array<Axis, Footprint::max_rank> axes{};  // those past the rank keep their defaults
  const void* data = nullptr;

  [[nodiscard]] Footprint footprint() const { return {size_of(type), axes}; }
  [[nodiscard]] std::string describe() const;

  // Of two tensors of one shape: is each element of one that of the other?
  [[nodiscard]] bool is_same_as(const StridedTensor& other) const;
};

}  // namespace andesite::detail
