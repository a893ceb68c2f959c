# `cpack` makes one tarball of the host part and one of each target's pack. All unpack into one
# prefix, which can be anywhere. AndesitePackageIndex.cmake lists them for `forge install`.
install(FILES LICENSE DESTINATION "${ANDESITE_DATADIR}/doc/andesite" COMPONENT runtime)

set(CPACK_GENERATOR TGZ)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_VENDOR "The Andesite authors")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_GROUPING ONE_PER_GROUP)

# Each part, "host" or a target id, and the name of its file. CPack reads a component's variables
# only if their names are in upper case.
set(stem "andesite-${PROJECT_VERSION}")
string(TOLOWER "${stem}-host-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" CPACK_ARCHIVE_HOST_FILE_NAME)
set(CPACK_ANDESITE_PARTS host)
set(CPACK_ANDESITE_FILE_NAMES ${CPACK_ARCHIVE_HOST_FILE_NAME})
get_cmake_property(host_components COMPONENTS)
foreach(target IN LISTS ANDESITE_GPU_TARGETS)
  andesite_target_slug(slug ${target})
  if(device-${slug} IN_LIST host_components)
    list(REMOVE_ITEM host_components device-${slug})
    string(TOUPPER device-${slug} component)
    set(CPACK_ARCHIVE_${component}_FILE_NAME ${stem}-device-${slug})
    list(APPEND CPACK_ANDESITE_PARTS ${target})
    list(APPEND CPACK_ANDESITE_FILE_NAMES ${stem}-device-${slug})
  endif()
endforeach()
foreach(component IN LISTS host_components)
  string(TOUPPER ${component} component)
  set(CPACK_COMPONENT_${component}_GROUP host)
endforeach()

set(CPACK_ANDESITE_PYTHON "${Python3_EXECUTABLE}")
set(CPACK_POST_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/AndesitePackageIndex.cmake")

# A source tarball is the work of `git archive`.
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_SOURCE_OUTPUT_CONFIG_FILE "${PROJECT_BINARY_DIR}/CMakeFiles/unused-CPackSourceConfig.cmake")
include(CPack)
