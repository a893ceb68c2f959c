#include "core/scheduler.hpp"

#include <algorithm>
#include <cfenv>
#include <condition_variable>
#include <deque>
#include <exception>
#include <thread>

#include "core/workgroup.hpp"

namespace andesite::detail::sim {
namespace {

/// The program's own rounding mode and flush-to-zero setting must not reach the kernel.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;
  ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

// Most workgroups end within their first share of time. One that does not may be waiting for
// another, so it is suspended, and more are started up to the limit of resident workgroups.
class Scheduler {
 public:
  Scheduler(const Dispatch& dispatch, const Schedule& schedule)
      : dispatch_(&dispatch), schedule_(schedule), total_(dispatch.shape().grid.volume()) {}

  u64 run() {
    {
      std::vector<std::jthread> helpers;
      for (u64 i = 1; i < std::min<u64>(schedule_.threads, total_); ++i) {
        helpers.emplace_back([this] { work(); });
      }
      work();
    }
    if (failure_) std::rethrow_exception(failure_);
    u64 instructions = 0;
    for (const Resident& resident : storage_) instructions += resident.workgroup.instructions();
    return instructions;
  }

 private:
  struct Resident {
    Resident(const Dispatch& dispatch, AccessObserver* observer) : workgroup(dispatch, observer) {}

    Workgroup workgroup;
    /// The value of `changes_` during which it was last idle, and how many shares in a row.
    u64 idle_since = 0;
    unsigned idle_shares = 0;
  };

  void work() {
    const DefaultFloatEnvironment environment;
    std::unique_lock lock(mutex_);
    try {
      while (!failure_ && finished_ < total_) {
        if (can_start() || !suspended_.empty()) {
          run_one_share(lock);
          changed_.notify_all();
        } else {
          changed_.wait(lock);
        }
      }
    } catch (...) {
      if (!lock.owns_lock()) lock.lock();
      if (!failure_) failure_ = std::current_exception();
      changed_.notify_all();
    }
  }

  [[nodiscard]] bool can_start() const {
    return started_ < total_ && started_ - finished_ < schedule_.resident_workgroups;
  }

  void run_one_share(std::unique_lock<std::mutex>& lock) {
    const bool is_new = can_start();
    const u64 number = is_new ? started_++ : 0;
    if (is_new && vacant_.empty()) {
      vacant_.push_back(&storage_.emplace_back(*dispatch_, schedule_.observer));
    }
    std::deque<Resident*>& queue = is_new ? vacant_ : suspended_;
    Resident* const resident = queue.front();
    queue.pop_front();
    const u64 changes_before = changes_;

    lock.unlock();
    if (is_new) resident->workgroup.start(id_of(number));
    const Progress progress = resident->workgroup.run();
    lock.lock();

    if (progress == Progress::idle) {
      const bool in_a_row = resident->idle_since == changes_before;
      resident->idle_shares = in_a_row ? resident->idle_shares + 1 : 1;
      resident->idle_since = changes_before;
    } else {
      ++changes_;
    }
    finished_ += static_cast<u64>(progress == Progress::finished);
    (progress == Progress::finished ? vacant_ : suspended_).push_back(resident);
    if (progress == Progress::idle && is_deadlocked()) throw resident->workgroup.stuck();
  }

  // Two shares, because a wave may have read its flag just before the last change.
  [[nodiscard]] bool is_deadlocked() const {
    const auto idle = std::ranges::count_if(storage_, [&](const Resident& resident) {
      return resident.idle_since == changes_ && resident.idle_shares >= 2;
    });
    return !can_start() && static_cast<u64>(idle) == started_ - finished_;
  }

  [[nodiscard]] Dim3 id_of(u64 number) const {
    const Dim3& grid = dispatch_->shape().grid;
    return {low_word(number % grid.x), low_word(number / grid.x % grid.y),
            low_word(number / grid.x / grid.y)};
  }

  const Dispatch* dispatch_;
  Schedule schedule_;
  u64 total_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Resident> storage_;
  std::deque<Resident*> vacant_;
  std::deque<Resident*> suspended_;
  u64 started_ = 0;
  u64 finished_ = 0;
  u64 changes_ = 1;  ///< Counts the shares in which a workgroup may have written memory.
  std::exception_ptr failure_;
};

}  // namespace

u64 run_dispatch(const Dispatch& dispatch, const Schedule& schedule) {
  return Scheduler(dispatch, schedule).run();
}

}  // namespace andesite::detail::sim
