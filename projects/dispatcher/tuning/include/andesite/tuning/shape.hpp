// What a record tells problems apart by: all that decides which kernel is the fastest.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "andesite/tuning/attention_form.hpp"
#include "andesite/tuning/conv_form.hpp"
#include "andesite/tuning/gemm_form.hpp"

namespace andesite::detail::tuning {

template <class... Forms>
struct OperationList {
  using Form = std::variant<Forms...>;
  using Problem = std::variant<typename Forms::Problem...>;

  // Calls `visit` with an empty form of each.
  static void for_each(auto visit) { (visit(Forms{}), ...); }
};

// Those that can be tuned.
using Operations = OperationList<GemmForm, ConvForm, AttentionForm>;
using AnyProblem = Operations::Problem;

struct Shape {
  std::int64_t size = 0;  // see OperationTraits
  Operations::Form form;
  std::vector<std::string> epilogue{};  // in the words of --epilogue

  friend auto operator<=>(const Shape&, const Shape&) = default;

  [[nodiscard]] OperationTraits traits() const {
    return std::visit([](const auto& own) { return own.traits; }, form);
  }
  // Such as "M = 256".
  [[nodiscard]] std::string size_text() const {
    return std::string(traits().size_label) + " = " + std::to_string(size);
  }
};

[[nodiscard]] inline files::JsonObject to_json(const Shape& shape) {
  return std::visit([&](const auto& form) { return form.write(shape); }, shape.form);
}

[[nodiscard]] inline std::string to_string(const Shape& shape) {
  return std::visit([&](const auto& form) { return form.text(shape); }, shape.form);
}

}  // namespace andesite::detail::tuning
