#include "plan.hpp"

namespace andesite::detail::dispatch {

andesite_plan_options read_options(const andesite_plan_options* given, bool may_split) {
  if (given == nullptr) return {};
  const andesite_plan_options options = read_struct(given, "options");
  const auto refuse = [&](const char* cause) {
    throw Error(ErrorKind::invalid_argument,
                "`split_k` is " + std::to_string(options.split_k) + " and `stream_k` is " +
                    std::to_string(options.stream_k) + ", but " + cause);
  };
  if (options.split_k < 0) refuse("`split_k` must not be negative");
  if (options.stream_k != 0 && options.stream_k != 1) refuse("`stream_k` must be 0 or 1");
  if (options.split_k != 0 && options.stream_k != 0) refuse("only one of them may be set");
  if (!may_split && (options.split_k != 0 || options.stream_k != 0)) {
    refuse("only the plan of a single GEMM can split K");
  }
  return options;
}

gemm::Split split_of(const andesite_plan_options& options) {
  using enum gemm::Split::Kind;
  if (options.stream_k != 0) return {stream};
  if (options.split_k > 1) return {even, static_cast<std::uint32_t>(options.split_k)};
  return {options.split_k == 1 ? none : automatic};
}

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
