// The words that the options of several operations share.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "andesite/targets/error.hpp"
#include "public_types.hpp"

namespace andesite::detail::cli {

[[noreturn]] inline void refuse_request(const std::string& why) {
  throw Error(ErrorKind::invalid_argument, why);
}

inline andesite::DataType parse_type(const std::string& name) {
  const std::string without_p = name.starts_with("fp") ? "f" + name.substr(2) : name;
  if (const auto type = find_data_type(without_p)) return to_public(*type);
  std::string choices;
  for (const std::string_view choice : enumerator_names(DataType{})) {
    choices.append(" ").append(choice);
  }
  refuse_request("'" + name + "' is not a type. The types are:" + choices);
}

inline bool is_fp8_type(andesite::DataType type) { return type_name(type).starts_with("f8"); }

template <class Enum>
Enum parse_enumerator(std::string_view text) {
  constexpr auto names = enumerator_names(Enum{});
  std::string choices;
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (names[index] == text) return static_cast<Enum>(index);
    choices.append(index == 0 ? "" : index + 1 < names.size() ? ", " : " or ").append(names[index]);
  }
  refuse_request("'" + std::string(text) + "' is not " + choices);
}

inline std::optional<std::int64_t> number_in(std::string_view text, std::int64_t least,
                                             std::int64_t most) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool is_whole = error == std::errc() && end == text.data() + text.size();
  return is_whole && value >= least && value <= most ? std::optional(value) : std::nullopt;
}

// The parts between the separators, empty ones too.
inline std::vector<std::string_view> split_at(char separator, std::string_view text) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    parts.push_back(text.substr(0, end));
  }
  return parts;
}

// An operation that --epilogue names.
struct NamedOperation {
  // Which elements of the result have a value of their own in its tensor.
  enum class Tensor : std::uint8_t { none, columns, rows, all };

  std::string_view name;
  EpilogueKind kind = EpilogueKind::none;
  Tensor tensor = Tensor::none;
  double factor = 0;
  double low = 0;
  double high = 0;
};

inline constexpr std::array<NamedOperation, 10> named_operations{{
    {.name = "scale", .kind = EpilogueKind::scale, .factor = 2},
    {"bias", EpilogueKind::add, NamedOperation::Tensor::columns, 1},
    {"row_bias", EpilogueKind::add, NamedOperation::Tensor::rows, 1},
    {"residual", EpilogueKind::add, NamedOperation::Tensor::all, 1},
    {"multiply", EpilogueKind::multiply, NamedOperation::Tensor::all},
    {.name = "clamp", .kind = EpilogueKind::clamp, .low = -6, .high = 6},
    {"relu", EpilogueKind::relu},
    {"gelu", EpilogueKind::gelu},
    {"gelu_tanh", EpilogueKind::gelu_tanh},
    {"silu", EpilogueKind::silu},
}};

// Tensors have the result's type, unless that is too narrow for one.
inline andesite::DataType epilogue_tensor_type(andesite::DataType result) {
  return is_fp8_type(result) ? andesite::DataType::f32 : result;
}

// `tensor_for` lays out a NamedOperation::Tensor.
void set_epilogue(auto& epilogue, const std::vector<std::string>& names, auto tensor_for) {
  if (names.size() > epilogue.size()) {
    refuse_request("--epilogue has " + std::to_string(names.size()) +
                   " operations, and a problem takes at most " + std::to_string(epilogue.size()));
  }
  for (std::size_t index = 0; index < names.size(); ++index) {
    const auto named = std::ranges::find(named_operations, names[index], &NamedOperation::name);
    if (named == named_operations.end()) {
      refuse_request("'" + names[index] + "' is not an operation of an epilogue");
    }
    epilogue[index] = {named->kind, named->factor, named->low, named->high};
    if (named->tensor != NamedOperation::Tensor::none) {
      epilogue[index].tensor = tensor_for(named->tensor);
    }
  }
}

}  // namespace andesite::detail::cli
