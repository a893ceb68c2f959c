#include "wishes.hpp"

#include <bit>
#include <cstdint>

#include "boundary.hpp"

namespace andesite::detail::dispatch {
namespace {

gemm::Split read_split(const andesite_plan_options& options, bool may_split) {
  const auto refuse = [&](const char* cause) {
    throw Error(ErrorKind::invalid_argument,
                "`split_k` is " + std::to_string(options.split_k) + " and `stream_k` is " +
                    std::to_string(options.stream_k) + ", but " + cause);
  };
  if (options.split_k < 0) refuse("`split_k` must not be negative");
  if (options.stream_k != 0 && options.stream_k != 1) refuse("`stream_k` must be 0 or 1");
  if (options.split_k != 0 && options.stream_k != 0) refuse("only one of them may be set");
  if (!may_split && (options.split_k != 0 || options.stream_k != 0)) {
    refuse("only the plan of a single GEMM, a convolution or attention can split K");
  }

  using enum gemm::Split::Kind;
  if (options.stream_k != 0) return {stream};
  if (options.split_k > 1) return {even, static_cast<std::uint32_t>(options.split_k)};
  return {options.split_k == 1 ? none : automatic};
}

std::size_t read_limit(const andesite_plan_options& options) {
  if ((options.flags & ANDESITE_PLAN_LIMIT_WORKSPACE) != 0) return options.max_workspace_bytes;
  if (options.max_workspace_bytes == 0) return no_limit;
  throw Error(ErrorKind::invalid_argument, "`max_workspace_bytes` is " +
                                               std::to_string(options.max_workspace_bytes) +
                                               ", but `flags` lacks ANDESITE_PLAN_LIMIT_WORKSPACE");
}

}  // namespace

Wishes read_wishes(const andesite_plan_options* given, bool may_split) {
  if (given == nullptr) return {};
  const andesite_plan_options options = read_struct(given, "options");
  constexpr std::uint64_t known = ANDESITE_PLAN_LIMIT_WORKSPACE | ANDESITE_PLAN_NO_COMPILE;
  if (const std::uint64_t unknown = options.flags & ~known) {
    throw Error(ErrorKind::unsupported, "`flags` of the options sets bit " +
                                            std::to_string(std::countr_zero(unknown)) +
                                            ", which is no ANDESITE_PLAN_ flag of this version");
  }
  Wishes wishes{.split = read_split(options, may_split),
                .max_workspace_bytes = read_limit(options)};
  if (options.kernel != nullptr) wishes.kernel = options.kernel;
  if ((options.flags & ANDESITE_PLAN_NO_COMPILE) != 0) wishes.compiling = jit::Compiling::forbidden;
  return wishes;
}

}  // namespace andesite::detail::dispatch
