// The builder, which makes a convolution's spec a type. Part of <andesite/builder.hpp>.
#pragma once

#include <andesite/builder/conv_spec.hpp>
#include <andesite/builder/description.hpp>

#include <string>
#include <type_traits>
#include <variant>

namespace andesite {

namespace detail {

template <auto spec>
inline constexpr conv::Spec internal_conv_spec = internal_of(spec);

// Equal specs give the same type, however they were written.
template <auto value>
struct BuiltConvKernel {
  using Spec = std::remove_const_t<decltype(value)>;

  static constexpr Spec spec = value;

  [[nodiscard]] static constexpr ConstantDescription describe() {
    return describe_constant<internal_conv_spec<value>>();
  }

  /// A plan that runs this kernel and no other, on the current device.
  static Result<ConvPlan> plan(const ConvProblem& problem, PlanOptions options = {}) {
    const std::string name(
        constant_description<internal_conv_spec<value>, text::Form::instance_string>.view());
    if (options.kernel && *options.kernel != name) {
      return {
          Status(ANDESITE_ERROR_INVALID_ARGUMENT,
                 "the options name the kernel " + *options.kernel + ", but this type is " + name),
          ConvPlan(nullptr)};
    }
    options.kernel = name;
    return ConvPlan::create(problem, options);
  }
};

// The constant has the rule's name, which clang prints before the sentence.
// NOLINTBEGIN(bugprone-macro-parentheses): `rule` is a name, and no expression.
#define ANDESITE_ASSERT_RULE(rule, sentence)              \
  constexpr bool rule = broken != decltype(broken)::rule; \
  static_assert(rule, sentence);
// NOLINTEND(bugprone-macro-parentheses)

template <conv::Rule broken>
constexpr bool assert_own_rules() {
  ANDESITE_CONV_RULES(ANDESITE_ASSERT_RULE)
  return true;
}

template <gemm::Rule broken>
constexpr bool assert_main_loop_rules() {
  ANDESITE_GEMM_RULES(ANDESITE_ASSERT_RULE)
  return true;
}

#undef ANDESITE_ASSERT_RULE

template <bool target_is_known>
constexpr bool assert_target() {
  static_assert(target_is_known, ANDESITE_UNKNOWN_TARGET);
  return true;
}

// The assertions lie outside the immediate context of whatever named the kernel, so no overload
// resolution can swallow them. They are in functions, because clang would forget a class with a
// failed one, and then complain of each use of the kernel too.
template <ConstantText target, ConvSignature signature, ConvAlgorithm algorithm, auto own>
struct ConvBuilder {
  static constexpr ConvSpec<std::remove_const_t<decltype(own)>> spec{signature, algorithm, own};
  static constexpr auto verdict = rule_broken_on(target.view(), internal_of(spec));
  static constexpr conv::BrokenRule broken = verdict.value_or(conv::BrokenRule::none);

  static_assert(assert_target<verdict.has_value()>() && assert_own_rules<broken.own>() &&
                assert_main_loop_rules<broken.product>());

  using Kernel = BuiltConvKernel<spec>;
};

template <ConvDirection direction>
using OwnOf = std::variant_alternative_t<static_cast<std::size_t>(direction), conv::AnyDirection>;

}  // namespace detail

/// A kernel, with `Spec`, `spec`, `describe()` and `plan(problem, options)`. To name one that the
/// target cannot run is an error, with one sentence that says why.
template <detail::ConstantText target, ConvSignature signature,
          ConvAlgorithm algorithm = default_conv_algorithm(target.view(), signature),
          auto own = detail::OwnOf<signature.direction>{}>
using ConvKernel = typename detail::ConvBuilder<target, signature, algorithm, own>::Kernel;

}  // namespace andesite
