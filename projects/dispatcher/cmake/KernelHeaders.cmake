# andesite_provide_kernel_headers(OWN <folder> INSTALLED_BY <target>...)
#
# The library's JIT compiles from the headers of its installation. This installs those of OWN, the
# ASAN functions and the build id, and gives the build tree a copy of all of them in the same place.
function(andesite_provide_kernel_headers)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" OWN INSTALLED_BY)
  cmake_path(ABSOLUTE_PATH arg_OWN NORMALIZE)
  set(extras "${ANDESITE_DEVICE_ASAN_RUNTIME}" "${ANDESITE_BUILD_ID_FILE}")
  install(DIRECTORY "${arg_OWN}/" DESTINATION "${ANDESITE_INCLUDEDIR}" COMPONENT development)
  install(FILES ${extras} DESTINATION "${ANDESITE_INCLUDEDIR}/andesite/jit" COMPONENT development)

  set(folders "")
  foreach(target IN LISTS arg_INSTALLED_BY)
    get_target_property(public ${target} INTERFACE_INCLUDE_DIRECTORIES)
    list(FILTER public EXCLUDE REGEX "INSTALL_INTERFACE")
    list(TRANSFORM public REPLACE "^\\$<BUILD_INTERFACE:(.*)>$" "\\1")
    list(APPEND folders ${public})
  endforeach()
  list(APPEND folders "${arg_OWN}")
  list(REMOVE_DUPLICATES folders)
  list(TRANSFORM folders APPEND /andesite)
  list(TRANSFORM folders APPEND "/*" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${patterns})

  set(copy "${CMAKE_BINARY_DIR}/${ANDESITE_INCLUDEDIR}/andesite")
  add_custom_command(OUTPUT "${copy}/jit/build_id.txt"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${copy}/jit"
    COMMAND "${CMAKE_COMMAND}" -E copy_directory ${folders} "${copy}"
    COMMAND "${CMAKE_COMMAND}" -E copy ${extras} "${copy}/jit"
    DEPENDS ${files} ${extras} COMMENT "Copying the headers for the JIT" VERBATIM)
  add_custom_target(andesite-kernel-headers ALL DEPENDS "${copy}/jit/build_id.txt")
  add_dependencies(andesite-kernel-headers andesite-build-id)
  # They come with any pack. The library would have to wait for the generator before it compiled.
  foreach(target IN LISTS ANDESITE_GPU_TARGETS)
    andesite_target_slug(slug ${target})
    add_dependencies(andesite-pack-${slug} andesite-kernel-headers)
  endforeach()
endfunction()
