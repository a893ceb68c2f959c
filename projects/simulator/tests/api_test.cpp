// The rules of HIP's calls, on two gfx942 devices.
#include <sys/mman.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>
#include <functional>
#include <random>
#include <thread>

#include "support.hpp"

namespace andesite::detail::sim {
namespace {

/// The call fails with this status, and standard error has the reason.
#define EXPECT_REFUSED(call, status, reason) \
  expect_refused([&] { return call; }, status, reason, __LINE__)

void expect_refused(const std::function<hipError_t()>& call, hipError_t wanted, const char* reason,
                    int line) {
  const testing::ScopedTrace trace(__FILE__, line, "");
  testing::internal::CaptureStderr();
  const hipError_t status = call();
  const std::string said = testing::internal::GetCapturedStderr();
  EXPECT_STREQ(hipGetErrorName(status), hipGetErrorName(wanted));
  EXPECT_NE(said.find(reason), std::string::npos) << said;
}

std::string path_of(const std::string& name) {
  return environment("ANDESITE_TEST_FOLDER") + "/" + name + ".co";
}

hipError_t load(const std::string& image) {
  hipModule_t module = nullptr;
  const hipError_t status = hipModuleLoadData(&module, image.data());
  return status == hipSuccess ? hipModuleUnload(module) : status;
}

/// Has two streams, and a word of pinned memory that shows what has run without waiting for it.
class Hip : public testing::Test {
 protected:
  void SetUp() override {
    check(hipHostMalloc(reinterpret_cast<void**>(&word), sizeof *word, 0));
    *word = 0;
    check(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    check(hipStreamCreateWithFlags(&other, hipStreamNonBlocking));
  }

  void TearDown() override {
    check(hipSetDevice(0));
    check(hipStreamDestroy(stream));
    check(hipStreamDestroy(other));
    check(hipHostFree(word));
  }

  hipError_t append(u32 digit, hipStream_t on) {
    return enqueue(module["append"], {.stream = on}, word, digit);
  }

  hipError_t put_with_extra(std::size_t size, void** parameters = nullptr) {
    struct {
      u32* out;
      u32 value;
    } buffer{word, 7};
    void* extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &buffer, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     HIP_LAUNCH_PARAM_END};
    return hipModuleLaunchKernel(module["put"], 1, 1, 1, 1, 1, 1, 0, stream, parameters, extra);
  }

