// HIP's calls for streams, events, capture and graphs.
#include <algorithm>
#include <utility>

#include "hip/runtime.hpp"

namespace andesite::detail::sim::hip {
namespace {

/// The first query of unfinished work says so. A second one is a polling loop, and so a wait.
void poll(const std::vector<Mark>& marks, bool& polled) {
  if (!std::ranges::all_of(marks, &Mark::is_reached) && !std::exchange(polled, true)) {
    throw Refusal(hipErrorNotReady, "");
  }
  polled = false;
  for (const Mark& mark : marks) mark.reach();
}

std::shared_ptr<Stream> stream_for_event(Runtime& runtime, Stream* handle) {
  std::shared_ptr<Stream> stream = runtime.stream(handle);
  require(!stream->capture, hipErrorNotSupported, "the simulator cannot capture events");
  return stream;
}

Status instantiate(const char* name, GraphExec** executable, Graph* graph) {
  return call(name, [&](Runtime& runtime) {
    GraphExec*& result = output(executable);
    result = runtime.executable_graphs.add(
        std::make_shared<GraphExec>(GraphExec{*runtime.graphs.at(graph)}));
  });
}

}  // namespace

Status hipStreamCreateWithFlags(Stream** stream, unsigned flags) {
  return call(__func__, [&](Runtime& runtime) {
    require(flags <= stream_non_blocking, hipErrorInvalidValue, "there are no such flags");
    Stream*& result = output(stream);
    result = runtime.queues.create(current_device(), flags != stream_non_blocking);
  });
}

Status hipStreamCreate(Stream** stream) { return hipStreamCreateWithFlags(stream, 0); }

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

Status hipStreamWaitEvent(Stream* handle, Event* event, unsigned flags) {
  return call(__func__, [&](Runtime& runtime) {
    require(flags == 0, hipErrorInvalidValue, "the flags must be 0");
    const std::shared_ptr<Stream> stream = stream_for_event(runtime, handle);
    if (const std::optional<Mark> mark = runtime.events.at(event)->mark) {
      runtime.queues.submit(stream, [] {}, {*mark});
    }
  });
}

Status hipEventCreateWithFlags(Event** event, unsigned flags) {
  return call(__func__, [&](Runtime& runtime) {
    Event*& result = output(event);
    result = runtime.events.add(
        std::make_shared<Event>(Event{.timed = (flags & event_disable_timing) == 0}));
  });
}

Status hipEventCreate(Event** event) { return hipEventCreateWithFlags(event, 0); }

Status hipEventDestroy(Event* event) {
  return call(__func__, [&](Runtime& runtime) { runtime.events.remove(event); });
}

Status hipEventRecord(Event* handle, Stream* stream_handle) {
  return call(__func__, [&](Runtime& runtime) {
    Event& event = *runtime.events.at(handle);
    const std::shared_ptr<Stream> stream = stream_for_event(runtime, stream_handle);
    const auto time = std::make_shared<Event::Clock::time_point>();
    runtime.queues.submit(stream, [time] { *time = Event::Clock::now(); });
    event = {.timed = event.timed, .mark = end_of(stream), .time = time};
  });
}

Status hipEventQuery(Event* handle) {
  return call(__func__, [&](Runtime& runtime) {
    Event& event = *runtime.events.at(handle);
    if (event.mark) poll({*event.mark}, event.polled);
  });
}

Status hipEventSynchronize(Event* event) {
  return call(__func__, [&](Runtime& runtime) {
    if (const std::optional<Mark> mark = runtime.events.at(event)->mark) mark->reach();
  });
}

Status hipEventElapsedTime(float* milliseconds, Event* start, Event* stop) {
  return call(__func__, [&](Runtime& runtime) {
    const auto time_of = [&](Event* handle) {
      const Event& event = *runtime.events.at(handle);
      require(event.timed && event.mark, hipErrorInvalidHandle,
              "an event was not recorded with timing");
      require(event.mark->is_reached(), hipErrorNotReady, "");
      return *event.time;
    };
    output(milliseconds) =
        std::chrono::duration<float, std::milli>(time_of(stop) - time_of(start)).count();
  });
}

Status hipStreamBeginCapture(Stream* handle, int mode) {
  return call(__func__, [&](Runtime& runtime) {
    const std::shared_ptr<Stream> stream = runtime.stream(handle);
    require(mode >= hipStreamCaptureModeGlobal && mode <= hipStreamCaptureModeRelaxed,
            hipErrorInvalidValue, "there is no such mode");
    require(!stream->is_null, hipErrorStreamCaptureUnsupported, "the null stream cannot capture");
    require(!stream->capture, hipErrorIllegalState, "the stream is already capturing");
    stream->capture = Capture{.mode = mode};
  });
}

Status hipStreamEndCapture(Stream* handle, Graph** graph) {
  return call(__func__, [&](Runtime& runtime) {
    output(graph) = nullptr;
    std::optional<Capture>& active = runtime.stream(handle)->capture;
    require(active.has_value(), hipErrorIllegalState, "the stream is not capturing");
    require(
        active->mode == hipStreamCaptureModeRelaxed || active->thread == std::this_thread::get_id(),
        hipErrorStreamCaptureWrongThread, "another thread began this capture");
    Capture capture = *std::exchange(active, std::nullopt);
    require(!capture.invalidated, hipErrorStreamCaptureInvalidated,
            "an earlier call invalidated the capture");
    *graph = runtime.graphs.add(std::make_shared<Graph>(std::move(capture.graph)));
  });
}

Status hipStreamIsCapturing(Stream* stream, int* status) {
  return call(__func__, [&](Runtime& runtime) {
    const std::optional<Capture>& capture = runtime.stream(stream)->capture;
    output(status) = hipStreamCaptureStatusNone;
    if (capture)
      *status =
          capture->invalidated ? hipStreamCaptureStatusInvalidated : hipStreamCaptureStatusActive;
  });
}

Status hipGraphInstantiate(GraphExec** executable, Graph* graph, void** /*error_node*/,
                           char* /*log*/, std::size_t /*log_size*/) {
  return instantiate(__func__, executable, graph);
}

// No flag concerns the kinds of node that can be captured here.
Status hipGraphInstantiateWithFlags(GraphExec** executable, Graph* graph,
                                    unsigned long long /*flags*/) {
  return instantiate(__func__, executable, graph);
}

Status hipGraphLaunch(GraphExec* executable, Stream* stream) {
  return call(__func__, [&](Runtime& runtime) {
    runtime.queues.submit(runtime.stream(stream),
                          [graph = runtime.executable_graphs.at(executable)] {
                            for (const Work& node : graph->nodes) node();
                          });
  });
}

Status hipGraphDestroy(Graph* graph) {
  return call(__func__, [&](Runtime& runtime) { runtime.graphs.remove(graph); });
}

Status hipGraphExecDestroy(GraphExec* executable) {
  return call(__func__, [&](Runtime& runtime) { runtime.executable_graphs.remove(executable); });
}

}  // namespace andesite::detail::sim::hip
