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

// Each of these is a class, so that a failure lies outside the immediate context of whatever named
// the kernel, where no overload resolution can swallow it.
#define ANDESITE_ASSERT_RULE(rule, sentence) \
  static_assert(broken != decltype(broken)::rule, sentence);

template <conv::Rule broken>
struct ConvRules {
  ANDESITE_CONV_RULES(ANDESITE_ASSERT_RULE)
};

template <gemm::Rule broken>
struct MainLoopRules {
  ANDESITE_GEMM_RULES(ANDESITE_ASSERT_RULE)
};

#undef ANDESITE_ASSERT_RULE

template <ConstantText target, auto spec>
struct ConvBuilder {
  static constexpr auto broken = rule_broken_on(target.view(), internal_of(spec));
  static_assert(broken.has_value(), ANDESITE_UNKNOWN_TARGET);
  ConvRules<broken.value_or(conv::BrokenRule::none).own> own_rules;
  MainLoopRules<broken.value_or(conv::BrokenRule::none).product> main_loop_rules;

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
using ConvKernel =
    typename detail::ConvBuilder<target, ConvSpec<std::remove_const_t<decltype(own)>>{
                                             signature, algorithm, own}>::Kernel;

}  // namespace andesite
