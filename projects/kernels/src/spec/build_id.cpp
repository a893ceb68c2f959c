#include "andesite/spec/build_id.hpp"

namespace andesite::detail {

std::string_view kernel_build_id() {
  return
#include "build_id.inc"
      ;
}

}  // namespace andesite::detail
