# A script stands in for the GPU here, since only times from hardware become records.
andesite_add_test(tuning_sessions SOURCES session_test.cpp LIBRARIES andesite-tuner)
andesite_add_gpu_test(tuning_benches SOURCES gpu_bench_test.cpp LIBRARIES andesite-tuner)

set(command "ANDESITE_TEST_COMMAND=$<TARGET_FILE:andesite::cli>")
andesite_add_pytest(tuning_files PATHS test_shape_files.py test_record.py test_conv_files.py
  test_attention_files.py ENVIRONMENT "${command}")

andesite_amd_targets(amd_targets ${ANDESITE_GPU_TARGETS})
if(amd_targets)
  list(GET amd_targets 0 target)
  andesite_target_slug(slug ${target})
  andesite_target_device(device ${target})
  andesite_add_pytest(tuning_command PATHS test_tune_command.py ENVIRONMENT "${command}"
    "ANDESITE_TEST_LIBRARY=$<TARGET_FILE:andesite>"
    "ANDESITE_TEST_PACK_TOOL=$<TARGET_FILE:andesite::detail::pack>"
    "ANDESITE_TEST_SIMULATOR=$<TARGET_FILE:andesite::sim>"
    ANDESITE_TEST_TARGET=${target} ANDESITE_TEST_DEVICE=${device} ANDESITE_TEST_SLUG=${slug})
endif()
