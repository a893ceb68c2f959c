// The vocabulary of kernel specs. A spec lists its fields once, in `visit_fields`; its name,
// description and source all derive from that list (see text.hpp).
#pragma once

#include <string_view>

namespace andesite::detail {

struct Tile {
  int m = 0;
  int n = 0;
  int k = 0;

  friend constexpr bool operator==(const Tile&, const Tile&) = default;
};

// How many of something lie along M, and along N.
struct Grid2 {
  int m = 1;
  int n = 1;

  [[nodiscard]] constexpr int size() const { return m * n; }

  friend constexpr bool operator==(const Grid2&, const Grid2&) = default;
};

struct Field {
  std::string_view tag;     // in the kernel's name; never changed, because users store names
  std::string_view member;  // its path in the spec
  std::string_view label;   // for people

  // A name leaves out an optional field that has its default value. A field that joins a released
  // spec must be optional: then every older name still parses, and still spells the same kernel.
  bool optional = false;
};

}  // namespace andesite::detail
