// A convolution kernel as a value: the library's own spec, with the public enumerations. Part of
// <andesite/builder.hpp>.
#pragma once

#include <andesite/api/conv.hpp>

#include <algorithm>
#include <optional>
#include <string_view>
#include <variant>

#include "andesite/conv/algorithms.hpp"
#include "andesite/conv/sentences.hpp"
#include "andesite/detail/type_numbers.hpp"

namespace andesite {

using detail::Grid2;
using detail::MatrixInstruction;
using detail::MatrixKind;
using detail::Tile;

using ConvLayout = detail::conv::Layout;
using ConvLoop = detail::conv::Loop;
using ConvTransfer = detail::conv::Transfer;
/// `{}` is any epilogue, and `{EpilogueKind::none}` the empty one.
using EpilogueKinds = detail::ListOrAny<EpilogueKind, ANDESITE_EPILOGUE_OPS>;

/// What a kernel computes. Only the type must be given: the other defaults but the direction's
/// leave a member open, and the kernel then takes any value of it.
struct ConvSignature {
  ConvDirection direction = ConvDirection::forward;
  int dimensions = 0;
  DataType type = DataType::none;  ///< Of both inputs.
  DataType result_type = DataType::none;
  ConvLayout x = ConvLayout::any;
  ConvLayout w = ConvLayout::any;
  ConvLayout y = ConvLayout::any;
  EpilogueKinds epilogue{};

  friend constexpr bool operator==(const ConvSignature&, const ConvSignature&) = default;
};

/// How it does so.
using ConvAlgorithm = detail::conv::Algorithm;

/// What only the kernels of one direction have.
using ConvForward = detail::conv::Forward;
using ConvBackwardData = detail::conv::BackwardData;
using ConvBackwardWeight = detail::conv::BackwardWeight;

namespace detail {

// g++ 12 can crash on a variant that a member's initializer constructs.
template <class Value>
inline constexpr Value usual{};

}  // namespace detail

/// `Own` is one of those three.
template <class Own>
struct ConvSpec {
  ConvSignature signature{};
  ConvAlgorithm algorithm{};
  Own own = detail::usual<Own>;

  friend constexpr bool operator==(const ConvSpec&, const ConvSpec&) = default;
};

/// The spec of a kernel whose direction is known only at run time.
using ConvTraits = ConvSpec<std::variant<ConvForward, ConvBackwardData, ConvBackwardWeight>>;

namespace detail {

// Lists of the two enumerations, which have the same numbers.
template <class To, class From>
constexpr To with_same_numbers(const From& from) {
  To to;
  to.is_any = from.is_any;
  to.count = from.count;
  std::ranges::transform(from.items, to.items,
                         [](auto item) { return static_cast<typename To::Item>(item); });
  return to;
}

// The bindings below stop compiling when only one of the two signatures gains a member.
constexpr conv::Signature internal_of(const ConvSignature& signature) {
  // No convolution takes or gives u64, so the rules will say what is wrong with a missing type.
  const auto type_for = [](andesite::DataType type) {
    return from_public(static_cast<andesite_data_type>(type)).value_or(DataType::u64);
  };
  const auto& [direction, dimensions, type, result, x, w, y, epilogue] = signature;
  return {static_cast<conv::Direction>(direction),
          dimensions,
          type_for(type),
          result == andesite::DataType::none ? OneOrAny<DataType>() : type_for(result),
          x,
          w,
          y,
          with_same_numbers<conv::EpilogueKinds>(epilogue)};
}

constexpr ConvSignature public_of(const conv::Signature& signature) {
  const auto type_for = [](DataType type) {
    return static_cast<andesite::DataType>(public_number_of(type));
  };
  const auto& [direction, dimensions, type, result, x, w, y, epilogue] = signature;
  return {static_cast<ConvDirection>(direction),
          dimensions,
          type_for(type),
          result.is_any ? andesite::DataType::none : type_for(result.value),
          x,
          w,
          y,
          with_same_numbers<EpilogueKinds>(epilogue)};
}

template <class Own>
constexpr conv::Spec internal_of(const ConvSpec<Own>& spec) {
  return {internal_of(spec.signature), spec.algorithm, spec.own};
}

constexpr ConvTraits public_of(const conv::Spec& spec) {
  const auto& [signature, algorithm, own] = spec;
  return {public_of(signature), algorithm, own};
}

#define ANDESITE_UNKNOWN_TARGET \
  "the target must be a processor that Andesite knows, without features, such as gfx942 or sm_90a"

// What `ask` says of the target's processor, if there is one. g++ cannot compare the pointer of
// find_processor() with null at compile time under every option.
constexpr auto ask_about(std::string_view target, auto ask) {
  const auto found = std::ranges::find(processors, target, &Processor::name);
  return found == processors.end() ? std::nullopt : std::optional(ask(*found));
}

// Nothing for an unknown target.
constexpr std::optional<conv::BrokenRule> rule_broken_on(std::string_view target,
                                                         const conv::Spec& spec) {
  return ask_about(target, [&](const Processor& processor) { return check(spec, processor); });
}

}  // namespace detail

/// What a kernel gets if it names no algorithm. For an unknown target, this function and the next
/// give one that no target runs.
[[nodiscard]] constexpr ConvAlgorithm default_conv_algorithm(std::string_view target,
                                                             const ConvSignature& signature) {
  const auto algorithm_on = [&](const detail::Processor& processor) {
    return default_algorithm(detail::internal_of(signature), processor);
  };
  return detail::ask_about(target, algorithm_on).value_or(ConvAlgorithm{});
}

/// The algorithm for depthwise convolution, and for other groups too small to fill a matrix
/// instruction.
[[nodiscard]] constexpr ConvAlgorithm direct_conv_algorithm(std::string_view target,
                                                            const ConvSignature& signature) {
  const auto algorithm_on = [&](const detail::Processor& processor) {
    return detail::conv::direct::algorithm_for(summed_in(detail::internal_of(signature).direction),
                                               processor);
  };
  return detail::ask_about(target, algorithm_on).value_or(ConvAlgorithm{});
}

/// The sentence with which ConvKernel would stop the compile. It is empty if the target can run the
/// kernel.
template <class Own>
[[nodiscard]] constexpr std::string_view conv_refusal(std::string_view target,
                                                      const ConvSignature& signature,
                                                      const ConvAlgorithm& algorithm,
                                                      const Own& own) {
  const auto broken =
      detail::rule_broken_on(target, {detail::internal_of(signature), algorithm, own});
  if (!broken) return ANDESITE_UNKNOWN_TARGET;
  return *broken == detail::conv::BrokenRule::none ? "" : wording(*broken).sentence;
}

[[nodiscard]] constexpr std::string_view conv_refusal(std::string_view target,
                                                      const ConvSignature& signature,
                                                      const ConvAlgorithm& algorithm) {
  return conv_refusal(target, signature, algorithm,
                      own_for(detail::internal_of(signature).direction));
}

}  // namespace andesite
