// Statuses, messages and the version in the C interface.
#include "boundary.hpp"

const char* andesite_last_error() { return andesite::detail::dispatch::last_message(); }

const char* andesite_version() { return ANDESITE_VERSION; }

const char* andesite_status_name(andesite_status status) {
#define ANDESITE_SPELL(name) \
  case name: return #name
  switch (status) {
    ANDESITE_SPELL(ANDESITE_SUCCESS);
    ANDESITE_SPELL(ANDESITE_ERROR_INVALID_ARGUMENT);
    ANDESITE_SPELL(ANDESITE_ERROR_UNSUPPORTED);
    ANDESITE_SPELL(ANDESITE_ERROR_NO_RUNTIME);
    ANDESITE_SPELL(ANDESITE_ERROR_NO_DEVICE);
    ANDESITE_SPELL(ANDESITE_ERROR_NO_PACK);
    ANDESITE_SPELL(ANDESITE_ERROR_DAMAGED_PACK);
    ANDESITE_SPELL(ANDESITE_ERROR_INCOMPATIBLE_PACK);
    ANDESITE_SPELL(ANDESITE_ERROR_OUT_OF_MEMORY);
    ANDESITE_SPELL(ANDESITE_ERROR_RUNTIME);
    ANDESITE_SPELL(ANDESITE_ERROR_INTERNAL);
    case ANDESITE_STATUS_FORCE_32_BITS: break;
  }
#undef ANDESITE_SPELL
  return "an unknown status";
}
