// The element types that hardware tables, kernel specs and problems speak of.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace andesite::detail {

// FNUZ and OCP fp8 give the same bytes different values, so they are different types.
enum class DataType : std::uint8_t {
  f16,
  bf16,
  f32,
  f64,
  i8,
  i32,
  f8_e4m3,
  f8_e5m2,
  f8_e4m3_fnuz,
  f8_e5m2_fnuz,
  i16,
  i64,
  u8,
  u16,
  u32,
  u64,
};

// Every enumeration that appears in a kernel name has such a list, in the order of its values.
constexpr auto enumerator_names(DataType /*tag*/) {
  return std::to_array<std::string_view>({"f16", "bf16", "f32", "f64", "i8", "i32", "f8_e4m3",
                                          "f8_e5m2", "f8_e4m3_fnuz", "f8_e5m2_fnuz", "i16", "i64",
                                          "u8", "u16", "u32", "u64"});
}

template <class Enum>
concept NamedEnum = requires(Enum value) { enumerator_names(value); };

template <NamedEnum Enum>
constexpr std::string_view name_of(Enum value) {
  return enumerator_names(value)[static_cast<std::size_t>(value)];
}

template <NamedEnum Enum>
constexpr std::optional<Enum> find_enumerator(std::string_view name) {
  constexpr auto names = enumerator_names(Enum{});
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (names[index] == name) return static_cast<Enum>(index);
  }
  return std::nullopt;
}

constexpr std::optional<DataType> find_data_type(std::string_view name) {
  return find_enumerator<DataType>(name);
}

constexpr bool is_fp8(DataType type) {
  return type == DataType::f8_e4m3 || type == DataType::f8_e5m2 || type == DataType::f8_e4m3_fnuz ||
         type == DataType::f8_e5m2_fnuz;
}

// The type in which matrix instructions sum the products of an input type.
constexpr DataType sum_type_of(DataType input) {
  if (input == DataType::i8 || input == DataType::i32) return DataType::i32;
  return input == DataType::f64 ? DataType::f64 : DataType::f32;
}

// In bytes.
constexpr int size_of(DataType type) {
  switch (type) {
    case DataType::f64:
    case DataType::i64:
    case DataType::u64: return 8;
    case DataType::f32:
    case DataType::i32:
    case DataType::u32: return 4;
    case DataType::f16:
    case DataType::bf16:
    case DataType::i16:
    case DataType::u16: return 2;
    default: return 1;
  }
}

}  // namespace andesite::detail
