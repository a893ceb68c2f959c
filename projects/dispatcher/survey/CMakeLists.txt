# `andesite survey`. See docs/benchmarks.md.
target_sources(andesite-cli PRIVATE
  cases.cpp duel.cpp peer.cpp peer_search.cpp privacy.cpp steps.cpp summary.cpp survey.cpp worker.cpp)
target_include_directories(andesite-cli PRIVATE .)
target_link_libraries(andesite-cli PRIVATE ${CMAKE_DL_LIBS})

if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
