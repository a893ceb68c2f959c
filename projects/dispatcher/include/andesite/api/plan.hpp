// What all plans have in common. Part of <andesite/andesite.hpp>.
#pragma once

#include <andesite/andesite.h>
#include <andesite/api/status.hpp>

#include <cstddef>
#include <optional>
#include <string>

namespace andesite {

// The tag changes whenever the struct grows. Without it, a program and a library that were built
// with different releases would share inline functions that disagree about its size.
struct [[gnu::abi_tag("v2")]] PlanOptions {
  /// Use this kernel, named as by `andesite list`, and no other in its place.
  std::optional<std::string> kernel{};
  /// How workgroups share K: see andesite_plan_options. If neither is set, the plan chooses.
  int split_k = 0;
  bool stream_k = false;
  /// The plan needs no more workspace than this, or else it is refused.
  std::optional<std::size_t> max_workspace_bytes{};
  /// Making the plan starts no compiler. A kernel that was compiled earlier still serves.
  bool no_compile = false;
};

namespace detail {

// It points into `options`.
inline andesite_plan_options to_c(const PlanOptions& options) noexcept {
  andesite_plan_options c_options = ANDESITE_PLAN_OPTIONS_INIT;
  c_options.kernel = options.kernel ? options.kernel->c_str() : nullptr;
  c_options.split_k = options.split_k;
  c_options.stream_k = options.stream_k ? 1 : 0;
  c_options.flags = (options.max_workspace_bytes ? ANDESITE_PLAN_LIMIT_WORKSPACE : 0) |
                    (options.no_compile ? ANDESITE_PLAN_NO_COMPILE : 0);
  c_options.max_workspace_bytes = options.max_workspace_bytes.value_or(0);
  return c_options;
}

// What the plans of all operations have in common.
class PlanBase {
 public:
  [[nodiscard]] std::size_t workspace_size() const {
    std::size_t bytes = 0;
    Status(andesite_plan_workspace_size(handle_.get(), &bytes)).throw_if_failed();
    return bytes;
  }

  [[nodiscard]] std::string kernel_name() const {
    const char* name = nullptr;
    Status(andesite_plan_kernel_name(handle_.get(), &name)).throw_if_failed();
    return name;
  }

 protected:
  explicit PlanBase(andesite_plan* plan) : handle_(plan) {}

  [[nodiscard]] const andesite_plan* handle() const noexcept { return handle_.get(); }

 private:
  Handle<andesite_plan, andesite_plan_destroy> handle_;
};

}  // namespace detail

}  // namespace andesite
