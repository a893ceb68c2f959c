// What a stream or a node of a graph can do. Each function checks its arguments when it is called.
#pragma once

#include <any>

#include "hip/queues.hpp"

namespace andesite::detail::sim::hip {

struct Runtime;

struct Operation {
  NodeType type = NodeType::empty;
  Work work;
  /// What the program gets when it asks a node: HIP's struct, or the handle of an event or a graph.
  std::any parameters;
  std::shared_ptr<Event> event;
};

/// Queues the operation, or makes it a node if the stream is capturing.
void submit(Runtime& runtime, const std::shared_ptr<Stream>& stream, const Operation& operation);

Operation copy_operation(Runtime& runtime, const Copy3D& copy);
Copy3D linear_copy(void* to, const void* from, std::size_t bytes, int kind);
Operation fill_operation(Runtime& runtime, const FillParameters& fill);
Operation host_operation(const HostParameters& host);
/// `type` is `record_event` or `wait_event`.
Operation event_operation(Runtime& runtime, NodeType type, Event* event);

/// These are for graphs, whose allocations keep their addresses from launch to launch.
Operation allocate_operation(Runtime& runtime, void*& pointer, std::size_t bytes, int device);
Operation free_operation(Runtime& runtime, void* pointer);

/// What a kernel node keeps.
struct KernelNode {
  KernelParameters parameters{};
  bool is_cooperative = false;
  std::vector<unsigned char> arguments;
  std::vector<std::size_t> offsets;
  std::vector<void*> pointers;  ///< Into the arguments, from when the program asks for them.
};

/// For a node on the current device.
Operation kernel_operation(Runtime& runtime, const KernelParameters& kernel, bool is_cooperative);

/// Records the event in the stream, or in its capture.
void record_event(Runtime& runtime, const std::shared_ptr<Stream>& stream, Event& event);

}  // namespace andesite::detail::sim::hip
