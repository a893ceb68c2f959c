// HIP's calls that ask about a pointer, or give advice on managed memory.
#include "hip/release.hpp"
#include "hip/runtime.hpp"

namespace andesite::detail::sim::hip {
namespace {

constexpr const char* unknown_pointer = "the pointer is not into memory that HIP knows";

Region region_around(const Runtime& runtime, const void* pointer, Status missing) {
  const std::optional<Region> region = runtime.space.find(address_of(pointer));
  require(region.has_value(), missing, unknown_pointer);
  return *region;
}

const Block& host_block(Runtime& runtime, const void* pointer) {
  const Block* const block = runtime.blocks.find(pointer);
  require(block != nullptr && block->origin != Origin::device, hipErrorInvalidValue,
          "the pointer is not into pinned host memory");
  return *block;
}

PointerAttributes pointer_attributes(Runtime& runtime, const void* pointer) {
  const RegionKind kind = region_around(runtime, pointer, hipErrorInvalidValue).kind;
  const bool is_hip5 = compiled_major(runtime.settings) < 6;
  const MemoryTypes& types = is_hip5 ? memory_types5 : memory_types6;
  const Block* const block = runtime.blocks.find(pointer);
  void* const address = host_pointer(address_of(pointer));
  PointerAttributes attributes{.type = types.device,
                               .device = block != nullptr ? block->device : current_device(),
                               .devicePointer = address,
                               .allocationFlags = block != nullptr ? block->flags : 0};
  if (kind == RegionKind::pinned_host || kind == RegionKind::managed) {
    attributes.hostPointer = address;
    attributes.isManaged = kind == RegionKind::managed ? 1 : 0;
    // Early in HIP 5 there was no type for managed memory.
    const bool is_typed = kind == RegionKind::managed && !is_hip_5_2(runtime.settings);
    attributes.type = is_typed ? types.managed : types.host;
  }
  return attributes;
}

void check_managed(const Runtime& runtime, const void* pointer, u64 bytes) {
  const std::optional<Region> region = runtime.space.find(address_of(pointer));
  require(region && region->kind == RegionKind::managed && bytes != 0 &&
              region->contains(address_of(pointer), bytes),
          hipErrorInvalidValue, "the range is not within one managed allocation");
}

}  // namespace

Status hipPointerGetAttributes(PointerAttributes* attributes, const void* pointer) {
  return call(__func__, [&](Runtime& runtime) {
    // Pageable memory is "unregistered" from HIP 6 on, and so is a null pointer from HIP 7.
    const int first_major = pointer == nullptr ? 7 : 6;
    output(attributes) = {.device = invalid_device};
    if (runtime.space.find(address_of(pointer)) || compiled_major(runtime.settings) < first_major) {
      *attributes = pointer_attributes(runtime, pointer);
    }
  });
}

Status hipPointerGetAttribute(void* value, int attribute, void* pointer) {
  return call(__func__, [&](Runtime& runtime) {
    const PointerAttributes all = pointer_attributes(runtime, pointer);
    const Region region = region_around(runtime, pointer, hipErrorInvalidValue);
    const auto give = [&]<class T>(T result) { output(static_cast<T*>(value)) = result; };
    switch (attribute) {
      case HIP_POINTER_ATTRIBUTE_MEMORY_TYPE: return give(all.type);
      case HIP_POINTER_ATTRIBUTE_DEVICE_POINTER: return give(all.devicePointer);
      case HIP_POINTER_ATTRIBUTE_HOST_POINTER:
        require(all.hostPointer != nullptr, hipErrorInvalidValue, "the host cannot reach it");
        return give(all.hostPointer);
      case HIP_POINTER_ATTRIBUTE_IS_MANAGED: return give(all.isManaged);
      case HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL: return give(all.device);
      case HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR: return give(region.begin);
      case HIP_POINTER_ATTRIBUTE_RANGE_SIZE: return give(region.size);
      case HIP_POINTER_ATTRIBUTE_MAPPED: return give(1);
      default:
        throw Refusal(hipErrorNotSupported,
                      "the simulator has no attribute " + std::to_string(attribute));
    }
  });
}

Status hipMemGetAddressRange(void** base, std::size_t* bytes, void* pointer) {
  return call(__func__, [&](Runtime& runtime) {
    const Region region = region_around(runtime, pointer, hipErrorNotFound);
    offer(base, host_pointer(region.begin));
    offer(bytes, region.size);
  });
}

Status hipMemPtrGetInfo(void* pointer, std::size_t* bytes) {
  return call(__func__, [&](Runtime& runtime) {
    output(bytes) = region_around(runtime, pointer, hipErrorInvalidValue).size;
  });
}

Status hipHostGetDevicePointer(void** device_pointer, void* pointer, unsigned flags) {
  return call(__func__, [&](Runtime& runtime) {
    require(flags == 0, hipErrorInvalidValue, "the flags must be 0");
    host_block(runtime, pointer);
    output(device_pointer) = pointer;
  });
}

Status hipHostGetFlags(unsigned* flags, void* pointer) {
  return call(__func__,
              [&](Runtime& runtime) { output(flags) = host_block(runtime, pointer).flags; });
}

// Managed memory never moves here, so these three only check their arguments.

Status hipMemAdvise(const void* pointer, std::size_t bytes, int advice, int device) {
  return call(__func__, [&](Runtime& runtime) {
    check_managed(runtime, pointer, bytes);
    require((advice >= hipMemAdviseSetReadMostly && advice <= hipMemAdviseUnsetAccessedBy) ||
                advice == hipMemAdviseSetCoarseGrain || advice == hipMemAdviseUnsetCoarseGrain,
            hipErrorInvalidValue, "there is no such advice");
    const bool names_device = advice == hipMemAdviseSetPreferredLocation ||
                              advice == hipMemAdviseSetAccessedBy ||
                              advice == hipMemAdviseUnsetAccessedBy;
    if (names_device && device != cpu_device) runtime.check_device(device);
  });
}

Status hipMemPrefetchAsync(const void* pointer, std::size_t bytes, int device, Stream* stream) {
  return call(__func__, [&](Runtime& runtime) {
    check_managed(runtime, pointer, bytes);
    if (device != cpu_device) runtime.check_device(device);
    runtime.stream(stream);
  });
}

Status hipStreamAttachMemAsync(Stream* stream, void* pointer, std::size_t bytes, unsigned flags) {
  return call(__func__, [&](Runtime& runtime) {
    check_managed(runtime, pointer, bytes == 0 ? 1 : bytes);
    require(flags == attach_global || flags == attach_host || flags == attach_single,
            hipErrorInvalidValue, "there are no such flags");
    runtime.stream(stream);
  });
}

}  // namespace andesite::detail::sim::hip
