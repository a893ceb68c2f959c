# fmt without a dependency on its library, which what is installed must not need.
#
# Its header-only mode would do that too, but costs each source several seconds.

# andesite_find_fmt()
#
# Makes andesite-fmt, for targets to link with PRIVATE. Each gets the one compiled copy.
function(andesite_find_fmt)
  if(TARGET andesite-fmt)
    return()
  endif()
  find_package(fmt REQUIRED)
  add_library(andesite-fmt INTERFACE)
  if(fmt_VERSION VERSION_LESS 9 OR fmt_VERSION VERSION_GREATER_EQUAL 12)
    # The source below is known to be whole only for the versions between.
    target_link_libraries(andesite-fmt INTERFACE fmt::fmt-header-only)
    return()
  endif()

  set(source "${CMAKE_BINARY_DIR}/fmt/definitions.cpp")
  file(CONFIGURE OUTPUT "${source}" CONTENT [[
#include <fmt/format-inl.h>

namespace fmt::detail {
template thousands_sep_result<char> thousands_sep_impl<char>(locale_ref);
template char decimal_point_impl<char>(locale_ref);
template dragonbox::decimal_fp<float> dragonbox::to_decimal<float>(float) noexcept;
template dragonbox::decimal_fp<double> dragonbox::to_decimal<double>(double) noexcept;
template void buffer<char>::append(const char*, const char*);
}  // namespace fmt::detail
]])
  add_library(andesite-fmt-definitions OBJECT "${source}")
  andesite_leave_uninstrumented(andesite-fmt-definitions) # the simulator has it too

  get_target_property(headers fmt::fmt-header-only INTERFACE_INCLUDE_DIRECTORIES)
  target_include_directories(andesite-fmt-definitions SYSTEM PRIVATE ${headers})
  target_include_directories(andesite-fmt SYSTEM INTERFACE ${headers})
  target_sources(andesite-fmt INTERFACE $<TARGET_OBJECTS:andesite-fmt-definitions>)
endfunction()
