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

# Host code. ANDESITE_SANITIZER_LINK_FLAGS is also for the programs of users.
set(_andesite_asan_compile_flags "SHELL:-fsanitize=address -fno-omit-frame-pointer -O1")
if(CMAKE_BUILD_TYPE STREQUAL Debug)
  string(REPLACE " -O1" "" _andesite_asan_compile_flags "${_andesite_asan_compile_flags}")
endif()
set(ANDESITE_SANITIZER_LINK_FLAGS "")
get_property(_andesite_languages GLOBAL PROPERTY ENABLED_LANGUAGES)
if(ANDESITE_SANITIZER AND CXX IN_LIST _andesite_languages)
  set(ANDESITE_SANITIZER_LINK_FLAGS -fsanitize=address)
  # A process can have only one copy of the runtime, so the library needs the shared one.
  if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
    list(APPEND ANDESITE_SANITIZER_LINK_FLAGS -shared-libsan -frtlib-add-rpath)
  endif()
  include(CheckLinkerFlag)
  check_linker_flag(CXX "${ANDESITE_SANITIZER_LINK_FLAGS}" ANDESITE_LINKS_WITH_ASAN)
  if(NOT ANDESITE_LINKS_WITH_ASAN)
    unset(ANDESITE_LINKS_WITH_ASAN CACHE)
    message(FATAL_ERROR "${CMAKE_CXX_COMPILER} cannot link with -fsanitize=address. Install its "
      "sanitizer runtime: libasan for GCC, compiler-rt for clang.")
  endif()
  add_compile_options("${_andesite_asan_compile_flags}")
  add_link_options(${ANDESITE_SANITIZER_LINK_FLAGS})
endif()

# andesite_leave_uninstrumented([<target>...])
#
# Compiles the targets as a plain build does, so that ccache has them. Without targets, the rest of
# this folder is compiled and linked that way, and its device code too.
function(andesite_leave_uninstrumented)
  if(NOT ANDESITE_SANITIZER)
    return()
  endif()
  foreach(target IN LISTS ARGN)
    _andesite_drop_options("TARGET;${target}" COMPILE_OPTIONS "${_andesite_asan_compile_flags}")
  endforeach()
  if(NOT ARGN)
    _andesite_drop_options(DIRECTORY COMPILE_OPTIONS "${_andesite_asan_compile_flags}")
    _andesite_drop_options(DIRECTORY LINK_OPTIONS ${ANDESITE_SANITIZER_LINK_FLAGS})
    set(ANDESITE_SANITIZER "" PARENT_SCOPE)
  endif()
endfunction()

function(_andesite_drop_options scope property)
  get_property(options ${scope} PROPERTY ${property})
  list(REMOVE_ITEM options ${ARGN})
  set_property(${scope} PROPERTY ${property} "${options}")
endfunction()

# andesite_compile_device_as(<sanitizer>)
#
# For the rest of the caller's scope, device code is compiled as a build with ASAN, or with "", would
# compile it. That is for tests which need one kind whatever this build is, and never use a card.
macro(andesite_compile_device_as sanitizer)
  set(ANDESITE_SANITIZER "${sanitizer}")
  set(ANDESITE_TESTED_ON_HARDWARE "")
endmacro()

# Sets <out> to whether a command links an instrumented kernel with ROCm's asanrtl.bc, which clang
# looks for by itself.
function(_andesite_links_rocm_asan out target)
  string(MD5 key "${ARGN}")
  if(NOT DEFINED CACHE{ANDESITE_ROCM_ASAN_${key}})
    set(probe "${CMAKE_BINARY_DIR}/CMakeFiles/andesite-asan-probe")
    file(WRITE "${probe}.hip"
      "extern \"C\" __attribute__((global)) void probe(int* p) { *p = 0; }\n")
    execute_process(COMMAND ${ARGN} -c "${probe}.hip" -o "${probe}.co"
      RESULT_VARIABLE status OUTPUT_FILE "${probe}.log" ERROR_FILE "${probe}.log")
    string(COMPARE EQUAL "${status}" 0 links)
    set(ANDESITE_ROCM_ASAN_${key} ${links} CACHE INTERNAL "")
    if(links)
      message(STATUS "Device ASAN for ${target}: with ROCm's library")
    else()
      message(STATUS "Device ASAN for ${target}: for the simulator only, as no asanrtl.bc links (${probe}.log)")
    endif()
  endif()
  set(${out} ${ANDESITE_ROCM_ASAN_${key}} PARENT_SCOPE)
endfunction()

# Only global memory is checked. Checks of LDS would move it to a heap that needs host calls, and
# those of variables need constructors, which become kernels of their own. The JIT uses these too.
set(ANDESITE_DEVICE_ASAN_FLAGS -fsanitize=address -gline-tables-only
  -mllvm=-amdgpu-enable-sw-lower-lds=false -mllvm=-asan-globals=0 -mllvm=-asan-stack=0
  -mllvm=-asan-constructor-kind=none)
set(ANDESITE_DEVICE_ASAN_RUNTIME "${CMAKE_CURRENT_LIST_DIR}/asan_runtime.hip")

# andesite_instrument_device_command(<variable> <target>)
#
# Under ASAN, turns a clang command for an xnack+ target into one that instruments.
function(andesite_instrument_device_command variable target)
  if(NOT ANDESITE_SANITIZER STREQUAL ASAN OR NOT target MATCHES ":xnack\\+")
    return()
  endif()
  set(instrumented ${${variable}} ${ANDESITE_DEVICE_ASAN_FLAGS})
  set(with_rocm ${instrumented})
  list(FIND with_rocm -nogpulib position)
  list(REMOVE_AT with_rocm ${position})

  _andesite_links_rocm_asan(links ${target} ${with_rocm})
  if(links)
    set(instrumented ${with_rocm})
  elseif(target IN_LIST ANDESITE_TESTED_ON_HARDWARE)
    message(FATAL_ERROR "ANDESITE_HARDWARE_TARGETS has ${target}, but with this compiler its ASAN "
      "kernels run only on the simulator. Set ROCM_PATH to a ROCm whose clang has asanrtl.bc.")
  else()
    list(APPEND instrumented -include "${ANDESITE_DEVICE_ASAN_RUNTIME}")
  endif()
  set(${variable} ${instrumented} ${ANDESITE_PREFIX_MAPS}
    "-ffile-prefix-map=./${_andesite_to_sources}=" # as clang names what ccache has made relative
    "-ffile-prefix-map=${CMAKE_CURRENT_FUNCTION_LIST_DIR}=cmake" PARENT_SCOPE)
endfunction()
