# CPack reads this before it stages anything. Its own files stay in the build tree, so that the
# output folder holds only what is published.
if(CPACK_GENERATOR MATCHES "^(DEB|RPM)$")
  string(TOLOWER ${CPACK_GENERATOR} format)
  message(FATAL_ERROR "Andesite does not use CPack's ${CPACK_GENERATOR} generator. Plain `cpack` makes "
    ".${format} packages, as does `cpack -D CPACK_ANDESITE_FORMATS=${format}`.")
elseif(CPACK_GENERATOR STREQUAL External)
  set(CPACK_ANDESITE_OUT "${CPACK_PACKAGE_DIRECTORY}")
  if(CPACK_OUTPUT_FILE_PREFIX)
    cmake_path(ABSOLUTE_PATH CPACK_OUTPUT_FILE_PREFIX OUTPUT_VARIABLE CPACK_ANDESITE_OUT)
  endif()
  # Runs into different folders may overlap.
  string(MD5 key "${CPACK_ANDESITE_OUT}")
  set(CPACK_PACKAGE_DIRECTORY "${CPACK_ANDESITE_BUILD_DIR}/CMakeFiles/cpack/${key}")
  set(CPACK_OUTPUT_FILE_PREFIX "${CPACK_PACKAGE_DIRECTORY}")
endif()
