# A component of its own, so that find_package(andesite) loads the kernels' libraries only for it.
block()
  set(PROJECT_NAME andesite-gemm_functor)
  andesite_add_library(andesite-gemm-functor AS gemm_functor HEADERS include
    SOURCES src/preparation.cpp ../src/boundary.cpp ../src/gemm_structs.cpp)
  andesite_install_subproject(NEEDS dispatcher kernels primitives)
endblock()
target_include_directories(andesite-gemm-functor PRIVATE ../src)
set_source_files_properties(../src/boundary.cpp PROPERTIES
  COMPILE_DEFINITIONS ANDESITE_VERSION="${ANDESITE_VERSION}")
target_link_libraries(andesite-gemm-functor
  PUBLIC andesite::andesite andesite::detail::kernels andesite::primitives)
