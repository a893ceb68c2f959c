// What an AMD code object or a cubin says about itself.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "andesite/runtime/manifest.hpp"
#include "andesite/targets/target_id.hpp"

namespace andesite::detail::runtime {

struct CompiledKernel {
  std::string symbol;
  KernelResources resources;
  std::uint64_t threads = 0;  // the most that a workgroup may have; 0 if a cubin sets no bound
  bool has_dynamic_stack = false;
  bool needs_hostcall = false;
};

struct CodeObject {
  TargetId target;
  std::vector<CompiledKernel> kernels;
  Sanitizer sanitizer = Sanitizer::none;
};

// Throws Error(invalid_argument) for anything else, and for a damaged one.
[[nodiscard]] CodeObject inspect_code_object(std::string_view bytes);

}  // namespace andesite::detail::runtime
