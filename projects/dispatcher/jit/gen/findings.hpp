// What `andesite gen` found and did.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports.hpp"
#include "sweep.hpp"

namespace andesite::detail::gen {

struct Findings {
  struct Kernel {
    std::string name;
    std::string code;  // the name under which it is compiled and packed
    std::optional<runtime::KernelResources> resources;  // once it is compiled
  };

  TargetId target;
  std::vector<Kernel> kernels;
  std::vector<Wish> refused;
  std::vector<std::string> notes;
  std::optional<std::string> output;  // the file or the pack's own folder, once it is written
  cli::Complaint error;
};

[[nodiscard]] cli::Rendered render(const Findings& findings);

}  // namespace andesite::detail::gen
