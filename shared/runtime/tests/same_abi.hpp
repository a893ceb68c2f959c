// Compares our declaration of a runtime's function with the one in the runtime's own header.
#pragma once

#include <cstddef>
#include <type_traits>

namespace andesite::detail::runtime {

// We spell enumerations as int, and handles and structs with names of our own. All else must agree:
// the depth of pointers, what is const, and the width and kind of numbers.
template <class Ours, class Theirs>
consteval bool same_abi() {
  if constexpr (std::is_const_v<Ours> != std::is_const_v<Theirs>) {
    return false;
  } else if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    return same_abi<std::remove_pointer_t<Ours>, std::remove_pointer_t<Theirs>>();
  } else if constexpr (std::is_enum_v<Theirs>) {
    return std::is_same_v<Ours, int> && sizeof(Theirs) == sizeof(int);
  } else {
    return std::is_same_v<Ours, Theirs> || (std::is_class_v<Ours> && std::is_class_v<Theirs>);
  }
}

template <class Result, class... Ours, class TheirResult, class... Theirs>
consteval bool same_signature(Result (* /*ours*/)(Ours...), TheirResult (* /*theirs*/)(Theirs...)) {
  if constexpr (sizeof...(Ours) == sizeof...(Theirs)) {
    return same_abi<Result, TheirResult>() && (same_abi<Ours, Theirs>() && ...);
  }
  return false;
}

template <class Ours, class Theirs>
inline constexpr bool same_function =
    same_signature(std::add_pointer_t<Ours>{}, std::add_pointer_t<Theirs>{});

static_assert(same_function<int(void**, std::size_t), int(void**, std::size_t)>);
static_assert(!same_function<int(void**, std::size_t), int(void**, unsigned)>);
static_assert(!same_function<int(void**, std::size_t), int(void*, std::size_t)>);
static_assert(!same_function<int(void**, std::size_t), int(void**)>);
static_assert(!same_function<int(float*), int(int*)>);

}  // namespace andesite::detail::runtime

#define ANDESITE_EXPECT_DECLARED(name, type) \
  EXPECT_TRUE((same_function<type, decltype(::name)>)) << #name;
