# The functions of an outside project, in the superbuild or alone. See docs/extending.md.
#
# A HIP source is compiled once for the host, and once for each target into a code object that is a
# file of its own. external/register_kernels.cpp brings the two together when the program starts.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/AndesiteExternalHip.cmake")

function(_andesite_refuse_call function name)
  string(JOIN "" reason ${ARGN})
  message(FATAL_ERROR "${function}(${name}): ${reason}.")
endfunction()

# Checks what cmake_parse_arguments() has left in the caller's scope.
function(_andesite_check_call function name required)
  if(NOT ANDESITE_EXTERNAL_NAME)
    _andesite_refuse_call(${function} ${name}
      "call project() and then find_package(andesite COMPONENTS external), in the top folder")
  elseif(DEFINED arg_UNPARSED_ARGUMENTS)
    list(GET arg_UNPARSED_ARGUMENTS 0 word)
    _andesite_refuse_call(${function} ${name} "unknown argument '${word}'")
  elseif("${arg_${required}}" STREQUAL "")
    _andesite_refuse_call(${function} ${name} "${required} is missing")
  endif()
  foreach(keyword TARGETS COVERS)
    if(keyword IN_LIST arg_KEYWORDS_MISSING_VALUES)
      _andesite_refuse_call(${function} ${name} "${keyword} is empty")
    endif()
  endforeach()
  # CMake's lists would drop or split these on their way, and the test would be another.
  foreach(word IN LISTS arg_COMMAND arg_ENVIRONMENT)
    if(word STREQUAL "" OR word MATCHES ";")
      _andesite_refuse_call(${function} ${name}
        "a word of COMMAND or ENVIRONMENT is empty or has a semicolon, so put that in a script")
    endif()
  endforeach()
endfunction()

# The build's AMD targets, or of those the ones whose processors a LIST has.
function(_andesite_external_targets out origin list)
  if(NOT list STREQUAL "")
    andesite_parse_targets(processors "${origin}" "${list}")
    list(TRANSFORM processors REPLACE ":.*" "")
  endif()
  set(targets "")
  foreach(target IN LISTS ANDESITE_GPU_TARGETS)
    andesite_target_property(vendor ${target} vendor)
    string(REGEX REPLACE ":.*" "" processor ${target})
    if(vendor STREQUAL amd AND (list STREQUAL "" OR processor IN_LIST processors))
      list(APPEND targets ${target})
    endif()
  endforeach()
  set(${out} "${targets}" PARENT_SCOPE)
endfunction()

# The include folders and definitions of a library or program, as flags for its HIP sources.
function(_andesite_flags_of out binary)
  set(flags "")
  set(properties INCLUDE_DIRECTORIES COMPILE_DEFINITIONS)
  set(options -I -D)
  foreach(property option IN ZIP_LISTS properties options)
    set(values "$<REMOVE_DUPLICATES:$<TARGET_PROPERTY:${binary},${property}>>")
    list(APPEND flags "$<$<BOOL:${values}>:${option}$<JOIN:${values},$<SEMICOLON>${option}>>")
  endforeach()
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

# Where clang would embed a fat binary, the object gets the name of its code objects.
function(_andesite_compile_host_side binary source name)
  set(relative "${binary}-kernels/${name}") # for ccache, which would take a whole path for a flag's text
  set(stem "${CMAKE_CURRENT_BINARY_DIR}/${relative}")
  file(CONFIGURE OUTPUT "${stem}.name" CONTENT "${name}.co\n")
  _andesite_hip_host_command(command)
  add_custom_command(OUTPUT "${stem}.o"
    COMMAND ${ANDESITE_COMPILER_LAUNCHER} ${command} ${ARGN}
      -Xclang -fcuda-include-gpubinary -Xclang "${relative}.name"
      -MD -MF "${relative}.d" -MT "${relative}.o" -c "${source}" -o "${relative}.plain.o"
    COMMAND "${CMAKE_OBJCOPY}" --redefine-sym __hipRegisterFatBinary=andesite_register_kernels
      "${stem}.plain.o" "${stem}.o"
    DEPENDS "${source}" DEPFILE "${stem}.d"
    JOB_POOL ${CMAKE_JOB_POOL_COMPILE} COMMENT "Building the host side ${relative}.o"
    VERBATIM COMMAND_EXPAND_LISTS)
  target_sources(${binary} PRIVATE "${stem}.o")
endfunction()

