# A project of its own, which needs an installed Andesite and an ordinary C++20 compiler:
#
#   cmake -S examples/builder -B build-builder -G Ninja -DCMAKE_PREFIX_PATH=PREFIX
#   cmake --build build-builder
#   PREFIX/bin/andesite-sim --target gfx942 -- build-builder/layer
cmake_minimum_required(VERSION 3.16)
project(andesite-builder-example LANGUAGES CXX)

find_package(andesite REQUIRED)

add_executable(layer layer.cpp)
target_link_libraries(layer PRIVATE andesite::builder)
