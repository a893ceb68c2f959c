// Just enough of the CUDA driver to be found and to describe a GPU.
#include <cstddef>
#include <cstdio>

#include "has_gpu.hpp"

namespace {

template <class T>
int give(T* out, T value) {
  *out = value;
  return 0;
}

}  // namespace

extern "C" {

int cuInit(unsigned /*flags*/) { return has_gpu() ? 0 : 100; }
int cuDriverGetVersion(int* version) { return give(version, 12'040); }
int cuGetErrorName(int /*error*/, const char** name) { return give(name, "CUDA_ERROR_NO_DEVICE"); }
int cuDeviceGetCount(int* count) { return give(count, 1); }
int cuDeviceGet(int* device, int ordinal) { return give(device, ordinal); }
int cuDeviceTotalMem_v2(std::size_t* bytes, int /*device*/) {
  return give(bytes, std::size_t{1000});
}

int cuDeviceGetName(char* name, int size, int /*device*/) {
  std::snprintf(name, size, "A Hopper");
  return 0;
}

int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  return give(value, attribute == 16 ? 132 : attribute == 75 ? 9 : 0);
}
}
