// The registry, and the reasons for a choice. Part of <andesite/andesite.hpp>.
#pragma once

#include <andesite/andesite.h>
#include <andesite/api/attention.hpp>
#include <andesite/api/conv.hpp>
#include <andesite/api/gemm.hpp>

#include <optional>
#include <string>
#include <utility>

namespace andesite {

namespace detail {

// `write` is a C function that gives its text through its one argument.
template <typename Write>
Result<std::string> text_from(Write write) {
  char* text = nullptr;
  Status status(write(&text));
  const Handle<char, andesite_string_free> owner(text);
  return {std::move(status), text != nullptr ? text : ""};
}

// `explain` is the C function for problems of this type.
template <typename Explain, typename Problem>
Result<std::string> explanation_from(Explain explain, const Problem& problem,
                                     const PlanOptions& options,
                                     const std::optional<std::string>& target, int compute_units) {
  const auto c_problem = to_c(problem);
  const andesite_plan_options c_options = to_c(options);
  return text_from([&](char** json) {
    return explain(&c_problem, &c_options, target ? target->c_str() : nullptr, compute_units, json);
  });
}

}  // namespace detail

/// The kernels of the installed pack for `target`, or else for the current device.
inline Result<std::string> registry_json(const std::optional<std::string>& target = {}) {
  return detail::text_from([&](char** json) {
    return andesite_registry_json(target ? target->c_str() : nullptr, json);
  });
}

/// What GemmPlan::create would choose and why, as JSON. With a `target` it needs no GPU.
inline Result<std::string> explain_gemm(const GemmProblem& problem, const PlanOptions& options = {},
                                        const std::optional<std::string>& target = {},
                                        int compute_units = 0) {
  return detail::explanation_from(andesite_gemm_explain, problem, options, target, compute_units);
}

/// The same, for ConvPlan::create.
inline Result<std::string> explain_conv(const ConvProblem& problem, const PlanOptions& options = {},
                                        const std::optional<std::string>& target = {},
                                        int compute_units = 0) {
  return detail::explanation_from(andesite_conv_explain, problem, options, target, compute_units);
}

/// The same, for AttentionPlan::create.
inline Result<std::string> explain_attention(const AttentionProblem& problem,
                                             const PlanOptions& options = {},
                                             const std::optional<std::string>& target = {},
                                             int compute_units = 0) {
  return detail::explanation_from(andesite_attention_explain, problem, options, target,
                                  compute_units);
}

}  // namespace andesite
