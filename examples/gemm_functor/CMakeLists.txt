# GEMM with a functor, from an installed package. For AMD GPUs:
#
#   cmake -S examples/gemm_functor -B build-example -G Ninja -DCMAKE_PREFIX_PATH=PREFIX \
#       -DCMAKE_CXX_COMPILER=clang++-22 -DGPU_TARGETS='gfx942;gfx1201'
#   cmake --build build-example
#   PREFIX/bin/andesite-sim --target gfx942 -- build-example/scores
#
# For Hopper, leave the C++ compiler as it is, and set -DGPU_TARGETS=sm_90a.
cmake_minimum_required(VERSION 3.25)
project(andesite-gemm-functor-example LANGUAGES CXX)
if(GPU_TARGETS MATCHES sm_)
  enable_language(CUDA)
endif()

find_package(andesite REQUIRED COMPONENTS gemm_functor)

add_executable(scores)
andesite_device_sources(scores SOURCES scores.hip)
target_link_libraries(scores PRIVATE andesite::gemm_functor)
