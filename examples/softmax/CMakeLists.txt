# A HIP library that is built and tested for each gfx target. Alone, against an installed Andesite:
#
#   cmake -S examples/softmax -B build-softmax -G Ninja -DCMAKE_PREFIX_PATH=PREFIX \
#       -DGPU_TARGETS='gfx942;gfx1100;gfx1201'
#   cmake --build build-softmax
#   ctest --test-dir build-softmax
#
# In Andesite's superbuild, with packages:
#
#   ANDESITE_EXTERNAL=examples/softmax ./build_tools/forge dist --projects softmax
cmake_minimum_required(VERSION 3.25)
project(softmax VERSION 1.0 LANGUAGES CXX)

find_package(andesite REQUIRED COMPONENTS external primitives)

add_library(softmax SHARED)
andesite_add_kernels(softmax SOURCES softmax.hip)
target_include_directories(softmax PUBLIC include)
target_link_libraries(softmax PRIVATE andesite::primitives)
set_target_properties(softmax PROPERTIES SOVERSION 1)

install(TARGETS softmax)
install(DIRECTORY include/ TYPE INCLUDE)

if(BUILD_TESTING)
  add_executable(softmax_test softmax_test.cpp)
  target_link_libraries(softmax_test PRIVATE softmax)
  andesite_add_kernel_test(rows COMMAND softmax_test COVERS softmax)
endif()
