# HIP's headers and runtime, for an outside project. What the machine lacks has a substitute, so that
# a runner with clang alone can build and simulate.
#
#   hip_runtime.h      HIP's own, if the compiler can read it; else external/kernels
#   hip_runtime_api.h  HIP's own, if there is one; else external/api
#   libamdhip64        HIP's own, if there is one; else the simulator's, to link against
include_guard(GLOBAL)

function(_andesite_find_hip)
  if(ANDESITE_PORTABLE) # the machine has no part in such a build
    return()
  endif()
  set(roots "$ENV{ROCM_PATH}" /opt/rocm)
  find_path(ANDESITE_HIP_INCLUDE_DIR hip/hip_runtime_api.h HINTS ${roots} PATH_SUFFIXES include)
  find_library(ANDESITE_HIP_LIBRARY amdhip64 HINTS ${roots} PATH_SUFFIXES lib DOC "HIP's runtime")
endfunction()

# Gives a library or program, and those of this build that link it, HIP's host interface.
function(_andesite_link_hip binary)
  _andesite_find_hip()
  set(headers "${ANDESITE_HIP_INCLUDE_DIR}")
  # With the system's folder, a compiler that has a sysroot would get another C library's headers too.
  if(NOT headers OR (headers STREQUAL /usr/include AND NOT headers IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES))
    set(headers "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/external/api")
  endif()
  if(NOT headers IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
    target_include_directories(${binary} PUBLIC "$<BUILD_INTERFACE:${headers}>")
  endif()
  target_compile_definitions(${binary} PUBLIC __HIP_PLATFORM_AMD__=)

  if(ANDESITE_HIP_LIBRARY)
    set(library "${ANDESITE_HIP_LIBRARY}")
  elseif(TARGET andesite-sim-hip)
    set(library andesite-sim-hip)
  elseif(EXISTS "${ANDESITE_STAND_IN}")
    set(library "${ANDESITE_STAND_IN}")
  else()
    message(FATAL_ERROR "${binary} needs HIP's runtime or the simulator to link against. "
      "Set ROCM_PATH or ANDESITE_HIP_LIBRARY, or add the simulator.")
  endif()
  # The runtime may be for a later C library than the compiler's.
  target_link_options(${binary} PUBLIC "$<BUILD_INTERFACE:LINKER:--allow-shlib-undefined>")
  # Not target_link_libraries(), which would force its keywords on the project.
  foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
    set_property(TARGET ${binary} APPEND PROPERTY ${property} "$<BUILD_INTERFACE:${library}>")
  endforeach()
endfunction()

function(_andesite_hip_host_command out)
  _andesite_find_hip_compiler("HIP code" ${ANDESITE_GPU_TARGETS})
  separate_arguments(more UNIX_COMMAND "${ANDESITE_HIP_FLAGS}")
  set(${out} "${ANDESITE_HIP_COMPILER}" -x hip -std=c++20 -O3 -Wall -Wextra -fPIC -nogpulib
    --offload-host-only ${more} PARENT_SCOPE)
endfunction()

# Sets <out> to whether the compiler can read HIP's own hip_runtime.h, and <flags_out> to what leads it
# to that or to the substitute. No target has a part in this, so that the host side is the same for all.
function(_andesite_choose_hip_headers out flags_out)
  set(flags "")
  if(ANDESITE_HIP_INCLUDE_DIR AND NOT ANDESITE_HIP_INCLUDE_DIR STREQUAL /usr/include)
    set(flags "-isystem${ANDESITE_HIP_INCLUDE_DIR}") # clang itself puts ROCm's after the system's
  endif()
  _andesite_hip_host_command(command)
  string(MD5 key "${command} ${ANDESITE_HIP_INCLUDE_DIR}")
  if(NOT DEFINED CACHE{ANDESITE_HIP_HEADERS_${key}})
    set(probe "${CMAKE_BINARY_DIR}/CMakeFiles/andesite-hip-headers-probe")
    file(WRITE "${probe}.hip" "#include <hip/hip_runtime.h>\n")
    set(status 1)
    if(ANDESITE_HIP_INCLUDE_DIR)
      execute_process(COMMAND ${command} ${flags} -fsyntax-only -Wfatal-errors "${probe}.hip"
        RESULT_VARIABLE status OUTPUT_FILE "${probe}.log" ERROR_FILE "${probe}.log")
    endif()
    string(COMPARE EQUAL "${status}" 0 works)
    set(ANDESITE_HIP_HEADERS_${key} ${works} CACHE INTERNAL "")
    if(NOT works)
      message(STATUS "ROCm: ${ANDESITE_HIP_COMPILER} has no hip_runtime.h that it can read, so kernels get a small one")
    endif()
  endif()
  if(NOT ANDESITE_HIP_HEADERS_${key})
    # clang's wrappers of the standard headers use __device__, so this header comes first.
    set(flags -nogpuinc "-I${CMAKE_CURRENT_FUNCTION_LIST_DIR}/external/kernels" --include=hip/hip_runtime.h)
  endif()
  set(${out} ${ANDESITE_HIP_HEADERS_${key}} PARENT_SCOPE)
  set(${flags_out} "${flags}" PARENT_SCOPE)
endfunction()
