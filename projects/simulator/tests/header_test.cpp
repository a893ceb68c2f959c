// Holds hip/api.hpp to HIP's own header, of whichever ROCm is installed.
#include <gtest/gtest.h>
#include <hip/hip_runtime_api.h>

#include <type_traits>

#include "hip/api.hpp"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

// HIP overloads some functions with templates. These hide the overloads, and a lookup in this
// namespace finds every other function as it is.
namespace theirs {

#define PLAIN(name, ...) \
  decltype(*static_cast<hipError_t (*)(__VA_ARGS__)>(::name)) name  // NOLINT(*-parentheses)
extern PLAIN(hipGetSymbolAddress, void**, const void*);
extern PLAIN(hipGetSymbolSize, size_t*, const void*);
extern PLAIN(hipMemcpyToSymbol, const void*, const void*, size_t, size_t, hipMemcpyKind);
extern PLAIN(hipMemcpyFromSymbol, void*, const void*, size_t, size_t, hipMemcpyKind);
extern PLAIN(hipMemcpyToSymbolAsync, const void*, const void*, size_t, size_t, hipMemcpyKind,
             hipStream_t);
extern PLAIN(hipMemcpyFromSymbolAsync, void*, const void*, size_t, size_t, hipMemcpyKind,
             hipStream_t);
extern PLAIN(hipOccupancyMaxActiveBlocksPerMultiprocessor, int*, const void*, int, size_t);
extern PLAIN(hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, int*, const void*, int, size_t,
             unsigned);
extern PLAIN(hipOccupancyMaxPotentialBlockSize, int*, int*, const void*, size_t, int);
extern PLAIN(hipLaunchCooperativeKernel, const void*, dim3, dim3, void**, unsigned, hipStream_t);
extern PLAIN(hipMallocAsync, void**, size_t, hipStream_t);
extern PLAIN(hipMallocFromPoolAsync, void**, size_t, hipMemPool_t, hipStream_t);

#define TYPE_OF(name, ...) using name##_type = std::remove_reference_t<decltype(name)>;
ANDESITE_SIM_HIP_FUNCTIONS(TYPE_OF)

}  // namespace theirs

