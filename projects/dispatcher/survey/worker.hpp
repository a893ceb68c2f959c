// Runs numbered tasks in a child process. A GPU's memory fault ends the process that caused it, and
// other failures can leave its runtime unusable, but neither may end a survey.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>
#include <utility>

#include "json.hpp"

namespace andesite::detail::survey {

class Worker {
 public:
  using Task = std::function<cli::Json(std::size_t index)>;  // gives an object

  Worker(Task task, std::chrono::seconds limit) : task_(std::move(task)), limit_(limit) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { stop(); }

  // The task's object, whose `error` is null or a message. It has nothing else if the task threw,
  // died or passed the limit. After any error, the next task gets a new process.
  [[nodiscard]] cli::Json run(std::size_t index = 0);

 private:
  void start();
  [[noreturn]] void serve() const;
  [[nodiscard]] cli::Json await_reply();
  int stop();  // gives the child's status

  Task task_;
  std::chrono::seconds limit_;
  pid_t child_ = 0;
  int socket_ = -1;
};

}  // namespace andesite::detail::survey
