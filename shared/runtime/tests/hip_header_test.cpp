// Holds hip_api.hpp to HIP's own header, of whichever ROCm is installed.
#include <gtest/gtest.h>
#include <hip/hip_runtime_api.h>

#include "hip_api.hpp"
#include "same_abi.hpp"

namespace andesite::detail::runtime::hip {
namespace {

TEST(HipHeader, DeclaresEveryFunctionAsWeDo){ANDESITE_HIP_FUNCTIONS(ANDESITE_EXPECT_DECLARED)}

TEST(HipHeader, HasOurConstants) {
  EXPECT_EQ(success, hipSuccess);
  EXPECT_EQ(out_of_memory, hipErrorOutOfMemory);
  EXPECT_EQ(no_device, hipErrorNoDevice);
  EXPECT_EQ(host_to_device, hipMemcpyHostToDevice);
  EXPECT_EQ(device_to_host, hipMemcpyDeviceToHost);
  EXPECT_EQ(multiprocessor_count, hipDeviceAttributeMultiprocessorCount);
  EXPECT_EQ(default_stream_flags, unsigned{hipStreamDefault});
}

TEST(HipHeader, LaysOutDevicePropertiesAsWeReadThem) {
  const PropertiesLayout layout = HIP_VERSION_MAJOR < 6 ? rocm5_properties : rocm6_properties;
  EXPECT_TRUE((same_function<Result(hipDeviceProp_t*, int), decltype(hipGetDeviceProperties)>));
  EXPECT_EQ(layout.bytes, sizeof(hipDeviceProp_t));
  EXPECT_EQ(layout.target_offset, offsetof(hipDeviceProp_t, gcnArchName));
  EXPECT_EQ(0U, offsetof(hipDeviceProp_t, name));
  EXPECT_EQ(properties_text_bytes, sizeof(hipDeviceProp_t::name));
  EXPECT_EQ(properties_text_bytes, sizeof(hipDeviceProp_t::gcnArchName));
}

}  // namespace
}  // namespace andesite::detail::runtime::hip
