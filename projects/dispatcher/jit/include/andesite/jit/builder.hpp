// Turns kernels' source into code objects for one target, through the cache.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "andesite/jit/jit.hpp"
#include "andesite/jit/operations.hpp"

namespace andesite::detail::jit {

// Threads may share one. It throws Error(unsupported) for all that goes wrong but a bad setting.
class Builder {
 public:
  struct Built {
    Kernel kernel;
    std::optional<std::string> unfit;  // as runtime::why_unfit() words it
  };

  // Looks for the compiler only if compiling is allowed, and does without if there is none.
  Builder(const TargetId& target, runtime::Sanitizer sanitizer, Compiling compiling);

  // An entry of this compiler or, where we have none, of any.
  [[nodiscard]] std::optional<Built> cached(const KernelSource& source) const;
  void expect_compiler() const;
  // The spec must break no rule. An unfit kernel is cached too, so that it is refused at once.
  [[nodiscard]] Built build(const KernelSource& source) const;

 private:
  [[nodiscard]] std::string key_of(const KernelSource& source) const;
  [[nodiscard]] Built compile(const KernelSource& source) const;
  [[nodiscard]] Built inspect(const KernelSource& source, std::string image) const;

  TargetId target_;
  runtime::Sanitizer sanitizer_;
  std::vector<std::string> flags_;
  std::filesystem::path headers_;
  std::string headers_hash_;
  std::filesystem::path compiler_;
  std::string compiler_identity_;
  std::optional<std::string> why_no_compiler_;
};

}  // namespace andesite::detail::jit
