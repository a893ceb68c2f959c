# The `build` component of the package: what a subproject needs to build, in the superbuild or alone.
# The includer sets ANDESITE_VERSION, and ANDESITE_TARGETS_DIR to the folder of targets.json.
include_guard(GLOBAL)

if(POLICY CMP0174) # a keyword may be given an empty value
  cmake_policy(SET CMP0174 NEW)
endif()

include("${CMAKE_CURRENT_LIST_DIR}/AndesiteLayout.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AndesiteCcache.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AndesiteJobPools.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AndesiteHost.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AndesiteBuildId.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AndesiteSanitizers.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AndesiteFmt.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AndesiteTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AndesiteDevice.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AndesiteTesting.cmake")
