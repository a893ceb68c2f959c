add_subdirectory(block)

andesite_add_test(primitives_host_test SOURCES host_test.cpp LIBRARIES andesite-primitives)

andesite_add_primitives_test(primitives_transform_test
  CALLS transform_calls.hip SOURCES transform_test.cpp adjacent_difference_test.cpp)
andesite_add_primitives_test(primitives_merge_test
  CALLS merge_calls.hip SOURCES merge_test.cpp search_test.cpp)
andesite_add_primitives_test(primitives_histogram_test
  CALLS histogram_calls.hip SOURCES histogram_test.cpp)
andesite_add_primitives_test(primitives_huge_test TIER standard CALLS_FOR sm_90a
  CALLS huge_calls.hip SOURCES huge_test.cpp)
andesite_add_primitives_test(primitives_sort_test CALLS sort_calls.hip SOURCES sort_test.cpp)
andesite_add_primitives_test(primitives_sort_widths_test TIER standard
  CALLS sort_widths_calls.hip SOURCES sort_widths_test.cpp)
andesite_add_primitives_test(primitives_sort_huge_test TIER standard CALLS_FOR sm_90a
  CALLS sort_huge_calls.hip SOURCES sort_huge_test.cpp)
andesite_add_primitives_test(primitives_scan_test
  CALLS scan_calls.hip SOURCES reduce_test.cpp scan_test.cpp select_test.cpp)
andesite_add_primitives_test(primitives_huge_scan_test TIER standard CALLS_FOR sm_90a
  CALLS huge_scan_calls.hip SOURCES huge_scan_test.cpp)
andesite_add_primitives_test(primitives_items_test TIER standard
  CALLS items_calls.hip SOURCES items_test.cpp)

# The look-back must not depend on the order in which workgroups start, or on how many run at once.
set(residents 1 2 48)
set(tiers standard standard quick)
foreach(resident tier IN ZIP_LISTS residents tiers)
  andesite_add_gpu_test(primitives_sort_test_shuffled_${resident} TIER ${tier} SIMULATOR_ONLY
    COMMAND $<TARGET_FILE:primitives_sort_test>
    SIMULATOR_OPTIONS --shuffle ${resident} --resident-workgroups ${resident})
  andesite_add_gpu_test(primitives_scan_test_shuffled_${resident} TIER ${tier} SIMULATOR_ONLY
    COMMAND $<TARGET_FILE:primitives_scan_test>
    SIMULATOR_OPTIONS --shuffle ${resident} --resident-workgroups ${resident})
endforeach()

# These tests run the device compiler as a user does, without ASAN.
andesite_compile_device_as("")
andesite_declare_device_sources(primitives_user_sources LIBRARIES andesite-primitives
  SOURCES common_calls.hip three_algorithms.hip block/instructions.hip)
list(TRANSFORM ANDESITE_GPU_TARGETS REPLACE ":.*" "" OUTPUT_VARIABLE processors)
foreach(processor gfx942 gfx1100)
  if(NOT processor IN_LIST processors)
    continue()
  endif()
  andesite_device_command(command ${processor} LIBRARIES andesite-primitives)
  set(stem "${CMAKE_CURRENT_BINARY_DIR}/${processor}")
  file(GENERATE OUTPUT "${stem}.device-command" CONTENT "${command}")
  andesite_add_pytest(common_calls.${processor} TIER standard PATHS test_common_calls.py
    ENVIRONMENT "ANDESITE_DEVICE_COMMAND=${stem}.device-command")
  if(processor STREQUAL gfx942)
    list(REMOVE_ITEM command --offload-device-only --no-gpu-bundle-output)
    file(GENERATE OUTPUT "${stem}.command" CONTENT "${command}")
    andesite_add_pytest(compile_time TIMED PATHS test_compile_time.py
      ENVIRONMENT "ANDESITE_SINGLE_SOURCE_COMMAND=${stem}.command")
  endif()
endforeach()
