# Other people's kernels. These tests choose their own devices, so they are the same in every build.
find_path(ANDESITE_TEST_ROCPRIM rocprim/rocprim.hpp)
require_outside(ANDESITE_TEST_ROCPRIM librocprim-dev)
find_path(ANDESITE_TEST_ROCRAND rocrand/rocrand.h)
require_outside(ANDESITE_TEST_ROCRAND librocrand-dev)
find_library(ANDESITE_TEST_ROCRAND_LIBRARY rocrand)
require_outside(ANDESITE_TEST_ROCRAND_LIBRARY librocrand-dev)

# The host only checks results, which takes less time than optimizing its code would.
set(flags -O0 -Xarch_device -O3)
add_hipcc_program(simulator_rocprim SOURCES rocprim_scans.hip rocprim_selections.hip rocprim_sorts.hip
  FLAGS ${flags} -Xarch_device -gline-tables-only)
add_hipcc_program(simulator_math SOURCES math.hip FLAGS ${flags})
add_hipcc_program(simulator_rocrand SOURCES rocrand.hip TARGETS gfx90a
  FLAGS ${flags} LINK_FLAGS "${ANDESITE_TEST_ROCRAND_LIBRARY}")

list(JOIN hipcc_targets "," targets)
set(environment "ANDESITE_TEST_SIMULATOR=$<TARGET_FILE:andesite-sim>" "ANDESITE_TEST_TARGETS=${targets}")
andesite_add_pytest(rocprim PATHS test_rocprim.py
  ENVIRONMENT ${environment} "ANDESITE_TEST_PROGRAM=${simulator_rocprim}")
andesite_add_pytest(device_math PATHS test_math.py
  ENVIRONMENT ${environment} "ANDESITE_TEST_PROGRAM=${simulator_math}")
list(APPEND environment "ANDESITE_TEST_PROGRAM=${simulator_rocrand}"
  "ANDESITE_TEST_ROCRAND=${ANDESITE_TEST_ROCRAND}" "ANDESITE_TEST_LIBRARY=${ANDESITE_TEST_ROCRAND_LIBRARY}")
andesite_add_pytest(rocrand PATHS test_generators.py test_rocrand.py
  ENVIRONMENT ${environment} "PYTEST_ADDOPTS=-m 'not standard'")
andesite_add_pytest(rocrand_slow TIER standard PATHS test_rocrand.py
  ENVIRONMENT ${environment} "PYTEST_ADDOPTS=-m standard")
