# A project of its own, which knows Andesite only as an installed package:
#
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX
#   cmake --build build-examples
#   PREFIX/bin/andesite-sim --target gfx942 -- build-examples/gemm
#
# On a machine with a GPU, run build-examples/gemm by itself.
cmake_minimum_required(VERSION 3.16)
project(andesite-examples LANGUAGES C CXX)

find_package(andesite REQUIRED)

add_executable(gemm gemm.cpp)
target_link_libraries(gemm PRIVATE andesite::andesite)

add_executable(gemm_c gemm.c)
target_link_libraries(gemm_c PRIVATE andesite::andesite)

add_executable(conv conv.cpp)
target_link_libraries(conv PRIVATE andesite::andesite)

add_executable(conv_c conv.c)
target_link_libraries(conv_c PRIVATE andesite::andesite)

add_executable(attention attention.cpp)
target_link_libraries(attention PRIVATE andesite::andesite)

add_executable(attention_c attention.c)
target_link_libraries(attention_c PRIVATE andesite::andesite)
