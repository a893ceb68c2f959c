find_path(ANDESITE_CUB_INCLUDE_DIR cub/version.cuh HINTS ${CUDAToolkit_INCLUDE_DIRS}
  PATH_SUFFIXES cccl DOC "CUB, the peer of the primitives' benchmark")
if(NOT ANDESITE_CUB_INCLUDE_DIR)
  message(STATUS "Left out: primitives_benchmark. Install CUB.")
  return()
endif()

add_executable(primitives_benchmark main.cpp ../stopwatch.cpp)
target_link_libraries(primitives_benchmark PRIVATE andesite::andesite
  CUDA::cublas CUDA::cudart andesite-fmt nlohmann_json::nlohmann_json)

andesite_device_command(nvcc sm_90a LIBRARIES andesite::primitives andesite::andesite)
# nvcc finds CUB by itself, but clang-tidy does not.
list(APPEND nvcc "-I${ANDESITE_CUB_INCLUDE_DIR}")
foreach(rows IN ITEMS select_rows sort_rows sum_rows)
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/${rows}.cu")
  set(object "${CMAKE_CURRENT_BINARY_DIR}/${rows}.o")
  add_custom_command(OUTPUT "${object}"
    COMMAND ${ANDESITE_COMPILER_LAUNCHER} ${nvcc} -Xcompiler=-fPIC -MD -MF "${object}.d"
      -c "${source}" -o "${object}"
    DEPENDS "${source}" DEPFILE "${object}.d"
    JOB_POOL ${CMAKE_JOB_POOL_COMPILE} COMMENT "Building ${rows} for sm_90a"
    VERBATIM COMMAND_EXPAND_LISTS)
  target_sources(primitives_benchmark PRIVATE "${object}")
endforeach()
