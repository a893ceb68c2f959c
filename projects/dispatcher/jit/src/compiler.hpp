// Finding the compiler for a target, and what it is given.
#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#include "andesite/runtime/manifest.hpp"
#include "andesite/targets/target_id.hpp"

namespace andesite::detail::jit {

struct Compiler {
  std::filesystem::path path;
  std::string identity;  // a hash, which changes with the program and with its version
};

// Throws Error(unsupported), which lists what was passed over and why.
[[nodiscard]] Compiler find_compiler(Vendor vendor);

// The packs' flags, then the user's. None holds a path of the installation.
[[nodiscard]] std::vector<std::string> flags_for(const TargetId& target,
                                                 runtime::Sanitizer sanitizer);

// The flags that compilers take from the environment by themselves.
[[nodiscard]] std::string unseen_flags();

// Throws Error(invalid_argument) for a bad setting.
[[nodiscard]] std::chrono::seconds time_limit();

}  // namespace andesite::detail::jit
