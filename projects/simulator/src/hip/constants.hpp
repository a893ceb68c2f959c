// HIP's enumerations and flags. A test holds them to HIP's header.
#pragma once

#include <cstddef>

namespace andesite::detail::sim::hip {

// clang-format off
#define ANDESITE_SIM_HIP_ERRORS(X)                                                                 \
  X(hipSuccess, 0, "no error")                                                                     \
  X(hipErrorInvalidValue, 1, "invalid argument")                                                   \
  X(hipErrorOutOfMemory, 2, "out of memory")                                                       \
  X(hipErrorNotInitialized, 3, "the runtime is not initialized")                                   \
  X(hipErrorInvalidConfiguration, 9, "invalid configuration argument")                             \
  X(hipErrorInvalidPitchValue, 12, "invalid pitch argument")                                       \
  X(hipErrorInvalidSymbol, 13, "invalid device symbol")                                            \
  X(hipErrorInvalidDevicePointer, 17, "invalid device pointer")                                    \
  X(hipErrorInvalidMemcpyDirection, 21, "invalid copy direction for memcpy")                       \
  X(hipErrorMissingConfiguration, 52, "the kernel was called without a configuration")             \
  X(hipErrorInvalidDeviceFunction, 98, "invalid device function")                                  \
  X(hipErrorNoDevice, 100, "no ROCm-capable device is detected")                                   \
  X(hipErrorInvalidDevice, 101, "invalid device ordinal")                                          \
  X(hipErrorInvalidImage, 200, "device kernel image is invalid")                                   \
  X(hipErrorInvalidContext, 201, "invalid device context")                                         \
  X(hipErrorNoBinaryForGpu, 209, "no kernel image is available for execution on the device")       \
  X(hipErrorUnsupportedLimit, 215, "the device has no such limit")                                 \
  X(hipErrorFileNotFound, 301, "file not found")                                                   \
  X(hipErrorInvalidHandle, 400, "invalid resource handle")                                         \
  X(hipErrorIllegalState, 401, "the operation cannot be performed in the present state")           \
  X(hipErrorNotFound, 500, "named symbol not found")                                               \
  X(hipErrorNotReady, 600, "device not ready")                                                     \
  X(hipErrorIllegalAddress, 700, "a kernel accessed an illegal address")                           \
  X(hipErrorLaunchOutOfResources, 701, "the launch needs too many resources")                      \
  X(hipErrorPeerAccessAlreadyEnabled, 704, "peer access is already enabled")                       \
  X(hipErrorPeerAccessNotEnabled, 705, "peer access has not been enabled")                         \
  X(hipErrorContextIsDestroyed, 709, "the context is destroyed")                                   \
  X(hipErrorAssert, 710, "an assertion failed on the device")                                      \
  X(hipErrorHostMemoryAlreadyRegistered, 712, "some of the memory is already registered")          \
  X(hipErrorHostMemoryNotRegistered, 713, "the memory is not registered")                          \
  X(hipErrorLaunchFailure, 719, "unspecified launch failure")                                      \
  X(hipErrorCooperativeLaunchTooLarge, 720, "too many blocks in cooperative launch")               \
  X(hipErrorNotSupported, 801, "operation not supported")                                          \
  X(hipErrorStreamCaptureUnsupported, 900, "operation not permitted when stream is capturing")     \
  X(hipErrorStreamCaptureInvalidated, 901, "an earlier error invalidated the capture")             \
  X(hipErrorStreamCaptureMerge, 902, "two captures would be merged")                               \
  X(hipErrorStreamCaptureUnmatched, 903, "the capture was begun in another stream")                \
  X(hipErrorStreamCaptureUnjoined, 904, "the capture has work that was not joined")                \
  X(hipErrorStreamCaptureImplicit, 906, "the null stream would depend on a capturing stream")      \
  X(hipErrorCapturedEvent, 907, "the event was last recorded in a capturing stream")               \
  X(hipErrorStreamCaptureWrongThread, 908, "the capture was begun by another thread")              \
  X(hipErrorGraphExecUpdateFailure, 910, "the executable graph cannot be updated")                 \
  X(hipErrorUnknown, 999, "unknown error")

// The last column is the value, from the properties `p`.
#define ANDESITE_SIM_HIP_ATTRIBUTES(X)                                                             \
  X(hipDeviceAttributeEccEnabled, 0, p.ECCEnabled)                                                 \
  X(hipDeviceAttributeAsyncEngineCount, 2, p.asyncEngineCount)                                     \
  X(hipDeviceAttributeCanMapHostMemory, 3, p.canMapHostMemory)                                     \
  X(hipDeviceAttributeCanUseHostPointerForRegisteredMem, 4, p.canUseHostPointerForRegisteredMem)   \
  X(hipDeviceAttributeClockRate, 5, p.clockRate)                                                   \
  X(hipDeviceAttributeComputeMode, 6, 0)                                                           \
  X(hipDeviceAttributeComputePreemptionSupported, 7, 0)                                            \
  X(hipDeviceAttributeConcurrentKernels, 8, 0)                                                     \
  X(hipDeviceAttributeConcurrentManagedAccess, 9, p.concurrentManagedAccess)                       \
  X(hipDeviceAttributeCooperativeLaunch, 10, p.cooperativeLaunch)                                  \
  X(hipDeviceAttributeCooperativeMultiDeviceLaunch, 11, 0)                                         \
  X(hipDeviceAttributeDeviceOverlap, 12, 0)                                                        \
  X(hipDeviceAttributeDirectManagedMemAccessFromHost, 13, p.directManagedMemAccessFromHost)        \
  X(hipDeviceAttributeHostNativeAtomicSupported, 15, p.hostNativeAtomicSupported)                  \
  X(hipDeviceAttributeIntegrated, 16, 0)                                                           \
  X(hipDeviceAttributeIsMultiGpuBoard, 17, 0)                                                      \
  X(hipDeviceAttributeKernelExecTimeout, 18, 0)                                                    \
  X(hipDeviceAttributeL2CacheSize, 19, p.l2CacheSize)                                              \
  X(hipDeviceAttributeComputeCapabilityMajor, 23, p.major)                                         \
  X(hipDeviceAttributeManagedMemory, 24, p.managedMemory)                                          \
  X(hipDeviceAttributeMaxBlocksPerMultiProcessor, 25, p.maxBlocksPerMultiProcessor)                \
  X(hipDeviceAttributeMaxBlockDimX, 26, p.maxThreadsDim[0])                                        \
  X(hipDeviceAttributeMaxBlockDimY, 27, p.maxThreadsDim[1])                                        \
  X(hipDeviceAttributeMaxBlockDimZ, 28, p.maxThreadsDim[2])                                        \
  X(hipDeviceAttributeMaxGridDimX, 29, p.maxGridSize[0])                                           \
  X(hipDeviceAttributeMaxGridDimY, 30, p.maxGridSize[1])                                           \
  X(hipDeviceAttributeMaxGridDimZ, 31, p.maxGridSize[2])                                           \
  X(hipDeviceAttributeMaxSurface1D, 32, 0)                                                         \
  X(hipDeviceAttributeMaxTextureCubemapLayered, 54, 0)                                             \
  X(hipDeviceAttributeMaxThreadsPerBlock, 56, p.maxThreadsPerBlock)                                \
  X(hipDeviceAttributeMaxThreadsPerMultiProcessor, 57, p.maxThreadsPerMultiProcessor)              \
  X(hipDeviceAttributeMaxPitch, 58, p.memPitch)                                                    \
  X(hipDeviceAttributeMemoryBusWidth, 59, p.memoryBusWidth)                                        \
  X(hipDeviceAttributeMemoryClockRate, 60, p.memoryClockRate)                                      \
  X(hipDeviceAttributeComputeCapabilityMinor, 61, p.minor)                                         \
  X(hipDeviceAttributeMultiprocessorCount, 63, p.multiProcessorCount)                              \
  X(hipDeviceAttributePageableMemoryAccess, 65, 0)                                                 \
  X(hipDeviceAttributePageableMemoryAccessUsesHostPageTables, 66, 0)                               \
  X(hipDeviceAttributePciBusId, 67, p.pciBusID)                                                    \
  X(hipDeviceAttributePciDeviceId, 68, 0)                                                          \
  X(hipDeviceAttributePciDomainID, 69, 0)                                                          \
  X(hipDeviceAttributeMaxRegistersPerBlock, 71, p.regsPerBlock)                                    \
  X(hipDeviceAttributeMaxRegistersPerMultiprocessor, 72, p.regsPerMultiprocessor)                  \
  X(hipDeviceAttributeReservedSharedMemPerBlock, 73, 0)                                            \
  X(hipDeviceAttributeMaxSharedMemoryPerBlock, 74, p.sharedMemPerBlock)                            \
  X(hipDeviceAttributeSharedMemPerBlockOptin, 75, p.sharedMemPerBlockOptin)                        \
  X(hipDeviceAttributeSharedMemPerMultiprocessor, 76, p.sharedMemPerMultiprocessor)                \
  X(hipDeviceAttributeStreamPrioritiesSupported, 78, p.streamPrioritiesSupported)                  \
  X(hipDeviceAttributeTccDriver, 80, 0)                                                            \
  X(hipDeviceAttributeTextureAlignment, 81, p.textureAlignment)                                    \
  X(hipDeviceAttributeTexturePitchAlignment, 82, p.texturePitchAlignment)                          \
  X(hipDeviceAttributeTotalConstantMemory, 83, p.totalConstMem)                                    \
  X(hipDeviceAttributeUnifiedAddressing, 85, p.unifiedAddressing)                                  \
  X(hipDeviceAttributeWarpSize, 87, p.warpSize)                                                    \
  X(hipDeviceAttributeMemoryPoolsSupported, 88, p.memoryPoolsSupported)                            \
  X(hipDeviceAttributeClockInstructionRate, 10000, p.clockInstructionRate)                         \
  X(hipDeviceAttributeMaxSharedMemoryPerMultiprocessor, 10002, p.sharedMemPerMultiprocessor)       \
  X(hipDeviceAttributeCooperativeMultiDeviceUnmatchedFunc, 10007, 0)                               \
  X(hipDeviceAttributeCooperativeMultiDeviceUnmatchedGridDim, 10008, 0)                            \
  X(hipDeviceAttributeCooperativeMultiDeviceUnmatchedBlockDim, 10009, 0)                           \
  X(hipDeviceAttributeCooperativeMultiDeviceUnmatchedSharedMem, 10010, 0)                          \
  X(hipDeviceAttributeIsLargeBar, 10011, 0)                                                        \
  X(hipDeviceAttributeAsicRevision, 10012, p.asicRevision)                                         \
  X(hipDeviceAttributeCanUseStreamWaitValue, 10013, 0)                                             \
  X(hipDeviceAttributeImageSupport, 10014, 0)                                                      \
  X(hipDeviceAttributePhysicalMultiProcessorCount, 10015, p.multiProcessorCount)                   \
  X(hipDeviceAttributeFineGrainSupport, 10016, 1)

// Those that came after HIP 5.2.
#define ANDESITE_SIM_HIP_LATER_ATTRIBUTES(X)                                                       \
  X(hipDeviceAttributeVirtualMemoryManagementSupported, 89, 0)                                     \
  X(hipDeviceAttributeHostRegisterSupported, 90, p.hostRegisterSupported)                          \
  X(hipDeviceAttributeMemoryPoolSupportedHandleTypes, 91, 0)                                       \
  X(hipDeviceAttributeWallClockRate, 10017, p.clockInstructionRate)                                \
  X(hipDeviceAttributeNumberOfXccs, 10018, 1)

#define ANDESITE_SIM_HIP_CONSTANTS(X)                       \
  X(hipMemcpyHostToHost, 0)                                 \
  X(hipMemcpyHostToDevice, 1)                               \
  X(hipMemcpyDeviceToHost, 2)                               \
  X(hipMemcpyDeviceToDevice, 3)                             \
  X(hipMemcpyDefault, 4)                                    \
  X(hipStreamCaptureModeGlobal, 0)                          \
  X(hipStreamCaptureModeThreadLocal, 1)                     \
  X(hipStreamCaptureModeRelaxed, 2)                         \
  X(hipStreamCaptureStatusNone, 0)                          \
  X(hipStreamCaptureStatusActive, 1)                        \
  X(hipStreamCaptureStatusInvalidated, 2)                   \
  X(hipStreamSetCaptureDependencies, 1)                     \
  X(hipGraphExecUpdateSuccess, 0)                           \
  X(hipGraphExecUpdateError, 1)                             \
  X(hipGraphExecUpdateErrorTopologyChanged, 2)              \
  X(hipGraphExecUpdateErrorNodeTypeChanged, 3)              \
  X(hipLimitPrintfFifoSize, 1)                              \
  X(hipLimitMallocHeapSize, 2)                              \
  X(hipFuncCachePreferEqual, 3)                             \
  X(hipSharedMemBankSizeFourByte, 1)                        \
  X(hipSharedMemBankSizeEightByte, 2)                       \
  X(hipFuncAttributeMaxDynamicSharedMemorySize, 8)          \
  X(hipFuncAttributePreferredSharedMemoryCarveout, 9)       \
  X(HIP_FUNC_ATTRIBUTE_MAX, 10)                             \
  X(hipDevP2PAttrAccessSupported, 1)                        \
  X(hipDevP2PAttrNativeAtomicSupported, 2)                  \
  X(hipDevP2PAttrHipArrayAccessSupported, 3)                \
  X(hipMemAdviseSetReadMostly, 1)                           \
  X(hipMemAdviseSetPreferredLocation, 3)                    \
  X(hipMemAdviseSetAccessedBy, 5)                           \
  X(hipMemAdviseUnsetAccessedBy, 6)                         \
  X(hipMemAdviseSetCoarseGrain, 100)                        \
  X(hipMemAdviseUnsetCoarseGrain, 101)                      \
  X(hipMemPoolReuseFollowEventDependencies, 1)              \
  X(hipMemPoolReuseAllowInternalDependencies, 3)            \
  X(hipMemPoolAttrReleaseThreshold, 4)                      \
  X(hipMemPoolAttrReservedMemCurrent, 5)                    \
  X(hipMemPoolAttrReservedMemHigh, 6)                       \
  X(hipMemPoolAttrUsedMemCurrent, 7)                        \
  X(hipMemPoolAttrUsedMemHigh, 8)                           \
  X(hipMemAllocationTypePinned, 1)                          \
  X(hipMemLocationTypeDevice, 1)                            \
  X(hipMemAccessFlagsProtReadWrite, 3)                      \
  X(HIP_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                   \
  X(HIP_POINTER_ATTRIBUTE_DEVICE_POINTER, 3)                \
  X(HIP_POINTER_ATTRIBUTE_HOST_POINTER, 4)                  \
  X(HIP_POINTER_ATTRIBUTE_IS_MANAGED, 8)                    \
  X(HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9)                \
  X(HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR, 11)             \
  X(HIP_POINTER_ATTRIBUTE_RANGE_SIZE, 12)                   \
  X(HIP_POINTER_ATTRIBUTE_MAPPED, 13)

#define ANDESITE_SIM_HIP_LATER_CONSTANTS(X)                 \
  X(hipLimitStackSize, 0)                                   \
  X(hipMemcpyDeviceToDeviceNoCU, 1024)                      \
  X(hipLaunchAttributeIgnore, 0)                            \
  X(hipLaunchAttributeAccessPolicyWindow, 1)                \
  X(hipLaunchAttributeCooperative, 2)                       \
  X(hipLaunchAttributePriority, 8)

#define ANDESITE_SIM_ENUMERATOR(name, value, ...) name = (value),
enum Status : int { ANDESITE_SIM_HIP_ERRORS(ANDESITE_SIM_ENUMERATOR) };
enum : int {
  ANDESITE_SIM_HIP_ATTRIBUTES(ANDESITE_SIM_ENUMERATOR)
  ANDESITE_SIM_HIP_LATER_ATTRIBUTES(ANDESITE_SIM_ENUMERATOR)
  ANDESITE_SIM_HIP_CONSTANTS(ANDESITE_SIM_ENUMERATOR)
  ANDESITE_SIM_HIP_LATER_CONSTANTS(ANDESITE_SIM_ENUMERATOR)
};
#undef ANDESITE_SIM_ENUMERATOR
// clang-format on

/// hipGraphNodeType from HIP 5.3 on. Before, the first eight were one higher.
enum class NodeType : int {
  kernel,
  copy,
  fill,
  host,
  graph,
  empty,
  wait_event,
  record_event,
  allocate = 10,
  free,
};

/// hipMemoryType, whose numbers changed with HIP 6.
struct MemoryTypes {
  int host, device, array, managed;
};
inline constexpr MemoryTypes memory_types5{.host = 0, .device = 1, .array = 2, .managed = 4};
inline constexpr MemoryTypes memory_types6{.host = 1, .device = 2, .array = 10, .managed = 3};

// HIP has these as macros, so they cannot keep their names.
inline constexpr unsigned stream_non_blocking = 1;
inline constexpr unsigned event_disable_timing = 2;
inline constexpr unsigned event_external = 1;
inline constexpr unsigned attach_global = 1;
inline constexpr unsigned attach_host = 2;
inline constexpr unsigned attach_single = 4;
// The bits that have a meaning in some release.
inline constexpr unsigned event_flags = 0xe000'0007;
inline constexpr unsigned host_memory_flags = 0xf000'000f;
inline constexpr unsigned long long instantiation_flags = 0xf;
inline constexpr int cpu_device = -1;
inline constexpr int invalid_device = -2;
inline constexpr std::size_t stream_legacy = 1;
inline constexpr std::size_t stream_per_thread = 2;
inline constexpr std::size_t launch_buffer_pointer = 1;
inline constexpr std::size_t launch_buffer_size = 2;
inline constexpr std::size_t launch_end = 3;

}  // namespace andesite::detail::sim::hip
