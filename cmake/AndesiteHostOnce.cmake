# Building the host part once, and the targets' parts elsewhere with its tools.
#
# A build against ANDESITE_HOST_PREFIX reads all the CMake code that a whole build does, so the two
# cannot drift apart. It only leaves the host's files unbuilt and uninstalled.
#
# Sets ANDESITE_SOURCE_ID_FILE, and ANDESITE_TARGET_COMPONENTS to the targets' install components.
include("${CMAKE_CURRENT_LIST_DIR}/AndesiteSourceId.cmake")

set(ANDESITE_HOST_PREFIX "" CACHE PATH "An installed host part: build only the targets' parts, with its tools")
if(ANDESITE_HOST_PREFIX AND ANDESITE_HOST_ONLY)
  message(FATAL_ERROR "ANDESITE_HOST_ONLY and ANDESITE_HOST_PREFIX together leave nothing to build.")
endif()

set(ANDESITE_TARGET_COMPONENTS "")
foreach(target IN LISTS ANDESITE_GPU_TARGETS)
  andesite_target_slug(slug ${target})
  list(APPEND ANDESITE_TARGET_COMPONENTS device-${slug} tests-${slug})
  foreach(name IN LISTS ANDESITE_EXTERNAL_NAMES)
    list(APPEND ANDESITE_TARGET_COMPONENTS external-${name}-device-${slug} external-${name}-tests-${slug})
  endforeach()
endforeach()

function(_andesite_refuse_another_host path)
  set(theirs "${ANDESITE_HOST_PREFIX}/${path}")
  if(NOT EXISTS "${theirs}")
    message(FATAL_ERROR "${ANDESITE_HOST_PREFIX} holds no host part with its development files: it has no ${path}.")
  endif()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${theirs}")
  file(STRINGS "${theirs}" theirs)
  file(STRINGS "${ANDESITE_SOURCE_ID_FILE}" ours)
  if(NOT theirs STREQUAL ours)
    message(FATAL_ERROR "The host part is of another build. Use the same sources and sanitizer for both, "
      "and the same ANDESITE_EXTERNAL.\n"
      "  host part:  ${theirs}\n  this build: ${ours}")
  endif()
endfunction()

function(_andesite_leave_host_code_unbuilt)
  _andesite_host_targets(targets "${PROJECT_SOURCE_DIR}")
  set_target_properties(${targets} PROPERTIES EXCLUDE_FROM_ALL ON)
endfunction()

block(PROPAGATE ANDESITE_SOURCE_ID_FILE)
  set(folder "${ANDESITE_DATADIR}/andesite")
  set(ANDESITE_SOURCE_ID_FILE "${CMAKE_BINARY_DIR}/${folder}/source-id.txt")
  string(STRIP "Andesite ${ANDESITE_VERSION} ${ANDESITE_VARIANT}" name)
  _andesite_source_files(files "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS)
  set(external "")
  foreach(subproject IN LISTS ANDESITE_EXTERNAL_NAMES)
    string(JSON path GET "${ANDESITE_GRAPH}" ${subproject} path)
    _andesite_external_files(theirs "${path}" "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS)
    list(APPEND files ${theirs})
    list(APPEND external "${path}")
  endforeach()
  _andesite_write_source_id("${ANDESITE_SOURCE_ID_FILE}" "${name}" "${PROJECT_SOURCE_DIR}" ${external})

  if(ANDESITE_HOST_PREFIX)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
    _andesite_refuse_another_host("${folder}/source-id.txt")
    cmake_language(DEFER CALL _andesite_leave_host_code_unbuilt)
    # This narrows all install rules after it to what was built.
    install(CODE "set(target_components ${ANDESITE_TARGET_COMPONENTS})
    list(FIND target_components \"\${CMAKE_INSTALL_COMPONENT}\" place)
    if(NOT CMAKE_INSTALL_COMPONENT)
      foreach(CMAKE_INSTALL_COMPONENT IN LISTS target_components)
        include(\"\${CMAKE_CURRENT_LIST_FILE}\")
      endforeach()
      return()
    elseif(place EQUAL -1)
      return()
    endif()" ALL_COMPONENTS)
  else()
    add_custom_command(OUTPUT "${ANDESITE_SOURCE_ID_FILE}"
      COMMAND "${CMAKE_COMMAND}" "-DNAME=${name}" "-DOUTPUT=${ANDESITE_SOURCE_ID_FILE}" "-DEXTERNAL=${external}"
        -P "${CMAKE_CURRENT_LIST_DIR}/AndesiteSourceId.cmake"
      DEPENDS ${files} COMMENT "Hashing the sources" VERBATIM)
    add_custom_target(andesite-source-id ALL DEPENDS "${ANDESITE_SOURCE_ID_FILE}")
    install(FILES "${ANDESITE_SOURCE_ID_FILE}" DESTINATION "${folder}" COMPONENT development)
  endif()
endblock()
