# Which GPUs to build for. Sets ANDESITE_GPU_TARGETS to their canonical ids, and answers questions
# about them from the target table.
set(GPU_TARGETS "" CACHE STRING "GPU targets and families to build for; empty for the GPUs present")
option(ANDESITE_HOST_ONLY "Build for no GPU target: only the host part" OFF)

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  "${ANDESITE_TARGETS_DIR}/targets.json" "${ANDESITE_TARGETS_DIR}/andesite_targets.py")

# andesite_parse_targets(<out> <origin> [<parser option>] <list>)
#
# Stops with the parser's message on a bad list. <origin> says where the list came from. With
# SANITIZED, the list is read by the rules of ANDESITE_SANITIZER.
function(andesite_parse_targets out origin)
  # The list is the user's text, and so is never read as an option.
  math(EXPR last "${ARGC} - 1")
  string(REPLACE ";" "," text "${ARGV${last}}")
  math(EXPR count "${ARGC} - 3")
  list(SUBLIST ARGN 0 ${count} options)
  cmake_parse_arguments(arg "--slugs;--native-or-nothing;SANITIZED" "" "" ${options})
  set(arguments "")
  foreach(option --slugs --native-or-nothing)
    if(arg_${option})
      list(APPEND arguments ${option})
    endif()
  endforeach()
  if(arg_SANITIZED AND ANDESITE_SANITIZER)
    list(APPEND arguments --sanitizer ${ANDESITE_SANITIZER})
  endif()
  if(NOT text STREQUAL "")
    string(REPLACE "\\," "," text "${text}") # of an escaped semicolon
    list(APPEND arguments -- "${text}")
  endif()

  execute_process(
    COMMAND "${Python3_EXECUTABLE}" -B "${ANDESITE_TARGETS_DIR}/andesite_targets.py" ${arguments}
    RESULT_VARIABLE status OUTPUT_VARIABLE lines ERROR_VARIABLE error
    OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_STRIP_TRAILING_WHITESPACE)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${origin}: ${error}")
  endif()
  string(REPLACE "\n" ";" lines "${lines}")
  set(${out} "${lines}" PARENT_SCOPE)
endfunction()

function(_andesite_choose_targets out)
  if(ANDESITE_HOST_ONLY)
    set(${out} "" PARENT_SCOPE)
    return()
  endif()
  foreach(variable GPU_TARGETS AMDGPU_TARGETS CMAKE_HIP_ARCHITECTURES)
    if(NOT "${${variable}}" STREQUAL "")
      andesite_parse_targets(targets ${variable} SANITIZED "${${variable}}")
      set(${out} "${targets}" PARENT_SCOPE)
      return()
    endif()
  endforeach()

  andesite_parse_targets(targets "The GPUs of this machine" SANITIZED --native-or-nothing "")
  if(NOT targets AND ANDESITE_SANITIZER STREQUAL ASAN)
    andesite_parse_targets(targets GPU_TARGETS SANITIZED all)
    message(NOTICE "No GPU with device ASAN was found and GPU_TARGETS is not set: building for ${targets}.")
  elseif(NOT targets)
    set(targets gfx942)
    message(NOTICE "No GPU was found and GPU_TARGETS is not set: building for ${targets}.")
  endif()
  set(${out} "${targets}" PARENT_SCOPE)
endfunction()

# Keeps each processor's row, its architecture's row and each chosen target's slug in properties.
function(_andesite_index_targets)
  file(READ "${ANDESITE_TARGETS_DIR}/targets.json" table)
  string(JSON architectures GET "${table}" architectures)
  string(JSON rows GET "${table}" processors)
  string(JSON count LENGTH "${rows}")
  math(EXPR last "${count} - 1")
  foreach(index RANGE ${last})
    string(JSON row GET "${rows}" ${index})
    string(JSON name GET "${row}" name)
    string(JSON generic GET "${row}" generic)
    string(JSON architecture GET "${row}" architecture)
    string(JSON inherited GET "${architectures}" ${architecture})
    set_property(GLOBAL PROPERTY "andesite.row.${name}" "${row}")
    set_property(GLOBAL PROPERTY "andesite.inherited.${name}" "${inherited}")
    set_property(GLOBAL APPEND PROPERTY "andesite.members.${generic}" ${name})
  endforeach()

  if(ANDESITE_GPU_TARGETS)
    andesite_parse_targets(slugs GPU_TARGETS --slugs "${ANDESITE_GPU_TARGETS}")
  endif()
  foreach(target slug IN ZIP_LISTS ANDESITE_GPU_TARGETS slugs)
    set_property(GLOBAL PROPERTY "andesite.slug.${target}" ${slug})
  endforeach()
endfunction()

# andesite_target_slug(<out> <target>)
#
# The spelling of a target for file, test and package names: gfx942-xnack-on for gfx942:xnack+.
function(andesite_target_slug out target)
  get_property(slug GLOBAL PROPERTY "andesite.slug.${target}")
  if(NOT slug)
    andesite_parse_targets(slug "${target}" --slugs "${target}")
    set_property(GLOBAL PROPERTY "andesite.slug.${target}" ${slug})
  endif()
  set(${out} ${slug} PARENT_SCOPE)
endfunction()

# andesite_target_property(<out> <target> <key>)
#
# A value from targets.json, or a false one if the target's rows do not have the key.
function(andesite_target_property out target key)
  string(REGEX REPLACE ":.*" "" processor "${target}")
  foreach(kind row inherited)
    get_property(row GLOBAL PROPERTY "andesite.${kind}.${processor}")
    string(JSON value ERROR_VARIABLE missing GET "${row}" ${key})
    if(NOT missing)
      break()
    endif()
  endforeach()
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

# andesite_amd_targets(<out> [<target>...])
#
# Those of the targets that are AMD's, and so run on the simulator.
function(andesite_amd_targets out)
  set(found "")
  foreach(target IN LISTS ARGN)
    andesite_target_property(vendor ${target} vendor)
    if(vendor STREQUAL amd)
      list(APPEND found ${target})
    endif()
  endforeach()
  set(${out} "${found}" PARENT_SCOPE)
endfunction()

# andesite_target_device(<out> <target>)
#
# A device that runs the target's code: itself, or for a generic target its first member.
function(andesite_target_device out target)
  string(REGEX MATCH "^([^:]*)(.*)$" _ "${target}")
  get_property(members GLOBAL PROPERTY "andesite.members.${CMAKE_MATCH_1}")
  if(members)
    list(GET members 0 member)
    set(target "${member}${CMAKE_MATCH_2}")
  endif()
  set(${out} "${target}" PARENT_SCOPE)
endfunction()

_andesite_choose_targets(ANDESITE_GPU_TARGETS)
set(ANDESITE_CHOSEN_TARGETS "${ANDESITE_GPU_TARGETS}" CACHE INTERNAL "For tools that read the cache")
_andesite_index_targets()
message(STATUS "GPU targets: ${ANDESITE_GPU_TARGETS}")
