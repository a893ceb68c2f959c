// HIP's structs, whose fields keep HIP's names. A test holds them to HIP's header.
#pragma once

#include <array>
#include <cstddef>

namespace andesite::detail::sim::hip {

struct Context;
struct Event;
struct FatBinary;
struct Function;
struct Graph;
struct GraphExec;
struct Module;
struct Node;
struct Pool;
struct Stream;

struct Uuid {
  std::array<char, 16> bytes;
};

/// hipDeviceProp_t up to HIP 5, and hipDeviceProp_tR0000 since. The fields that the simulator
/// leaves zero have no names.
struct Properties5 {
  std::array<char, 256> name;
  std::size_t totalGlobalMem;
  std::size_t sharedMemPerBlock;
  int regsPerBlock;
  int warpSize;
  int maxThreadsPerBlock;
  std::array<int, 3> maxThreadsDim;
  std::array<int, 3> maxGridSize;
  int clockRate;
  int memoryClockRate;
  int memoryBusWidth;
  std::size_t totalConstMem;
  int major;
  int minor;
  int multiProcessorCount;
  int l2CacheSize;
  int maxThreadsPerMultiProcessor;
  int unset1;
  int clockInstructionRate;
  unsigned arch;
  std::array<int, 2> unset2;
  int pciBusID;
  int unset3;
  std::size_t maxSharedMemoryPerMultiProcessor;
  int unset4;
  int canMapHostMemory;
  int gcnArch;
  std::array<char, 256> gcnArchName;
  int unset5;
  int cooperativeLaunch;
  std::array<int, 13> unset6;
  std::size_t memPitch;
  std::size_t textureAlignment;
  std::size_t texturePitchAlignment;
  int unset7;
  int ECCEnabled;
  std::array<int, 6> unset8;
  int asicRevision;
  int managedMemory;
  int directManagedMemAccessFromHost;
  int concurrentManagedAccess;
  std::array<int, 2> unset9;
};
static_assert(sizeof(Properties5) == 792);

/// hipDeviceProp_tR0600, from HIP 6 on.
struct Properties6 {
  std::array<char, 256> name;
  Uuid uuid;
  std::array<int, 4> unset1;
  std::size_t totalGlobalMem;
  std::size_t sharedMemPerBlock;
  int regsPerBlock;
  int warpSize;
  std::size_t memPitch;
  int maxThreadsPerBlock;
  std::array<int, 3> maxThreadsDim;
  std::array<int, 3> maxGridSize;
  int clockRate;
  std::size_t totalConstMem;
  int major;
  int minor;
  std::size_t textureAlignment;
  std::size_t texturePitchAlignment;
  int unset2;
  int multiProcessorCount;
  std::array<int, 2> unset3;
  int canMapHostMemory;
  std::array<int, 44> unset4;
  int ECCEnabled;
  int pciBusID;
  std::array<int, 3> unset5;
  int asyncEngineCount;
  int unifiedAddressing;
  int memoryClockRate;
  int memoryBusWidth;
  int l2CacheSize;
  int unset6;
  int maxThreadsPerMultiProcessor;
  int streamPrioritiesSupported;
  std::array<int, 2> unset7;
  std::size_t sharedMemPerMultiprocessor;
  int regsPerMultiprocessor;
  int managedMemory;
  std::array<int, 2> unset8;
  int hostNativeAtomicSupported;
  std::array<int, 2> unset9;
  int concurrentManagedAccess;
  int unset10;
  int canUseHostPointerForRegisteredMem;
  int cooperativeLaunch;
  int unset11;
  std::size_t sharedMemPerBlockOptin;
  int unset12;
  int directManagedMemAccessFromHost;
  int maxBlocksPerMultiProcessor;
  std::array<int, 3> unset13;
  int hostRegisterSupported;
  std::array<int, 3> unset14;
  int memoryPoolsSupported;
  std::array<int, 103> unset15;
  std::array<char, 256> gcnArchName;
  std::size_t maxSharedMemoryPerMultiProcessor;
  int clockInstructionRate;
  unsigned arch;
  std::array<int, 9> unset16;
  int asicRevision;
};
static_assert(sizeof(Properties6) == 1472);

/// dim3.
struct Size3 {
  unsigned x, y, z;
};

/// What the compiler passes to `__hipRegisterFatBinary`.
struct FatBinaryWrapper {
  unsigned magic;
  unsigned version;
  const void* bundle;
};
inline constexpr unsigned fat_binary_magic = 0x4849'5046;  // "HIPF"

struct PointerAttributes {
  int type;
  int device;
  void* devicePointer;
  void* hostPointer;
  int isManaged;
  unsigned allocationFlags;
};

struct FunctionAttributes {
  int binaryVersion;
  int cacheModeCA;
  std::size_t constSizeBytes;
  std::size_t localSizeBytes;
  int maxDynamicSharedSizeBytes;
  int maxThreadsPerBlock;
  int numRegs;
  int preferredShmemCarveout;
  int ptxVersion;
  std::size_t sharedSizeBytes;
};

struct PitchedPointer {
  void* ptr;
  std::size_t pitch, xsize, ysize;
};

struct Extent {
  std::size_t width, height, depth;
};

struct Position {
  std::size_t x, y, z;
};

/// hipMemcpy3DParms.
struct Copy3D {
  void* srcArray;
  Position srcPos;
  PitchedPointer srcPtr;
  void* dstArray;
  Position dstPos;
  PitchedPointer dstPtr;
  Extent extent;
  int kind;
};

/// hip_Memcpy2D, which has the same fields for its source and its destination.
struct Copy2D {
  struct Side {
    std::size_t x, y;
    int type;
    void* host;
    void* device;
    void* array;
    std::size_t pitch;
  };
  Side source, destination;
  std::size_t WidthInBytes, Height;
};

/// hipMemsetParams.
struct FillParameters {
  void* dst;
  unsigned elementSize;
  std::size_t height;
  std::size_t pitch;
  unsigned value;
  std::size_t width;
};

using HostFunction = void (*)(void*);

struct HostParameters {
  HostFunction fn;
  void* userData;
};

struct KernelParameters {
  Size3 blockDim;
  void** extra;
  void* func;
  Size3 gridDim;
  void** kernelParams;
  unsigned sharedMemBytes;
};

struct MemoryLocation {
  int type;
  int id;
};

struct AccessDescription {
  MemoryLocation location;
  int flags;
};

struct PoolProperties {
  int allocType;
  int handleTypes;
  MemoryLocation location;
  void* win32SecurityAttributes;
  std::size_t maxSize;  ///< Reserved, and so zero, in HIP 5.
  std::array<char, 56> reserved;
};

/// hipMemAllocNodeParams.
struct AllocationParameters {
  PoolProperties poolProps;
  const AccessDescription* accessDescs;
  std::size_t accessDescCount;
  std::size_t bytesize;
  void* dptr;
};

struct LaunchAttribute {
  int id;
  alignas(8) std::array<int, 16> value;
};

struct LaunchConfiguration {
  Size3 gridDim;
  Size3 blockDim;
  std::size_t dynamicSmemBytes;
  Stream* stream;
  LaunchAttribute* attrs;
  unsigned numAttrs;
};

struct ChannelFormat {
  int x, y, z, w, f;
};

}  // namespace andesite::detail::sim::hip
