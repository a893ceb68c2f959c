# CPack runs this once the archives exist, and then copies them to where the index has been written.
if(NOT CPACK_GENERATOR STREQUAL TGZ)
  return()
endif()

set(arguments "")
foreach(part name IN ZIP_LISTS CPACK_ANDESITE_PARTS CPACK_ANDESITE_FILE_NAMES)
  list(APPEND arguments ${part} "${CPACK_TOPLEVEL_DIRECTORY}/${name}.tar.gz")
endforeach()
cmake_path(ABSOLUTE_PATH CPACK_OUTPUT_FILE_PREFIX OUTPUT_VARIABLE folder)
execute_process(
  COMMAND "${CPACK_ANDESITE_PYTHON}" -B -m andesite_forge.index
    "${folder}" ${CPACK_PACKAGE_VERSION} ${arguments}
  WORKING_DIRECTORY "${CMAKE_CURRENT_LIST_DIR}/../build_tools" COMMAND_ERROR_IS_FATAL ANY)
