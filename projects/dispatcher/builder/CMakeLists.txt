# <andesite/builder.hpp>. It is headers alone, which include the kernels' specs. An installation has
# all of those in one folder, for the JIT.
andesite_add_library(andesite-builder AS builder HEADERS include)
target_compile_features(andesite-builder INTERFACE cxx_std_20)
target_link_libraries(andesite-builder
  INTERFACE andesite::andesite $<BUILD_INTERFACE:andesite-precompiled>)
