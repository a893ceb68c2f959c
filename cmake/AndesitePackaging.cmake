# `cpack` makes wheels, and a tarball, a .deb and an .rpm of each component. See docs/packages.md.
#
# CPack stages the components, and its External generator hands them to andesite_forge.packages. Its
# own generators record the user and the file system, and make no .rpm in a path that has a space.
install(FILES LICENSE DESTINATION "${ANDESITE_DATADIR}/doc/andesite" COMPONENT runtime)

# For the bill of materials: PROJECT=VERSION for each library that this build has found.
function(_andesite_bundled_versions out)
  set(found "gcc-runtime=${CMAKE_CXX_COMPILER_VERSION}")
  set(packages CLI11 fmt GTest nlohmann_json)
  set(projects CLI11 fmt GoogleTest nlohmann-json)
  foreach(package project IN ZIP_LISTS packages projects)
    if(${package}_DIR AND NOT CMAKE_DISABLE_FIND_PACKAGE_${package})
      find_package(${package} CONFIG QUIET)
      list(APPEND found "${project}=${${package}_VERSION}")
    endif()
  endforeach()

  if(ANDESITE_LLVM_CONFIG)
    execute_process(COMMAND "${ANDESITE_LLVM_CONFIG}" --version
      OUTPUT_VARIABLE version OUTPUT_STRIP_TRAILING_WHITESPACE)
    list(APPEND found "LLVM=${version}")
  endif()
  if(ANDESITE_CUDA_COMPILER)
    execute_process(COMMAND "${ANDESITE_CUDA_COMPILER}" --version OUTPUT_VARIABLE banner)
    string(REGEX MATCH "V([0-9.]+)" _ "${banner}")
    list(APPEND found "cuda-runtime=${CMAKE_MATCH_1}")
  endif()
  set(projects xxHash zlib zstd)
  set(macros "XXH_VERSION_[A-Z]+" "ZLIB_VER_(MAJOR|MINOR|REVISION)" "ZSTD_VERSION_[A-Z]+")
  foreach(project macro IN ZIP_LISTS projects macros)
    unset(header)
    string(TOLOWER ${project}.h name)
    find_file(header ${name} HINTS "${ANDESITE_XXHASH_INCLUDE_DIR}" NO_CACHE)
    if(header)
      file(STRINGS "${header}" numbers REGEX "^#define ${macro} +[0-9]+$")
      list(TRANSFORM numbers REPLACE ".* " "")
      list(JOIN numbers . version)
      list(APPEND found "${project}=${version}")
    endif()
  endforeach()
  get_property(external GLOBAL PROPERTY andesite.external_versions)
  set(${out} ${found} ${external} PARENT_SCOPE)
endfunction()
_andesite_bundled_versions(CPACK_ANDESITE_BUNDLED)

set(ANDESITE_WHEEL_PYTHON "" CACHE FILEPATH "A Python with scikit-build-core, for cpack; empty for the build's own")
set(CPACK_ANDESITE_WHEEL_PYTHON "${ANDESITE_WHEEL_PYTHON}")
if(NOT ANDESITE_WHEEL_PYTHON)
  set(CPACK_ANDESITE_WHEEL_PYTHON "${Python3_EXECUTABLE}")
endif()

set(CPACK_ANDESITE_PYTHON "${Python3_EXECUTABLE}")
set(CPACK_ANDESITE_LAYOUT "${ANDESITE_BINDIR} ${ANDESITE_LIBDIR} ${ANDESITE_INCLUDEDIR} ${ANDESITE_DATADIR}")
set(CPACK_ANDESITE_BUILD_DIR "${PROJECT_BINARY_DIR}")
set(CPACK_ANDESITE_SOURCE_ID_FILE "${ANDESITE_SOURCE_ID_FILE}")
set(CPACK_ANDESITE_MACHINE "${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_ANDESITE_VARIANT "${ANDESITE_VARIANT}")
set(CPACK_ANDESITE_TARGETS "${ANDESITE_GPU_TARGETS}")

set(CPACK_GENERATOR External)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_COMPONENTS_GROUPING IGNORE)
set(CPACK_EXTERNAL_ENABLE_STAGING ON)
set(CPACK_PROJECT_CONFIG_FILE "${CMAKE_CURRENT_LIST_DIR}/AndesitePackageFolders.cmake")
set(CPACK_EXTERNAL_PACKAGE_SCRIPT "${CMAKE_CURRENT_LIST_DIR}/AndesitePackageScript.cmake")
# Naming the components keeps a lone one in a folder of its own too.
get_cmake_property(CPACK_COMPONENTS_ALL COMPONENTS)

# A source tarball is the work of `git archive`.
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_SOURCE_OUTPUT_CONFIG_FILE "${PROJECT_BINARY_DIR}/CMakeFiles/unused-CPackSourceConfig.cmake")
include(CPack)
