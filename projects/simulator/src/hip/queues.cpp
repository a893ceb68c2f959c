#include "hip/queues.hpp"

#include <algorithm>
#include <condition_variable>
#include <utility>

#include "hip/runtime.hpp"

namespace andesite::detail::sim::hip {
namespace {

/// How long a host function is left for the program's own waits.
constexpr std::chrono::milliseconds host_function_delay{100};

// Never destroyed, as a thread may be waiting when the program ends.
std::condition_variable_any& item_ended() {
  static auto* const instance = new std::condition_variable_any;
  return *instance;
}

/// The time in which a thread runs one item of a stream.
class Turn {
 public:
  Turn(Stream& stream, bool unlocks) : stream_(&stream), unlocks_(unlocks) {
    stream.runner = std::this_thread::get_id();
    if (unlocks) call_mutex().unlock();
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    if (unlocks_) call_mutex().lock();
    stream_->runner = {};
    ++stream_->completed;
    item_ended().notify_all();
  }

 private:
  Stream* stream_;
  bool unlocks_;
};

// A program may wait for what a host function does, and never call HIP meanwhile.
void attend_to_host_calls(const std::shared_ptr<Stream>& stream) {
  for (bool is_done = false; !is_done;) {
    std::this_thread::sleep_for(host_function_delay);
    call("a host function", [&](Runtime&) {
      Mark{stream, stream->last_host_call}.reach();
      is_done = stream->completed >= stream->last_host_call;
      if (is_done) stream->last_host_call = 0;
    });
  }
}

}  // namespace

std::mutex& call_mutex() {
  static std::mutex mutex;
  return mutex;
}

int& thread_capture_mode() {
  thread_local int mode = hipStreamCaptureModeGlobal;
  return mode;
}

bool& defaults_to_own_stream() {
  thread_local bool does = false;
  return does;
}

bool Mark::is_reached() const { return stream->completed >= position; }

bool Mark::advance(bool may_block) const {
  while (!is_reached()) {
    if (stream->runner != std::thread::id()) {
      if (!may_block) return false;
      require(stream->runner != std::this_thread::get_id(), hipErrorNotSupported,
              "a host function cannot wait for its own stream");
      item_ended().wait(call_mutex());
      continue;
    }
    Stream::Item& next = stream->pending.front();
    if (!next.after.empty()) {
      if (const Mark earlier = next.after.front(); earlier.is_reached()) {
        next.after.erase(next.after.begin());
      } else if (!earlier.advance(may_block)) {
        return false;
      }
      continue;
    }
    if (next.calls_host && !may_block) return false;
    const Stream::Item item = std::move(next);
    stream->pending.pop_front();
    const Turn turn(*stream, item.calls_host);
    if (item.work) item.work();
  }
  return true;
}

Mark end_of(const std::shared_ptr<Stream>& stream) { return {stream, stream->submitted}; }

void poll(const std::vector<Mark>& marks, bool& polled) {
  const bool is_ready =
      std::ranges::all_of(marks, &Mark::is_reached) ||
      (std::exchange(polled, true) && std::ranges::all_of(marks, &Mark::try_to_reach));
  require(is_ready, hipErrorNotReady, "");
  polled = false;
}

void Capture::spoil(Status status, const char* reason) {
  invalidated = true;
  throw Refusal(status, reason);
}

Stream* Queues::create(int device, bool blocking, int priority) {
  return streams_.add(std::make_shared<Stream>(
      Stream{.device = device, .blocking = blocking, .priority = priority}));
}

void Queues::destroy(Stream* handle) {
  const std::shared_ptr<Stream> stream = streams_.at(handle);
  end_of(stream).reach();
  if (stream->capture && stream->capture->origin == stream.get()) release(stream->capture.get());
  streams_.remove(handle);
}

void Queues::destroy_all_of(int device) {
  for (const auto& [handle, stream] : std::map(streams_.all())) {
    if (stream->device == device) destroy(handle);
  }
}

std::shared_ptr<Stream> Queues::find(Stream* handle, int device) {
  const auto number = reinterpret_cast<std::uintptr_t>(handle);
  if (number > stream_per_thread) return streams_.at(handle);
  const bool is_null = number == stream_legacy || (number == 0 && !defaults_to_own_stream());
  Stream*& implicit =
      is_null ? null_streams_[device] : thread_streams_[{std::this_thread::get_id(), device}];
  if (!streams_.contains(implicit)) {
    implicit = streams_.add(std::make_shared<Stream>(Stream{.device = device, .is_null = is_null}));
  }
  return streams_.at(implicit);
}

std::vector<std::shared_ptr<Stream>> Queues::all() const {
  std::vector<std::shared_ptr<Stream>> streams;
  for (const auto& [handle, stream] : streams_.all()) streams.push_back(stream);
  return streams;
}

std::vector<Mark> Queues::implicit_marks(const Stream& stream) {
  std::vector<Mark> marks;
  for (const auto& [handle, other] : streams_.all()) {
    if (other->device != stream.device || other->is_null == stream.is_null) continue;
    if (!other->blocking || !stream.blocking) continue;
    if (other->capture) {
      other->capture->spoil(hipErrorStreamCaptureImplicit,
                            "the null stream was used while a blocking stream is capturing");
    }
    if (other->completed != other->submitted) marks.push_back(end_of(other));
  }
  return marks;
}

void Queues::push(const std::shared_ptr<Stream>& stream, Stream::Item item) {
  for (Mark& mark : implicit_marks(*stream)) item.after.push_back(std::move(mark));
  if (item.calls_host && std::exchange(stream->last_host_call, stream->submitted + 1) == 0) {
    std::thread(attend_to_host_calls, stream).detach();
  }
  stream->pending.push_back(std::move(item));
  ++stream->submitted;
}

std::vector<Mark> Queues::marks_of(const std::shared_ptr<Stream>& stream) {
  if (stream->capture) {
    stream->capture->spoil(hipErrorStreamCaptureUnsupported,
                           "a capturing stream cannot be waited for");
  }
  std::vector<Mark> marks = stream->is_null ? implicit_marks(*stream) : std::vector<Mark>{};
  marks.push_back(end_of(stream));
  return marks;
}

void Queues::wait(const std::shared_ptr<Stream>& stream) {
  for (const Mark& mark : marks_of(stream)) mark.reach();
}

void Queues::wait_for_all(std::optional<int> device) const {
  for (const std::shared_ptr<Stream>& stream : all()) {
    if (stream->device == device.value_or(stream->device)) end_of(stream).reach();
  }
}

void Queues::forbid_in_capture() {
  if (thread_capture_mode() == hipStreamCaptureModeRelaxed) return;
  bool forbidden = false;
  for (const auto& [handle, stream] : streams_.all()) {
    Capture* const capture = stream->capture.get();
    if (capture == nullptr || capture->mode == hipStreamCaptureModeRelaxed) continue;
    const bool is_global = capture->mode == hipStreamCaptureModeGlobal &&
                           thread_capture_mode() == hipStreamCaptureModeGlobal;
    if (is_global || capture->thread == std::this_thread::get_id()) {
      capture->invalidated = true;
      forbidden = true;
    }
  }
  require(!forbidden, hipErrorStreamCaptureUnsupported,
          "this call is not allowed during a capture, which it has invalidated");
}

void Queues::release(const Capture* capture) {
  for (const auto& [handle, stream] : streams_.all()) {
    if (stream->capture.get() != capture) continue;
    stream->capture.reset();
    stream->frontier.clear();
  }
}

}  // namespace andesite::detail::sim::hip
