// What the planner asks of tuning. Any thread may call these. They are for a problem that is new to
// the planner, since they take microseconds, and their first call reads a file. A file that cannot
// be used is reported once on standard error, and fails no call.
#pragma once

#include <optional>
#include <string>

#include "andesite/conv/problem.hpp"
#include "andesite/gemm/problem.hpp"
#include "andesite/spec/machine.hpp"

namespace andesite::detail::tuning {

struct Tuned {
  std::string kernel;  // as the record spells it, which need not be a valid name
  gemm::Split split;
  std::string origin;  // the record's file and line, and the size that was timed
};

// These take a valid problem, and pass over its split and `without_workspace`.
[[nodiscard]] std::optional<Tuned> find_tuned(const gemm::Problem& problem, const Machine& machine);
[[nodiscard]] std::optional<Tuned> find_tuned(const conv::Problem& problem, const Machine& machine);
// Does nothing unless ANDESITE_CALL_LOG is set.
void log_call(const gemm::Problem& problem);
void log_call(const conv::Problem& problem);

// Why the record, or some of it, is not in use.
[[nodiscard]] std::optional<std::string> record_complaint();

}  // namespace andesite::detail::tuning
