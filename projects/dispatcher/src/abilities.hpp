// What only some operations can do. Selection and plans ask for these, and for no operation by
// name.
#pragma once

#include <cstddef>

namespace andesite::detail::dispatch {

// It can copy its inputs into the workspace, in a layout that a faster kernel takes.
template <class Operation>
concept Repacks = requires { typename Operation::Repacking; };

// A problem may ask that its sums keep one order, whatever its size.
template <class Operation>
concept KeepsOrder =
    requires(const typename Operation::Spec& spec) { Operation::sums_alike(spec, spec); };

// Several of its specs may have the same code.
template <class Operation>
concept SharesCode = requires(const typename Operation::Spec& spec) { Operation::code_of(spec); };

template <class Operation>
struct RepackingFor {
  struct Type {
    static constexpr std::size_t workspace_bytes() { return 0; }
  };
};

template <Repacks Operation>
struct RepackingFor<Operation> {
  using Type = typename Operation::Repacking;
};

template <class Operation>
using RepackingOf = typename RepackingFor<Operation>::Type;

template <class Operation>
typename Operation::Spec code_of(const typename Operation::Spec& spec) {
  if constexpr (SharesCode<Operation>) {
    return Operation::code_of(spec);
  } else {
    return spec;
  }
}

}  // namespace andesite::detail::dispatch
