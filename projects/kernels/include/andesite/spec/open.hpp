// Fields that a spec may leave open. A kernel then takes any value, as an argument.
#pragma once

#include <initializer_list>

namespace andesite::detail {

template <class Enum>
struct OneOrAny {
  bool is_any = true;
  Enum value{};

  constexpr OneOrAny() = default;
  constexpr OneOrAny(Enum one)
      : is_any(false), value(one) {}  // NOLINT(google-explicit-constructor)

  [[nodiscard]] constexpr bool admits(Enum other) const { return is_any || value == other; }

  friend constexpr bool operator==(const OneOrAny&, const OneOrAny&) = default;
};

// The enumeration's zero is `none`, which a list drops. So `{none}` is the empty list, and `{}`
// any.
template <class Enum, int capacity>
struct ListOrAny {
  using Item = Enum;

  bool is_any = true;
  int count = 0;  // more than `capacity` if some were lost
  Enum items[capacity]{};

  constexpr ListOrAny() = default;
  constexpr ListOrAny(std::initializer_list<Enum> list) {
    for (const Enum item : list) add(item);
  }

  constexpr void add(Enum item) {
    is_any = false;
    if (item == Enum::none) return;
    if (count < capacity) items[count] = item;
    ++count;
  }

  [[nodiscard]] constexpr bool admits(const ListOrAny& other) const {
    return is_any || *this == other;
  }

  friend constexpr bool operator==(const ListOrAny&, const ListOrAny&) = default;
};

}  // namespace andesite::detail
