# Every build proves that device ASAN works, for each of its processors that has it.
foreach(target IN LISTS ANDESITE_GPU_TARGETS)
  andesite_target_property(capable ${target} device_asan)
  if(NOT capable)
    continue()
  endif()
  andesite_target_slug(slug ${target})
  string(REGEX REPLACE ":.*" "" processor ${target})

  set(commands "")
  foreach(kind PLAIN ASAN)
    block(PROPAGATE command)
      string(REPLACE PLAIN "" sanitizer ${kind})
      andesite_compile_device_as("${sanitizer}")
      andesite_device_command(command ${processor}:xnack+ LIBRARIES andesite::detail::kernels)
    endblock()
    set(file "${CMAKE_CURRENT_BINARY_DIR}/${slug}.${kind}.command")
    file(GENERATE OUTPUT "${file}" CONTENT "$<JOIN:${command},\n>")
    list(APPEND commands "ANDESITE_TEST_${kind}_COMMAND=${file}")
  endforeach()

  andesite_add_pytest(planted_overflow.${slug} PATHS test_planted_overflow.py ENVIRONMENT ${commands}
    ANDESITE_TEST_ASAN_TARGET=${processor}:xnack+
    "ANDESITE_TEST_MANIFEST=${CMAKE_BINARY_DIR}/${ANDESITE_PACKDIR}/${slug}/manifest.json"
    "ANDESITE_TEST_COMMAND=$<TARGET_FILE:andesite::cli>"
    "ANDESITE_TEST_LIBRARY=$<TARGET_FILE:andesite>"
    "ANDESITE_TEST_GENERATE=$<TARGET_FILE:andesite::detail::generate>"
    "ANDESITE_TEST_PACK_TOOL=$<TARGET_FILE:andesite::detail::pack>"
    "ANDESITE_TEST_SIMULATOR=$<TARGET_FILE:andesite::sim>")
endforeach()
