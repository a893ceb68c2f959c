# CPack runs this once it has staged each component in a folder of its own.
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH source)
set(ENV{PYTHONPATH} "../shared/targets")
execute_process(
  COMMAND "${CPACK_ANDESITE_PYTHON}" -B -m andesite_forge.packages
    "--staging=${CPACK_TEMPORARY_DIRECTORY}" "--out=${CPACK_ANDESITE_OUT}"
    "--source-id=${CPACK_ANDESITE_SOURCE_ID_FILE}" "--version=${CPACK_PACKAGE_VERSION}"
    "--machine=${CPACK_ANDESITE_MACHINE}" "--variant=${CPACK_ANDESITE_VARIANT}"
    "--release=${CPACK_ANDESITE_RELEASE}" "--formats=${CPACK_ANDESITE_FORMATS}"
    "--wheel-python=${CPACK_ANDESITE_WHEEL_PYTHON}" "--layout=${CPACK_ANDESITE_LAYOUT}"
    "--graph=${CPACK_ANDESITE_BUILD_DIR}/CMakeFiles/andesite-graph.json"
    --targets ${CPACK_ANDESITE_TARGETS} --bundled ${CPACK_ANDESITE_BUNDLED}
  WORKING_DIRECTORY "${source}/build_tools" RESULT_VARIABLE status)
file(REMOVE_RECURSE "${CPACK_TEMPORARY_DIRECTORY}")
if(NOT status MATCHES "^[0-9]+$")
  message(FATAL_ERROR "No packages were made: ${CPACK_ANDESITE_PYTHON}: ${status}")
elseif(NOT status EQUAL 0)
  message(FATAL_ERROR "No packages were made, for the reason above.")
endif()
