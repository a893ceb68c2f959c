// How a kernel takes a whole problem: pass by pass, with which split and which groups merged.
#pragma once

#include "andesite/conv/operation.hpp"

namespace andesite::detail::conv {

// For a problem that is not empty, and that suits the spec's signature.
[[nodiscard]] Refusal passes_refusal(const Spec& spec, const Problem& problem);

}  // namespace andesite::detail::conv
