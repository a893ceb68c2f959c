#pragma once

#include <dlfcn.h>

#include <cstring>

// Tests copy a fake runtime to where they want it. A copy in a folder called no-gpu has none.
static inline bool has_gpu() {
  static const char anchor = 0;
  Dl_info self{};
  dladdr(&anchor, &self);
  return std::strstr(self.dli_fname, "/no-gpu/") == nullptr;
}
