# The tuning record and the call log, which the library and the command share.
add_library(andesite-tuning STATIC src/call_log.cpp src/lookup.cpp src/record.cpp src/shape.cpp)
target_include_directories(andesite-tuning PUBLIC include)
target_link_libraries(andesite-tuning PUBLIC andesite-files andesite::detail::kernels)
target_compile_options(andesite-tuning PRIVATE $<$<CONFIG:Release,RelWithDebInfo>:-O1>)
target_link_libraries(andesite PRIVATE andesite-tuning)
target_link_libraries(andesite-cli PRIVATE andesite-tuning)
