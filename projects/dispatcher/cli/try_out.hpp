// How `andesite verify` puts each operation's kernels to the test.
#pragma once

#include "andesite/spec/machine.hpp"
#include "reports.hpp"

namespace andesite::detail::cli {

// Runs the kernel on its probes, on the current device, and counts its launches.
void try_out(VerifyReport::Kernel& kernel, const Machine& machine);

}  // namespace andesite::detail::cli
