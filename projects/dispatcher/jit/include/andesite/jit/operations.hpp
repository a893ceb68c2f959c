// Every operation that has kernels, reached by their names. operations.cpp has the one list, which
// the build's generator, `andesite gen` and the JIT all read.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "andesite/builder/detail/form.hpp"
#include "andesite/spec/text.hpp"
#include "andesite/targets/processor.hpp"

namespace andesite::detail::jit {

struct KernelSource {
  std::string name;
  std::string symbol;
  std::string_view family;
  std::string text;  // a whole translation unit
};

struct BrokenRule {
  std::string_view name;
  std::string reason;
};

// Those that take a kernel's name take any spelling, and throw Error(invalid_argument) for a bad
// one.
struct AnyOperation {
  std::string_view name;
  std::vector<std::string> (*instances)(const Processor& processor);
  std::string (*canonical_name)(std::string_view kernel);
  std::vector<FieldText> (*fields)(std::string_view kernel);
  KernelSource (*source)(std::string_view kernel);
  std::optional<BrokenRule> (*check)(std::string_view kernel, const Processor& processor);
  std::string (*describe)(std::string_view kernel, text::Form form);
  // The name under which a pack or the cache would have the kernel's code.
  std::string (*code_name)(std::string_view kernel);
  // For a kernel that breaks no rule.
  int (*dynamic_lds_bytes)(std::string_view kernel, const Processor& processor);
};

// In the order of a pack.
[[nodiscard]] std::span<const AnyOperation> operations();

// Takes a kernel's name, or the operation's. Throws Error(invalid_argument).
[[nodiscard]] const AnyOperation& operation_for(std::string_view name);

// "gfx942 cannot run it: ...", if the kernel breaks a rule there.
[[nodiscard]] std::optional<std::string> refusal_on(std::string_view kernel,
                                                    const Processor& processor);

}  // namespace andesite::detail::jit
