# Installs the frame of the `andesite` CMake package, its components `build` and `external`, and the
# pkg-config file. Each subproject adds its own component with andesite_install_subproject().
include(CMakePackageConfigHelpers)

block()
  set(staged "${PROJECT_BINARY_DIR}/package-config")
  set(table_dir "${ANDESITE_DATADIR}/andesite")
  file(RELATIVE_PATH config_to_table "/prefix/${ANDESITE_CMAKEDIR}" "/prefix/${table_dir}")
  foreach(name andesite-config component-build component-external)
    configure_file("${CMAKE_CURRENT_LIST_DIR}/${name}.cmake.in" "${staged}/${name}.cmake" @ONLY)
  endforeach()
  # No release breaks a program written for an earlier one.
  write_basic_package_version_file("${staged}/andesite-config-version.cmake"
    COMPATIBILITY AnyNewerVersion)
  install(DIRECTORY "${staged}/" DESTINATION "${ANDESITE_CMAKEDIR}" COMPONENT development)

  foreach(module Build BuildId Layout Ccache JobPools Host Sanitizers Fmt Targets Device Testing GpuTests
      External ExternalHip)
    install(FILES "${CMAKE_CURRENT_LIST_DIR}/Andesite${module}.cmake"
      DESTINATION "${ANDESITE_CMAKEDIR}/build" COMPONENT development)
  endforeach()
  install(FILES "${CMAKE_CURRENT_LIST_DIR}/rocm_compiler.py" "${CMAKE_CURRENT_LIST_DIR}/asan_runtime.hip"
    DESTINATION "${ANDESITE_CMAKEDIR}/build" COMPONENT development)
  install(DIRECTORY "${CMAKE_CURRENT_LIST_DIR}/external" DESTINATION "${ANDESITE_CMAKEDIR}/build"
    COMPONENT development PATTERN __pycache__ EXCLUDE)
  install(FILES "${ANDESITE_TARGETS_DIR}/targets.json" "${ANDESITE_TARGETS_DIR}/andesite_targets.py"
    DESTINATION "${table_dir}" COMPONENT development)

  if(TARGET andesite::andesite)
    string(REGEX REPLACE "[^/]+" ".." pc_to_prefix "${ANDESITE_LIBDIR}/pkgconfig")
    string(JOIN " " pc_libs ${ANDESITE_SANITIZER_LINK_FLAGS} "-L\${libdir}" -landesite)
    configure_file("${CMAKE_CURRENT_LIST_DIR}/andesite.pc.in" andesite.pc @ONLY)
    install(FILES "${PROJECT_BINARY_DIR}/andesite.pc"
      DESTINATION "${ANDESITE_LIBDIR}/pkgconfig" COMPONENT development)
  endif()
endblock()
