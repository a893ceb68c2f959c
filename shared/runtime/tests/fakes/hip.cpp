// Just enough of the HIP of ROCm MAJOR to be found and to describe a GPU.
#include <cstddef>
#include <cstdio>
#include <cstdlib>

#include "has_gpu.hpp"

namespace {

int last_error = 0;

[[gnu::destructor]] void report_unread_error() {
  if (last_error != 0) std::puts("unread: an error was left for the program to find");
}

int describe(char* properties, int target_offset, const char* target) {
  std::snprintf(properties, 256, "A card that is no Andesite simulator");
  std::snprintf(properties + target_offset, 256, "%s", target);
  return 0;
}

}  // namespace

extern "C" {

int hipRuntimeGetVersion(int* version) {
  *version = MAJOR * 10'000'000 + 412'345;
  return 0;
}

int hipGetDeviceCount(int* count) {
  *count = has_gpu() ? 1 : 0;
  return last_error = has_gpu() ? 0 : 100;
}

int hipGetDevice(int* device) { return *device = 0; }

int hipGetLastError() {
  const int error = last_error;
  last_error = 0;
  return error;
}

const char* hipGetErrorName(int error) { return error == 100 ? "hipErrorNoDevice" : "another"; }

#if MAJOR < 6
int hipGetDeviceProperties(char* properties, int /*device*/) {
  return describe(properties, 396, "gfx90a:sramecc+:xnack-");
}
#else
int hipGetDevicePropertiesR0600(char* properties, int /*device*/) {
  const char* const xnack = std::getenv("HSA_XNACK");
  const bool on = xnack != nullptr && *xnack == '1';
  return describe(properties, 1160, on ? "gfx942:sramecc+:xnack+" : "gfx942:sramecc+:xnack-");
}
#endif

int hipDeviceTotalMem(std::size_t* bytes, int /*device*/) {
  *bytes = 1000;
  return 0;
}

int hipDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  *value = attribute == 63 ? 80 : -1;
  return 0;
}
}
