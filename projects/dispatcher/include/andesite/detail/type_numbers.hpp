// The data types of the public headers, whose numbers are frozen, and those of the kernels.
#pragma once

#include <array>
#include <optional>
#include <utility>

#include "andesite/andesite.h"
#include "andesite/targets/data_type.hpp"

namespace andesite::detail {

inline constexpr auto public_types = std::to_array<std::pair<andesite_data_type, DataType>>({
    {ANDESITE_TYPE_F16, DataType::f16},
    {ANDESITE_TYPE_BF16, DataType::bf16},
    {ANDESITE_TYPE_F32, DataType::f32},
    {ANDESITE_TYPE_F64, DataType::f64},
    {ANDESITE_TYPE_I8, DataType::i8},
    {ANDESITE_TYPE_I32, DataType::i32},
    {ANDESITE_TYPE_F8_E4M3, DataType::f8_e4m3},
    {ANDESITE_TYPE_F8_E5M2, DataType::f8_e5m2},
    {ANDESITE_TYPE_F8_E4M3_FNUZ, DataType::f8_e4m3_fnuz},
    {ANDESITE_TYPE_F8_E5M2_FNUZ, DataType::f8_e5m2_fnuz},
    {ANDESITE_TYPE_I16, DataType::i16},
    {ANDESITE_TYPE_I64, DataType::i64},
    {ANDESITE_TYPE_U8, DataType::u8},
    {ANDESITE_TYPE_U16, DataType::u16},
    {ANDESITE_TYPE_U32, DataType::u32},
    {ANDESITE_TYPE_U64, DataType::u64},
});
static_assert(public_types.size() == enumerator_names(DataType{}).size());

constexpr std::optional<DataType> from_public(andesite_data_type type) {
  for (const auto& [theirs, ours] : public_types) {
    if (theirs == type) return ours;
  }
  return std::nullopt;
}

constexpr andesite_data_type public_number_of(DataType type) {
  for (const auto& [theirs, ours] : public_types) {
    if (ours == type) return theirs;
  }
  return ANDESITE_TYPE_NONE;
}

}  // namespace andesite::detail
