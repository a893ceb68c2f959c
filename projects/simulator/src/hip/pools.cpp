// HIP's calls that allocate and free in the order of a stream, and the pools that they draw on.
#include <algorithm>

#include "hip/runtime.hpp"

namespace andesite::detail::sim::hip {
namespace {

Pool* create_pool(Runtime& runtime, int device, u64 most_bytes = memory_per_device) {
  runtime.check_device(device);
  const auto pool = std::make_shared<Pool>(Pool{.device = device, .most_bytes = most_bytes});
  for (int rule = hipMemPoolReuseFollowEventDependencies;
       rule <= hipMemPoolReuseAllowInternalDependencies; ++rule) {
    pool->attributes[rule] = 1;
  }
  return runtime.pools.add(pool);
}

Pool* default_pool(Runtime& runtime, int device) {
  Pool*& pool = runtime.state_of(device).default_pool;
  if (pool == nullptr) pool = create_pool(runtime, device);
  return pool;
}

Pool* current_pool(Runtime& runtime, int device) {
  Pool* const pool = runtime.state_of(device).current_pool;
  return runtime.pools.contains(pool) ? pool : default_pool(runtime, device);
}

int device_at(const Runtime& runtime, const MemoryLocation& location) {
  require(location.type == hipMemLocationTypeDevice, hipErrorInvalidValue,
          "the location is not a device");
  runtime.check_device(location.id);
  return location.id;
}

void allocate_in_order(Runtime& runtime, void*& pointer, u64 bytes, Pool* handle,
                       const std::shared_ptr<Stream>& stream) {
  const std::shared_ptr<Pool>& pool = runtime.pools.at(handle);
  pointer = nullptr;
  if (bytes == 0) return;
  if (stream->capture) {
    submit(runtime, stream, allocate_operation(runtime, pointer, bytes, pool->device));
  } else {
    pointer = host_pointer(
        runtime.blocks.allocate(bytes, Origin::device, pool->device, pool).region.begin);
  }
}

void check_attribute(int attribute, const void* value) {
  require(attribute >= hipMemPoolReuseFollowEventDependencies &&
              attribute <= hipMemPoolAttrUsedMemHigh && value != nullptr,
          hipErrorInvalidValue, "there is no such attribute, or its value is null");
}

bool is_usage(int attribute) {
  return attribute == hipMemPoolAttrReservedMemCurrent || attribute == hipMemPoolAttrUsedMemCurrent;
}

}  // namespace

// The block is live from now on, so that the nodes which use it can be checked.
Operation allocate_operation(Runtime& runtime, void*& pointer, std::size_t bytes, int device) {
  require(bytes != 0, hipErrorInvalidValue, "the size is zero");
  const Block block = runtime.blocks.allocate(bytes, Origin::device, device);
  pointer = host_pointer(block.region.begin);
  const auto work = [&runtime, block] {
    runtime.blocks.add(block);
    std::fill_n(host_pointer<u32>(block.region.begin), block.region.size / 4, poison);
  };
  return {.type = NodeType::allocate, .work = work, .parameters = block};
}

Operation free_operation(Runtime& runtime, void* pointer) {
  const Block* const block = runtime.blocks.starting_at(pointer);
  require(block != nullptr && block->origin == Origin::device && !block->is_given_back,
          hipErrorInvalidValue, "the pointer is not the start of a live device allocation");
  // By the time that a graph is launched again, the address may be another allocation's.
  return {.type = NodeType::free,
          .work = [&runtime, pointer, storage = std::weak_ptr(block->storage)] {
            if (!storage.expired()) runtime.blocks.remove(address_of(pointer));
          }};
}

Status hipMallocAsync(void** pointer, std::size_t bytes, Stream* handle) {
  return call(__func__, [&](Runtime& runtime) {
    const std::shared_ptr<Stream> stream = runtime.stream(handle);
    allocate_in_order(runtime, output(pointer), bytes, current_pool(runtime, stream->device),
                      stream);
  });
}

Status hipMallocFromPoolAsync(void** pointer, std::size_t bytes, Pool* pool, Stream* stream) {
  return call(__func__, [&](Runtime& runtime) {
    allocate_in_order(runtime, output(pointer), bytes, pool, runtime.stream(stream));
  });
}

Status hipFreeAsync(void* pointer, Stream* handle) {
  return call(__func__, [&](Runtime& runtime) {
    const std::shared_ptr<Stream> stream = runtime.stream(handle);
    if (pointer == nullptr) return;
    submit(runtime, stream, free_operation(runtime, pointer));
    runtime.blocks.starting_at(pointer)->is_given_back = true;
  });
}

Status hipDeviceGetDefaultMemPool(Pool** pool, int device) {
  return call(__func__, [&](Runtime& runtime) { output(pool) = default_pool(runtime, device); });
}

Status hipDeviceGetMemPool(Pool** pool, int device) {
  return call(__func__, [&](Runtime& runtime) { output(pool) = current_pool(runtime, device); });
}

Status hipDeviceSetMemPool(int device, Pool* pool) {
  return call(__func__, [&](Runtime& runtime) {
    require(runtime.pools.at(pool)->device == device, hipErrorInvalidDevice,
            "the pool belongs to another device");
    runtime.state_of(device).current_pool = pool;
  });
}

Status hipMemPoolCreate(Pool** pool, const PoolProperties* properties) {
  return call(__func__, [&](Runtime& runtime) {
    output(pool) = nullptr;
    require(input(properties).allocType == hipMemAllocationTypePinned, hipErrorInvalidValue,
            "the type of allocation must be pinned");
    require(properties->handleTypes == 0, hipErrorNotSupported,
            "the simulator cannot share a pool between processes");
    *pool = create_pool(runtime, device_at(runtime, properties->location),
                        properties->maxSize == 0 ? memory_per_device : properties->maxSize);
  });
}

Status hipMemPoolDestroy(Pool* pool) {
  return call(__func__, [&](Runtime& runtime) {
    require(pool != default_pool(runtime, runtime.pools.at(pool)->device), hipErrorInvalidValue,
            "a default pool cannot be destroyed");
    runtime.pools.remove(pool);
  });
}

// A pool holds only what is in use.
Status hipMemPoolTrimTo(Pool* pool, std::size_t /*least_bytes*/) {
  return call(__func__, [&](Runtime& runtime) { runtime.pools.at(pool); });
}

Status hipMemPoolGetAttribute(Pool* handle, int attribute, void* value) {
  return call(__func__, [&](Runtime& runtime) {
    Pool& pool = *runtime.pools.at(handle);
    check_attribute(attribute, value);
    if (attribute < hipMemPoolAttrReleaseThreshold) {
      *static_cast<u32*>(value) = low_word(pool.attributes[attribute]);
    } else {
      *static_cast<u64*>(value) = is_usage(attribute) ? pool.bytes : pool.attributes[attribute];
    }
  });
}

Status hipMemPoolSetAttribute(Pool* handle, int attribute, void* value) {
  return call(__func__, [&](Runtime& runtime) {
    Pool& pool = *runtime.pools.at(handle);
    check_attribute(attribute, value);
    u64 number = attribute < hipMemPoolAttrReleaseThreshold ? *static_cast<u32*>(value)
                                                            : *static_cast<u64*>(value);
    if (attribute > hipMemPoolAttrReleaseThreshold) {
      require(!is_usage(attribute) && number == 0, hipErrorInvalidValue,
              "of the counts of bytes, only the highest can be set, and only to 0");
      number = pool.bytes;
    }
    pool.attributes[attribute] = number;
  });
}

Status hipMemPoolGetAccess(int* flags, Pool* handle, MemoryLocation* location) {
  return call(__func__, [&](Runtime& runtime) {
    Pool& pool = *runtime.pools.at(handle);
    const int device = device_at(runtime, input(location));
    output(flags) = device == pool.device ? hipMemAccessFlagsProtReadWrite : pool.access[device];
  });
}

Status hipMemPoolSetAccess(Pool* handle, const AccessDescription* list, std::size_t count) {
  return call(__func__, [&](Runtime& runtime) {
    Pool& pool = *runtime.pools.at(handle);
    for (const AccessDescription& entry : std::span(&input(list), count)) {
      pool.access[device_at(runtime, entry.location)] = entry.flags;
    }
  });
}

Status hipGraphAddMemAllocNode(Node** node, Graph* graph, Node* const* dependencies,
                               std::size_t count, AllocationParameters* parameters) {
  return call(__func__, [&](Runtime& runtime) {
    const int device = device_at(runtime, input(parameters).poolProps.location);
    output(node) = nullptr;
    *node = runtime.graphs.add(
        graph, node_list(dependencies, count),
        allocate_operation(runtime, parameters->dptr, parameters->bytesize, device));
  });
}

Status hipGraphAddMemFreeNode(Node** node, Graph* graph, Node* const* dependencies,
                              std::size_t count, void* pointer) {
  return call(__func__, [&](Runtime& runtime) {
    output(node) = nullptr;
    *node =
        runtime.graphs.add(graph, node_list(dependencies, count), free_operation(runtime, pointer));
  });
}

}  // namespace andesite::detail::sim::hip
