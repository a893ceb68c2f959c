#include "support.hpp"

#include <sys/resource.h>

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "andesite/targets/target_id.hpp"

namespace andesite::detail::sim {
namespace {

// Many tests end a child process with an abort.
[[maybe_unused]] const int no_core_files = [] {
  const rlimit none{};
  return setrlimit(RLIMIT_CORE, &none);
}();

}  // namespace

void check(hipError_t status) {
  if (status != hipSuccess) throw std::runtime_error(hipGetErrorName(status));
}

std::string environment(const char* name) {
  const char* const value = std::getenv(name);
  if (value == nullptr) throw std::runtime_error(std::string(name) + " is not set");
  return value;
}

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

const Processor& processor() {
  hipDeviceProp_t properties{};
  check(hipGetDeviceProperties(&properties, 0));
  return *parse_target_id(properties.gcnArchName.data()).processor;
}

Module::Module(const std::string& path) : image_(read_file(path)) {
  check(hipModuleLoadData(&module_, image_.data()));
}

Module::~Module() { EXPECT_EQ(hipModuleUnload(module_), hipSuccess); }

hipFunction_t Module::operator[](const std::string& name) const {
  hipFunction_t function = nullptr;
  check(hipModuleGetFunction(&function, module_, name.c_str()));
  return function;
}

const Module& kernels() {
  static const auto* const module = new Module(environment("ANDESITE_TEST_KERNELS"));
  return *module;
}

unsigned wave_size() { return std::stoul(environment("ANDESITE_TEST_WAVE_SIZE")); }

double decode_float(u32 code, int exponent_bits, int mantissa_bits, int bias) {
  const u32 one = 1U << mantissa_bits;
  const int exponent = static_cast<int>(code / one % (1U << exponent_bits));
  const double fraction = static_cast<double>(code % one) / one;
  const double magnitude =
      exponent == 0 ? std::ldexp(fraction, 1 - bias) : std::ldexp(1 + fraction, exponent - bias);
  return code >> (exponent_bits + mantissa_bits) != 0 ? -magnitude : magnitude;
}

}  // namespace andesite::detail::sim
