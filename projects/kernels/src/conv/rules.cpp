#include "andesite/conv/rules.hpp"

#include "andesite/conv/sentences.hpp"

namespace andesite::detail::conv {

std::string_view spelling(BrokenRule rule) { return wording(rule).name; }

std::string_view explain(BrokenRule rule) { return wording(rule).sentence; }

}  // namespace andesite::detail::conv
