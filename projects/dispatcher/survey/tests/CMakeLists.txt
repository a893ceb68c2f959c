set(amd_targets ${ANDESITE_GPU_TARGETS})
list(FILTER amd_targets INCLUDE REGEX "^gfx")
if(NOT amd_targets)
  return()
endif()

set(stand_ins "")
foreach(kind WHOLE LACKING FOREIGN)
  string(TOLOWER survey_peer_${kind} library)
  add_library(${library} MODULE hipblaslt.cpp)
  target_compile_definitions(${library} PRIVATE ${kind})
  target_link_libraries(${library} PRIVATE andesite)
  set_target_properties(${library} PROPERTIES CXX_VISIBILITY_PRESET default)
  andesite_compile_as_test(${library})
  list(APPEND stand_ins "ANDESITE_TEST_PEER_${kind}=$<TARGET_FILE:${library}>")
endforeach()

list(GET amd_targets 0 target)
andesite_target_slug(slug ${target})
andesite_target_device(device ${target})
andesite_add_pytest(survey PATHS test_survey.py ENVIRONMENT ${stand_ins}
  "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/../../tests"
  "ANDESITE_TEST_COMMAND=$<TARGET_FILE:andesite::cli>"
  "ANDESITE_TEST_LIBRARY=$<TARGET_FILE:andesite>"
  "ANDESITE_TEST_PACK_TOOL=$<TARGET_FILE:andesite::detail::pack>"
  "ANDESITE_TEST_SIMULATOR=$<TARGET_FILE:andesite::sim>"
  ANDESITE_TEST_TARGET=${target} ANDESITE_TEST_DEVICE=${device} ANDESITE_TEST_SLUG=${slug})
