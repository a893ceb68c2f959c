// The kernel that merges the parts of split tiles, as a value. There is only one.
#pragma once

#include <string_view>

namespace andesite::detail::attention::merge {

struct Spec {
  static constexpr std::string_view operation = "attention_merge";

  friend constexpr bool operator==(const Spec&, const Spec&) = default;
};

template <class Visit>
constexpr void visit_fields(Spec& /*spec*/, Visit /*visit*/) {}

}  // namespace andesite::detail::attention::merge
