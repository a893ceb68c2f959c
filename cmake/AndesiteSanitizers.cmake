# Sanitizer builds. See docs/sanitizers.md.
#
# Leaves ANDESITE_SANITIZER as "", ASAN or HOST_ASAN, and sets ANDESITE_VARIANT to the word for it in
# the names of packages: "", asan or host-asan.
set(ANDESITE_SANITIZER "" CACHE STRING "ASAN for host and device code, HOST_ASAN for host code alone")
set_property(CACHE ANDESITE_SANITIZER PROPERTY STRINGS "" ASAN HOST_ASAN)

block(PROPAGATE ANDESITE_SANITIZER ANDESITE_VARIANT)
  string(TOUPPER "${ANDESITE_SANITIZER}" name)
  string(REPLACE - _ name "${name}")
  if(name MATCHES "^(NONE|OFF)$")
    set(name "")
  elseif(NOT name MATCHES "^(ASAN|HOST_ASAN)?$")
    message(FATAL_ERROR
      "ANDESITE_SANITIZER: unknown sanitizer '${ANDESITE_SANITIZER}'; the choices are ASAN, HOST_ASAN and none")
  endif()
  set(ANDESITE_SANITIZER "${name}")
  string(REPLACE _ - name "${name}")
  string(TOLOWER "${name}" ANDESITE_VARIANT)
endblock()