namespace andesite::detail::sim::hip {
namespace {

/// Our enumerations, handles and structs have names of our own, and `void` may stand for a handle.
template <class Ours, class Theirs>
constexpr bool matches =
    std::is_same_v<Ours, Theirs> ||
    (std::is_enum_v<Theirs> && (std::is_enum_v<Ours> || std::is_same_v<Ours, int>)) ||
    (std::is_class_v<Theirs> && (std::is_class_v<Ours> || std::is_void_v<Ours>));

template <class Ours, class Theirs>
constexpr bool matches<Ours*, Theirs*> = matches<Ours, Theirs>;

template <class Ours, class Theirs>
constexpr bool matches<const Ours, const Theirs> = matches<Ours, Theirs>;

template <class Result, class... Ours, class TheirResult, class... Theirs>
  requires(sizeof...(Ours) == sizeof...(Theirs))
constexpr bool matches<Result(Ours...), TheirResult(Theirs...)> =
    matches<Result, TheirResult> && (matches<Ours, Theirs> && ...);

static_assert(!matches<Status(void**, unsigned), decltype(::hipMalloc)>);
static_assert(!matches<Status(void*, std::size_t), decltype(::hipMalloc)>);
static_assert(!matches<Status(void**), decltype(::hipMalloc)>);

TEST(HipHeader, DeclaresEveryFunctionAsWeDo) {
#define DECLARED(name, ...) static_assert(matches<__VA_ARGS__, theirs::name##_type>, #name);
  ANDESITE_SIM_HIP_FUNCTIONS(DECLARED)
  EXPECT_EQ(sizeof(Status), sizeof(hipError_t));
}

TEST(HipHeader, HasOurConstants) {
#define SAME(name, ...) static_assert(int{name} == static_cast<int>(::name), #name);
  ANDESITE_SIM_HIP_ERRORS(SAME)
  ANDESITE_SIM_HIP_ATTRIBUTES(SAME)
  ANDESITE_SIM_HIP_CONSTANTS(SAME)
  EXPECT_EQ(stream_non_blocking, unsigned{hipStreamNonBlocking});
  EXPECT_EQ(event_disable_timing, unsigned{hipEventDisableTiming});
  EXPECT_EQ(attach_global, unsigned{hipMemAttachGlobal});
  EXPECT_EQ(attach_host, unsigned{hipMemAttachHost});
  EXPECT_EQ(attach_single, unsigned{hipMemAttachSingle});
  EXPECT_EQ(cpu_device, hipCpuDeviceId);
  EXPECT_EQ(invalid_device, hipInvalidDeviceId);
  EXPECT_EQ(stream_per_thread, reinterpret_cast<std::size_t>(hipStreamPerThread));
  EXPECT_EQ(launch_buffer_pointer, reinterpret_cast<std::size_t>(HIP_LAUNCH_PARAM_BUFFER_POINTER));
  EXPECT_EQ(launch_buffer_size, reinterpret_cast<std::size_t>(HIP_LAUNCH_PARAM_BUFFER_SIZE));
  EXPECT_EQ(launch_end, reinterpret_cast<std::size_t>(HIP_LAUNCH_PARAM_END));
}

#define FIELD(name)                                              \
  static_assert(offsetof(Ours, name) == offsetof(Theirs, name)); \
  static_assert(sizeof(Ours::name) == sizeof(Theirs::name))

TEST(HipHeader, LaysOutDevicePropertiesAsWeDo) {
  using Ours = std::conditional_t<(HIP_VERSION_MAJOR < 6), Properties5, Properties6>;
  using Theirs = hipDeviceProp_t;
  EXPECT_EQ(sizeof(Ours), sizeof(Theirs));
  FIELD(name);
  FIELD(totalGlobalMem);
  FIELD(sharedMemPerBlock);
  FIELD(regsPerBlock);
  FIELD(warpSize);
  FIELD(maxThreadsPerBlock);
  FIELD(maxThreadsDim);
  FIELD(maxGridSize);
  FIELD(clockRate);
  FIELD(memoryClockRate);
  FIELD(memoryBusWidth);
  FIELD(totalConstMem);
  FIELD(major);
  FIELD(minor);
  FIELD(multiProcessorCount);
  FIELD(l2CacheSize);
  FIELD(maxThreadsPerMultiProcessor);
  FIELD(clockInstructionRate);
  FIELD(arch);
  FIELD(pciBusID);
  FIELD(maxSharedMemoryPerMultiProcessor);
  FIELD(canMapHostMemory);
  FIELD(gcnArchName);
  FIELD(cooperativeLaunch);
  FIELD(memPitch);
  FIELD(textureAlignment);
  FIELD(texturePitchAlignment);
  FIELD(ECCEnabled);
  FIELD(asicRevision);
  FIELD(managedMemory);
  FIELD(directManagedMemAccessFromHost);
  FIELD(concurrentManagedAccess);
}

TEST(HipHeader, LaysOutFunctionAttributesAsWeDo) {
  using Ours = FunctionAttributes;
  using Theirs = hipFuncAttributes;
  EXPECT_EQ(sizeof(Ours), sizeof(Theirs));
  FIELD(binaryVersion);
  FIELD(localSizeBytes);
  FIELD(maxDynamicSharedSizeBytes);
  FIELD(maxThreadsPerBlock);
  FIELD(numRegs);
  FIELD(preferredShmemCarveout);
  FIELD(ptxVersion);
  FIELD(sharedSizeBytes);
}

TEST(HipHeader, LaysOutPointerAttributesAsWeDo) {
  using Ours = PointerAttributes;
  using Theirs = hipPointerAttribute_t;
  EXPECT_EQ(sizeof(Ours), sizeof(Theirs));
  FIELD(device);
  FIELD(devicePointer);
  FIELD(hostPointer);
  FIELD(isManaged);
  FIELD(allocationFlags);
}

TEST(HipHeader, LaysOutFillParametersAsWeDo) {
  using Ours = FillParameters;
  using Theirs = hipMemsetParams;
  EXPECT_EQ(sizeof(Ours), sizeof(Theirs));
  FIELD(dst);
  FIELD(elementSize);
  FIELD(height);
  FIELD(pitch);
  FIELD(value);
  FIELD(width);
}

TEST(HipHeader, LaysOutKernelParametersAsWeDo) {
  using Ours = KernelParameters;
  using Theirs = hipKernelNodeParams;
  EXPECT_EQ(sizeof(Ours), sizeof(Theirs));
  FIELD(blockDim);
  FIELD(extra);
  FIELD(func);
  FIELD(gridDim);
  FIELD(kernelParams);
  FIELD(sharedMemBytes);
}

}  // namespace
}  // namespace andesite::detail::sim::hip
