// Refusing a trial that the host cannot hold, before any time is spent on it.
#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <string_view>

#include "andesite/targets/error.hpp"

namespace andesite::detail::reference {

// `things` are what there are too many of.
inline void expect_host_memory(double bytes, std::string_view things) {
  const auto memory = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  if (bytes <= memory) return;
  throw Error(ErrorKind::out_of_memory,
              fmt::format("checking so many {} takes about {:.0f} MiB of the host's memory, which "
                          "has {:.0f}",
                          things, bytes / 0x1p20, memory / 0x1p20));
}

}  // namespace andesite::detail::reference
