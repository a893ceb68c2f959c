#include "andesite/gemm/rules.hpp"

#include "andesite/gemm/sentences.hpp"

namespace andesite::detail::gemm {

std::string_view spelling(Rule rule) { return wording(rule).name; }

std::string_view explain(Rule rule) { return wording(rule).sentence; }

}  // namespace andesite::detail::gemm
