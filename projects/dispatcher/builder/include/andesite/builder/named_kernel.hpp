// A type for a kernel of any operation, from its name. Part of <andesite/builder.hpp>.
#pragma once

#include <andesite/builder/description.hpp>

#include <tuple>

#include "andesite/builder/detail/specs.hpp"

namespace andesite {

namespace detail {

// A function, for the reason that ConvBuilder gives.
template <bool name_parses>
constexpr bool assert_name() {
  static_assert(name_parses, "this is not a kernel's name; `andesite describe` says why");
  return true;
}

template <ConstantText name>
class KernelWithName {
  using Spec = std::tuple_element_t<spec_index_for(operation_of(name.view())), EverySpec>;

  static constexpr std::optional<Spec> parsed = text::read_name<Spec>(name.view());
  static constexpr Spec spec = parsed.value_or(Spec{});
  static_assert(assert_name<parsed.has_value()>());

 public:
  using Kernel = KernelWithName;

  [[nodiscard]] static constexpr ConstantDescription describe() {
    return describe_constant<spec>();
  }
};

}  // namespace detail

/// It has `describe()`. A name that does not parse is an error, as an invalid ConvKernel is.
template <detail::ConstantText name>
using NamedKernel = typename detail::KernelWithName<name>::Kernel;

}  // namespace andesite
