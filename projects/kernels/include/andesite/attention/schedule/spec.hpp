// The kernel that lists the works of a call, as a value. There is only one.
#pragma once

#include <string_view>

namespace andesite::detail::attention::schedule {

struct Spec {
  static constexpr std::string_view operation = "attention_schedule";

  friend constexpr bool operator==(const Spec&, const Spec&) = default;
};

template <class Visit>
constexpr void visit_fields(Spec& /*spec*/, Visit /*visit*/) {}

}  // namespace andesite::detail::attention::schedule
