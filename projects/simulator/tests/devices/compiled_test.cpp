// Programs that carry their kernels. CMakeLists.txt lists the bundle's targets, and the devices.
#include <dlfcn.h>

#include "../support.hpp"
#include "kernels.hpp"

namespace andesite::detail::sim {
namespace {

using Words = std::vector<u32>;

constexpr int device_without_code = 6;

class Compiled : public testing::Test {
 protected:
  void TearDown() override {
    EXPECT_EQ(hipGetLastError(), hipSuccess);
    check(hipSetDevice(0));
  }
};

class Library {
 public:
  Library() : handle_(dlopen(environment("ANDESITE_TEST_LIBRARY").c_str(), RTLD_NOW)) {
    if (handle_ == nullptr) throw std::runtime_error(dlerror());
  }
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library() { dlclose(handle_); }

  template <class Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(dlsym(handle_, name));
  }

 private:
  void* handle_;
};

u32 add_to_total(u32 number, decltype(launch_kernel)* launch = launch_kernel) {
  const Array<u32> out(1);
  launch("add_to_total", 1, 1, out.data(), number, nullptr);
  return out.read()[0];
}

std::string as_target(const Array<u32>& name) {
  const Words words = name.read();
  return reinterpret_cast<const char*>(words.data());
}

const std::vector<std::string> best_targets = {"gfx942",        "gfx1201",       "gfx1100",
                                               "gfx11-generic", "gfx90a:xnack+", "gfx90a:xnack-"};

TEST_F(Compiled, EachDeviceRunsTheMostSpecificCode) {
  for (int device = 0; const std::string& target : best_targets) {
    check(hipSetDevice(device++));
    const Array<u32> name(16, 0);
    launch_kernel("name_target", 1, 1, name.data(), 0, nullptr);
    EXPECT_EQ(as_target(name), target);
  }
}

TEST_F(Compiled, TheStreamDecidesTheDevice) {
  hipStream_t stream = nullptr;
  check(hipSetDevice(1));
  check(hipStreamCreate(&stream));
  const Array<u32> name(16, 0);
  check(hipSetDevice(0));
  launch_kernel("name_target", 1, 1, name.data(), 0, stream);
  check(hipStreamDestroy(stream));
  EXPECT_EQ(as_target(name), "gfx1201");
}

TEST_F(Compiled, ADeviceWithoutCodeIsToldWhatThereIs) {
  check(hipSetDevice(device_without_code));
  testing::internal::CaptureStderr();
  launch_kernel("compute", 1, 1, nullptr, 0, nullptr);
  const std::string reason = testing::internal::GetCapturedStderr();
  EXPECT_EQ(hipGetLastError(), hipErrorNoBinaryForGpu);
  EXPECT_NE(reason.find("gfx1201, "), std::string::npos) << reason;
  EXPECT_NE(reason.find("the device is gfx900"), std::string::npos) << reason;
}

TEST_F(Compiled, BundlesLoadAsModules) {
  for (const char* const variable : {"ANDESITE_TEST_BUNDLE", "ANDESITE_TEST_COMPRESSED_BUNDLE"}) {
    for (const int device : {0, 1}) {
      check(hipSetDevice(device));
      const Module module(environment(variable));
      const Array<u32> name(16, 0);
      check(enqueue(module["name_target"], {1, 1}, name, 0));
      EXPECT_EQ(as_target(name), best_targets[device]);

      void* address = nullptr;
      std::size_t bytes = 0;
      check(hipModuleGetGlobal(&address, &bytes, module.get(), "weights"));
      Words weights(bytes / sizeof(u32));
      check(hipMemcpy(weights.data(), address, bytes, hipMemcpyDeviceToHost));
      EXPECT_EQ(weights, (Words{1, 2}));
      EXPECT_EQ(hipModuleGetGlobal(&address, &bytes, module.get(), "compute"), hipErrorNotFound);
    }
    check(hipSetDevice(device_without_code));
    hipModule_t module = nullptr;
    hipModuleLoadData(&module, read_file(environment(variable)).data());
    EXPECT_EQ(hipGetLastError(), hipErrorNoBinaryForGpu);
  }
}

TEST_F(Compiled, EachDeviceHasItsOwnVariables) {
  const u32 weight = 100;
  check(hipMemcpyToSymbol(symbol_of_weights(), &weight, 4, 4, hipMemcpyHostToDevice));
  EXPECT_EQ(add_to_total(3), 305U);
  check(hipSetDevice(1));
  EXPECT_EQ(add_to_total(3), 11U);

  u32 total = 0;
  check(hipMemcpyFromSymbol(&total, symbol_of_total(), 4, 0, hipMemcpyDeviceToHost));
  EXPECT_EQ(total, 11U);
  check(hipMemcpyToSymbolAsync(symbol_of_total(), &weight, 4, 0, hipMemcpyDefault, nullptr));
  check(hipMemcpyFromSymbolAsync(&total, symbol_of_total(), 4, 0, hipMemcpyDefault, nullptr));
  EXPECT_EQ(total, 100U);

  void* address = nullptr;
  std::size_t bytes = 0;
  check(hipGetSymbolSize(&bytes, symbol_of_weights()));
  EXPECT_EQ(bytes, 8U);
  check(hipGetSymbolAddress(&address, symbol_of_total()));
  check(hipMemset(address, 0, 4));
  EXPECT_EQ(add_to_total(1), 2U);
}

TEST_F(Compiled, BadSymbolsAndLaunchesAreRefused) {
  u32 word = 0;
  EXPECT_EQ(hipMemcpyToSymbol(&word, &word, 4, 0, hipMemcpyDefault), hipErrorInvalidSymbol);
  EXPECT_EQ(hipMemcpyToSymbol(symbol_of_weights(), &word, 4, 5, hipMemcpyDefault),
            hipErrorInvalidValue);
  EXPECT_EQ(hipLaunchKernel(&word, {1, 1, 1}, {1, 1, 1}, nullptr, 0, nullptr),
            hipErrorInvalidDeviceFunction);
  hip::Size3 size{};
  std::size_t bytes = 0;
  hipStream_t stream = nullptr;
  EXPECT_EQ(__hipPopCallConfiguration(&size, &size, &bytes, &stream), hipErrorMissingConfiguration);
  launch_kernel("compute", 1, 1025, nullptr, 0, nullptr);
  EXPECT_EQ(hipGetLastError(), hipErrorInvalidConfiguration);
}

TEST_F(Compiled, AKernelWritesPinnedMemoryThroughItsDevicePointer) {
  void* pinned = nullptr;
  void* on_device = nullptr;
  check(hipHostMalloc(&pinned, 4, 0));
  check(hipHostGetDevicePointer(&on_device, pinned, 0));
  launch_kernel("compute", 1, 1, static_cast<u32*>(on_device), 6, nullptr);
  check(hipDeviceSynchronize());
  EXPECT_EQ(*static_cast<u32*>(pinned), 6U);
  check(hipHostFree(pinned));
  hipHostGetDevicePointer(&on_device, pinned, 0);
  EXPECT_EQ(hipGetLastError(), hipErrorInvalidValue);
}

TEST_F(Compiled, OlderCompilersFindTheAperturesInAHardwareRegister) {
  const Array<u32> words(2);
  launch_kernel("read_bases", 1, 1, words.data(), 0, nullptr);
  EXPECT_NE(words.read()[0], poison);
  EXPECT_EQ(words.read()[0], words.read()[1]);
}

TEST_F(Compiled, ALaunchMayStandInTheArgumentsOfAnother) {
  const Array<u32> words(4, 0);
  launch_nested(words.data());
  EXPECT_EQ(words.read(), (Words{9, 9, 8, 0}));
}

TEST_F(Compiled, ALibraryStartsAfreshEachTimeThatItIsOpened) {
  for (int time = 0; time < 2; ++time) {
    const void* kernel = nullptr;
    {
      const Library library;
      EXPECT_EQ(add_to_total(1, library.find<decltype(launch_kernel)>("launch_kernel")), 7U);
      kernel = library.find<decltype(symbol_of_compute)>("symbol_of_compute")();
    }
    hipLaunchKernel(kernel, {1, 1, 1}, {1, 1, 1}, nullptr, 0, nullptr);
    EXPECT_EQ(hipGetLastError(), hipErrorInvalidDeviceFunction);
  }
}

TEST_F(Compiled, ACapturedLaunchReplaysEvenAfterItsLibraryIsClosed) {
  const Array<u32> out(1, 0);
  hipStream_t stream = nullptr;
  hipGraph_t graph = nullptr;
  hipGraphExec_t executable = nullptr;
  check(hipStreamCreate(&stream));
  check(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  Library().find<decltype(launch_kernel)>("launch_kernel")("add_to_total", 1, 1, out.data(), 10,
                                                           stream);
  check(hipStreamEndCapture(stream, &graph));
  check(hipGraphInstantiateWithFlags(&executable, graph, 0));
  EXPECT_EQ(out.read()[0], 0U);
  for (const u32 total : {25, 45}) {
    check(hipGraphLaunch(executable, stream));
    EXPECT_EQ(out.read()[0], total);
  }
}

}  // namespace
}  // namespace andesite::detail::sim
