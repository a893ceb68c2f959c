# Compiling device code into code objects: clang for AMD targets, nvcc for Hopper.
#
# Device compiles are custom commands, so neither the host's flags nor the build type reach them.
set(ANDESITE_HIP_FLAGS "" CACHE STRING "More flags for device compiles with clang")
set(ANDESITE_CUDA_FLAGS "" CACHE STRING "More flags for device compiles with nvcc")

# These two functions are the one home of the kernels' flags: the library's JIT gets its own from them.
function(andesite_hip_flags out target is_generic)
  # Version 6 would need ROCm 6.3, so only generic targets, which have no other, get it.
  set(version 5)
  if(is_generic)
    set(version 6)
  endif()
  # Without -fuse-cuid=none a code object would depend on the path of its source.
  set(${out} -x hip -std=c++20 -O3 -Wall -Wextra -nogpuinc -nogpulib
    --offload-device-only --no-gpu-bundle-output --offload-arch=${target}
    -mcode-object-version=${version} -fuse-cuid=none PARENT_SCOPE)
endfunction()

function(andesite_cuda_flags out target)
  string(REPLACE sm_ compute_ virtual ${target})
  set(${out} -x cu -std=c++20 -O3 --expt-relaxed-constexpr -gencode=arch=${virtual},code=${target}
    PARENT_SCOPE)
endfunction()

# Takes an installed ROCm's compiler if it suits these targets, and says so either way.
function(_andesite_prefer_rocm)
  list(REMOVE_DUPLICATES ARGN)
  andesite_amd_targets(targets ${ARGN})
  execute_process(
    COMMAND "${Python3_EXECUTABLE}" -B "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/rocm_compiler.py" ${targets}
    OUTPUT_VARIABLE compiler ERROR_VARIABLE objection
    OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_STRIP_TRAILING_WHITESPACE)
  if(compiler)
    message(STATUS "ROCm: Using ${compiler}")
    set(ANDESITE_HIP_COMPILER "${compiler}" CACHE FILEPATH "The clang++ for AMD targets" FORCE)
  elseif(objection)
    message(STATUS "ROCm: ${objection}")
  endif()
endfunction()

# _andesite_find_hip_compiler(<what needs it> <target>...)
function(_andesite_find_hip_compiler purpose)
  if(NOT ANDESITE_HIP_COMPILER)
    _andesite_prefer_rocm(${ARGN})
  endif()
  find_program(ANDESITE_HIP_COMPILER NAMES clang++-22 clang++ DOC "The clang++ for AMD targets")
  if(NOT ANDESITE_HIP_COMPILER)
    message(FATAL_ERROR
      "${purpose} needs clang and lld 22. Install clang-22 and lld-22, or set ANDESITE_HIP_COMPILER.")
  endif()
endfunction()

function(_andesite_hip_command out target)
  _andesite_find_hip_compiler(${target} ${target} ${ANDESITE_GPU_TARGETS})
  andesite_target_property(is_generic ${target} is_generic)
  andesite_hip_flags(flags ${target} "${is_generic}")
  separate_arguments(more UNIX_COMMAND "${ANDESITE_HIP_FLAGS}")
  set(${out} "${ANDESITE_HIP_COMPILER}" ${flags} ${more} PARENT_SCOPE)
endfunction()

function(_andesite_cuda_command out target)
  find_program(ANDESITE_CUDA_COMPILER nvcc
    PATHS ENV CUDA_PATH ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES bin DOC "The nvcc for Hopper")
  if(NOT ANDESITE_CUDA_COMPILER)
    message(FATAL_ERROR "${target} needs nvcc. Install CUDA 12 or later, or set ANDESITE_CUDA_COMPILER.")
  endif()
  andesite_cuda_flags(flags ${target})
  separate_arguments(more UNIX_COMMAND "${ANDESITE_CUDA_FLAGS}")
  set(${out} "${ANDESITE_CUDA_COMPILER}" ${flags} ${more} PARENT_SCOPE)
endfunction()

# Stops at configure time, by name, if the compiler cannot build the target.
function(_andesite_probe_compiler target)
  string(MD5 key "${ARGN}")
  if(DEFINED CACHE{ANDESITE_PROBED_${key}})
    return()
  endif()
  set(probe "${CMAKE_BINARY_DIR}/CMakeFiles/andesite-probe")
  file(WRITE "${probe}.hip" "extern \"C\" __attribute__((global)) void probe() {}\n")
  execute_process(COMMAND ${ARGN} "${probe}.hip" -o "${probe}.co"
    RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR
      "${ARGV1} cannot build ${target}. The tested compilers are clang 22, with lld 22, and nvcc 13. "
      "It said:\n${status}: ${log}")
  endif()
  set(ANDESITE_PROBED_${key} ${target} CACHE INTERNAL "")
endfunction()

