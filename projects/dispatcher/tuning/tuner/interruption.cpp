#include "interruption.hpp"

#include <atomic>
#include <chrono>

namespace andesite::detail::tuning {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Clock::time_point never = Clock::time_point::max();

// A thread of the GPU runtime may take the signal.
std::atomic<Clock::time_point> interrupted_at = never;
static_assert(decltype(interrupted_at)::is_always_lock_free);

// `timeout` sends its signal twice in a row: to the program, and to its group.
void on_signal(int signal) {
  const Clock::time_point now = Clock::now();
  Clock::time_point first = never;
  if (interrupted_at.compare_exchange_strong(first, now)) return;
  if (now - first < std::chrono::milliseconds(250)) return;
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

}  // namespace

Interruptions::Interruptions() {
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  for (std::size_t index = 0; index < signals.size(); ++index) {
    sigaction(signals[index], nullptr, &before_[index]);
    // As under nohup.
    if (before_[index].sa_handler != SIG_IGN) sigaction(signals[index], &action, nullptr);
  }
}

Interruptions::~Interruptions() {
  for (std::size_t index = 0; index < signals.size(); ++index) {
    sigaction(signals[index], &before_[index], nullptr);
  }
  interrupted_at = never;
}

void stop_if_interrupted() {
  if (interrupted_at.load() != never) throw Interrupted();
}

}  // namespace andesite::detail::tuning
