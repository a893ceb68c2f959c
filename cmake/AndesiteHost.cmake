# Host libraries and programs, and how a subproject joins the `andesite` CMake package.
#
# A subproject calls its project `andesite-NAME`, and NAME is its component of the package.

get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
if(multi_config)
  message(FATAL_ERROR "Andesite builds one configuration per tree: use -G Ninja, not ${CMAKE_GENERATOR}.")
endif()
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type of host code" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# GNU ld does not escape the spaces in its dependency files, so Ninja would link again at every run.
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)

# Designated initializers leave fields to their defaults on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)

# Line tables make the debug package's backtraces readable, and cost little to compile.
if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT CMAKE_CXX_FLAGS MATCHES "(^| )-g")
  add_compile_options(-g1)
endif()

# A file has one name in the binaries, whether the compiler gets its absolute path or, from ccache,
# a relative one. The last match wins.
file(RELATIVE_PATH _andesite_to_sources "${CMAKE_BINARY_DIR}" "${CMAKE_SOURCE_DIR}/-")
string(REGEX REPLACE "-$" "" _andesite_to_sources "${_andesite_to_sources}")
set(ANDESITE_PREFIX_MAPS
  "-ffile-prefix-map=${_andesite_to_sources}=" "-ffile-prefix-map=${CMAKE_SOURCE_DIR}/="
  "-ffile-prefix-map=${CMAKE_BINARY_DIR}=." "-ffile-prefix-map=${CMAKE_BINARY_DIR}/=")
add_compile_options(${ANDESITE_PREFIX_MAPS})

# Debuggers find the debug package's files by this.
add_link_options(LINKER:--build-id=sha1)

function(_andesite_subproject_name out)
  string(REGEX REPLACE "^andesite-" "" name "${PROJECT_NAME}")
  if(ANDESITE_EXTERNAL_NAME)
    set(name ${ANDESITE_EXTERNAL_NAME})
  endif()
  set(${out} "${name}" PARENT_SCOPE)
endfunction()

# The libraries and programs of a source folder and of those below it.
function(_andesite_host_targets out folder)
  set(found "")
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(NOT type STREQUAL UTILITY)
      list(APPEND found ${target})
    endif()
  endforeach()
  get_directory_property(children DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _andesite_host_targets(targets "${child}")
    list(APPEND found ${targets})
  endforeach()
  set(${out} "${found}" PARENT_SCOPE)
endfunction()

# andesite_add_library(<target> AS <name> [SHARED] [SOURCES ...] [HEADERS <dir>...])
#
# A library, known as andesite::<name> here and when installed. It is static unless SHARED is given,
# and header-only without SOURCES. The HEADERS folders are its public include path.
function(andesite_add_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg SHARED AS "SOURCES;HEADERS")
  set(scope PUBLIC)
  if(arg_SHARED)
    add_library(${target} SHARED ${arg_SOURCES})
  elseif(arg_SOURCES)
    add_library(${target} STATIC ${arg_SOURCES})
  else()
    add_library(${target} INTERFACE)
    set(scope INTERFACE)
  endif()
  add_library(andesite::${arg_AS} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${arg_AS})

  foreach(dir IN LISTS arg_HEADERS)
    cmake_path(ABSOLUTE_PATH dir)
    target_include_directories(${target} ${scope} "$<BUILD_INTERFACE:${dir}>")
    install(DIRECTORY "${dir}/" DESTINATION "${ANDESITE_INCLUDEDIR}" COMPONENT development)
  endforeach()

  _andesite_subproject_name(subproject)
  install(TARGETS ${target} EXPORT andesite-${subproject}
    LIBRARY DESTINATION "${ANDESITE_LIBDIR}" COMPONENT runtime NAMELINK_COMPONENT development
    ARCHIVE DESTINATION "${ANDESITE_LIBDIR}" COMPONENT development
    INCLUDES DESTINATION "${ANDESITE_INCLUDEDIR}")
endfunction()

# andesite_add_program(<target> AS <name> COMPONENT <install component> SOURCES ... [LIBRARIES ...])
#
# An installed program, known as andesite::<name>.
function(andesite_add_program target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "AS;COMPONENT" "SOURCES;LIBRARIES")
  add_executable(${target} ${arg_SOURCES})
  add_executable(andesite::${arg_AS} ALIAS ${target})
  target_link_libraries(${target} PRIVATE ${arg_LIBRARIES})
  set(folder "${ANDESITE_BINDIR}")
  if(arg_AS MATCHES "^detail::") # private, so kept off the user's path
    set(folder "${ANDESITE_TOOLDIR}")
  endif()
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${arg_AS} RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/${folder}")
  file(RELATIVE_PATH to_lib "/prefix/${folder}" "/prefix/${ANDESITE_LIBDIR}")
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${to_lib}")

  _andesite_subproject_name(subproject)
  install(TARGETS ${target} EXPORT andesite-${subproject}
    RUNTIME DESTINATION "${folder}" COMPONENT ${arg_COMPONENT})
endfunction()

# andesite_host_tool(<out> <program>)
#
# For a rule that runs an installed program: <out> is its COMMAND, and <out>_DEPENDS its DEPENDS.
# With ANDESITE_HOST_PREFIX, that is the host part's copy.
function(andesite_host_tool out program)
  set(depends ${program})
  if(ANDESITE_HOST_PREFIX)
    get_target_property(folder ${program} RUNTIME_OUTPUT_DIRECTORY)
    get_target_property(name ${program} NAME)
    file(RELATIVE_PATH folder "${CMAKE_BINARY_DIR}" "${folder}")
    set(program "${ANDESITE_HOST_PREFIX}/${folder}/${name}")
    if(NOT EXISTS "${program}")
      message(FATAL_ERROR "The host part in ${ANDESITE_HOST_PREFIX} has no ${folder}/${name}.")
    endif()
    # An unpacked file has its package's time stamp, so it can change without looking newer.
    set(depends "${program}" "${ANDESITE_SOURCE_ID_FILE}")
  endif()
  set(${out} "${program}" PARENT_SCOPE)
  set(${out}_DEPENDS "${depends}" PARENT_SCOPE)
endfunction()

# andesite_install_subproject([NEEDS <component>...] [PACKAGES <package>...] [MODULES <file>...])
#
# Makes this subproject a component of the package. NEEDS and PACKAGES are what its installed
# targets refer to, and so what find_package() has to load first. MODULES have functions for users.
function(andesite_install_subproject)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "NEEDS;PACKAGES;MODULES")
  _andesite_subproject_name(name)

  set(text "")
  foreach(package IN LISTS arg_PACKAGES)
    string(APPEND text "find_dependency(${package})\n")
  endforeach()
  foreach(component IN LISTS arg_NEEDS)
    string(APPEND text "include(\"\${CMAKE_CURRENT_LIST_DIR}/component-${component}.cmake\")\n")
  endforeach()
  string(APPEND text "include(\"\${CMAKE_CURRENT_LIST_DIR}/exports-${name}.cmake\")\n")
  foreach(module IN LISTS arg_MODULES)
    cmake_path(GET module FILENAME file)
    string(APPEND text "include(\"\${CMAKE_CURRENT_LIST_DIR}/${file}\")\n")
  endforeach()
  file(GENERATE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/component-${name}.cmake" CONTENT "${text}")

  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/component-${name}.cmake" ${arg_MODULES}
    DESTINATION "${ANDESITE_CMAKEDIR}" COMPONENT development)
  install(EXPORT andesite-${name} NAMESPACE andesite:: FILE exports-${name}.cmake
    DESTINATION "${ANDESITE_CMAKEDIR}" COMPONENT development)
endfunction()
