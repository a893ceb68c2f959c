// HIP's calls that describe a device.
#include <algorithm>
#include <cstdio>

#include "hip/runtime.hpp"

namespace andesite::detail::sim::hip {
namespace {

/// The bits of hipDeviceArch_t for atomics, doubles, votes, shuffles, system fences and 3D grids.
constexpr unsigned arch_features = 0x97ff;
constexpr int clock_khz = 100'000;

void copy_text(std::string_view text, std::span<char> to) {
  to[text.copy(to.data(), to.size() - 1)] = '\0';
}

void give_text(std::string_view text, char* to, int length) {
  require(length > 0, hipErrorInvalidValue, "there is no room for a name");
  copy_text(text, {&output(to), static_cast<std::size_t>(length)});
}

/// The fields that both layouts have.
template <class Properties>
Properties common_properties(const Runtime& runtime, int device) {
  const TargetId& target = runtime.target_of(device);
  const Processor& processor = *target.processor;
  const std::string name(processor.name);
  Properties p{};
  copy_text("Andesite simulator (" + name + ")", p.name);
  copy_text(to_string(target), p.gcnArchName);
  // A name ends in one digit each for the minor version and the stepping.
  p.major = std::stoi(name.substr(3, name.size() - 5));
  p.minor = name[name.size() - 2] - '0';
  p.arch = arch_features;
  p.asicRevision = 2;
  p.pciBusID = device + 1;
  p.clockRate = p.clockInstructionRate = p.memoryClockRate = clock_khz;

  p.warpSize = processor.wave_size;
  p.multiProcessorCount = runtime.settings.compute_units;
  p.regsPerBlock = 65'536;
  p.maxThreadsPerBlock = max_block_size;
  p.maxThreadsPerMultiProcessor = 2 * max_block_size;
  p.maxThreadsDim.fill(max_block_size);
  p.maxGridSize = {max_grid.x, max_grid.y, max_grid.z};
  p.cooperativeLaunch = 1;

  p.totalGlobalMem = memory_per_device;
  p.totalConstMem = p.memPitch = INT32_MAX;
  p.sharedMemPerBlock = static_cast<std::size_t>(processor.lds_bytes);
  p.maxSharedMemoryPerMultiProcessor = p.sharedMemPerBlock;
  p.l2CacheSize = 4 << 20;
  p.memoryBusWidth = 4096;
  p.textureAlignment = p.texturePitchAlignment = allocation_alignment;
  p.ECCEnabled = target.sramecc == Feature::on ? 1 : 0;
  p.canMapHostMemory = p.managedMemory = p.concurrentManagedAccess = 1;
  p.directManagedMemAccessFromHost = 1;
  return p;
}

Properties5 properties5(const Runtime& runtime, int device) {
  auto p = common_properties<Properties5>(runtime, device);
  const std::string stepping(1, runtime.target_of(device).processor->name.back());
  p.gcnArch = (100 * p.major) + (10 * p.minor) + std::stoi(stepping, nullptr, 16);
  return p;
}

Properties6 properties6(const Runtime& runtime, int device) {
  auto p = common_properties<Properties6>(runtime, device);
  const std::string uuid = "andesite-sim-" + std::to_string(100 + device);
  uuid.copy(p.uuid.bytes.data(), p.uuid.bytes.size());
  p.sharedMemPerMultiprocessor = p.sharedMemPerBlockOptin = p.sharedMemPerBlock;
  p.regsPerMultiprocessor = p.regsPerBlock;
  p.maxBlocksPerMultiProcessor = p.maxThreadsPerMultiProcessor / p.warpSize;
  p.asyncEngineCount = p.unifiedAddressing = p.streamPrioritiesSupported = 1;
  p.hostNativeAtomicSupported = p.canUseHostPointerForRegisteredMem = 1;
  p.hostRegisterSupported = p.memoryPoolsSupported = 1;
  return p;
}

int device_attribute(const Properties6& p, int attribute) {
  // The limits of surfaces and textures lie between these.
  if (attribute > hipDeviceAttributeMaxSurface1D &&
      attribute < hipDeviceAttributeMaxTextureCubemapLayered) {
    return 0;
  }
  switch (attribute) {
#define ANDESITE_SIM_CASE(name, number, value) \
  case name: return static_cast<int>(value);
    ANDESITE_SIM_HIP_ATTRIBUTES(ANDESITE_SIM_CASE)
    ANDESITE_SIM_HIP_LATER_ATTRIBUTES(ANDESITE_SIM_CASE)
#undef ANDESITE_SIM_CASE
    default:
      throw Refusal(hipErrorNotSupported,
                    "the simulator has no attribute " + std::to_string(attribute));
  }
}

std::string bus_id(const Runtime& runtime, int device) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "0000:%02x:00.0", properties6(runtime, device).pciBusID);
  return text.data();
}

}  // namespace

Status hipGetDeviceProperties(Properties5* properties, int device) {
  return call(__func__,
              [&](Runtime& runtime) { output(properties) = properties5(runtime, device); });
}

Status hipGetDevicePropertiesR0000(Properties5* properties, int device) {
  return hipGetDeviceProperties(properties, device);
}

Status hipGetDevicePropertiesR0600(Properties6* properties, int device) {
  return call(__func__,
              [&](Runtime& runtime) { output(properties) = properties6(runtime, device); });
}

Status hipDeviceGetAttribute(int* value, int attribute, int device) {
  return call(__func__, [&](Runtime& runtime) {
    output(value) = device_attribute(properties6(runtime, device), attribute);
  });
}

Status hipDeviceGetName(char* name, int length, int device) {
  return call(__func__, [&](Runtime& runtime) {
    give_text(properties6(runtime, device).name.data(), name, length);
  });
}

Status hipDeviceGetUuid(Uuid* uuid, int device) {
  return call(__func__,
              [&](Runtime& runtime) { output(uuid) = properties6(runtime, device).uuid; });
}

Status hipDeviceGetPCIBusId(char* id, int length, int device) {
  return call(__func__, [&](Runtime& runtime) { give_text(bus_id(runtime, device), id, length); });
}

Status hipDeviceGetByPCIBusId(int* device, const char* id) {
  return call(__func__, [&](Runtime& runtime) {
    require(id != nullptr, hipErrorInvalidValue, "the id is null");
    for (int other = 0; other < std::ssize(runtime.settings.devices); ++other) {
      if (bus_id(runtime, other) != id) continue;
      output(device) = other;
      return;
    }
    throw Refusal(hipErrorInvalidValue, std::string("there is no device at ") + id);
  });
}

Status hipDeviceComputeCapability(int* major, int* minor, int device) {
  return call(__func__, [&](Runtime& runtime) {
    const Properties6 properties = properties6(runtime, device);
    output(major) = properties.major;
    output(minor) = properties.minor;
  });
}

Status hipDeviceTotalMem(std::size_t* bytes, int device) {
  return call(__func__, [&](Runtime& runtime) {
    output(bytes) = properties6(runtime, device).totalGlobalMem;
  });
}

}  // namespace andesite::detail::sim::hip
