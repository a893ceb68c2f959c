# Binaries that need nothing of a machine but the C library that the compiler's sysroot has.
#
# The C++ runtime is linked statically. Where another shared library brings its own, as a shared
# GoogleTest and the ASAN runtime do, there must be just one: then the packages carry them all.
option(ANDESITE_PORTABLE "Link the C++ runtime and all libraries statically, or carry them (g++)" OFF)
if(NOT ANDESITE_PORTABLE)
  return()
endif()

set(ANDESITE_SUPPORTDIR "${ANDESITE_LIBDIR}/andesite-support")
set(CMAKE_FIND_LIBRARY_SUFFIXES .a .so)

# _andesite_carry(<out> <component> <library>...)
#
# Copies shared libraries into the private folder, and returns the copies. A bare name is one of the
# compiler's own.
function(_andesite_carry out component)
  set(copies "")
  foreach(library IN LISTS ARGN)
    if(NOT IS_ABSOLUTE "${library}")
      execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=${library}
        OUTPUT_VARIABLE library OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    endif()
    execute_process(COMMAND "${CMAKE_READELF}" --dynamic "${library}"
      OUTPUT_VARIABLE tags COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCH "\\(SONAME\\)[^[]*\\[([^]]+)" _ "${tags}")
    set(copy "${CMAKE_BINARY_DIR}/${ANDESITE_SUPPORTDIR}/${CMAKE_MATCH_1}")
    set(draft "${CMAKE_BINARY_DIR}/CMakeFiles/carried.so")
    execute_process(COMMAND "${CMAKE_STRIP}" --strip-debug "${library}" -o "${draft}"
      COMMAND_ERROR_IS_FATAL ANY)
    if(tags MATCHES "\\((RPATH|RUNPATH)\\)")
      file(RPATH_SET FILE "${draft}" NEW_RPATH "$ORIGIN")
    endif()
    configure_file("${draft}" "${copy}" COPYONLY)
    list(APPEND copies "${copy}")
  endforeach()
  install(FILES ${copies} DESTINATION "${ANDESITE_SUPPORTDIR}" COMPONENT ${component})
  set(${out} "${copies}" PARENT_SCOPE)
endfunction()

function(_andesite_lead_to_support)
  _andesite_host_targets(targets "${PROJECT_SOURCE_DIR}")
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL EXECUTABLE)
      get_target_property(folder ${target} RUNTIME_OUTPUT_DIRECTORY)
    elseif(type MATCHES "^(SHARED|MODULE)_LIBRARY$")
      get_target_property(folder ${target} LIBRARY_OUTPUT_DIRECTORY)
    else()
      continue()
    endif()
    file(RELATIVE_PATH folder "${CMAKE_BINARY_DIR}" "${folder}")
    cmake_path(IS_PREFIX ANDESITE_TESTDIR "${folder}" is_test)
    if(is_test OR ANDESITE_SANITIZER)
      file(RELATIVE_PATH way "/prefix/${folder}" "/prefix/${ANDESITE_SUPPORTDIR}")
      set_property(TARGET ${target} APPEND PROPERTY BUILD_RPATH "$ORIGIN/${way}")
      set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${way}")
    endif()
  endforeach()
endfunction()

block()
  set(shared_runtime libstdc++.so.6 libgcc_s.so.1)
  if(ANDESITE_SANITIZER)
    _andesite_carry(_ runtime libasan.so)
    _andesite_carry(runtime runtime ${shared_runtime})
    # These come before the compiler's own, static ones.
    add_link_options(${runtime})
  else()
    add_link_options(-static-libstdc++ -static-libgcc LINKER:--exclude-libs,libstdc++.a)
  endif()

  if(BUILD_TESTING)
    get_target_property(type GTest::gtest TYPE)
  endif()
  if(type STREQUAL SHARED_LIBRARY)
    foreach(name gtest gtest_main)
      get_target_property(library GTest::${name} LOCATION)
      _andesite_carry(copy tests "${library}")
      set_target_properties(GTest::${name} PROPERTIES IMPORTED_CONFIGURATIONS "" IMPORTED_LOCATION "${copy}"
        IMPORTED_LOCATION_RELEASE "${copy}")
    endforeach()
    if(NOT ANDESITE_SANITIZER)
      _andesite_carry(runtime tests ${shared_runtime})
      target_link_libraries(GTest::gtest INTERFACE ${runtime})
    endif()
  endif()

  # Before glibc 2.34, std::call_once and its like throw in a program that lacks libpthread.
  add_link_options(-pthread)

  # The toolchain lies in somebody's home, whose name must not reach the binaries.
  cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH bin)
  cmake_path(GET bin PARENT_PATH toolchain)
  add_compile_options("-ffile-prefix-map=${toolchain}/=toolchain/")
endblock()

cmake_language(DEFER CALL _andesite_lead_to_support)
