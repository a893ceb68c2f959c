#include "compile_all.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <iostream>
#include <mutex>
#include <thread>

namespace andesite::detail::gen {
namespace {

// A container or a batch job may have few of the machine's.
int usable_processors() {
  cpu_set_t set;
  return sched_getaffinity(0, sizeof(set), &set) == 0 ? CPU_COUNT(&set) : 1;
}

}  // namespace

std::vector<jit::Builder::Built> compile_all(const jit::Builder& builder,
                                             std::span<const jit::KernelSource> sources, int jobs) {
  const bool shows_progress = isatty(STDERR_FILENO) != 0;
  std::vector<jit::Builder::Built> results(sources.size());
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::size_t done = 0;
  std::optional<std::string> failure;

  const auto work = [&] {
    for (std::size_t index = next++; index < sources.size(); index = next++) {
      try {
        results[index] = builder.build(sources[index]);
      } catch (const std::exception& error) {
        next = sources.size();
        const std::scoped_lock lock(mutex);
        if (!failure) failure = "cannot compile " + sources[index].name + ": " + error.what();
        return;
      }
      const std::scoped_lock lock(mutex);
      if (shows_progress) std::cerr << "\rCompiled " << ++done << " of " << sources.size();
    }
  };
  {
    std::vector<std::jthread> workers(
        std::min<std::size_t>(jobs != 0 ? jobs : usable_processors(), sources.size()));
    for (std::jthread& worker : workers) worker = std::jthread(work);
  }
  if (done != 0) std::cerr << '\n';
  if (failure) throw Error(ErrorKind::unsupported, *failure);
  return results;
}

}  // namespace andesite::detail::gen
