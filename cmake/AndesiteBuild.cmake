# The `build` component of the package: what a subproject needs to build, in the superbuild or alone.
# The includer sets ANDESITE_VERSION, and ANDESITE_TARGETS_DIR to the folder of targets.json.
include_guard(GLOBAL)

include("${CMAKE_CURRENT_LIST_DIR}/AndesiteLayout.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AndesiteCcache.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AndesiteHost.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AndesiteSanitizers.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AndesiteTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AndesiteDevice.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AndesiteTesting.cmake")
