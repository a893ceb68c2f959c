// What a kernel says about itself. Part of <andesite/builder.hpp>.
#pragma once

#include <andesite/api/reports.hpp>
#include <andesite/builder/conv_spec.hpp>

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "andesite/builder/detail/constant_text.hpp"

namespace andesite {

template <class Text>
class BasicDescription {
 public:
  using Texts = std::array<Text, 4>;  ///< By andesite_description_form.

  constexpr explicit BasicDescription(Texts texts) : texts_(std::move(texts)) {}

  /// One line, for people.
  [[nodiscard]] constexpr Text brief() const { return texts_[ANDESITE_DESCRIPTION_BRIEF]; }
  /// That line, and under it a tree of every field.
  [[nodiscard]] constexpr Text detailed() const { return texts_[ANDESITE_DESCRIPTION_DETAILED]; }
  /// The kernel's name, which PlanOptions::kernel and describe() take.
  [[nodiscard]] constexpr Text instance_string() const {
    return texts_[ANDESITE_DESCRIPTION_INSTANCE_STRING];
  }
  [[nodiscard]] constexpr Text json() const { return texts_[ANDESITE_DESCRIPTION_JSON]; }

  /// Nothing for a kernel of another operation, and for one with a field that is newer than this
  /// header.
  [[nodiscard]] constexpr std::optional<ConvTraits> conv_traits() const {
    const auto spec = detail::text::read_name<detail::conv::Spec>(instance_string());
    return spec ? std::optional(detail::public_of(*spec)) : std::nullopt;
  }

 private:
  Texts texts_;
};

/// From a type. Its texts are constants, and a zero follows each.
using ConstantDescription = BasicDescription<std::string_view>;
/// From the library.
using Description = BasicDescription<std::string>;

namespace detail {

template <const auto& spec>
constexpr ConstantDescription describe_constant() {
  using enum text::Form;
  return ConstantDescription({constant_description<spec, brief>.view(),
                              constant_description<spec, detailed>.view(),
                              constant_description<spec, instance_string>.view(),
                              constant_description<spec, json>.view()});
}

inline Result<std::string> description_text(const char* name,
                                            const std::optional<std::string>& target,
                                            std::size_t form) {
  return text_from([&](char** text) {
    return andesite_describe(name, target ? target->c_str() : nullptr,
                             static_cast<andesite_description_form>(form), text);
  });
}

}  // namespace detail

/// Of any operation's kernel, whether or not a pack has it. With a `target`, a kernel that it
/// cannot run is refused. It needs no GPU.
inline Result<Description> describe(const std::string& name,
                                    const std::optional<std::string>& target = {}) {
  if (name.find('\0') != std::string::npos) {
    return {Status(ANDESITE_ERROR_INVALID_ARGUMENT, "the name has a null character"),
            Description({})};
  }
  Description::Texts texts;
  for (std::size_t form = 0; form < texts.size(); ++form) {
    Result<std::string> text = detail::description_text(name.c_str(), target, form);
    if (!text) return {text.status(), Description({})};
    texts[form] = std::move(text).value();
  }
  return {Status(), Description(std::move(texts))};
}

/// Of each kernel in the installed pack for `target`, or else for the current device.
inline Result<std::vector<Description>> describe_pack(
    const std::optional<std::string>& target = {}) {
  const Result<std::string> names =
      detail::description_text(nullptr, target, ANDESITE_DESCRIPTION_INSTANCE_STRING);
  if (!names) return {names.status(), {}};
  std::vector<Description> descriptions;
  for (std::string_view rest = *names; !rest.empty();) {
    Result<Description> one = describe(std::string(detail::text::cut(rest, '\n')));
    if (!one) return {one.status(), {}};
    descriptions.push_back(std::move(one).value());
  }
  return {Status(), std::move(descriptions)};
}

}  // namespace andesite
