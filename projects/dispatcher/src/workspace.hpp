// The rules for a workspace that all plans share.
#pragma once

#include <cstddef>
#include <limits>
#include <string>

#include "andesite/targets/error.hpp"

namespace andesite::detail::dispatch {

inline constexpr std::size_t workspace_alignment = 256;
inline constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();

inline std::string over_limit(const std::string& subject, std::size_t bytes, std::size_t limit) {
  return subject + " needs a workspace of " + std::to_string(bytes) + " bytes, but the limit is " +
         std::to_string(limit);
}

[[noreturn]] inline void refuse_workspace(const std::string& subject, std::size_t bytes,
                                          std::size_t limit) {
  throw Error(ErrorKind::unsupported, over_limit(subject, bytes, limit));
}

}  // namespace andesite::detail::dispatch
