// Streams. Work is only ever run by a wait that covers it, so a missing wait shows every time.
#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <optional>
#include <thread>
#include <vector>

#include "hip/handles.hpp"

namespace andesite::detail::sim::hip {

using Work = std::function<void()>;

/// The point in a stream after its first `position` items.
struct Mark {
  std::shared_ptr<Stream> stream;
  std::uint64_t position = 0;

  [[nodiscard]] bool is_reached() const;
  /// Runs the work up to here, and what that waits for.
  void reach() const;
};

struct Graph {
  std::vector<Work> nodes;
};

struct GraphExec : Graph {};

struct Capture {
  int mode = hipStreamCaptureModeGlobal;
  std::thread::id thread = std::this_thread::get_id();
  bool invalidated = false;
  Graph graph;
};

struct Stream {
  struct Item {
    Work work;
    std::vector<Mark> after;
  };

  int device = 0;
  bool is_null = false;
  bool blocking = true;  ///< It takes turns with its device's null stream.
  std::deque<Item> pending;
  std::uint64_t completed = 0;
  std::optional<Capture> capture;
  bool polled = false;
};

struct Event {
  using Clock = std::chrono::steady_clock;

  bool timed = true;
  std::optional<Mark> mark;
  std::shared_ptr<Clock::time_point> time;
  bool polled = false;
};

class Queues {
 public:
  Stream* create(int device, bool blocking);
  void destroy(Stream* handle);
  /// A null handle means the null stream of `device`.
  std::shared_ptr<Stream> find(Stream* handle, int device);

  /// Queues the work, or records it if the stream is capturing.
  void submit(const std::shared_ptr<Stream>& stream, Work work, std::vector<Mark> after = {});

  /// The marks that a wait for `stream` must reach. Refuses a capturing stream.
  std::vector<Mark> marks_of(const std::shared_ptr<Stream>& stream);
  void wait(const std::shared_ptr<Stream>& stream);
  /// Waits for the streams of one device, or of all.
  void wait_for_all(std::optional<int> device = {});

  /// For calls that are unsafe during a capture: invalidates those that forbid them, and refuses.
  void forbid_in_capture();

 private:
  /// The work in other streams that anything new in this one comes after.
  std::vector<Mark> implicit_marks(const Stream& stream);

  Handles<Stream> streams_{"stream"};
  std::map<int, Stream*> null_streams_;
  std::map<std::pair<std::thread::id, int>, Stream*> thread_streams_;
};

Mark end_of(const std::shared_ptr<Stream>& stream);

}  // namespace andesite::detail::sim::hip
