// The kernel that writes the table of an array's jobs, as a value. There is only one.
#pragma once

#include <cstdint>
#include <string_view>

namespace andesite::detail::gemm::table {

struct Spec {
  static constexpr std::string_view operation = "table";

  friend constexpr bool operator==(const Spec&, const Spec&) = default;
};

template <class Visit>
constexpr void visit_fields(Spec& /*spec*/, Visit /*visit*/) {}

enum class Rule : std::uint8_t { none };

constexpr std::string_view explain(Rule /*rule*/) { return "no rule is broken"; }

}  // namespace andesite::detail::gemm::table
