// HIP's calls that capture a stream's work into a graph.
#include <algorithm>
#include <utility>

#include "hip/runtime.hpp"

namespace andesite::detail::sim::hip {
namespace {

void check_mode(int mode) {
  require(mode >= hipStreamCaptureModeGlobal && mode <= hipStreamCaptureModeRelaxed,
          hipErrorInvalidValue, "there is no such mode");
}

bool is_joined(const Runtime& runtime, const Stream& origin) {
  return std::ranges::all_of(runtime.queues.all(), [&](const std::shared_ptr<Stream>& other) {
    return other.get() == &origin || other->capture != origin.capture ||
           runtime.graphs.precede(other->frontier, origin.frontier);
  });
}

Status describe_capture(const char* name, Stream* handle, int* status, unsigned long long* id,
                        Graph** graph, Node* const** frontier, std::size_t* count) {
  return call(name, [&](Runtime& runtime) {
    const Stream& stream = *runtime.stream(handle);
    output(status) = hipStreamCaptureStatusNone;
    if (!stream.capture) return;
    *status = stream.capture->invalidated ? hipStreamCaptureStatusInvalidated
                                          : hipStreamCaptureStatusActive;
    offer(id, address_of(stream.capture->graph));
    offer(graph, stream.capture->graph);
    offer(frontier, stream.frontier.data());
    offer(count, stream.frontier.size());
  });
}

}  // namespace

Status hipStreamBeginCapture(Stream* handle, int mode) {
  return call(__func__, [&](Runtime& runtime) {
    const std::shared_ptr<Stream> stream = runtime.stream(handle);
    check_mode(mode);
    require(!stream->is_null, hipErrorStreamCaptureUnsupported, "the null stream cannot capture");
    require(!stream->capture, hipErrorIllegalState, "the stream is already capturing");
    stream->capture = std::make_shared<Capture>(
        Capture{.mode = mode, .graph = runtime.graphs.create(), .origin = stream.get()});
  });
}

Status hipStreamEndCapture(Stream* handle, Graph** graph) {
  return call(__func__, [&](Runtime& runtime) {
    output(graph) = nullptr;
    const std::shared_ptr<Stream> stream = runtime.stream(handle);
    const std::shared_ptr<Capture> capture = stream->capture;
    require(capture != nullptr, hipErrorIllegalState, "the stream is not capturing");
    require(capture->origin == stream.get(), hipErrorStreamCaptureUnmatched,
            "another stream began this capture");
    require(capture->mode == hipStreamCaptureModeRelaxed ||
                capture->thread == std::this_thread::get_id(),
            hipErrorStreamCaptureWrongThread, "another thread began this capture");
    const bool is_whole = is_joined(runtime, *stream);
    runtime.queues.release(capture.get());
    if (capture->invalidated || !is_whole) runtime.graphs.destroy(capture->graph);
    require(!capture->invalidated, hipErrorStreamCaptureInvalidated,
            "an earlier call invalidated the capture");
    require(is_whole, hipErrorStreamCaptureUnjoined,
            "this stream has not waited for all that other streams added to the capture");
    *graph = capture->graph;
  });
}

Status hipStreamIsCapturing(Stream* stream, int* status) {
  return describe_capture(__func__, stream, status, nullptr, nullptr, nullptr, nullptr);
}

Status hipStreamGetCaptureInfo(Stream* stream, int* status, unsigned long long* id) {
  return describe_capture(__func__, stream, status, id, nullptr, nullptr, nullptr);
}

Status hipStreamGetCaptureInfo_v2(Stream* stream, int* status, unsigned long long* id,
                                  Graph** graph, Node* const** frontier, std::size_t* count) {
  return describe_capture(__func__, stream, status, id, graph, frontier, count);
}

Status hipStreamUpdateCaptureDependencies(Stream* handle, Node** nodes, std::size_t count,
                                          unsigned flags) {
  return call(__func__, [&](Runtime& runtime) {
    Stream& stream = *runtime.stream(handle);
    require(stream.capture != nullptr, hipErrorIllegalState, "the stream is not capturing");
    require(flags <= hipStreamSetCaptureDependencies, hipErrorInvalidValue,
            "there are no such flags");
    std::vector<Node*> frontier;
    if (flags != hipStreamSetCaptureDependencies) frontier = stream.frontier;
    for (Node* const node : node_list(nodes, count)) {
      runtime.graphs.check_member(stream.capture->graph, node);
      if (std::ranges::count(frontier, node) == 0) frontier.push_back(node);
    }
    stream.frontier = frontier;
  });
}

Status hipThreadExchangeStreamCaptureMode(int* mode) {
  return call(__func__, [&](Runtime&) {
    check_mode(input(mode));
    std::swap(*mode, thread_capture_mode());
  });
}

}  // namespace andesite::detail::sim::hip
