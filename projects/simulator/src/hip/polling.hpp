// A program may wait for its work by reading memory that it shares with the devices, and call no
// function of HIP meanwhile. That cannot be seen, so work that has lain for long is taken for it.
#pragma once

#include "hip/runtime.hpp"

namespace andesite::detail::sim::hip {

/// For after work was queued. If the program has such memory, a thread runs what no wait has.
void allow_for_polling(const Runtime& runtime);

}  // namespace andesite::detail::sim::hip
