#include "hip/polling.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace andesite::detail::sim::hip {
namespace {

// Long at first, so that a missing wait still shows. A program that polls once will do so again, so
// the delay halves each time that it runs out.
constexpr std::chrono::milliseconds first_delay{1000};
constexpr std::chrono::milliseconds least_delay{2};

class Attendant {
 public:
  Attendant() {
    std::atexit([] { instance().finish(); });
  }

  // Never destroyed, as its thread may be asleep when the program ends.
  static Attendant& instance() {
    static auto* const attendant = new Attendant;
    return *attendant;
  }

  /// Needs `call_mutex()`.
  void wake() {
    if (is_awake_) return;
    std::thread([this] { attend(); }).detach();
    is_awake_ = true;
  }

 private:
  void attend() {
    for (bool goes_on = true; goes_on;) {
      std::this_thread::sleep_for(delay_);
      call("work that nothing has waited for", [&](Runtime& runtime) {
        const std::scoped_lock lock(working_);
        // The time in which other kernels run does not count.
        if (!is_finished_ && runtime.launches == launches_) run_overdue(runtime);
        launches_ = runtime.launches;
        overdue_.clear();
        for (const std::shared_ptr<Stream>& stream : runtime.queues.all()) {
          if (!stream->pending.empty()) overdue_.push_back(end_of(stream));
        }
        goes_on = is_awake_ = !is_finished_ && !overdue_.empty();
      });
    }
  }

  // Host functions are left to their own thread, because they may block.
  void run_overdue(const Runtime& runtime) {
    bool has_run = false;
    for (const Mark& mark : overdue_) {
      const u64 before = mark.stream->completed;
      static_cast<void>(mark.try_to_reach());
      has_run |= mark.stream->completed != before;
    }
    if (has_run) delay_ = std::max(delay_ / 2, least_delay);
    if (runtime.launches != launches_ && !std::exchange(has_told_, true)) {
      std::fputs(
          "andesite-sim: ran a kernel that nothing had waited for, in case the program polls "
          "pinned or managed memory; a missing wait may now go unseen\n",
          stderr);
    }
  }

  // The program may see its flag and end while the kernel still has faults and statistics to give.
  void finish() {
    if (getpid() != process_) return;  // A child has the lock as it was, and not the thread.
    const std::scoped_lock lock(working_);
    is_finished_ = true;
  }

  pid_t process_ = getpid();
  std::mutex working_;
  std::chrono::milliseconds delay_ = first_delay;
  std::vector<Mark> overdue_;  ///< What was pending one delay ago.
  u64 launches_ = 0;           ///< That had run by then.
  bool is_awake_ = false;
  bool is_finished_ = false;
  bool has_told_ = false;
};

}  // namespace

void allow_for_polling(const Runtime& runtime) {
  if (runtime.blocks.has_any_shared_with_host()) Attendant::instance().wake();
}

}  // namespace andesite::detail::sim::hip
