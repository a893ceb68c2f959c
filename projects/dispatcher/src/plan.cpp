#include "plan.hpp"

namespace andesite::detail::dispatch {

void check_workspace(const andesite_plan& plan, const void* workspace, std::size_t bytes) {
  if (bytes < plan.workspace_bytes) {
    throw Error(ErrorKind::invalid_argument, "the workspace has " + std::to_string(bytes) +
                                                 " bytes, but the plan needs " +
                                                 std::to_string(plan.workspace_bytes));
  }
  // Checked even when the plan needs none, so that a caller's mistake does not wait for one that
  // does.
  if (bytes != 0 &&
      reinterpret_cast<std::uintptr_t>(require(workspace, "workspace")) % workspace_alignment !=
          0) {
    throw Error(ErrorKind::invalid_argument, "the workspace is not aligned to " +
                                                 std::to_string(workspace_alignment) + " bytes");
  }
}

}  // namespace andesite::detail::dispatch

using namespace andesite::detail::dispatch;

andesite_status andesite_plan_workspace_size(const andesite_plan* plan, size_t* bytes) {
  return guarded([&] { *require(bytes, "bytes") = require(plan, "plan")->workspace_bytes; });
}

andesite_status andesite_plan_kernel_name(const andesite_plan* plan, const char** name) {
  return guarded([&] { *require(name, "name") = require(plan, "plan")->kernel_name; });
}

void andesite_plan_destroy(andesite_plan* plan) { delete plan; }
