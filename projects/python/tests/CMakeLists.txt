# The package is tested as users get it: as wheels that pip has installed. These tests need the
# checkout and PyTorch, so they are not installed, and run on the simulator whatever the hardware.
set(ANDESITE_TEST_PYTHON "" CACHE FILEPATH
  "A Python with PyTorch, NumPy, ml_dtypes, pytest, pip and auditwheel; adds the package's tests")
set(ANDESITE_TEST_OLDEST_PYTHON "" CACHE FILEPATH "Python 3.10 with NumPy, for the same tests")

andesite_add_pytest(programs PATHS wheels/test_programs.py)

andesite_amd_targets(targets ${ANDESITE_GPU_TARGETS})
if(ANDESITE_SANITIZER OR PROJECT_IS_TOP_LEVEL OR NOT targets)
  message(STATUS "Left out of the tests: the Python package. It needs a superbuild for an AMD target, without a sanitizer.")
  return()
elseif(NOT (ANDESITE_TEST_PYTHON AND ANDESITE_TEST_OLDEST_PYTHON))
  message(STATUS "Left out of the tests: the Python package. `forge test` sets up the Pythons for it.")
  return()
endif()

set(folder "${CMAKE_CURRENT_BINARY_DIR}/installed")
set(bin "${folder}/venv/bin")
set_property(GLOBAL PROPERTY andesite.test_venv "${folder}/venv")
set(environment "ANDESITE_TEST_BUILD_DIR=${CMAKE_BINARY_DIR}" "ANDESITE_TEST_WHEELS=${folder}/dist")

andesite_parse_targets(slugs GPU_TARGETS --slugs "${ANDESITE_GPU_TARGETS}")
andesite_add_test(install COMMAND "${ANDESITE_TEST_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/wheels/install.py"
  "${CMAKE_BINARY_DIR}" "${folder}" ${slugs})
set_tests_properties(python.install PROPERTIES FIXTURES_SETUP andesite-wheel)

# _andesite_add_wheel_test(<name> <tier> <target> <pytest's arguments>...)
#
# A suite in the environment that has the wheels: on two simulated GPUs, if there is a target.
function(_andesite_add_wheel_test name tier target)
  set(command "${bin}/python" -m pytest ${ARGN})
  if(target)
    andesite_target_device(device ${target})
    list(PREPEND command "${bin}/andesite-sim" --target ${device} --devices 2 --)
    list(APPEND environment ANDESITE_TEST_TARGET=${target})
  endif()
  andesite_add_test(${name} TIER ${tier} COMMAND ${command} ENVIRONMENT ${environment})
  set_tests_properties(python.${name} PROPERTIES FIXTURES_REQUIRED andesite-wheel ENVIRONMENT_MODIFICATION
    "PATH=path_list_prepend:${bin};PYTHONPATH=unset:;ANDESITE_LIBRARY=unset:")
endfunction()

set(here "${CMAKE_CURRENT_SOURCE_DIR}")
set(package "${here}" "--ignore=${here}/torch" "--ignore=${here}/wheels")
set(torch "${here}/torch")

list(GET targets 0 first)
if(gfx942 IN_LIST targets)
  set(first gfx942)
endif()
foreach(suite package torch)
  _andesite_add_wheel_test(${suite} quick ${first} ${${suite}} -m "not standard")
  foreach(target IN LISTS targets)
    andesite_target_slug(slug ${target})
    _andesite_add_wheel_test(${suite}.${slug} standard ${target} ${${suite}})
  endforeach()
endforeach()

_andesite_add_wheel_test(wheels quick "" "${here}/wheels/test_wheels.py")
# This builds a second checkout.
_andesite_add_wheel_test(from_git standard "" "${here}/wheels/test_from_git.py")