function(_andesite_check_kernel_owner binary)
  if(NOT TARGET ${binary})
    _andesite_refuse_call(andesite_add_kernels ${binary} "there is no such library or program")
  elseif(NOT CMAKE_CXX_COMPILER_LOADED)
    _andesite_refuse_call(andesite_add_kernels ${binary} "it needs CXX among the project's LANGUAGES")
  endif()
  get_target_property(type ${binary} TYPE)
  get_target_property(folder ${binary} SOURCE_DIR)
  if(NOT type MATCHES "^(EXECUTABLE|SHARED_LIBRARY|MODULE_LIBRARY)$")
    _andesite_refuse_call(andesite_add_kernels ${binary}
      "kernels are found by the path of their shared library or program, and this is a ${type}")
  elseif(NOT folder STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    _andesite_refuse_call(andesite_add_kernels ${binary} "call it in ${folder}, which makes the target")
  elseif(TARGET ${binary}-kernels)
    _andesite_refuse_call(andesite_add_kernels ${binary} "it has kernels already, so name all in one call")
  endif()
endfunction()

function(_andesite_warn_of_uncovered binary)
  get_property(is_covered TARGET ${binary} PROPERTY ANDESITE_IS_COVERED)
  if(NOT is_covered)
    message(WARNING "No quick test COVERS ${binary}, so its kernels can ship without having run.")
  endif()
endfunction()

# andesite_add_kernels(<shared library or program> SOURCES <file>... [TARGETS <LIST>] [FLAGS ...])
function(andesite_add_kernels binary)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;TARGETS;FLAGS")
  _andesite_check_call(andesite_add_kernels ${binary} SOURCES)
  _andesite_check_kernel_owner(${binary})
  _andesite_external_targets(targets "andesite_add_kernels(${binary})" "${arg_TARGETS}")
  _andesite_link_hip(${binary})
  _andesite_choose_hip_headers(are_rocms flags)
  _andesite_flags_of(own_flags ${binary})
  list(APPEND flags ${own_flags} ${ANDESITE_PREFIX_MAPS} ${arg_FLAGS})
  set(with_rocm "")
  if(are_rocms)
    set(with_rocm WITH_ROCM)
  endif()

  set(sources "")
  set(names "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    file(RELATIVE_PATH name "${CMAKE_CURRENT_SOURCE_DIR}" "${source}")
    cmake_path(REMOVE_EXTENSION name LAST_ONLY)
    string(MAKE_C_IDENTIFIER "${name}" name)
    if(name IN_LIST names)
      _andesite_refuse_call(andesite_add_kernels ${binary} "two sources would both make ${name}.co")
    endif()
    # Objects that are linked together need identities of their own, which must not be their paths.
    _andesite_compile_host_side(${binary} "${source}" ${name} ${flags} -cuid=${binary}.${name})
    list(APPEND sources "${source}")
    list(APPEND names ${name})
  endforeach()

  set(home "${ANDESITE_LIBDIR}/andesite-kernels/${binary}")
  file(GLOB_RECURSE stale "${CMAKE_BINARY_DIR}/${home}/*")
  set(outputs "")
  foreach(target IN LISTS targets)
    andesite_target_slug(slug ${target})
    set(folder "${CMAKE_BINARY_DIR}/${home}/${slug}")
    set(files "${folder}/target.txt")
    file(CONFIGURE OUTPUT "${files}" CONTENT "${target}\n")
    foreach(source name IN ZIP_LISTS sources names)
      andesite_compile_device("${folder}/${name}.co" TARGET ${target} SOURCE "${source}"
        FLAGS ${flags} -cuid=${binary}.${name} ${with_rocm})
      list(APPEND files "${folder}/${name}.co")
    endforeach()
    install(FILES ${files} DESTINATION "${home}/${slug}"
      COMPONENT external-${ANDESITE_EXTERNAL_NAME}-device-${slug})
    list(APPEND outputs ${files})
  endforeach()
  # What has left the lists would go out of date, and still be loaded.
  list(REMOVE_ITEM stale "" ${outputs})
  if(stale)
    file(REMOVE ${stale})
  endif()
  add_custom_target(${binary}-kernels ALL DEPENDS ${outputs})
  add_dependencies(${binary} ${binary}-kernels)

  set(loader "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/external/register_kernels.cpp")
  target_sources(${binary} PRIVATE "${loader}")
  set_target_properties(${binary} PROPERTIES ANDESITE_KERNELS "${CMAKE_BINARY_DIR}/${home}")
  set(way "$<PATH:RELATIVE_PATH,$<TARGET_PROPERTY:ANDESITE_KERNELS>,$<TARGET_FILE_DIR:$<TARGET_PROPERTY:NAME>>>")
  set_source_files_properties("${loader}" PROPERTIES COMPILE_DEFINITIONS "ANDESITE_KERNELS=\"${way}\"")
  set_property(TARGET ${binary} APPEND PROPERTY LINK_LIBRARIES ${CMAKE_DL_LIBS})

  get_target_property(type ${binary} TYPE)
  if(BUILD_TESTING AND NOT type STREQUAL EXECUTABLE)
    cmake_language(EVAL CODE
      "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]] CALL _andesite_warn_of_uncovered ${binary})")
  endif()
endfunction()

# In the superbuild, a test's program goes where the package of tests will have it.
function(_andesite_package_test_program program folder component)
  get_property(is_packaged TARGET ${program} PROPERTY ANDESITE_IS_PACKAGED)
  if(NOT is_packaged)
    file(RELATIVE_PATH to_lib "/prefix/${folder}" "/prefix/${ANDESITE_LIBDIR}")
    set_target_properties(${program} PROPERTIES ANDESITE_IS_PACKAGED ON
      RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/${folder}" INSTALL_RPATH "$ORIGIN/${to_lib}")
    install(TARGETS ${program} RUNTIME DESTINATION "${folder}" COMPONENT ${component})
  endif()
endfunction()

# andesite_add_kernel_test(<name> COMMAND <program> [<argument>...] [COVERS <library>...]
#                          [TIER <tier>] [TARGETS <LIST>] [ENVIRONMENT <variable>=<value>...]
#                          [UNCHECKED] [SIMULATOR_OPTIONS ...])
function(andesite_add_kernel_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg UNCHECKED TIER "COMMAND;COVERS;TARGETS;ENVIRONMENT;SIMULATOR_OPTIONS")
  _andesite_check_call(andesite_add_kernel_test ${name} COMMAND)
  if(NOT BUILD_TESTING)
    return()
  endif()
  get_property(names GLOBAL PROPERTY andesite.tests.${ANDESITE_EXTERNAL_NAME})
  if(NOT name MATCHES "^[A-Za-z0-9_.+-]+$")
    _andesite_refuse_call(andesite_add_kernel_test ${name} "a name has letters, digits and _.+- alone")
  elseif(name IN_LIST names)
    _andesite_refuse_call(andesite_add_kernel_test ${name} "there is a test of that name already")
  elseif(arg_SIMULATOR_OPTIONS MATCHES "(^|;)--stats")
    _andesite_refuse_call(andesite_add_kernel_test ${name} "--stats is taken, to see which kernels ran")
  endif()
  set_property(GLOBAL APPEND PROPERTY andesite.tests.${ANDESITE_EXTERNAL_NAME} ${name})

  set(folder "${ANDESITE_TESTDIR}/external/${ANDESITE_EXTERNAL_NAME}")
  set(component external-${ANDESITE_EXTERNAL_NAME}-tests)
  set(judge "${CMAKE_BINARY_DIR}/${folder}/judge_launches.py")
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/external/judge_launches.py" "${judge}" COPYONLY)
  if(NOT names AND NOT ANDESITE_EXTERNAL_ALONE)
    install(FILES "${judge}" DESTINATION "${folder}" COMPONENT ${component})
  endif()

  list(POP_FRONT arg_COMMAND program)
  if(TARGET "${program}")
    get_target_property(is_imported ${program} IMPORTED)
    if(NOT is_imported AND NOT ANDESITE_EXTERNAL_ALONE)
      _andesite_package_test_program(${program} "${folder}" ${component})
    endif()
    set(program "$<TARGET_FILE:${program}>")
  endif()

  set(covered "")
  foreach(binary IN LISTS arg_COVERS)
    if(NOT TARGET ${binary}-kernels)
      _andesite_refuse_call(andesite_add_kernel_test ${name}
        "it COVERS ${binary}, for which andesite_add_kernels() has not been called")
    endif()
    if(NOT arg_TIER OR arg_TIER STREQUAL quick)
      set_property(TARGET ${binary} PROPERTY ANDESITE_IS_COVERED ON)
    endif()
    get_target_property(kernels ${binary} ANDESITE_KERNELS)
    list(APPEND covered "${kernels}/@slug@")
  endforeach()

  set(unchecked "")
  if(arg_UNCHECKED)
    set(unchecked UNCHECKED)
  endif()
  _andesite_external_targets(targets "andesite_add_kernel_test(${name})" "${arg_TARGETS}")
  andesite_add_gpu_test(${name} COMMAND "${program}" ${arg_COMMAND} TIER "${arg_TIER}" TARGETS ${targets}
    ENVIRONMENT ${arg_ENVIRONMENT} ${unchecked} SIMULATOR_OPTIONS ${arg_SIMULATOR_OPTIONS}
    JUDGE python3 "${judge}" ${covered} --)
endfunction()
