#include "interruption.hpp"

#include <atomic>

namespace andesite::detail::tuning {
namespace {

// A thread of the GPU runtime may take the signal.
std::atomic<bool> is_interrupted = false;

}  // namespace

Interruptions::Interruptions() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { is_interrupted = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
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
  is_interrupted = false;
}

void stop_if_interrupted() {
  if (is_interrupted) throw Interrupted();
}

}  // namespace andesite::detail::tuning
