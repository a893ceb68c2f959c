#include "hip/queues.hpp"

namespace andesite::detail::sim::hip {

bool Mark::is_reached() const { return stream->completed >= position; }

void Mark::reach() const {
  while (!is_reached()) {
    const Stream::Item item = std::move(stream->pending.front());
    stream->pending.pop_front();
    ++stream->completed;
    for (const Mark& earlier : item.after) earlier.reach();
    item.work();
  }
}

Mark end_of(const std::shared_ptr<Stream>& stream) {
  return {stream, stream->completed + stream->pending.size()};
}

Stream* Queues::create(int device, bool blocking) {
  return streams_.add(std::make_shared<Stream>(Stream{.device = device, .blocking = blocking}));
}

void Queues::destroy(Stream* handle) {
  end_of(streams_.at(handle)).reach();
  streams_.remove(handle);
}

std::shared_ptr<Stream> Queues::find(Stream* handle, int device) {
  const auto number = reinterpret_cast<std::uintptr_t>(handle);
  if (number > stream_per_thread) return streams_.at(handle);
  const bool is_null = number != stream_per_thread;
  Stream*& implicit =
      is_null ? null_streams_[device] : thread_streams_[{std::this_thread::get_id(), device}];
  if (implicit == nullptr) {
    implicit = streams_.add(std::make_shared<Stream>(Stream{.device = device, .is_null = is_null}));
  }
  return streams_.at(implicit);
}

std::vector<Mark> Queues::implicit_marks(const Stream& stream) {
  std::vector<Mark> marks;
  for (const auto& [handle, other] : streams_.all()) {
    if (other->device != stream.device || other->is_null == stream.is_null) continue;
    if (!other->blocking || !stream.blocking) continue;
    if (other->capture) {
      other->capture->invalidated = true;
      throw Refusal(hipErrorStreamCaptureImplicit,
                    "the null stream was used while a blocking stream is capturing");
    }
    if (!other->pending.empty()) marks.push_back(end_of(other));
  }
  return marks;
}

void Queues::submit(const std::shared_ptr<Stream>& stream, Work work, std::vector<Mark> after) {
  if (stream->capture) {
    require(!stream->capture->invalidated, hipErrorStreamCaptureInvalidated,
            "an earlier call invalidated this stream's capture");
    stream->capture->graph.nodes.push_back(std::move(work));
    return;
  }
  for (Mark& mark : implicit_marks(*stream)) after.push_back(std::move(mark));
  stream->pending.push_back({std::move(work), std::move(after)});
}

std::vector<Mark> Queues::marks_of(const std::shared_ptr<Stream>& stream) {
  if (stream->capture) {
    stream->capture->invalidated = true;
    throw Refusal(hipErrorStreamCaptureUnsupported, "a capturing stream cannot be waited for");
  }
  std::vector<Mark> marks = stream->is_null ? implicit_marks(*stream) : std::vector<Mark>{};
  marks.push_back(end_of(stream));
  return marks;
}

void Queues::wait(const std::shared_ptr<Stream>& stream) {
  for (const Mark& mark : marks_of(stream)) mark.reach();
}

void Queues::wait_for_all(std::optional<int> device) {
  for (const auto& [handle, stream] : streams_.all()) {
    if (stream->device == device.value_or(stream->device)) end_of(stream).reach();
  }
}

void Queues::forbid_in_capture() {
  bool forbidden = false;
  for (const auto& [handle, stream] : streams_.all()) {
    std::optional<Capture>& capture = stream->capture;
    if (!capture || capture->mode == hipStreamCaptureModeRelaxed) continue;
    if (capture->mode == hipStreamCaptureModeGlobal ||
        capture->thread == std::this_thread::get_id()) {
      capture->invalidated = true;
      forbidden = true;
    }
  }
  require(!forbidden, hipErrorStreamCaptureUnsupported,
          "this call is not allowed during a capture, which it has invalidated");
}

}  // namespace andesite::detail::sim::hip
