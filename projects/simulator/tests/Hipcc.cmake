# Test programs that hipcc builds, as their authors would: with HIP's headers and device libraries,
# and linked to the real runtime. They take minutes to compile and go into no package, so they are
# built only on request.
option(ANDESITE_OUTSIDE_TESTS "Test the simulator with hipcc, rocPRIM and rocRAND" OFF)
if(NOT ANDESITE_OUTSIDE_TESTS)
  message(STATUS "Left out of the simulator's tests: hipcc, rocPRIM and rocRAND. `forge test` has them on Debian 12.")
  return()
endif()

# require_outside(<variable> <Debian's package>)
function(require_outside variable package)
  if(NOT ${variable})
    message(FATAL_ERROR "ANDESITE_OUTSIDE_TESTS needs ${package}. Install it, or run `forge setup`.")
  endif()
endfunction()

find_program(ANDESITE_TEST_HIPCC hipcc)
require_outside(ANDESITE_TEST_HIPCC hipcc)

# One for each kind of processor that Debian 12's hipcc knows.
set(hipcc_targets gfx908 gfx90a gfx1030)

# Only ccache's depend mode can serve hipcc, and that mishandles some paths: see AndesiteCcache.cmake.
set(hipcc_launcher "")
if(ANDESITE_COMPILER_LAUNCHER AND NOT ANDESITE_COMPILER_LAUNCHER MATCHES "[ #$]")
  set(hipcc_launcher ${ANDESITE_COMPILER_LAUNCHER})
  # hipcc is a script, so its own file does not tell which clang it runs. Without a target it would
  # look for a GPU.
  execute_process(COMMAND "${ANDESITE_TEST_HIPCC}" --offload-arch=gfx90a --version
    OUTPUT_VARIABLE hipcc_version ERROR_QUIET)
  string(MD5 hipcc_version "${hipcc_version}")
  list(INSERT hipcc_launcher 1 CCACHE_DEPEND=1 CCACHE_NOHASHDIR=1
    CCACHE_COMPILERCHECK=string:${hipcc_version})
endif()

# add_hipcc_program(<name> SOURCES ... [TARGETS ...] [FLAGS ...] [LINK_FLAGS ...])
#
# Builds one program with code for all of TARGETS, by default `hipcc_targets`, and sets the variable
# <name> to its path.
function(add_hipcc_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;TARGETS;FLAGS;LINK_FLAGS")
  if(NOT arg_TARGETS)
    set(arg_TARGETS ${hipcc_targets})
  endif()
  list(TRANSFORM arg_TARGETS PREPEND --offload-arch=)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.dir")
  file(MAKE_DIRECTORY "${folder}")

  set(objects "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source STEM stem)
    set(object "${folder}/${stem}.o")
    # ccache makes the dependencies relative to where it runs, which must be where CMake expects.
    add_custom_command(OUTPUT "${object}"
      COMMAND ${hipcc_launcher} "${ANDESITE_TEST_HIPCC}" ${arg_TARGETS} -std=c++17 ${arg_FLAGS}
        -MD -MF "${object}.d" -c "${source}" -o "${object}"
      DEPENDS "${source}" DEPFILE "${object}.d"
      JOB_POOL ${CMAKE_JOB_POOL_COMPILE} COMMENT "Building ${stem} of ${name} with hipcc" VERBATIM)
    list(APPEND objects "${object}")
  endforeach()
  add_custom_command(OUTPUT "${folder}/${name}"
    COMMAND "${ANDESITE_TEST_HIPCC}" ${arg_TARGETS} ${objects} ${arg_LINK_FLAGS} -o "${folder}/${name}"
    DEPENDS ${objects} JOB_POOL ${CMAKE_JOB_POOL_LINK} COMMENT "Linking ${name} with hipcc" VERBATIM)
  add_custom_target(${name} ALL DEPENDS "${folder}/${name}")
  set(${name} "${folder}/${name}" PARENT_SCOPE)
endfunction()
