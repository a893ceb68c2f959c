# Tuning. See docs/tuning.md.

# The record and the call log, which the library and the command share.
add_library(andesite-tuning STATIC
  src/attention_form.cpp src/call_log.cpp src/conv_form.cpp src/gemm_form.cpp src/lookup.cpp
  src/record.cpp)
target_include_directories(andesite-tuning PUBLIC include)
target_link_libraries(andesite-tuning PUBLIC andesite-files andesite::detail::kernels)
target_link_libraries(andesite PRIVATE andesite-tuning)

# What `andesite tune` does, apart from reading its input.
add_library(andesite-tuner STATIC
  tuner/contest.cpp tuner/gpu_bench.cpp tuner/interruption.cpp tuner/report.cpp tuner/session.cpp
  ../reference/device_matrix.cpp ../reference/sampled_trial.cpp)
target_include_directories(andesite-tuner PUBLIC tuner ../cli)
target_link_libraries(andesite-tuner PUBLIC andesite-reference andesite-tuning PRIVATE andesite-fmt)

foreach(target andesite-tuning andesite-tuner)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release,RelWithDebInfo>:-O1>)
endforeach()

target_sources(andesite-cli PRIVATE
  command/attention_table.cpp command/conv_table.cpp command/gemm_table.cpp command/shape_table.cpp
  command/tune.cpp command/type_names.cpp command/workload.cpp)
target_include_directories(andesite-cli PRIVATE command)
target_link_libraries(andesite-cli PRIVATE andesite-tuner)

if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
