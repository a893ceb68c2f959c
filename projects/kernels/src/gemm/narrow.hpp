// Problems count in 64 bits, and kernels' arguments in 32.
#pragma once

#include <cstdint>

namespace andesite::detail::gemm {

// For a count that is already known to fit.
constexpr std::uint32_t narrow(std::int64_t count) { return static_cast<std::uint32_t>(count); }

}  // namespace andesite::detail::gemm
