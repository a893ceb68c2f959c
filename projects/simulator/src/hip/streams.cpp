// HIP's calls for streams, and for the host functions that they run.
#include <algorithm>

#include "hip/polling.hpp"
#include "hip/runtime.hpp"

namespace andesite::detail::sim::hip {
namespace {

// A priority is kept, and changes no order.
constexpr int least_priority = 1;
constexpr int greatest_priority = -1;

Status create_stream(const char* name, Stream** stream, unsigned flags, int priority) {
  return call(name, [&](Runtime& runtime) {
    require(flags <= stream_non_blocking, hipErrorInvalidValue, "there are no such flags");
    Stream*& result = output(stream);
    result = runtime.queues.create(current_device(), flags != stream_non_blocking,
                                   std::clamp(priority, greatest_priority, least_priority));
  });
}

}  // namespace

void submit(Runtime& runtime, const std::shared_ptr<Stream>& stream, const Operation& operation) {
  if (stream->capture) {
    require(!stream->capture->invalidated, hipErrorStreamCaptureInvalidated,
            "an earlier call invalidated this stream's capture");
    stream->frontier = {runtime.graphs.add(stream->capture->graph, stream->frontier, operation)};
  } else if (operation.type == NodeType::record_event) {
    record_event(runtime, stream, *operation.event);
  } else if (operation.type != NodeType::wait_event) {
    runtime.queues.push(stream,
                        {.work = operation.work, .calls_host = operation.type == NodeType::host});
    allow_for_polling(runtime);
  } else if (operation.event->mark) {
    runtime.queues.push(stream, {.after = {*operation.event->mark}});
  }
}

Operation host_operation(const HostParameters& host) {
  require(host.fn != nullptr, hipErrorInvalidValue, "the function is null");
  return {.type = NodeType::host, .work = [host] { host.fn(host.userData); }, .parameters = host};
}

Status hipStreamCreate(Stream** stream) { return create_stream(__func__, stream, 0, 0); }

Status hipStreamCreateWithFlags(Stream** stream, unsigned flags) {
  return create_stream(__func__, stream, flags, 0);
}

Status hipStreamCreateWithPriority(Stream** stream, unsigned flags, int priority) {
  return create_stream(__func__, stream, flags, priority);
}

Status hipDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return call(__func__, [&](Runtime&) {
    offer(least, least_priority);
    offer(greatest, greatest_priority);
  });
}

Status hipStreamGetFlags(Stream* stream, unsigned* flags) {
  return call(__func__, [&](Runtime& runtime) {
    output(flags) = runtime.stream(stream)->blocking ? 0 : stream_non_blocking;
  });
}

Status hipStreamGetPriority(Stream* stream, int* priority) {
  return call(__func__,
              [&](Runtime& runtime) { output(priority) = runtime.stream(stream)->priority; });
}

Status hipStreamGetDevice(Stream* stream, int* device) {
  return call(__func__, [&](Runtime& runtime) { output(device) = runtime.stream(stream)->device; });
}

int hipGetStreamDeviceId(Stream* stream) {
  int device = -1;
  call(__func__, [&](Runtime& runtime) { device = runtime.stream(stream)->device; });
  return device;
}

Status hipStreamDestroy(Stream* stream) {
  return call(__func__, [&](Runtime& runtime) { runtime.queues.destroy(stream); });
}

Status hipStreamQuery(Stream* handle) {
  return call(__func__, [&](Runtime& runtime) {
    const std::shared_ptr<Stream> stream = runtime.stream(handle);
    poll(runtime.queues.marks_of(stream), stream->polled);
  });
}

Status hipStreamSynchronize(Stream* stream) {
  return call(__func__, [&](Runtime& runtime) { runtime.queues.wait(runtime.stream(stream)); });
}

Status hipLaunchHostFunc(Stream* stream, HostFunction function, void* data) {
  return call(__func__, [&](Runtime& runtime) {
    submit(runtime, runtime.stream(stream), host_operation({function, data}));
  });
}

Status hipStreamAddCallback(Stream* handle, StreamCallback callback, void* data, unsigned flags) {
  return call(__func__, [&](Runtime& runtime) {
    require(callback != nullptr && flags == 0, hipErrorInvalidValue,
            "the callback is null, or the flags are not 0");
    const std::shared_ptr<Stream> stream = runtime.stream(handle);
    if (stream->capture) {
      stream->capture->spoil(hipErrorStreamCaptureUnsupported,
                             "a callback cannot be captured; use hipLaunchHostFunc");
    }
    runtime.queues.push(stream,
                        {.work = [=] { callback(handle, hipSuccess, data); }, .calls_host = true});
  });
}

}  // namespace andesite::detail::sim::hip
