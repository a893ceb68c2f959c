// HIP's calls for events.
#include <algorithm>

#include "hip/runtime.hpp"

namespace andesite::detail::sim::hip {
namespace {

/// Where the host must get to, if the event has been recorded.
std::optional<Mark> mark_for_host(const Event& event) {
  if (const std::shared_ptr<Capture> capture = event.capture.lock()) {
    capture->spoil(hipErrorCapturedEvent, "the event was recorded in a capture that has not ended");
  }
  return event.mark;
}

/// Makes the stream a part of the capture, after the nodes that the event stands for.
void join_capture(Stream& stream, const std::shared_ptr<Capture>& capture, const Event& event) {
  if (stream.is_null) {
    capture->spoil(hipErrorStreamCaptureImplicit, "the null stream cannot join a capture");
  }
  if (stream.capture && stream.capture != capture) {
    stream.capture->invalidated = true;
    capture->spoil(hipErrorStreamCaptureMerge,
                   "the stream and the event are in different captures");
  }
  stream.capture = capture;
  for (Node* const node : event.frontier) {
    if (std::ranges::count(stream.frontier, node) == 0) stream.frontier.push_back(node);
  }
}

Status record(const char* name, Event* event, Stream* handle, unsigned flags) {
  return call(name, [&](Runtime& runtime) {
    require(flags <= event_external, hipErrorInvalidValue, "there are no such flags");
    const std::shared_ptr<Stream> stream = runtime.stream(handle);
    if (flags == event_external) {
      submit(runtime, stream, event_operation(runtime, NodeType::record_event, event));
    } else {
      record_event(runtime, stream, *runtime.events.at(event));
    }
  });
}

}  // namespace

Operation event_operation(Runtime& runtime, NodeType type, Event* event) {
  return {.type = type, .parameters = event, .event = runtime.events.at(event)};
}

void record_event(Runtime& runtime, const std::shared_ptr<Stream>& stream, Event& event) {
  if (stream->capture) {
    event = {.timed = event.timed, .capture = stream->capture, .frontier = stream->frontier};
    return;
  }
  const auto time = std::make_shared<Event::Clock::time_point>();
  runtime.queues.push(stream, {.work = [time] { *time = Event::Clock::now(); }});
  event = {.timed = event.timed, .mark = end_of(stream), .time = time};
}

Status hipEventCreateWithFlags(Event** event, unsigned flags) {
  return call(__func__, [&](Runtime& runtime) {
    require((flags & ~event_flags) == 0, hipErrorInvalidValue, "there are no such flags");
    Event*& result = output(event);
    result = runtime.events.add(
        std::make_shared<Event>(Event{.timed = (flags & event_disable_timing) == 0}));
  });
}

Status hipEventCreate(Event** event) { return hipEventCreateWithFlags(event, 0); }

Status hipEventDestroy(Event* event) {
  return call(__func__, [&](Runtime& runtime) { runtime.events.remove(event); });
}

Status hipEventRecord(Event* event, Stream* stream) { return record(__func__, event, stream, 0); }

Status hipEventRecordWithFlags(Event* event, Stream* stream, unsigned flags) {
  return record(__func__, event, stream, flags);
}

Status hipStreamWaitEvent(Stream* stream_handle, Event* handle, unsigned flags) {
  return call(__func__, [&](Runtime& runtime) {
    require(flags <= event_external, hipErrorInvalidValue, "there are no such flags");
    const std::shared_ptr<Stream> stream = runtime.stream(stream_handle);
    const Event& event = *runtime.events.at(handle);
    if (flags == event_external) {
      submit(runtime, stream, event_operation(runtime, NodeType::wait_event, handle));
    } else if (const std::shared_ptr<Capture> capture = event.capture.lock()) {
      join_capture(*stream, capture, event);
    } else if (event.mark) {
      runtime.queues.push(stream, {.after = {*event.mark}});
    }
  });
}

Status hipEventQuery(Event* handle) {
  return call(__func__, [&](Runtime& runtime) {
    Event& event = *runtime.events.at(handle);
    if (const std::optional<Mark> mark = mark_for_host(event)) poll({*mark}, event.polled);
  });
}

Status hipEventSynchronize(Event* event) {
  return call(__func__, [&](Runtime& runtime) {
    if (const std::optional<Mark> mark = mark_for_host(*runtime.events.at(event))) mark->reach();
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

}  // namespace andesite::detail::sim::hip
