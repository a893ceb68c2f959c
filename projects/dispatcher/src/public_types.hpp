// Reading, writing and naming the data types of the public headers.
#pragma once

#include <string>
#include <string_view>

#include "andesite/andesite.hpp"
#include "andesite/detail/type_numbers.hpp"
#include "andesite/targets/error.hpp"

namespace andesite::detail {

// Throws Error(unsupported) for a number that a later version may have given a meaning.
inline DataType read_type(andesite_data_type type, std::string_view what) {
  if (const auto known = from_public(type)) return *known;
  throw Error(ErrorKind::unsupported, std::string(what) + " is " + std::to_string(type) +
                                          ", which is no andesite_data_type of this version");
}

constexpr andesite::DataType to_public(DataType type) {
  return static_cast<andesite::DataType>(public_number_of(type));
}

constexpr std::string_view type_name(andesite::DataType type) {
  const auto known = from_public(static_cast<andesite_data_type>(type));
  return known ? name_of(*known) : "none";
}

}  // namespace andesite::detail
