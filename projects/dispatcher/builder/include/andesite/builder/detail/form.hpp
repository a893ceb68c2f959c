// The four texts of a description.
#pragma once

#include <cstdint>

#include "andesite/andesite.h"

namespace andesite::detail::text {

enum class Form : std::uint8_t {
  brief = ANDESITE_DESCRIPTION_BRIEF,
  detailed = ANDESITE_DESCRIPTION_DETAILED,
  instance_string = ANDESITE_DESCRIPTION_INSTANCE_STRING,
  json = ANDESITE_DESCRIPTION_JSON,
};

}  // namespace andesite::detail::text
