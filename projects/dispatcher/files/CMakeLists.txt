# Reading the files that people write, and writing those that processes share.
add_library(andesite-files STATIC
  src/json_parser.cpp src/json_value.cpp src/table.cpp src/text.cpp src/writing.cpp)
target_include_directories(andesite-files PUBLIC include)
target_link_libraries(andesite-files PRIVATE andesite::detail::runtime nlohmann_json::nlohmann_json)
target_compile_options(andesite-files PRIVATE $<$<CONFIG:Release,RelWithDebInfo>:-O1>)