  hipGraphExec_t capture(const std::function<hipError_t()>& calls) {
    hipGraph_t graph = nullptr;
    hipGraphExec_t executable = nullptr;
    check(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    check(calls());
    check(hipStreamEndCapture(stream, &graph));
    check(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    check(hipGraphDestroy(graph));
    return executable;
  }

  Module module{path_of("plain")};
  u32* word = nullptr;
  hipStream_t stream = nullptr;
  hipStream_t other = nullptr;
};

using Devices = Hip;
using Modules = Hip;
using Arguments = Hip;
using Launches = Hip;
using Streams = Hip;
using Capture = Hip;
using Memory = Hip;
using OnHip6 = Hip;

TEST_F(Devices, HaveANameWithSuffixes) {
  hipDeviceProp_t properties{};
  check(hipGetDeviceProperties(&properties, 1));
  EXPECT_STREQ(properties.gcnArchName.data(), "gfx942:sramecc+:xnack-");
  EXPECT_EQ(properties.warpSize, 64);
  EXPECT_EQ(properties.sharedMemPerBlock, 65536U);
  int units = 0;
  check(hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, 1));
  EXPECT_EQ(units, 80);
  EXPECT_EQ(properties.multiProcessorCount, 80);
}

TEST_F(Devices, EndAtTheirCount) {
  int count = 0;
  check(hipGetDeviceCount(&count));
  EXPECT_EQ(count, 2);
  EXPECT_REFUSED(hipSetDevice(2), hipErrorInvalidDevice, "no device 2");
  EXPECT_REFUSED(hipSetDevice(-1), hipErrorInvalidDevice, "no device -1");
  EXPECT_REFUSED(hipGetDeviceCount(nullptr), hipErrorInvalidValue, "null");
}

TEST_F(Devices, AreCurrentForOneThread) {
  check(hipSetDevice(1));
  int device = -1;
  std::thread([&] { check(hipGetDevice(&device)); }).join();
  EXPECT_EQ(device, 0);
}

TEST_F(Devices, HaveFunctionsThatAreFoundByNameAndVersion) {
  const auto find = [](const char* name, int version) {
    void* function = nullptr;
    check(hipGetProcAddress(name, &function, version, 0, nullptr));
    return function;
  };
  EXPECT_EQ(find("hipGetDeviceProperties", 507), reinterpret_cast<void*>(hipGetDeviceProperties));
  EXPECT_EQ(find("hipGetDeviceProperties", 700),
            reinterpret_cast<void*>(hipGetDevicePropertiesR0600));
  void* function = nullptr;
  EXPECT_REFUSED(hipGetProcAddress("hipMaloc", &function, 700, 0, nullptr), hipErrorInvalidValue,
                 "no function hipMaloc");
}

TEST_F(Devices, AreWhatContextsStandFor) {
  hip::Context* context = nullptr;
  int device = -1;
  check(hipDevicePrimaryCtxRetain(&context, 1));
  check(hipCtxSetCurrent(context));
  check(hipGetDevice(&device));
  EXPECT_EQ(device, 1);
  EXPECT_REFUSED(hipCtxSetCurrent(reinterpret_cast<hip::Context*>(word)), hipErrorInvalidContext,
                 "no such context");
}

// The offsets are those of HIP 7's header, which no package for the tests has.
TEST_F(Devices, HaveTheLayoutOfHip6) {
  alignas(8) std::array<int, 368> words{};
  check(hipGetDevicePropertiesR0600(reinterpret_cast<hip::Properties6*>(words.data()), 1));
  for (const auto& [offset, value] : {std::pair{308, 64},
                                      {360, 9},
                                      {388, 80},
                                      {584, 2},
                                      {640, 65536},
                                      {652, 1},
                                      {688, 1},
                                      {696, 65536},
                                      {744, 1},
                                      {1468, 2}}) {
    EXPECT_EQ(words.at(offset / 4), value) << offset;
  }
}

TEST_F(Devices, OwnTheModulesLoadedUnderThem) {
  auto* const put = module["put"];
  check(hipSetDevice(1));
  EXPECT_EXIT(static_cast<void>(module["put"]), testing::KilledBySignal(SIGABRT),
              "belongs to device 0, but device 1 is current");
  EXPECT_REFUSED(enqueue(put, {}, word, 1), hipErrorInvalidDevice, "different devices");
}

TEST_F(Devices, KeepAnErrorUntilItIsFetched) {
  EXPECT_REFUSED(hipSetDevice(2), hipErrorInvalidDevice, "no device");
  check(hipSetDevice(0));
  EXPECT_EQ(hipPeekAtLastError(), hipErrorInvalidDevice);
  EXPECT_EQ(hipGetLastError(), hipErrorInvalidDevice);
  EXPECT_EQ(hipGetLastError(), hipSuccess);
}

TEST_F(Modules, MustBeForThisProcessorAndItsFeatures) {
  EXPECT_EQ(load(read_file(path_of("xnack_off"))), hipSuccess);
  EXPECT_REFUSED(load(read_file(path_of("xnack_on"))), hipErrorNoBinaryForGpu,
                 "is for gfx942:xnack+, and the device is gfx942:sramecc+:xnack-");
  EXPECT_REFUSED(load(read_file(path_of("foreign"))), hipErrorNoBinaryForGpu, "is for gfx90a");
}

TEST_F(Modules, MustBeWholeElfFilesForAGpu) {
  EXPECT_REFUSED(load("__NEITHER_ELF_NOR_BUNDLE"), hipErrorInvalidImage, "not an ELF file");
  EXPECT_REFUSED(load(read_file("/proc/self/exe")), hipErrorInvalidImage, "not for an AMD GPU");
  std::string image = read_file(path_of("plain"));
  constexpr int section_headers = 0x28;
  image[section_headers + 5] = 1;
  EXPECT_REFUSED(load(image), hipErrorInvalidImage, "point past the end");
}

/// A copy of an image that ends where unreadable memory begins.
class GuardedImage {
 public:
  explicit GuardedImage(const std::string& image) : size_(image.size()) {
    EXPECT_EQ(mprotect(pages_, room, PROT_READ | PROT_WRITE), 0);
    std::ranges::copy(image, data());
  }
  GuardedImage(const GuardedImage&) = delete;
  GuardedImage& operator=(const GuardedImage&) = delete;
  ~GuardedImage() { munmap(pages_, 2 * room); }

