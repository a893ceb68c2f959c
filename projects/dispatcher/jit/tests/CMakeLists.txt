set(common "ANDESITE_TEST_COMMAND=$<TARGET_FILE:andesite::cli>"
  "ANDESITE_TEST_LIBRARY=$<TARGET_FILE:andesite>"
  "ANDESITE_TEST_HEADERS=${CMAKE_BINARY_DIR}/${ANDESITE_INCLUDEDIR}")
andesite_add_pytest(gen PATHS test_gen.py test_ck_format.py ENVIRONMENT ${common})

set(has_quick_tests OFF)
foreach(target IN LISTS ANDESITE_GPU_TARGETS)
  andesite_target_slug(slug ${target})
  andesite_target_property(vendor ${target} vendor)
  set(environment ${common} ANDESITE_TEST_TARGET=${target} ANDESITE_TEST_SLUG=${slug})
  if(NOT vendor STREQUAL amd)
    andesite_add_pytest(jit_nvcc TIER standard PATHS test_compiled_packs.py ENVIRONMENT ${environment}
      "ANDESITE_TEST_COMPILER=${ANDESITE_CUDA_COMPILER}" "ANDESITE_CUDA_FLAGS=${ANDESITE_CUDA_FLAGS}")
    continue()
  endif()

  andesite_target_device(device ${target})
  list(APPEND environment ANDESITE_TEST_DEVICE=${device}
    "ANDESITE_TEST_SIMULATOR=$<TARGET_FILE:andesite::sim>"
    "ANDESITE_TEST_COMPILER=${ANDESITE_HIP_COMPILER}" "ANDESITE_HIP_FLAGS=${ANDESITE_HIP_FLAGS}")
  andesite_add_pytest(jit_kernels.${slug} TIER standard
    PATHS test_compiled_packs.py test_compiled_kernels.py ENVIRONMENT ${environment})
  # These are of the host's side, so any one target will do.
  if(NOT has_quick_tests)
    andesite_add_pytest(jit PATHS test_jit.py test_cache.py test_generated_packs.py test_conv_kernels.py
      ENVIRONMENT ${environment})
    set(has_quick_tests ON)
  endif()
endforeach()
