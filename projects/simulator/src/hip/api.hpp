// The functions of HIP that the simulator offers. A test holds them to HIP's header.
#pragma once

#include <cstdint>

#include "hip/constants.hpp"
#include "hip/structs.hpp"

namespace andesite::detail::sim::hip {

using StreamCallback = void (*)(Stream*, Status, void*);

// clang-format off
#define ANDESITE_SIM_HIP_FUNCTIONS(X)                                                              \
  X(hipGetErrorName, const char*(Status))                                                          \
  X(hipGetErrorString, const char*(Status))                                                        \
  X(hipGetLastError, Status())                                                                     \
  X(hipPeekAtLastError, Status())                                                                  \
  X(hipInit, Status(unsigned))                                                                     \
  X(hipRuntimeGetVersion, Status(int*))                                                            \
  X(hipDriverGetVersion, Status(int*))                                                             \
  X(hipGetDeviceCount, Status(int*))                                                               \
  X(hipGetDevice, Status(int*))                                                                    \
  X(hipSetDevice, Status(int))                                                                     \
  X(hipDeviceGet, Status(int*, int))                                                               \
  X(hipDeviceGetName, Status(char*, int, int))                                                     \
  X(hipDeviceGetUuid, Status(Uuid*, int))                                                          \
  X(hipDeviceGetPCIBusId, Status(char*, int, int))                                                 \
  X(hipDeviceGetByPCIBusId, Status(int*, const char*))                                             \
  X(hipDeviceComputeCapability, Status(int*, int*, int))                                           \
  X(hipDeviceGetAttribute, Status(int*, int, int))                                                 \
  X(hipDeviceTotalMem, Status(std::size_t*, int))                                                  \
  X(hipGetDeviceProperties, Status(Properties5*, int))                                             \
  X(hipDeviceSynchronize, Status())                                                                \
  X(hipDeviceReset, Status())                                                                      \
  X(hipGetDeviceFlags, Status(unsigned*))                                                          \
  X(hipSetDeviceFlags, Status(unsigned))                                                           \
  X(hipDeviceGetLimit, Status(std::size_t*, int))                                                  \
  X(hipDeviceGetCacheConfig, Status(int*))                                                         \
  X(hipDeviceSetCacheConfig, Status(int))                                                          \
  X(hipDeviceGetSharedMemConfig, Status(int*))                                                     \
  X(hipDeviceSetSharedMemConfig, Status(int))                                                      \
  X(hipDeviceCanAccessPeer, Status(int*, int, int))                                                \
  X(hipDeviceEnablePeerAccess, Status(int, unsigned))                                              \
  X(hipDeviceDisablePeerAccess, Status(int))                                                       \
  X(hipDeviceGetP2PAttribute, Status(int*, int, int, int))                                         \
  X(hipCtxCreate, Status(Context**, unsigned, int))                                                \
  X(hipCtxDestroy, Status(Context*))                                                               \
  X(hipCtxGetCurrent, Status(Context**))                                                           \
  X(hipCtxSetCurrent, Status(Context*))                                                            \
  X(hipCtxGetDevice, Status(int*))                                                                 \
  X(hipDevicePrimaryCtxRetain, Status(Context**, int))                                             \
  X(hipDevicePrimaryCtxRelease, Status(int))                                                       \
  X(hipDevicePrimaryCtxGetState, Status(int, unsigned*, int*))                                     \
  X(hipMemGetInfo, Status(std::size_t*, std::size_t*))                                             \
  X(hipMalloc, Status(void**, std::size_t))                                                        \
  X(hipExtMallocWithFlags, Status(void**, std::size_t, unsigned))                                  \
  X(hipMallocPitch, Status(void**, std::size_t*, std::size_t, std::size_t))                        \
  X(hipMemAllocPitch, Status(void**, std::size_t*, std::size_t, std::size_t, unsigned))            \
  X(hipMalloc3D, Status(PitchedPointer*, Extent))                                                  \
  X(hipMallocManaged, Status(void**, std::size_t, unsigned))                                       \
  X(hipFree, Status(void*))                                                                        \
  X(hipHostMalloc, Status(void**, std::size_t, unsigned))                                          \
  X(hipHostAlloc, Status(void**, std::size_t, unsigned))                                           \
  X(hipMallocHost, Status(void**, std::size_t))                                                    \
  X(hipMemAllocHost, Status(void**, std::size_t))                                                  \
  X(hipHostFree, Status(void*))                                                                    \
  X(hipFreeHost, Status(void*))                                                                    \
  X(hipHostRegister, Status(void*, std::size_t, unsigned))                                         \
  X(hipHostUnregister, Status(void*))                                                              \
  X(hipHostGetDevicePointer, Status(void**, void*, unsigned))                                      \
  X(hipHostGetFlags, Status(unsigned*, void*))                                                     \
  X(hipPointerGetAttributes, Status(PointerAttributes*, const void*))                              \
  X(hipPointerGetAttribute, Status(void*, int, void*))                                             \
  X(hipMemGetAddressRange, Status(void**, std::size_t*, void*))                                    \
  X(hipMemPtrGetInfo, Status(void*, std::size_t*))                                                 \
  X(hipMemAdvise, Status(const void*, std::size_t, int, int))                                      \
  X(hipMemPrefetchAsync, Status(const void*, std::size_t, int, Stream*))                           \
  X(hipStreamAttachMemAsync, Status(Stream*, void*, std::size_t, unsigned))                        \
  X(hipMallocAsync, Status(void**, std::size_t, Stream*))                                          \
  X(hipMallocFromPoolAsync, Status(void**, std::size_t, Pool*, Stream*))                           \
  X(hipFreeAsync, Status(void*, Stream*))                                                          \
  X(hipDeviceGetDefaultMemPool, Status(Pool**, int))                                               \
  X(hipDeviceGetMemPool, Status(Pool**, int))                                                      \
  X(hipDeviceSetMemPool, Status(int, Pool*))                                                       \
  X(hipMemPoolCreate, Status(Pool**, const PoolProperties*))                                       \
  X(hipMemPoolDestroy, Status(Pool*))                                                              \
  X(hipMemPoolTrimTo, Status(Pool*, std::size_t))                                                  \
  X(hipMemPoolGetAttribute, Status(Pool*, int, void*))                                             \
  X(hipMemPoolSetAttribute, Status(Pool*, int, void*))                                             \
  X(hipMemPoolGetAccess, Status(int*, Pool*, MemoryLocation*))                                     \
  X(hipMemPoolSetAccess, Status(Pool*, const AccessDescription*, std::size_t))                     \
  X(hipMemcpy, Status(void*, const void*, std::size_t, int))                                       \
  X(hipMemcpyHtoD, Status(void*, void*, std::size_t))                                              \
  X(hipMemcpyDtoH, Status(void*, void*, std::size_t))                                              \
  X(hipMemcpyDtoD, Status(void*, void*, std::size_t))                                              \
  X(hipMemcpyAsync, Status(void*, const void*, std::size_t, int, Stream*))                         \
  X(hipMemcpyWithStream, Status(void*, const void*, std::size_t, int, Stream*))                    \
  X(hipMemcpyHtoDAsync, Status(void*, void*, std::size_t, Stream*))                                \
  X(hipMemcpyDtoHAsync, Status(void*, void*, std::size_t, Stream*))                                \
  X(hipMemcpyDtoDAsync, Status(void*, void*, std::size_t, Stream*))                                \
  X(hipMemcpyPeer, Status(void*, int, const void*, int, std::size_t))                              \
  X(hipMemcpyPeerAsync, Status(void*, int, const void*, int, std::size_t, Stream*))                \
  X(hipMemcpy2D, Status(void*, std::size_t, const void*, std::size_t, std::size_t, std::size_t,    \
    int))                                                                                          \
  X(hipMemcpy2DAsync, Status(void*, std::size_t, const void*, std::size_t, std::size_t,            \
    std::size_t, int, Stream*))                                                                    \
  X(hipMemcpyParam2D, Status(const Copy2D*))                                                       \
  X(hipMemcpyParam2DAsync, Status(const Copy2D*, Stream*))                                         \
  X(hipMemcpy3D, Status(const Copy3D*))                                                            \
  X(hipMemcpy3DAsync, Status(const Copy3D*, Stream*))                                              \
  X(hipGetSymbolAddress, Status(void**, const void*))                                              \
  X(hipGetSymbolSize, Status(std::size_t*, const void*))                                           \
  X(hipMemcpyToSymbol, Status(const void*, const void*, std::size_t, std::size_t, int))            \
  X(hipMemcpyFromSymbol, Status(void*, const void*, std::size_t, std::size_t, int))                \
  X(hipMemcpyToSymbolAsync, Status(const void*, const void*, std::size_t, std::size_t, int,        \
    Stream*))                                                                                      \
  X(hipMemcpyFromSymbolAsync, Status(void*, const void*, std::size_t, std::size_t, int, Stream*))  \
  X(hipMemset, Status(void*, int, std::size_t))                                                    \
  X(hipMemsetD8, Status(void*, unsigned char, std::size_t))                                        \
  X(hipMemsetD16, Status(void*, unsigned short, std::size_t))                                      \
  X(hipMemsetD32, Status(void*, int, std::size_t))                                                 \
  X(hipMemsetAsync, Status(void*, int, std::size_t, Stream*))                                      \
  X(hipMemsetD8Async, Status(void*, unsigned char, std::size_t, Stream*))                          \
  X(hipMemsetD16Async, Status(void*, unsigned short, std::size_t, Stream*))                        \
  X(hipMemsetD32Async, Status(void*, int, std::size_t, Stream*))                                   \
  X(hipMemset2D, Status(void*, std::size_t, int, std::size_t, std::size_t))                        \
  X(hipMemset2DAsync, Status(void*, std::size_t, int, std::size_t, std::size_t, Stream*))          \
  X(hipMemset3D, Status(PitchedPointer, int, Extent))                                              \
  X(hipMemset3DAsync, Status(PitchedPointer, int, Extent, Stream*))                                \
  X(hipStreamCreate, Status(Stream**))                                                             \
  X(hipStreamCreateWithFlags, Status(Stream**, unsigned))                                          \
  X(hipStreamCreateWithPriority, Status(Stream**, unsigned, int))                                  \
  X(hipDeviceGetStreamPriorityRange, Status(int*, int*))                                           \
  X(hipStreamGetFlags, Status(Stream*, unsigned*))                                                 \
  X(hipStreamGetPriority, Status(Stream*, int*))                                                   \
  X(hipGetStreamDeviceId, int(Stream*))                                                            \
  X(hipStreamDestroy, Status(Stream*))                                                             \
  X(hipStreamQuery, Status(Stream*))                                                               \
  X(hipStreamSynchronize, Status(Stream*))                                                         \
  X(hipStreamWaitEvent, Status(Stream*, Event*, unsigned))                                         \
  X(hipStreamAddCallback, Status(Stream*, StreamCallback, void*, unsigned))                        \
  X(hipLaunchHostFunc, Status(Stream*, HostFunction, void*))                                       \
  X(hipEventCreate, Status(Event**))                                                               \
  X(hipEventCreateWithFlags, Status(Event**, unsigned))                                            \
  X(hipEventDestroy, Status(Event*))                                                               \
  X(hipEventRecord, Status(Event*, Stream*))                                                       \
  X(hipEventQuery, Status(Event*))                                                                 \
  X(hipEventSynchronize, Status(Event*))                                                           \
  X(hipEventElapsedTime, Status(float*, Event*, Event*))                                           \
  X(hipModuleLoad, Status(Module**, const char*))                                                  \
  X(hipModuleLoadData, Status(Module**, const void*))                                              \
  X(hipModuleLoadDataEx, Status(Module**, const void*, unsigned, int*, void**))                    \
  X(hipModuleUnload, Status(Module*))                                                              \
  X(hipModuleGetFunction, Status(Function**, Module*, const char*))                                \
  X(hipModuleGetGlobal, Status(void**, std::size_t*, Module*, const char*))                        \
  X(hipKernelNameRef, const char*(Function*))                                                      \
  X(hipKernelNameRefByPtr, const char*(const void*, Stream*))                                      \
  X(hipFuncGetAttributes, Status(FunctionAttributes*, const void*))                                \
  X(hipFuncGetAttribute, Status(int*, int, Function*))                                             \
  X(hipFuncSetAttribute, Status(const void*, int, int))                                            \
  X(hipFuncSetCacheConfig, Status(const void*, int))                                               \
  X(hipFuncSetSharedMemConfig, Status(const void*, int))                                           \
  X(hipOccupancyMaxActiveBlocksPerMultiprocessor, Status(int*, const void*, int, std::size_t))     \
  X(hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, Status(int*, const void*, int,          \
    std::size_t, unsigned))                                                                        \
  X(hipOccupancyMaxPotentialBlockSize, Status(int*, int*, const void*, std::size_t, int))          \
  X(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, Status(int*, Function*, int,               \
    std::size_t))                                                                                  \
  X(hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, Status(int*, Function*, int,      \
    std::size_t, unsigned))                                                                        \
  X(hipModuleOccupancyMaxPotentialBlockSize, Status(int*, int*, Function*, std::size_t, int))      \
  X(hipModuleOccupancyMaxPotentialBlockSizeWithFlags, Status(int*, int*, Function*,                \
    std::size_t, int, unsigned))                                                                   \
  X(hipModuleLaunchKernel, Status(Function*, unsigned, unsigned, unsigned, unsigned, unsigned,     \
    unsigned, unsigned, Stream*, void**, void**))                                                  \
  X(hipLaunchKernel, Status(const void*, Size3, Size3, void**, std::size_t, Stream*))              \
  X(hipExtLaunchKernel, Status(const void*, Size3, Size3, void**, std::size_t, Stream*, Event*,    \
    Event*, int))                                                                                  \
  X(hipLaunchCooperativeKernel, Status(const void*, Size3, Size3, void**, unsigned, Stream*))      \
  X(__hipPushCallConfiguration, Status(Size3, Size3, std::size_t, Stream*))                        \
  X(__hipPopCallConfiguration, Status(Size3*, Size3*, std::size_t*, Stream**))                     \
  X(hipStreamBeginCapture, Status(Stream*, int))                                                   \
  X(hipStreamEndCapture, Status(Stream*, Graph**))                                                 \
  X(hipStreamIsCapturing, Status(Stream*, int*))                                                   \
  X(hipStreamGetCaptureInfo, Status(Stream*, int*, unsigned long long*))                           \
  X(hipStreamGetCaptureInfo_v2, Status(Stream*, int*, unsigned long long*, Graph**,                \
    Node* const**, std::size_t*))                                                                  \
  X(hipStreamUpdateCaptureDependencies, Status(Stream*, Node**, std::size_t, unsigned))            \
  X(hipThreadExchangeStreamCaptureMode, Status(int*))                                              \
  X(hipGraphCreate, Status(Graph**, unsigned))                                                     \
  X(hipGraphClone, Status(Graph**, Graph*))                                                        \
  X(hipGraphDestroy, Status(Graph*))                                                               \
  X(hipGraphDestroyNode, Status(Node*))                                                            \
  X(hipGraphAddDependencies, Status(Graph*, Node* const*, Node* const*, std::size_t))              \
  X(hipGraphRemoveDependencies, Status(Graph*, Node* const*, Node* const*, std::size_t))           \
  X(hipGraphGetNodes, Status(Graph*, Node**, std::size_t*))                                        \
  X(hipGraphGetRootNodes, Status(Graph*, Node**, std::size_t*))                                    \
  X(hipGraphGetEdges, Status(Graph*, Node**, Node**, std::size_t*))                                \
  X(hipGraphNodeGetDependencies, Status(Node*, Node**, std::size_t*))                              \
  X(hipGraphNodeGetDependentNodes, Status(Node*, Node**, std::size_t*))                            \
  X(hipGraphNodeGetType, Status(Node*, int*))                                                      \
  X(hipGraphNodeFindInClone, Status(Node**, Node*, Graph*))                                        \
  X(hipGraphInstantiate, Status(GraphExec**, Graph*, Node**, char*, std::size_t))                  \
  X(hipGraphInstantiateWithFlags, Status(GraphExec**, Graph*, unsigned long long))                 \
  X(hipGraphLaunch, Status(GraphExec*, Stream*))                                                   \
  X(hipGraphExecUpdate, Status(GraphExec*, Graph*, Node**, int*))                                  \
  X(hipGraphExecDestroy, Status(GraphExec*))                                                       \
  X(hipGraphAddEmptyNode, Status(Node**, Graph*, Node* const*, std::size_t))                       \
  X(hipGraphAddChildGraphNode, Status(Node**, Graph*, Node* const*, std::size_t, Graph*))          \
  X(hipGraphChildGraphNodeGetGraph, Status(Node*, Graph**))                                        \
  X(hipGraphExecChildGraphNodeSetParams, Status(GraphExec*, Node*, Graph*))                        \
  X(hipGraphAddKernelNode, Status(Node**, Graph*, Node* const*, std::size_t,                       \
    const KernelParameters*))                                                                      \
  X(hipGraphKernelNodeGetParams, Status(Node*, KernelParameters*))                                 \
  X(hipGraphKernelNodeSetParams, Status(Node*, const KernelParameters*))                           \
  X(hipGraphExecKernelNodeSetParams, Status(GraphExec*, Node*, const KernelParameters*))           \
  X(hipGraphAddMemcpyNode, Status(Node**, Graph*, Node* const*, std::size_t, const Copy3D*))       \
  X(hipGraphMemcpyNodeGetParams, Status(Node*, Copy3D*))                                           \
  X(hipGraphMemcpyNodeSetParams, Status(Node*, const Copy3D*))                                     \
  X(hipGraphExecMemcpyNodeSetParams, Status(GraphExec*, Node*, Copy3D*))                           \
  X(hipGraphAddMemsetNode, Status(Node**, Graph*, Node* const*, std::size_t,                       \
    const FillParameters*))                                                                        \
  X(hipGraphMemsetNodeGetParams, Status(Node*, FillParameters*))                                   \
  X(hipGraphMemsetNodeSetParams, Status(Node*, const FillParameters*))                             \
  X(hipGraphExecMemsetNodeSetParams, Status(GraphExec*, Node*, const FillParameters*))             \
  X(hipGraphAddHostNode, Status(Node**, Graph*, Node* const*, std::size_t,                         \
    const HostParameters*))                                                                        \
  X(hipGraphHostNodeGetParams, Status(Node*, HostParameters*))                                     \
  X(hipGraphHostNodeSetParams, Status(Node*, const HostParameters*))                               \
  X(hipGraphExecHostNodeSetParams, Status(GraphExec*, Node*, const HostParameters*))               \
  X(hipGraphAddMemcpyNode1D, Status(Node**, Graph*, Node* const*, std::size_t, void*,              \
    const void*, std::size_t, int))                                                                \
  X(hipGraphMemcpyNodeSetParams1D, Status(Node*, void*, const void*, std::size_t, int))            \
  X(hipGraphExecMemcpyNodeSetParams1D, Status(GraphExec*, Node*, void*, const void*,               \
    std::size_t, int))                                                                             \
  X(hipGraphAddMemcpyNodeToSymbol, Status(Node**, Graph*, Node* const*, std::size_t,               \
    const void*, const void*, std::size_t, std::size_t, int))                                      \
  X(hipGraphMemcpyNodeSetParamsToSymbol, Status(Node*, const void*, const void*, std::size_t,      \
    std::size_t, int))                                                                             \
  X(hipGraphExecMemcpyNodeSetParamsToSymbol, Status(GraphExec*, Node*, const void*,                \
    const void*, std::size_t, std::size_t, int))                                                   \
  X(hipGraphAddMemcpyNodeFromSymbol, Status(Node**, Graph*, Node* const*, std::size_t, void*,      \
    const void*, std::size_t, std::size_t, int))                                                   \
  X(hipGraphMemcpyNodeSetParamsFromSymbol, Status(Node*, void*, const void*, std::size_t,          \
    std::size_t, int))                                                                             \
  X(hipGraphExecMemcpyNodeSetParamsFromSymbol, Status(GraphExec*, Node*, void*, const void*,       \
    std::size_t, std::size_t, int))                                                                \
  X(hipGraphAddEventRecordNode, Status(Node**, Graph*, Node* const*, std::size_t, Event*))         \
  X(hipGraphEventRecordNodeGetEvent, Status(Node*, Event**))                                       \
  X(hipGraphEventRecordNodeSetEvent, Status(Node*, Event*))                                        \
  X(hipGraphExecEventRecordNodeSetEvent, Status(GraphExec*, Node*, Event*))                        \
  X(hipGraphAddEventWaitNode, Status(Node**, Graph*, Node* const*, std::size_t, Event*))           \
  X(hipGraphEventWaitNodeGetEvent, Status(Node*, Event**))                                         \
  X(hipGraphEventWaitNodeSetEvent, Status(Node*, Event*))                                          \
  X(hipGraphExecEventWaitNodeSetEvent, Status(GraphExec*, Node*, Event*))

// Those that `hip_runtime_api.h` of HIP 5.2 lacks.
#define ANDESITE_SIM_HIP_LATER_FUNCTIONS(X)                                                        \
  X(hipExtGetLastError, Status())                                                                  \
  X(hipDrvGetErrorName, Status(Status, const char**))                                              \
  X(hipDrvGetErrorString, Status(Status, const char**))                                            \
  X(hipGetProcAddress, Status(const char*, void**, int, std::uint64_t, int*))                      \
  X(hipGetDevicePropertiesR0000, Status(Properties5*, int))                                        \
  X(hipGetDevicePropertiesR0600, Status(Properties6*, int))                                        \
  X(hipDeviceSetLimit, Status(int, std::size_t))                                                   \
  X(hipCreateChannelDesc, ChannelFormat(int, int, int, int, int))                                  \
  X(hipStreamGetDevice, Status(Stream*, int*))                                                     \
  X(hipEventRecordWithFlags, Status(Event*, Stream*, unsigned))                                    \
  X(hipGetFuncBySymbol, Status(Function**, const void*))                                           \
  X(hipExtModuleLaunchKernel, Status(Function*, unsigned, unsigned, unsigned, unsigned,            \
    unsigned, unsigned, std::size_t, Stream*, void**, void**, Event*, Event*, unsigned))           \
  X(hipModuleLaunchCooperativeKernel, Status(Function*, unsigned, unsigned, unsigned, unsigned,    \
    unsigned, unsigned, unsigned, Stream*, void**))                                                \
  X(hipLaunchKernelExC, Status(const LaunchConfiguration*, const void*, void**))                   \
  X(hipGraphUpload, Status(GraphExec*, Stream*))                                                   \
  X(hipGraphNodeGetEnabled, Status(GraphExec*, Node*, unsigned*))                                  \
  X(hipGraphNodeSetEnabled, Status(GraphExec*, Node*, unsigned))                                   \
  X(hipGraphAddMemAllocNode, Status(Node**, Graph*, Node* const*, std::size_t,                     \
    AllocationParameters*))                                                                        \
  X(hipGraphAddMemFreeNode, Status(Node**, Graph*, Node* const*, std::size_t, void*))
// clang-format on

}  // namespace andesite::detail::sim::hip
