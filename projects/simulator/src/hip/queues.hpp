// Streams. Work is left for a wait that covers it, so that a missing wait shows.
#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "hip/handles.hpp"

namespace andesite::detail::sim::hip {

using Work = std::function<void()>;

/// Held during every HIP call, except while it runs or waits for a host function.
std::mutex& call_mutex();

/// The point in a stream after its first `position` items.
struct Mark {
  std::shared_ptr<Stream> stream;
  std::uint64_t position = 0;

  [[nodiscard]] bool is_reached() const;
  /// Runs the work up to here, and what that waits for.
  void reach() const { static_cast<void>(advance(true)); }
  /// The same, but gives up at a host function, which may block.
  [[nodiscard]] bool try_to_reach() const { return advance(false); }

 private:
  [[nodiscard]] bool advance(bool may_block) const;
};

/// Shared by the stream that began it and those that have joined it.
struct Capture {
  int mode = hipStreamCaptureModeGlobal;
  Graph* graph = nullptr;
  const Stream* origin = nullptr;
  std::thread::id thread = std::this_thread::get_id();
  bool invalidated = false;

  /// Invalidates the capture, and refuses.
  [[noreturn]] void spoil(Status status, const char* reason);
};

struct Stream {
  struct Item {
    Work work;
    std::vector<Mark> after;
    bool calls_host = false;
  };

  int device = 0;
  bool is_null = false;
  bool blocking = true;  ///< It takes turns with its device's null stream.
  int priority = 0;
  std::deque<Item> pending;
  std::uint64_t submitted = 0;
  std::uint64_t completed = 0;
  std::thread::id runner;            ///< The thread that is in one of its items.
  std::uint64_t last_host_call = 0;  ///< The position after it, while a thread attends to it.
  std::shared_ptr<Capture> capture;
  std::vector<Node*> frontier;  ///< What the next captured node depends on.
  bool polled = false;
};

struct Event {
  using Clock = std::chrono::steady_clock;

  bool timed = true;
  std::optional<Mark> mark;
  std::shared_ptr<Clock::time_point> time;
  bool polled = false;
  /// If it was last recorded in a capture, the nodes that it stands for.
  std::weak_ptr<Capture> capture;
  std::vector<Node*> frontier;
};

class Queues {
 public:
  Stream* create(int device, bool blocking, int priority);
  void destroy(Stream* handle);
  void destroy_all_of(int device);
  /// A null handle means the default stream of `device`.
  std::shared_ptr<Stream> find(Stream* handle, int device);
  [[nodiscard]] std::vector<std::shared_ptr<Stream>> all() const;

  /// Queues the item, even if the stream is capturing.
  void push(const std::shared_ptr<Stream>& stream, Stream::Item item);

  /// The marks that a wait for `stream` must reach. Refuses a capturing stream.
  std::vector<Mark> marks_of(const std::shared_ptr<Stream>& stream);
  void wait(const std::shared_ptr<Stream>& stream);
  /// Waits for the streams of one device, or of all.
  void wait_for_all(std::optional<int> device = {}) const;

  /// For calls that are unsafe during a capture: invalidates those that forbid them, and refuses.
  void forbid_in_capture();
  /// Takes every stream out of the capture.
  void release(const Capture* capture);

 private:
  /// The work in other streams that anything new in this one comes after.
  std::vector<Mark> implicit_marks(const Stream& stream);

  Handles<Stream> streams_{"stream"};
  std::map<int, Stream*> null_streams_;
  std::map<std::pair<std::thread::id, int>, Stream*> thread_streams_;
};

Mark end_of(const std::shared_ptr<Stream>& stream);

/// The first query of unfinished work says so. A second one is a polling loop, and so a wait.
void poll(const std::vector<Mark>& marks, bool& polled);

/// Of the calling thread: which captures forbid its unsafe calls.
int& thread_capture_mode();

/// Of the calling thread: whether a null handle means its own stream, as in the `_spt` functions.
bool& defaults_to_own_stream();

}  // namespace andesite::detail::sim::hip
