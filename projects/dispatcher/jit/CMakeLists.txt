# Compiling on request: the library's JIT, and `andesite gen`. See docs/compiling.md.

add_library(andesite-operations STATIC src/operations.cpp)
target_include_directories(andesite-operations PUBLIC include ../builder/include)
target_link_libraries(andesite-operations PUBLIC andesite-precompiled)
target_link_libraries(andesite-generate PRIVATE andesite-operations)

block()
  andesite_hip_flags(hip_flags <> OFF)
  andesite_hip_flags(generic_hip_flags <> ON)
  andesite_cuda_flags(cuda_flags sm_<>)
  set(asan_flags ${ANDESITE_DEVICE_ASAN_FLAGS})
  foreach(flags hip_flags generic_hip_flags cuda_flags asan_flags)
    list(TRANSFORM ${flags} REPLACE ".+" "\"\\0\"")
    list(JOIN ${flags} ", " ${flags})
  endforeach()
  get_target_property(abi_version andesite SOVERSION)
  file(RELATIVE_PATH library_to_headers "/prefix/${ANDESITE_LIBDIR}" "/prefix/${ANDESITE_INCLUDEDIR}")
  configure_file(src/build_settings.hpp.in settings/build_settings.hpp @ONLY)
endblock()

add_library(andesite-jit STATIC
  src/builder.cpp src/cache.cpp src/compiler.cpp src/generated_packs.cpp src/headers.cpp src/jit.cpp
  src/process.cpp)
target_include_directories(andesite-jit PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/settings")
target_link_libraries(andesite-jit
  PUBLIC andesite-operations andesite::detail::pack_builder PRIVATE andesite-files)
# All their time is spent waiting for a compiler.
foreach(target andesite-operations andesite-jit)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release,RelWithDebInfo>:-O1>)
endforeach()
target_link_libraries(andesite PRIVATE andesite-jit)
target_link_libraries(andesite-cli PRIVATE andesite-jit)

include(../cmake/KernelHeaders.cmake)
andesite_provide_kernel_headers(OWN ../precompiled/include
  INSTALLED_BY andesite::detail::targets andesite::detail::runtime andesite::detail::device
    andesite::detail::kernels andesite::primitives andesite::andesite)

target_sources(andesite-cli PRIVATE gen/ck_format.cpp gen/ck_tile.cpp gen/compile_all.cpp
  gen/findings.cpp gen/gen.cpp gen/own_format.cpp gen/sweep.cpp)
target_include_directories(andesite-cli PRIVATE gen)
find_package(Threads REQUIRED)
target_link_libraries(andesite-cli PRIVATE andesite-files Threads::Threads)

if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