  [[nodiscard]] char* data() const { return static_cast<char*>(pages_) + room - size_; }
  void withdraw() const { EXPECT_EQ(mprotect(pages_, room, PROT_NONE), 0); }

 private:
  static constexpr std::size_t room = 1 << 16;
  void* pages_ = mmap(nullptr, 2 * room, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::size_t size_;
};

TEST_F(Modules, ThatAreCutShortAreRefused) {
  const std::string whole = read_file(path_of("plain"));
  for (const std::size_t size : {std::size_t{3}, std::size_t{63}, whole.size() - 1}) {
    hipModule_t loaded = nullptr;
    EXPECT_REFUSED(hipModuleLoadData(&loaded, GuardedImage(whole.substr(0, size)).data()),
                   hipErrorInvalidImage, "point past the end");
  }
}

TEST_F(Modules, WithADamagedByteAreLoadedOrRefusedWithoutACrash) {
  const std::string whole = read_file(path_of("plain"));
  const GuardedImage image(whole);
  std::mt19937 random(whole.size());
  int refused = 0;
  testing::internal::CaptureStderr();
  for (std::size_t at = 0; at < whole.size(); ++at) {
    image.data()[at] = static_cast<char>(whole[at] ^ (1 + (random() % 255)));
    hipModule_t loaded = nullptr;
    const hipError_t status = hipModuleLoadData(&loaded, image.data());
    if (status == hipSuccess) {
      check(hipModuleUnload(loaded));
    } else {
      EXPECT_TRUE(status == hipErrorInvalidImage || status == hipErrorNoBinaryForGpu) << at;
      ++refused;
    }
    image.data()[at] = whole[at];
  }
  EXPECT_EQ(std::ranges::count(testing::internal::GetCapturedStderr(), '\n'), refused);
  EXPECT_GT(refused, 500);
}

TEST_F(Modules, WhoseBytesAreGoneAreRefused) {
  const GuardedImage image(read_file(path_of("plain")));
  hipModule_t loaded = nullptr;
  hipFunction_t function = nullptr;
  check(hipModuleLoadData(&loaded, image.data()));
  image.withdraw();
  EXPECT_REFUSED(hipModuleGetFunction(&function, loaded, "put"), hipErrorInvalidImage, "or freed");
  check(hipModuleUnload(loaded));
}

TEST_F(Modules, NeedTheCallersBytesUntilTheyAreUnloaded) {
  std::string image = read_file(path_of("plain"));
  hipModule_t loaded = nullptr;
  hipFunction_t function = nullptr;
  hipFunction_t second = nullptr;
  check(hipModuleLoadData(&loaded, image.data()));
  check(hipModuleGetFunction(&function, loaded, "put"));
  image[image.size() / 2] ^= 1;
  EXPECT_REFUSED(hipModuleGetFunction(&second, loaded, "append"), hipErrorInvalidImage, "changed");
  EXPECT_REFUSED(enqueue(function, {}, word, 1), hipErrorInvalidImage, "changed");
  check(hipModuleUnload(loaded));
}

TEST_F(Modules, HaveOnlyTheirOwnKernelsAndOnlyWhileLoaded) {
  hipFunction_t function = nullptr;
  EXPECT_REFUSED(hipModuleGetFunction(&function, module.get(), "pu"), hipErrorNotFound,
                 "kernel pu");
  function = Module(path_of("plain"))["put"];
  EXPECT_REFUSED(enqueue(function, {}, word, 1), hipErrorInvalidHandle, "no such function");
}

TEST_F(Modules, MayHaveTheirKernelsInSeveralNotes) {
  const std::string image = read_file(path_of("partitioned"));
  ASSERT_NE(image.find("amdhsa.kernels"), image.rfind("amdhsa.kernels"));
  const Module partitioned(path_of("partitioned"));
  for (const char* const name : {"put", "append", "at_most_64", "with_1024_bytes_of_lds"}) {
    EXPECT_STREQ(hipKernelNameRef(partitioned[name]), name);
  }
}

TEST_F(Modules, HaveTheirManagedVariables) {
  void* address = nullptr;
  std::size_t bytes = 0;
  check(hipModuleGetGlobal(&address, &bytes, module.get(), "managed_word"));
  check(enqueue(module["add_to_managed"], {}, 30));
  check(hipDeviceSynchronize());
  EXPECT_EQ(bytes, 4U);
  EXPECT_EQ(*static_cast<u32*>(address), 34U);
}

TEST_F(Modules, MayHaveVersion6) { EXPECT_EQ(load(read_file(path_of("version6"))), hipSuccess); }

TEST_F(Arguments, ComeFromExactlyOnePlace) {
  u32 value = 1;
  void* parameters[] = {static_cast<void*>(&word), &value};
  EXPECT_REFUSED(put_with_extra(12, parameters), hipErrorInvalidValue, "cannot both be given");
  EXPECT_REFUSED(
      hipModuleLaunchKernel(module["put"], 1, 1, 1, 1, 1, 1, 0, stream, nullptr, nullptr),
      hipErrorInvalidValue, "missing");
}

TEST_F(Arguments, InExtraAreNotCutToItsSizeByADirectLaunch) {
  check(put_with_extra(8));
  check(hipStreamSynchronize(stream));
  EXPECT_EQ(*word, 7U);
}

TEST_F(Arguments, InExtraAreCutToItsSizeByACapture) {
  for (const std::size_t size : {12, 8}) {
    check(hipGraphLaunch(capture([&] { return put_with_extra(size); }), stream));
    check(hipStreamSynchronize(stream));
    EXPECT_EQ(*word, size == 12 ? 7 : poison);
  }
}

TEST_F(Arguments, ThatAreHiddenAreFilledIn) {
  const Module hidden(path_of("hidden"));
  check(enqueue(hidden["dynamic_lds"], {.dynamic_lds = 400}, word));
  check(hipDeviceSynchronize());
  EXPECT_EQ(*word, 400U);
}

TEST_F(Arguments, CanBePreloadedIntoRegisters) {
  check(enqueue(Module(path_of("preloading"))["put"], {}, word, 8));
  check(hipDeviceSynchronize());
  EXPECT_EQ(*word, 8U);
}

TEST_F(Launches, TakeAttributesOrGlobalSizes) {
  u32 digit = 3;
  void* parameters[] = {static_cast<void*>(&word), &digit};
  hip::LaunchAttribute attribute{hip::hipLaunchAttributeCooperative, {1}};
  hip::LaunchConfiguration configuration{{1, 1, 1}, {1, 1, 1}, 0, stream, &attribute, 1};
  const auto launch = [&] {
    return hipLaunchKernelExC(&configuration, module["append"], parameters);
  };
  check(launch());
  configuration.gridDim.x = 10'000;
  EXPECT_REFUSED(launch(), hipErrorCooperativeLaunchTooLarge, "the grid has 10000");
  attribute.id = 4;
  EXPECT_REFUSED(launch(), hipErrorNotSupported, "no attribute 4");

  const auto launch_threads = [&](unsigned threads) {
    return hipExtModuleLaunchKernel(module["append"], threads, 1, 1, 2, 1, 1, 0, stream, parameters,
                                    nullptr, nullptr, nullptr, 0);
  };
  check(launch_threads(2));
  EXPECT_REFUSED(launch_threads(3), hipErrorNotSupported, "a multiple of the block's");
  check(hipStreamSynchronize(stream));
  EXPECT_EQ(*word, 33U);
}

TEST_F(Launches, HaveNoSizeOfZero) {
  for (const dim3 flat : {dim3(0, 1, 1), dim3(1, 0, 1), dim3(1, 1, 0)}) {
    EXPECT_REFUSED(enqueue(module["at_most_64"], {flat, 1}), hipErrorInvalidValue, "zero");
    EXPECT_REFUSED(enqueue(module["at_most_64"], {1, flat}), hipErrorInvalidValue, "zero");
  }
}

TEST_F(Launches, KeepTheBlockWithinItsBounds) {
  EXPECT_EQ(enqueue(module["at_most_64"], {1, dim3(8, 4, 2)}), hipSuccess);
  EXPECT_REFUSED(enqueue(module["at_most_64"], {1, dim3(13, 5)}), hipErrorLaunchFailure,
                 "65 threads is above the launch bound of at_most_64, 64");
  EXPECT_EQ(enqueue(module["put"], {1, 1024}, word, 1), hipSuccess);
  EXPECT_REFUSED(enqueue(module["put"], {1, dim3(205, 5)}, word, 1), hipErrorInvalidConfiguration,
                 "at most 1024");
}

TEST_F(Launches, KeepTheGridWithinItsBounds) {
  auto* const kernel = module["at_most_64"];
  // A graph that is never launched takes the largest grids without running them.
  check(hipGraphExecDestroy(capture([&] {
    return enqueue(kernel,
                   {.grid = dim3((1U << 26) - 1, 65535, 65535), .block = 64, .stream = stream});
  })));
  EXPECT_REFUSED(enqueue(kernel, {dim3(1, 65536), 1}), hipErrorInvalidConfiguration, "65,535");
  EXPECT_REFUSED(enqueue(kernel, {dim3(1, 1, 65536), 1}), hipErrorInvalidConfiguration, "65,535");
  EXPECT_REFUSED(enqueue(kernel, {1U << 26, 64}), hipErrorInvalidConfiguration, "below 2^32");
}

TEST_F(Launches, KeepTheSumOfStaticAndDynamicLdsWithinTheDevices) {
  auto* const kernel = module["with_1024_bytes_of_lds"];
  EXPECT_EQ(enqueue(kernel, {.dynamic_lds = 65536 - 1024}, word), hipSuccess);
  EXPECT_REFUSED(enqueue(kernel, {.dynamic_lds = 65536 - 1023}, word), hipErrorInvalidValue,
                 "1024 bytes of static LDS and 64513 of dynamic LDS");
}

TEST_F(Streams, RunWorkOnlyWhenTheyAreWaitedFor) {
  check(append(1, stream));
  check(append(2, stream));
  check(hipStreamSynchronize(other));
  check(hipStreamSynchronize(nullptr));
  EXPECT_EQ(*word, 0U);
  check(hipStreamSynchronize(stream));
  EXPECT_EQ(*word, 12U);
}

TEST_F(Streams, DeferCopiesAndFillsToo) {
  const Array<u32> device(1, 5);
  check(hipMemsetD32Async(device.data(), 6, 1, stream));
  check(hipMemcpyAsync(word, device.data(), 4, hipMemcpyDeviceToHost, stream));
  EXPECT_EQ(device.read()[0], 5U);
  EXPECT_EQ(*word, 0U);
  check(hipDeviceSynchronize());
  EXPECT_EQ(*word, 6U);
}

TEST_F(Streams, AreWaitedForByACopyToPageableMemory) {
  u32 copy = 0;
  check(append(6, stream));
  check(hipMemcpyAsync(&copy, word, 4, hipMemcpyDefault, stream));
  EXPECT_EQ(copy, 6U);
}

TEST_F(Streams, ThatBlockTakeTurnsWithTheNullStream) {
  hipStream_t blocking = nullptr;
  check(hipStreamCreate(&blocking));
  check(append(1, blocking));
  check(append(2, nullptr));
  check(append(3, blocking));
  check(hipStreamDestroy(blocking));
  EXPECT_EQ(*word, 123U);
  EXPECT_REFUSED(append(4, blocking), hipErrorInvalidHandle, "no such stream");
}

TEST_F(Streams, AreJoinedByEventsAndNoFurther) {
  hipEvent_t event = nullptr;
  check(hipEventCreate(&event));
  check(append(1, stream));
  check(hipEventRecord(event, stream));
  check(append(3, stream));
  check(hipStreamWaitEvent(other, event, 0));
  check(append(2, other));
  float milliseconds = 0;
  EXPECT_EQ(hipEventElapsedTime(&milliseconds, event, event), hipErrorNotReady);
  check(hipStreamSynchronize(other));
  EXPECT_EQ(*word, 12U);
  EXPECT_EQ(hipEventElapsedTime(&milliseconds, event, event), hipSuccess);
  check(hipEventDestroy(event));
}

TEST_F(Streams, AreNotReadyAtFirstButFinishWhenPolled) {
  check(append(1, stream));
  EXPECT_EQ(hipStreamQuery(stream), hipErrorNotReady);
  EXPECT_EQ(*word, 0U);
  EXPECT_EQ(hipStreamQuery(stream), hipSuccess);
  EXPECT_EQ(*word, 1U);
}

TEST_F(Capture, RecordsWorkThatRunsWithEachLaunchOfTheGraph) {
  auto* const graph = capture([&] { return append(4, stream); });
  check(hipDeviceSynchronize());
  EXPECT_EQ(*word, 0U);
  check(hipGraphLaunch(graph, other));
  check(hipGraphLaunch(graph, other));
  check(hipStreamSynchronize(other));
  EXPECT_EQ(*word, 44U);
}

TEST_F(Capture, GivesNodesThatCanBeDisabled) {
  hipGraph_t graph = nullptr;
  hipGraphExec_t executable = nullptr;
  hip::Node* first = nullptr;
  std::size_t count = 1;
  check(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  check(append(1, stream));
  check(hipLaunchHostFunc(stream, [](void* digits) { *static_cast<u32*>(digits) *= 10; }, word));
  check(append(2, stream));
  check(hipStreamEndCapture(stream, &graph));
  check(hipGraphGetRootNodes(graph, &first, &count));
  check(hipGraphInstantiateWithFlags(&executable, graph, 0));
  for (const unsigned is_enabled : {0, 1}) {
    check(hipGraphNodeSetEnabled(executable, first, is_enabled));
    check(hipGraphLaunch(executable, stream));
  }
  check(hipStreamSynchronize(stream));
  EXPECT_EQ(*word, 2102U);
}

TEST_F(Capture, KeepsAnAllocationThatIsFreedAfterEachLaunch) {
  void* memory = nullptr;
  auto* const graph = capture([&] {
    check(hipMallocAsync(&memory, 4, stream));
    return hipMemsetD32Async(memory, 5, 1, stream);
  });
  for (int time = 0; time < 2; ++time) {
    check(hipGraphLaunch(graph, stream));
    check(hipMemcpyAsync(word, memory, 4, hipMemcpyDeviceToHost, stream));
    check(hipFreeAsync(memory, stream));
  }
  check(hipStreamSynchronize(stream));
  EXPECT_EQ(*word, 5U);
  EXPECT_REFUSED(hipFree(memory), hipErrorInvalidValue, "not the start of a live allocation");
}

TEST_F(Capture, KeepsAnExternalEventAsANode) {
  hipEvent_t event = nullptr;
  check(hipEventCreate(&event));
  auto* const graph = capture([&] {
    check(append(1, stream));
    check(hipEventRecordWithFlags(event, stream, hip::event_external));
    return append(2, stream);
  });
  check(hipGraphLaunch(graph, stream));
  check(hipEventSynchronize(event));
  EXPECT_EQ(*word, 1U);
}

TEST_F(Capture, IsInvalidatedByAllocatingFreeingAndWaiting) {
  const Array<u32> device(1);
  void* pointer = nullptr;
  const std::function<hipError_t()> calls[] = {
      [&] { return hipMalloc(&pointer, 4); },       [&] { return hipHostMalloc(&pointer, 4, 0); },
      [&] { return hipFree(device.data()); },       [&] { return hipHostFree(word); },
      [&] { return hipStreamSynchronize(stream); }, [&] { return hipDeviceSynchronize(); }};
  for (const auto& call : calls) {
    hipGraph_t graph = nullptr;
    check(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    EXPECT_REFUSED(call(), hipErrorStreamCaptureUnsupported, "captur");
    EXPECT_REFUSED(append(1, stream), hipErrorStreamCaptureInvalidated, "invalidated");
    EXPECT_REFUSED(hipStreamEndCapture(stream, &graph), hipErrorStreamCaptureInvalidated,
                   "invalidated");
  }
}

TEST_F(Capture, OwnsItsGraphUntilItEnds) {
  check(hipGraphExecDestroy(capture([&] {
    int status = 0;
    hipGraph_t graph = nullptr;
    check(hipStreamGetCaptureInfo_v2(stream, &status, nullptr, &graph, nullptr, nullptr));
    EXPECT_REFUSED(hipGraphDestroy(graph), hipErrorIllegalState, "still capturing");
    return append(1, stream);
  })));
}

TEST_F(Capture, ExcludesTheNullStream) {
  EXPECT_REFUSED(hipStreamBeginCapture(nullptr, hipStreamCaptureModeGlobal),
                 hipErrorStreamCaptureUnsupported, "null stream");
  hipStream_t blocking = nullptr;
  check(hipStreamCreate(&blocking));
  check(hipStreamBeginCapture(blocking, hipStreamCaptureModeGlobal));
  EXPECT_REFUSED(append(1, nullptr), hipErrorStreamCaptureImplicit, "null stream");
  check(hipStreamDestroy(blocking));
}

TEST_F(Memory, StartsPoisoned) {
  for (const std::size_t count : {1, 1000, 3'000'000}) {
    EXPECT_TRUE(Array<u32>(count).read() == std::vector<u32>(count, poison)) << count;
  }
}

u64 resident_bytes() {
  u64 size = 0;
  u64 resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

TEST_F(Memory, Of8GigabytesCostsOnlyThePagesTouched) {
  constexpr std::size_t count = std::size_t{2} << 30;
  const u64 before = resident_bytes();
  ASSERT_GT(before, 0U);
  const Array<u32> huge(count);
  check(enqueue(module["put"], {}, huge.data() + count - 1, 9));
  u32 last[2] = {};
  check(hipMemcpy(last, huge.data() + count - 2, sizeof last, hipMemcpyDeviceToHost));
  EXPECT_EQ(last[0], poison);
  EXPECT_EQ(last[1], 9U);
  EXPECT_LT(resident_bytes(), before + (16 << 20));
}

TEST_F(Memory, IsCopiedFilledAndFreedOnlyWithinAllocations) {
  const Array<u8> device(100);
  u8 host[101] = {};
  EXPECT_REFUSED(hipMemcpy(device.data(), host, 101, hipMemcpyHostToDevice), hipErrorInvalidValue,
                 "ends 1 byte past");
  EXPECT_REFUSED(hipMemcpy(host, device.data() - 1, 1, hipMemcpyDeviceToHost), hipErrorInvalidValue,
                 "starts 1 byte before");
  EXPECT_REFUSED(hipMemset(device.data() + 1, 0, 100), hipErrorInvalidValue, "ends 1 byte past");
  EXPECT_REFUSED(hipMemset(host, 0, 1), hipErrorInvalidValue, "outside every allocation");
  EXPECT_REFUSED(hipFree(device.data() + 1), hipErrorInvalidValue, "not the start");
  EXPECT_REFUSED(hipFree(word), hipErrorInvalidValue, "of this kind");
}

TEST_F(Memory, ThatIsGoneIsNotTakenForPageable) {
  void* freed = nullptr;
  check(hipMalloc(&freed, 8));
  check(hipFree(freed));
  const char* const reason = "byte 0 of the freed allocation of 8 bytes";
  EXPECT_REFUSED(hipMemcpy(word, freed, 4, hipMemcpyDefault), hipErrorInvalidValue, reason);
  EXPECT_REFUSED(hipMemcpy(freed, word, 4, hipMemcpyDeviceToHost), hipErrorInvalidValue, reason);

  constexpr std::size_t half = 1 << 16;
  const Array<u8> device(half + 1);
  void* const host = mmap(nullptr, 2 * half, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_EQ(mprotect(host, half, PROT_READ), 0);
  check(hipMemcpy(device.data(), host, half, hipMemcpyHostToDevice));
  EXPECT_REFUSED(hipMemcpyAsync(device.data(), host, half + 1, hipMemcpyHostToDevice, stream),
                 hipErrorInvalidValue, "not all memory of this process");
  munmap(host, 2 * half);
}

TEST_F(Memory, OfAGraphIsPoisonedByEachLaunch) {
  hipGraph_t graph = nullptr;
  hipGraphExec_t executable = nullptr;
  std::array<hip::Node*, 4> nodes{};
  hip::AllocationParameters memory{.poolProps = {.location = {hipMemLocationTypeDevice, 0}},
                                   .bytesize = 4};
  check(hipGraphCreate(&graph, 0));
  check(hipGraphAddMemAllocNode(nodes.data(), graph, nullptr, 0, &memory));
  check(hipGraphAddMemcpyNode1D(&nodes[1], graph, nodes.data(), 1, word, memory.dptr, 4,
                                hipMemcpyDefault));
  const hip::FillParameters zero{.dst = memory.dptr, .elementSize = 4, .height = 1, .width = 1};
  check(hipGraphAddMemsetNode(&nodes[2], graph, &nodes[1], 1, &zero));
  check(hipGraphAddMemFreeNode(&nodes[3], graph, &nodes[2], 1, memory.dptr));
  check(hipGraphInstantiateWithFlags(&executable, graph, 0));
  for (int time = 0; time < 2; ++time) check(hipGraphLaunch(executable, stream));
  check(hipStreamSynchronize(stream));
  EXPECT_EQ(*word, poison);
}

TEST_F(Memory, RunsOut) {
  void* pointer = nullptr;
  EXPECT_REFUSED(hipMalloc(&pointer, SIZE_MAX), hipErrorOutOfMemory, "are free");
}

TEST_F(OnHip6, ASuccessClearsTheLastError) {
  EXPECT_REFUSED(hipSetDevice(-1), hipErrorInvalidDevice, "no device");
  check(hipSetDevice(0));
  EXPECT_EQ(hipGetLastError(), hipSuccess);
}

TEST_F(OnHip6, NewerCodeObjectsAreRefused) {
  int version = 0;
  check(hipRuntimeGetVersion(&version));
  EXPECT_EQ(version, 60'000'000);
  EXPECT_REFUSED(load(read_file(path_of("version6"))), hipErrorInvalidImage, "HIP 6.3");
  EXPECT_REFUSED(load(read_file(path_of("hidden"))), hipErrorInvalidImage,
                 "hidden_dynamic_lds_size, which needs HIP 6.1");
}

}  // namespace
}  // namespace andesite::detail::sim
