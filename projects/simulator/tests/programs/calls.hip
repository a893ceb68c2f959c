// HIP's calls about devices, memory, streams and kernels, through HIP 5's own header.
#include <hip/hip_ext.h>
#include <unistd.h>

#include <atomic>

#include "common.hpp"

namespace {

void built_for_hip5() {
  int version = 0;
  OK(hipRuntimeGetVersion(&version));
  EXPECT(version / 10'000'000 == HIP_VERSION_MAJOR);
  EXPECT(hipSetDevice(9) == hipErrorInvalidDevice);
  OK(hipSetDevice(0));
  OK(hipGetLastError());

  hipDeviceProp_t properties[2];
  std::memset(properties, 0x55, sizeof properties);
  OK(hipGetDeviceProperties(properties, 1));
  const hipDeviceProp_t& p = properties[0];
  EXPECT(properties[1].name[0] == 0x55 && p.pageableMemoryAccessUsesHostPageTables == 0);
  EXPECT(p.gcnArch == 910 && p.ECCEnabled == 1 && p.managedMemory == 1 && p.cooperativeLaunch == 1);
  EXPECT(p.arch.hasDoubles && p.arch.has3dGrid && !p.arch.hasDynamicParallelism);
  char bus[16] = {};
  int device = 0;
  OK(hipDeviceGetPCIBusId(bus, sizeof bus, 1));
  OK(hipDeviceGetByPCIBusId(&device, bus));
  EXPECT(device == 1);
}

// The program is linked with `-z now`.
void lacking() {
  hipArray_t array = nullptr;
  const hipChannelFormatDesc format = hipCreateChannelDesc<float>();
  EXPECT(format.x == 32 && format.f == hipChannelFormatKindFloat);
  EXPECT(hipMallocArray(&array, &format, 8, 8) == hipErrorNotSupported);
  EXPECT(hipGetLastError() == hipErrorNotSupported);
}

void flags() {
  hipEvent_t event = nullptr;
  OK(hipEventCreateWithFlags(&event, hipEventBlockingSync | hipEventReleaseToSystem));
  EXPECT(hipEventCreateWithFlags(&event, 0x100) == hipErrorInvalidValue);
  void* memory = nullptr;
  OK(hipHostMalloc(&memory, 4, hipHostMallocMapped | hipHostMallocNumaUser));
  EXPECT(hipHostMalloc(&memory, 4, 0x100) == hipErrorInvalidValue);
  EXPECT(hipHostRegister(&event, 4, 0x100) == hipErrorInvalidValue);
  hipGraph_t graph = nullptr;
  hipGraphExec_t launchable = nullptr;
  OK(hipGraphCreate(&graph, 0));
  OK(hipGraphInstantiateWithFlags(&launchable, graph, hipGraphInstantiateFlagAutoFreeOnLaunch));
  EXPECT(hipGraphInstantiateWithFlags(&launchable, graph, 0x100) == hipErrorInvalidValue);
}

void pointers() {
  char* device = nullptr;
  char* managed = nullptr;
  OK(hipSetDevice(1));
  OK(hipMalloc(&device, 100));
  OK(hipMallocManaged(&managed, 100));
  OK(hipSetDevice(0));
  hipPointerAttribute_t found;
  OK(hipPointerGetAttributes(&found, device + 99));
  EXPECT(found.memoryType == hipMemoryTypeDevice && found.device == 1 && !found.hostPointer);
  OK(hipPointerGetAttributes(&found, new_number()));
  EXPECT(found.memoryType == hipMemoryTypeHost && found.isManaged == 0);
  OK(hipPointerGetAttributes(&found, managed));
  EXPECT(found.isManaged == 1 && found.hostPointer == managed && found.devicePointer == managed);
  EXPECT(hipPointerGetAttributes(&found, &found) == hipErrorInvalidValue);

  void* base = nullptr;
  std::size_t bytes = 0;
  OK(hipMemGetAddressRange(&base, &bytes, device + 50));
  EXPECT(base == device && bytes == 100);
  int ordinal = 0;
  OK(hipPointerGetAttribute(&ordinal, HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL, device));
  EXPECT(ordinal == 1);

  OK(hipMemAdvise(managed, 100, hipMemAdviseSetPreferredLocation, hipCpuDeviceId));
  OK(hipMemPrefetchAsync(managed, 100, 1));
  EXPECT(hipMemPrefetchAsync(managed, 101, 1) == hipErrorInvalidValue);
  EXPECT(hipMemAdvise(device, 1, hipMemAdviseSetReadMostly, 0) == hipErrorInvalidValue);
  OK(hipFree(managed));
  EXPECT(hipFree(managed) == hipErrorInvalidValue);
}

void registered_memory() {
  int numbers[3] = {1, 2, 3};
  OK(hipHostRegister(&numbers[1], sizeof(int), hipHostRegisterMapped));
  EXPECT(hipHostRegister(numbers, sizeof numbers, 0) == hipErrorHostMemoryAlreadyRegistered);
  EXPECT(hipHostRegister(nullptr, 4, 0) == hipErrorInvalidValue);
  void* on_device = nullptr;
  OK(hipHostGetDevicePointer(&on_device, &numbers[1], 0));
  append<<<1, 1>>>(static_cast<int*>(on_device), 5);
  EXPECT(hipHostFree(&numbers[1]) == hipErrorInvalidValue);
  OK(hipHostUnregister(&numbers[1]));
  EXPECT(numbers[0] == 1 && numbers[1] == 25 && numbers[2] == 3);
  EXPECT(hipHostUnregister(&numbers[1]) == hipErrorHostMemoryNotRegistered);
}

void planes() {
  char* device = nullptr;
  std::size_t pitch = 0;
  OK(hipMallocPitch(reinterpret_cast<void**>(&device), &pitch, 5, 3));
  OK(hipMemset2D(device, pitch, '.', 5, 3));
  OK(hipMemcpy2DAsync(device + pitch + 1, pitch, "ab-cd-", 3, 2, 2, hipMemcpyHostToDevice));
  char text[] = "#####|#####|#####|";
  OK(hipMemcpy2D(text, 6, device, pitch, 5, 3, hipMemcpyDeviceToHost));
  EXPECT(std::strcmp(text, ".....|.ab..|.cd..|") == 0);

  hip_Memcpy2D plane{};
  plane.srcMemoryType = hipMemoryTypeDevice;
  plane.srcDevice = device;
  plane.srcPitch = pitch;
  plane.srcXInBytes = plane.srcY = 1;
  plane.dstMemoryType = hipMemoryTypeHost;
  plane.dstHost = text;
  plane.dstPitch = 6;
  plane.dstXInBytes = 3;
  plane.WidthInBytes = plane.Height = 2;
  OK(hipMemcpyParam2D(&plane));
  EXPECT(std::strcmp(text, "...ab|.abcd|.cd..|") == 0);

  EXPECT(hipMemcpy2D(text, 4, device, pitch, 5, 1, hipMemcpyDefault) == hipErrorInvalidPitchValue);
  EXPECT(hipMemset2D(device, pitch, 0, 5, 4) == hipErrorInvalidValue);
  EXPECT(hipMemset2D(device, std::size_t{1} << 63, 0, 5, 3) == hipErrorInvalidValue);
}

void boxes() {
  hipPitchedPtr device;
  OK(hipMalloc3D(&device, {3, 3, 3}));
  OK(hipMemset3D(device, '.', {3, 3, 3}));
  OK(hipMemset3DAsync(device, 'x', {1, 1, 2}));
  char source[] = "abcdefgh";
  hipMemcpy3DParms in{};
  in.srcPtr = {source, 2, 2, 2};
  in.dstPtr = device;
  in.dstPos = {1, 1, 1};
  in.extent = {2, 2, 2};
  in.kind = hipMemcpyHostToDevice;
  OK(hipMemcpy3DAsync(&in));
  source[0] = '?';

  char text[28] = {};
  hipMemcpy3DParms out{};
  out.srcPtr = device;
  out.dstPtr = {text, 3, 3, 3};
  out.extent = {3, 3, 3};
  out.kind = hipMemcpyDeviceToHost;
  OK(hipMemcpy3D(&out));
  EXPECT(std::strcmp(text, "x........x...ab.cd....ef.gh") == 0);
  in.dstPos = {1, 2, 1};
  EXPECT(hipMemcpy3D(&in) == hipErrorInvalidValue);
}

std::uint64_t pool_attribute(hipMemPool_t pool, hipMemPoolAttr attribute) {
  std::uint64_t value = 0;
  OK(hipMemPoolGetAttribute(pool, attribute, &value));
  return value;
}

void ordered_allocation() {
  hipStream_t stream = new_stream();
  hipMemPool_t pool = nullptr;
  OK(hipDeviceGetDefaultMemPool(&pool, 0));
  int* const result = new_number();
  void* memory = nullptr;
  OK(hipMallocAsync(&memory, 40, stream));
  OK(hipMemsetD32Async(memory, 4, 10, stream));
  append<<<1, 1, 0, stream>>>(static_cast<int*>(memory), 2);
  OK(hipMemcpyAsync(result, memory, sizeof *result, hipMemcpyDefault, stream));
  OK(hipFreeAsync(memory, stream));
  EXPECT(hipFreeAsync(memory, stream) == hipErrorInvalidValue);
  EXPECT(*result == 0 && pool_attribute(pool, hipMemPoolAttrUsedMemCurrent) == 40);
  OK(hipStreamSynchronize(stream));
  EXPECT(*result == 42 && pool_attribute(pool, hipMemPoolAttrUsedMemCurrent) == 0);
  EXPECT(pool_attribute(pool, hipMemPoolAttrUsedMemHigh) == 40);
  EXPECT(hipMemset(memory, 0, 4) == hipErrorInvalidValue);
  EXPECT(hipMemPoolDestroy(pool) == hipErrorInvalidValue);

  hipMemPoolProps properties{};
  properties.allocType = hipMemAllocationTypePinned;
  properties.location = {hipMemLocationTypeDevice, 0};
  OK(hipMemPoolCreate(&pool, &properties));
  std::uint64_t threshold = 1ULL << 40;
  OK(hipMemPoolSetAttribute(pool, hipMemPoolAttrReleaseThreshold, &threshold));
  EXPECT(pool_attribute(pool, hipMemPoolAttrReleaseThreshold) == threshold);
  OK(hipDeviceSetMemPool(0, pool));
  OK(hipMallocAsync(&memory, 8, stream));
  EXPECT(pool_attribute(pool, hipMemPoolAttrUsedMemCurrent) == 8);
  OK(hipMemPoolDestroy(pool));
  OK(hipFree(memory));
}

void peers_and_reset() {
  int can = 0;
  OK(hipDeviceCanAccessPeer(&can, 0, 1));
  EXPECT(can == 1 && hipDeviceDisablePeerAccess(1) == hipErrorPeerAccessNotEnabled);
  OK(hipDeviceEnablePeerAccess(1, 0));
  EXPECT(hipDeviceEnablePeerAccess(1, 0) == hipErrorPeerAccessAlreadyEnabled);
  EXPECT(hipDeviceEnablePeerAccess(0, 0) == hipErrorInvalidDevice);
  int* memory[2] = {};
  for (const int device : {1, 0}) {
    OK(hipSetDevice(device));
    OK(hipMalloc(&memory[device], sizeof(int)));
  }
  OK(hipMemsetD32(memory[0], 6, 1));
  OK(hipMemcpyPeer(memory[1], 1, memory[0], 0, sizeof(int)));

  OK(hipDeviceReset());
  int number = 0;
  EXPECT(hipMemcpyDtoH(&number, memory[0], sizeof number) == hipErrorInvalidValue);
  OK(hipMemcpyDtoH(&number, memory[1], sizeof number));
  EXPECT(number == 6);
  OK(hipDeviceEnablePeerAccess(1, 0));
}

void stream_properties() {
  int least = 0;
  int greatest = 0;
  OK(hipDeviceGetStreamPriorityRange(&least, &greatest));
  hipStream_t stream = nullptr;
  OK(hipSetDevice(1));
  OK(hipStreamCreateWithPriority(&stream, hipStreamNonBlocking, -100));
  OK(hipSetDevice(0));
  int priority = 0;
  unsigned flags = 0;
  OK(hipStreamGetPriority(stream, &priority));
  OK(hipStreamGetFlags(stream, &flags));
  EXPECT(greatest < least && priority == greatest && flags == hipStreamNonBlocking);
  EXPECT(hipGetStreamDeviceId(stream) == 1);
}

void host_functions() {
  static hipStream_t stream = new_stream();
  int* const number = new_number();
  append<<<1, 1, 0, stream>>>(number, 1);
  const hipStreamCallback_t callback = [](hipStream_t own, hipError_t status, void* data) {
    EXPECT(own == stream && status == hipSuccess);
    EXPECT(hipStreamSynchronize(own) == hipErrorNotSupported);
    append_nine(data);
  };
  OK(hipStreamAddCallback(stream, callback, number, 0));
  append<<<1, 1, 0, stream>>>(number, 2);
  OK(hipStreamSynchronize(stream));
  EXPECT(*number == 192);
}

// Each side waits for the other without a call of HIP.
void host_function_that_blocks() {
  static std::atomic<int> stage = 0;
  hipStream_t stream = new_stream();
  int* const number = new_number();
  append<<<1, 1, 0, stream>>>(number, 1);
  const hipStreamCallback_t block = [](hipStream_t, hipError_t, void*) {
    for (stage = 1; stage != 2;) usleep(1000);
  };
  OK(hipStreamAddCallback(stream, block, nullptr, 0));
  append<<<1, 1, 0, stream>>>(number, 2);
  while (stage != 1) usleep(1000);
  for (int i = 0; i < 3; ++i) EXPECT(hipStreamQuery(stream) == hipErrorNotReady);
  EXPECT(*number == 1);
  stage = 2;
  OK(hipStreamSynchronize(stream));
  EXPECT(*number == 12);
}

// Raises its flag and waits for the host's. The line comes long after the host has seen the flag.
__global__ void shake_hands(volatile int* own, const volatile int* hosts, int turns) {
  *own = 1;
  __threadfence_system();
  while (*hosts == 0) continue;
  for (int turn = 0; turn < turns; ++turn) *own = 1;
  printf("the kernel has ended\n");
}

void polled_memory() {
  int* const number = new_number();
  const volatile int& seen = *number;
  hipStream_t stream = new_stream();
  // With the first delay each time, this would take longer than the test may.
  for (int round = 0; round < 150; ++round) {
    *number = 4;
    append<<<1, 1, 0, stream>>>(number, 2);
    if (round == 0) EXPECT(usleep(200'000) == 0 && seen == 4);
    while (seen != 42) usleep(100);
  }
  int* const answer = new_number();
  shake_hands<<<1, 1>>>(number, answer, 100'000);
  while (seen != 1) usleep(100);
  *answer = 1;
}

void unawaited_work_without_shared_memory() {
  int* number = nullptr;
  OK(hipMalloc(&number, sizeof *number));
  OK(hipHostFree(new_number()));
  shake_hands<<<1, 1>>>(number, number, 0);
  sleep(3);
}

__global__ void count_odd_lanes(int* count) {
  if (threadIdx.x % 2 != 0) atomicAdd(count, 1);
}

// The handler runs after the destructors of any statics that the first launch has made.
void launch_at_exit() {
  static int* const number = new_number();
  std::atexit([] {
    count_odd_lanes<<<1, 6>>>(number);
    if (hipDeviceSynchronize() != hipSuccess || *number != 7) _exit(1);
  });
  append<<<1, 1>>>(number, 4);
  OK(hipDeviceSynchronize());
}

void per_thread_stream() {
  int* number = new_number();
  int digit = 3;
  void* arguments[] = {&number, &digit};
  hipStream_t blocking = nullptr;
  OK(hipStreamCreate(&blocking));
  append<<<1, 1, 0, blocking>>>(number, 8);
  // The null stream would wait for the other one.
  OK(hipLaunchKernel_spt(reinterpret_cast<const void*>(append), 1, 1, arguments, 0, nullptr));
  OK(hipStreamSynchronize(hipStreamPerThread));
  EXPECT(*number == 3);
  OK(hipMemcpy_spt(number, &(digit = 4), sizeof digit, hipMemcpyDefault));
  EXPECT(*number == 4);
  OK(hipStreamSynchronize(nullptr));
  EXPECT(*number == 48);
}

__global__ __launch_bounds__(256) void use_lds(int* out) {
  __shared__ int words[4096];
  words[threadIdx.x] = *out;
  __syncthreads();
  *out = words[*out];
}

void kernel_properties() {
  const auto* const kernel = reinterpret_cast<const void*>(use_lds);
  hipFuncAttributes attributes;
  OK(hipFuncGetAttributes(&attributes, kernel));
  EXPECT(attributes.sharedSizeBytes == 16384 && attributes.maxThreadsPerBlock == 256);
  EXPECT(attributes.maxDynamicSharedSizeBytes == 49152 && attributes.numRegs > 0);
  OK(hipFuncSetAttribute(kernel, hipFuncAttributeMaxDynamicSharedMemorySize, 49152));
  EXPECT(hipFuncSetAttribute(kernel, hipFuncAttributeMaxDynamicSharedMemorySize, 49153) ==
         hipErrorInvalidValue);
  EXPECT(hipFuncGetAttributes(&attributes, &attributes) == hipErrorInvalidDeviceFunction);
  EXPECT(std::strstr(hipKernelNameRefByPtr(kernel, nullptr), "use_lds") != nullptr);

  // A compute unit of gfx90a has 64 KiB of LDS, and room for 32 waves.
  const auto blocks = [](auto function, int threads, std::size_t lds) {
    int count = -1;
    OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&count, function, threads, lds));
    return count;
  };
  EXPECT(blocks(use_lds, 64, 0) == 4 && blocks(use_lds, 64, 16384) == 2);
  EXPECT(blocks(use_lds, 64, 49153) == 0 && blocks(append, 256, 0) == 8);
  int grid = 0;
  int block = 0;
  OK(hipOccupancyMaxPotentialBlockSize(&grid, &block, use_lds));
  EXPECT(block == 256 && grid == 4 * 80);
}

void timed_launch() {
  int* const number = new_number();
  hipEvent_t start = new_event();
  hipEvent_t stop = new_event();
  hipExtLaunchKernelGGL(append, 1, 1, 0, new_stream(), start, stop, 0, number, 7);
  OK(hipEventSynchronize(stop));
  float milliseconds = 0;
  OK(hipEventElapsedTime(&milliseconds, start, stop));
  EXPECT(*number == 7 && milliseconds > 0);
}

}  // namespace

int main(int argc, char** argv) {
  return run_case(
      argc, argv,
      {CASE(built_for_hip5), CASE(lacking), CASE(flags), CASE(pointers), CASE(registered_memory),
       CASE(planes), CASE(boxes), CASE(ordered_allocation), CASE(peers_and_reset),
       CASE(stream_properties), CASE(host_functions), CASE(host_function_that_blocks),
       CASE(per_thread_stream), CASE(kernel_properties), CASE(timed_launch), CASE(polled_memory),
       CASE(unawaited_work_without_shared_memory), CASE(launch_at_exit)});
}
