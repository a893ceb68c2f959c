// HIP's calls that allocate, register and free memory.
#include "hip/runtime.hpp"
#include "loader/caller_memory.hpp"

namespace andesite::detail::sim::hip {
namespace {

void* allocate(Runtime& runtime, u64 bytes, Origin origin, unsigned flags = 0) {
  runtime.queues.forbid_in_capture();
  if (bytes == 0) return nullptr;
  Block& block = runtime.blocks.allocate(bytes, origin, current_device());
  block.flags = flags;
  return host_pointer(block.region.begin);
}

Status allocate(const char* name, void** pointer, u64 bytes, Origin origin, unsigned flags = 0,
                bool are_flags_valid = true) {
  return call(name, [&](Runtime& runtime) {
    output(pointer) = nullptr;
    require(are_flags_valid, hipErrorInvalidValue, "there are no such flags");
    *pointer = allocate(runtime, bytes, origin, flags);
  });
}

PitchedPointer allocate_rows(Runtime& runtime, const Extent& extent) {
  u64 bytes = round_up(extent.width, allocation_alignment);
  const u64 pitch = bytes;
  require(pitch >= extent.width && !__builtin_mul_overflow(bytes, extent.height, &bytes) &&
              !__builtin_mul_overflow(bytes, extent.depth, &bytes),
          hipErrorOutOfMemory, "the size does not fit in 64 bits");
  return {allocate(runtime, bytes, Origin::device), pitch, extent.width, extent.height};
}

Status release(const char* name, void* pointer, Origin origin, Origin other_origin) {
  return call(name, [&](Runtime& runtime) {
    runtime.queues.forbid_in_capture();
    if (pointer == nullptr) return;
    const Block* const block = runtime.blocks.starting_at(pointer);
    require(block != nullptr && !block->is_given_back &&
                (block->origin == origin || block->origin == other_origin),
            hipErrorInvalidValue, "the pointer is not the start of a live allocation of this kind");
    runtime.queues.wait_for_all();
    runtime.blocks.remove(address_of(pointer));
  });
}

}  // namespace

Status hipMemGetInfo(std::size_t* free, std::size_t* total) {
  return call(__func__, [&](Runtime& runtime) {
    offer(free, runtime.blocks.free_bytes(current_device()));
    offer(total, memory_per_device);
  });
}

Status hipMalloc(void** pointer, std::size_t bytes) {
  return allocate(__func__, pointer, bytes, Origin::device);
}

// All memory is coherent here, so the kinds that the flags choose between are one.
Status hipExtMallocWithFlags(void** pointer, std::size_t bytes, unsigned flags) {
  return allocate(__func__, pointer, bytes, Origin::device, flags, flags <= 4);
}

Status hipMallocManaged(void** pointer, std::size_t bytes, unsigned flags) {
  return allocate(__func__, pointer, bytes, Origin::managed, flags,
                  flags == attach_global || flags == attach_host);
}

Status hipMallocPitch(void** pointer, std::size_t* pitch, std::size_t width, std::size_t height) {
  return call(__func__, [&](Runtime& runtime) {
    output(pointer) = nullptr;
    output(pitch) = 0;
    const PitchedPointer rows = allocate_rows(runtime, {width, height, 1});
    *pointer = rows.ptr;
    *pitch = rows.pitch;
  });
}

Status hipMemAllocPitch(void** pointer, std::size_t* pitch, std::size_t width, std::size_t height,
                        unsigned /*element_bytes*/) {
  return hipMallocPitch(pointer, pitch, width, height);
}

Status hipMalloc3D(PitchedPointer* pointer, Extent extent) {
  return call(__func__, [&](Runtime& runtime) {
    output(pointer) = {};
    *pointer = allocate_rows(runtime, extent);
  });
}

Status hipFree(void* pointer) {
  return release(__func__, pointer, Origin::device, Origin::managed);
}

Status hipHostMalloc(void** pointer, std::size_t bytes, unsigned flags) {
  constexpr unsigned coherent_and_not = 0xc000'0000;
  return allocate(
      __func__, pointer, bytes, Origin::pinned, flags,
      (flags & ~host_memory_flags) == 0 && (flags & coherent_and_not) != coherent_and_not);
}

Status hipHostAlloc(void** pointer, std::size_t bytes, unsigned flags) {
  return hipHostMalloc(pointer, bytes, flags);
}
Status hipMallocHost(void** pointer, std::size_t bytes) { return hipHostMalloc(pointer, bytes, 0); }
Status hipMemAllocHost(void** pointer, std::size_t bytes) { return hipMallocHost(pointer, bytes); }

Status hipHostFree(void* pointer) {
  return release(__func__, pointer, Origin::pinned, Origin::pinned);
}
Status hipFreeHost(void* pointer) { return hipHostFree(pointer); }

Status hipHostRegister(void* pointer, std::size_t bytes, unsigned flags) {
  return call(__func__, [&](Runtime& runtime) {
    require((flags & ~host_memory_flags) == 0, hipErrorInvalidValue, "there are no such flags");
    require(bytes != 0 && is_readable({static_cast<const u8*>(pointer), bytes}),
            hipErrorInvalidValue, "the range is empty, or not memory of this process");
    const Region region{address_of(pointer), bytes, RegionKind::pinned_host};
    runtime.blocks.adopt(region, Origin::registered, current_device()).flags = flags;
  });
}

Status hipHostUnregister(void* pointer) {
  return call(__func__, [&](Runtime& runtime) {
    const Block* const block = runtime.blocks.starting_at(pointer);
    require(block != nullptr && block->origin == Origin::registered,
            hipErrorHostMemoryNotRegistered, "no registered range starts there");
    runtime.queues.wait_for_all();
    runtime.blocks.remove(address_of(pointer));
  });
}

}  // namespace andesite::detail::sim::hip
