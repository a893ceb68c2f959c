// Compiling many kernels at once.
#pragma once

#include <span>
#include <vector>

#include "andesite/jit/builder.hpp"

namespace andesite::detail::gen {

// In the order of the sources. A terminal is shown the progress. After a failure no more are begun,
// and its Error names the kernel.
[[nodiscard]] std::vector<jit::Builder::Built> compile_all(
    const jit::Builder& builder, std::span<const jit::KernelSource> sources, int jobs);

}  // namespace andesite::detail::gen
