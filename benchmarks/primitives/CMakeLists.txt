find_path(ANDESITE_CUB_INCLUDE_DIR cub/version.cuh HINTS ${CUDAToolkit_INCLUDE_DIRS}
  PATH_SUFFIXES cccl DOC "CUB, the peer of the primitives' benchmark")
if(NOT ANDESITE_CUB_INCLUDE_DIR)
  message(STATUS "Left out: primitives_benchmark. Install CUB.")
  return()
endif()

add_executable(primitives_benchmark main.cpp trial.cpp ../stopwatch.cpp)
target_link_libraries(primitives_benchmark PRIVATE andesite::andesite
  CUDA::cublas CUDA::cudart andesite-fmt nlohmann_json::nlohmann_json)

andesite_device_command(nvcc sm_90a LIBRARIES andesite::primitives andesite::andesite)
# nvcc finds CUB by itself, but clang-tidy does not.
list(APPEND nvcc "-I${ANDESITE_CUB_INCLUDE_DIR}")
# Both sides' calls are those that the Python package's benchmark compiles.
set(calls "${PROJECT_SOURCE_DIR}/projects/python/src/andesite/benchmark")
set(object "${CMAKE_CURRENT_BINARY_DIR}/primitives.o")
add_custom_command(OUTPUT "${object}"
  COMMAND ${ANDESITE_COMPILER_LAUNCHER} ${nvcc} -Xcompiler=-fPIC -MD -MF "${object}.d"
    -c "${calls}/primitives.cu" -o "${object}"
  DEPENDS "${calls}/primitives.cu" DEPFILE "${object}.d"
  JOB_POOL ${CMAKE_JOB_POOL_COMPILE} COMMENT "Building the raced primitives for sm_90a"
  VERBATIM COMMAND_EXPAND_LISTS)
target_sources(primitives_benchmark PRIVATE "${object}")
target_include_directories(primitives_benchmark PRIVATE "${calls}")