# andesite_device_command(<out> <target> [LIBRARIES ...])
#
# The compiler and flags for a target, with the include paths of LIBRARIES. It has generator
# expressions, so use it with COMMAND_EXPAND_LISTS.
function(andesite_device_command out target)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" LIBRARIES)
  andesite_target_property(vendor ${target} vendor)
  if(vendor STREQUAL amd)
    _andesite_hip_command(command ${target})
    _andesite_probe_compiler(${target} ${command} -c)
    andesite_instrument_device_command(command ${target})
  else()
    _andesite_cuda_command(command ${target})
    _andesite_probe_compiler(${target} ${command} -cubin)
  endif()
  if(arg_LIBRARIES)
    list(TRANSFORM arg_LIBRARIES REPLACE "(.+)" "$<TARGET_PROPERTY:\\1,INTERFACE_INCLUDE_DIRECTORIES>")
    list(JOIN arg_LIBRARIES "$<SEMICOLON>" folders)
    list(APPEND command "-I$<JOIN:$<REMOVE_DUPLICATES:${folders}>,$<SEMICOLON>-I>")
  endif()
  set(${out} "${command}" PARENT_SCOPE)
endfunction()

# andesite_compile_device(<output> TARGET <target> SOURCE <file> [LIBRARIES ...] [FLAGS ...] [WITH_ROCM])
#
# The rule for one code object. WITH_ROCM gives it HIP's device headers and libraries.
function(andesite_compile_device output)
  cmake_parse_arguments(PARSE_ARGV 1 arg WITH_ROCM "TARGET;SOURCE" "LIBRARIES;FLAGS")
  cmake_path(ABSOLUTE_PATH arg_SOURCE)
  andesite_device_command(command ${arg_TARGET} LIBRARIES ${arg_LIBRARIES})
  if(arg_WITH_ROCM)
    list(REMOVE_ITEM command -nogpuinc)
    if(NOT ANDESITE_DEVICE_ASAN_RUNTIME IN_LIST command) # which is there because ROCm's does not link
      list(REMOVE_ITEM command -nogpulib)
    endif()
  endif()
  if(arg_FLAGS MATCHES "(^|;)-cuid=")
    list(REMOVE_ITEM command -fuse-cuid=none)
  endif()
  list(APPEND command ${arg_FLAGS})

  # Headers are found by a pass of their own: clang ignores -MD in device-only mode, and ccache does
  # not restore a dependency file that is asked for in any other way.
  file(RELATIVE_PATH name "${CMAKE_BINARY_DIR}" "${output}")
  set(depfile "${CMAKE_BINARY_DIR}/CMakeFiles/device-deps/${name}.d")
  string(REPLACE " " "\\ " rule_name "${output}")
  andesite_target_property(vendor ${arg_TARGET} vendor)
  if(vendor STREQUAL amd)
    set(scan -E -o /dev/null -Wno-unused-command-line-argument
      -Xclang -dependency-file -Xclang "${depfile}" -Xclang -MT -Xclang "${rule_name}")
    set(compile -c)
  else()
    set(scan -M -MF "${depfile}" -MT "${rule_name}")
    set(compile -cubin -c)
  endif()

  foreach(file "${output}" "${depfile}")
    cmake_path(GET file PARENT_PATH folder)
    file(MAKE_DIRECTORY "${folder}")
  endforeach()
  add_custom_command(OUTPUT "${output}"
    COMMAND ${command} ${scan} "${arg_SOURCE}"
    COMMAND ${ANDESITE_COMPILER_LAUNCHER} ${command} ${compile} "${arg_SOURCE}" -o "${output}"
    DEPENDS "${arg_SOURCE}" DEPFILE "${depfile}" WORKING_DIRECTORY "${CMAKE_BINARY_DIR}"
    JOB_POOL ${CMAKE_JOB_POOL_COMPILE} COMMENT "Building device object ${name}" VERBATIM COMMAND_EXPAND_LISTS)
endfunction()

# andesite_add_code_objects(<name> SOURCE <file> [TARGETS ...] [LIBRARIES ...] [FLAGS ...])
#
# Kernels for tests: builds SOURCE into <folder of the test programs>/<name>/<slug>.co for each
# target, by default those of this build.
function(andesite_add_code_objects name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" SOURCE "TARGETS;LIBRARIES;FLAGS")
  if(NOT DEFINED arg_TARGETS AND NOT TARGETS IN_LIST arg_KEYWORDS_MISSING_VALUES)
    set(arg_TARGETS ${ANDESITE_GPU_TARGETS})
  endif()
  set(outputs "")
  foreach(target IN LISTS arg_TARGETS)
    andesite_target_slug(slug ${target})
    set(output "${CMAKE_BINARY_DIR}/${ANDESITE_TESTDIR}/${name}/${slug}.co")
    andesite_compile_device("${output}" TARGET ${target} SOURCE "${arg_SOURCE}"
      LIBRARIES ${arg_LIBRARIES} FLAGS ${arg_FLAGS})
    list(APPEND outputs "${output}")
    if(target IN_LIST ANDESITE_GPU_TARGETS)
      install(FILES "${output}" DESTINATION "${ANDESITE_TESTDIR}/${name}" COMPONENT tests-${slug})
    endif()
  endforeach()
  add_custom_target(${name} ALL DEPENDS ${outputs})
endfunction()
