# Declares the GPU tests to CTest, which reads this file as libexec/andesite/CTestTestfile.cmake in
# a build tree or an installation. See docs/ci.md.
#
#   ctest --test-dir PREFIX/libexec/andesite -L quick
#
# ANDESITE_HARDWARE_TARGETS, a variable or from the environment, lists the targets to test on this
# machine's GPU. The others are simulated. What the simulator cannot run gets no test that could be
# taken for a pass.
cmake_policy(VERSION 3.16)
# CTest gives its first file no CMAKE_CURRENT_LIST_DIR.
get_filename_component(here "${CMAKE_CURRENT_LIST_FILE}" REALPATH)
get_filename_component(here "${here}" DIRECTORY)
get_filename_component(prefix "${here}/../.." REALPATH)
if(NOT DEFINED ANDESITE_HARDWARE_TARGETS)
  string(REGEX MATCHALL "[^;, ]+" ANDESITE_HARDWARE_TARGETS "$ENV{ANDESITE_HARDWARE_TARGETS}")
  set(untested_hardware ${ANDESITE_HARDWARE_TARGETS})
endif()

function(andesite_gpu_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg SIMULATOR_ONLY "TARGET;TIMEOUT"
    "SIMULATOR;COMMAND;LABELS;ENVIRONMENT;FAILS_ON")
  if(arg_TARGET IN_LIST ANDESITE_HARDWARE_TARGETS)
    if(arg_SIMULATOR_ONLY)
      return()
    endif()
    add_test(${name} ${arg_COMMAND})
    list(APPEND arg_LABELS hardware)
    list(REMOVE_ITEM untested_hardware ${arg_TARGET})
    set(untested_hardware "${untested_hardware}" PARENT_SCOPE)
  elseif(arg_SIMULATOR)
    if(DEFINED ANDESITE_MORE_OPTIONS_${name}) # forge's, for the simulator
      list(INSERT arg_SIMULATOR -1 ${ANDESITE_MORE_OPTIONS_${name}})
    endif()
    add_test(${name} ${arg_SIMULATOR} ${arg_COMMAND})
    list(APPEND arg_LABELS simulated)
  else()
    return()
  endif()
  # What the user has tuned, logged or compiled has no part in a test.
  list(PREPEND arg_ENVIRONMENT ANDESITE_TUNING_RECORD=none ANDESITE_CALL_LOG= ANDESITE_PACK_PATH=
    "ANDESITE_CACHE_DIR=${here}/Testing/andesite-cache")
  list(APPEND arg_ENVIRONMENT ANDESITE_TEST_TARGET=${arg_TARGET})
  if(ANDESITE_LAUNCH_LOGS)
    list(APPEND arg_ENVIRONMENT "ANDESITE_LAUNCH_LOG=${ANDESITE_LAUNCH_LOGS}/${name}")
  endif()
  set_tests_properties(${name} PROPERTIES LABELS "${arg_LABELS}" TIMEOUT ${arg_TIMEOUT}
    ENVIRONMENT "${arg_ENVIRONMENT}" FAIL_REGULAR_EXPRESSION "${arg_FAILS_ON}")
endfunction()

string(REGEX REPLACE "[[*?]" "[\\0]" pattern "${here}")
file(GLOB lists RELATIVE "${here}" "${pattern}/lists/*/*.cmake")
foreach(list IN LISTS lists)
  include("${here}/${list}")
endforeach()

if(untested_hardware)
  message(FATAL_ERROR "ANDESITE_HARDWARE_TARGETS has ${untested_hardware}, for which ${prefix} has no tests.")
endif()
