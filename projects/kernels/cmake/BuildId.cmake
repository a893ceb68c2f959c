# andesite_add_build_id(<stem>)
#
# The rule for <stem>.txt and <stem>.inc, which hold the hash that ties packs to the library: of the
# version, these sources, and the device and target headers. The list of targets has no part in it.
function(andesite_add_build_id stem)
  set(patterns "${PROJECT_SOURCE_DIR}/include/*.hpp" "${PROJECT_SOURCE_DIR}/src/*.[ch]pp")
  foreach(library targets device)
    get_target_property(folders andesite::detail::${library} INTERFACE_INCLUDE_DIRECTORIES)
    list(FILTER folders EXCLUDE REGEX "INSTALL_INTERFACE")
    list(TRANSFORM folders REPLACE "^\\$<BUILD_INTERFACE:(.*)>$" "\\1")
    foreach(folder IN LISTS folders)
      list(APPEND patterns "${folder}/andesite/${library}/*.hpp" "${folder}/andesite/${library}/*.inc")
    endforeach()
  endforeach()
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${patterns})

  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/HashSources.cmake")
  add_custom_command(OUTPUT "${stem}.txt" "${stem}.inc"
    COMMAND "${CMAKE_COMMAND}" "-DFILES=${files}" -DSEED=${ANDESITE_VERSION} "-DOUTPUT=${stem}"
      -P "${script}"
    DEPENDS ${files} "${script}" COMMENT "Hashing the kernel sources" VERBATIM)
  add_custom_target(andesite-build-id DEPENDS "${stem}.txt")
endfunction()
