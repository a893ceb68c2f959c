// The words that descriptions of problems share. Each part starts with a semicolon.
#pragma once

#include <fmt/format.h>

#include <string>

#include "andesite/andesite.hpp"

namespace andesite::detail::reference {

std::string words_for_operation(const auto& op, auto&& words_for_tensor) {
  switch (op.kind) {
    case EpilogueKind::none: return "";
    case EpilogueKind::scale: return fmt::format("; times {}", op.factor);
    case EpilogueKind::add:
      return fmt::format("; plus {} x {}", op.factor, words_for_tensor(op.tensor));
    case EpilogueKind::multiply: return "; times " + words_for_tensor(op.tensor);
    case EpilogueKind::clamp: return fmt::format("; clamp to [{}, {}]", op.low, op.high);
    case EpilogueKind::relu: return "; ReLU";
    case EpilogueKind::gelu: return "; GELU";
    case EpilogueKind::gelu_tanh: return "; GELU by tanh";
    default: return "; SiLU";
  }
}

std::string words_for_epilogue(const auto& problem, auto&& words_for_tensor) {
  std::string words;
  for (const auto& op : problem.epilogue) words += words_for_operation(op, words_for_tensor);
  return words;
}

inline std::string words_for_split(const PlanOptions& options) {
  return (options.stream_k ? "; stream-K" : "") +
         (options.split_k > 1 ? fmt::format("; K in {} parts", options.split_k) : "");
}

}  // namespace andesite::detail::reference
