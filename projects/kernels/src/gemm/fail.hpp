#pragma once

#include <fmt/format.h>

#include <utility>

#include "andesite/targets/error.hpp"

namespace andesite::detail::gemm {

template <class... Arguments>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Arguments...> format,
                       Arguments&&... arguments) {
  throw Error(kind, fmt::format(format, std::forward<Arguments>(arguments)...));
}

}  // namespace andesite::detail::gemm
