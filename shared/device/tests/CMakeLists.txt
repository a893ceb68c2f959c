andesite_add_test(device_layout_test SOURCES layout_test.cpp LIBRARIES andesite-device)

if(ANDESITE_MATRIX_LAYOUTS)
  andesite_add_test(device_vendor_tables_test SOURCES vendor_tables_test.cpp
    LIBRARIES andesite-device ENVIRONMENT "ANDESITE_MATRIX_LAYOUTS=${ANDESITE_MATRIX_LAYOUTS}")
endif()

andesite_add_code_objects(device_test_kernels SOURCE kernels.hip LIBRARIES andesite-device)
andesite_add_gpu_test(device_gpu_test SOURCES gpu_test.cpp matrix_test.cpp memory_test.cpp
  LIBRARIES andesite-device)
add_dependencies(device_gpu_test device_test_kernels)

andesite_add_code_objects(device_math_kernels SOURCE math_kernels.hip LIBRARIES andesite-device)
andesite_add_gpu_test(device_math_test SOURCES math_test.cpp LIBRARIES andesite-device)
add_dependencies(device_math_test device_math_kernels)
