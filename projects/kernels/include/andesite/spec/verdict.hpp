// The rules that a spec breaks on a target. `Rule` is an enumeration whose zero is `none`.
#pragma once

#include <cstdint>

namespace andesite::detail {

template <class Rule>
class Verdict {
 public:
  // Returns `holds`, so that rules which presuppose this one can be left out.
  constexpr bool require(Rule rule, bool holds) {
    if (!holds) {
      if (passes()) first_ = rule;
      broken_ |= bit(rule);
    }
    return holds;
  }

  [[nodiscard]] constexpr bool passes() const { return broken_ == 0; }
  [[nodiscard]] constexpr Rule first() const { return first_; }
  [[nodiscard]] constexpr bool breaks(Rule rule) const { return (broken_ & bit(rule)) != 0; }

 private:
  static constexpr std::uint64_t bit(Rule rule) {
    return std::uint64_t{1} << static_cast<unsigned>(rule);
  }

  std::uint64_t broken_ = 0;
  Rule first_ = Rule::none;
};

template <auto broken>
inline constexpr bool no_rule_is_broken = broken == decltype(broken)::none;

// Stops the compile unless `broken` is none. nvcc cannot print a computed message, but every
// compiler prints the name of a template argument.
template <auto broken>
constexpr bool spec_breaks_rule() {
  static_assert(no_rule_is_broken<broken>,
                "this target cannot run the spec; the broken rule is the template argument");
  return !no_rule_is_broken<broken>;
}

}  // namespace andesite::detail
