// The kernel that writes new tokens into a cache, as a value. There is only one.
#pragma once

#include <string_view>

namespace andesite::detail::attention::append {

struct Spec {
  static constexpr std::string_view operation = "append_kv";

  friend constexpr bool operator==(const Spec&, const Spec&) = default;
};

template <class Visit>
constexpr void visit_fields(Spec& /*spec*/, Visit /*visit*/) {}

}  // namespace andesite::detail::attention::append
