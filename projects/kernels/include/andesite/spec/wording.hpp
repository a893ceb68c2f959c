// What a rule is called, and what it says.
//
// An operation lists its sentences in a macro, because C++20's static_assert takes only a literal.
#pragma once

#include <string_view>

namespace andesite::detail {

struct Wording {
  std::string_view name;
  std::string_view sentence;
};

}  // namespace andesite::detail

// For such a list, in a switch over its operation's `Rule`.
#define ANDESITE_WORDING_CASE(rule, sentence) \
  case Rule::rule: return Wording{#rule, sentence};
