#include "worker.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>

namespace andesite::detail::survey {
namespace {

using cli::Json;

Json failure(const std::string& message) { return {{"error", message}}; }

void check(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), "cannot start a process");
}

// A reader that has gone is noticed when its reply does not come.
void send_all(int socket, const void* data, std::size_t size) {
  for (std::string_view rest(static_cast<const char*>(data), size); !rest.empty();) {
    const ssize_t sent = TEMP_FAILURE_RETRY(send(socket, rest.data(), rest.size(), MSG_NOSIGNAL));
    if (sent <= 0) return;
    rest.remove_prefix(sent);
  }
}

std::string ending_of(int status) {
  if (!WIFSIGNALED(status)) {
    return fmt::format("the process exited with status {}", WEXITSTATUS(status));
  }
  const int signal = WTERMSIG(status);
  return fmt::format("the process was ended by signal {} ({})", signal, strsignal(signal));
}

}  // namespace

Json Worker::run(std::size_t index) {
  if (child_ == 0) start();
  send_all(socket_, &index, sizeof index);
  Json reply = await_reply();
  if (!reply["error"].is_null()) stop();
  return reply;
}

void Worker::start() {
  std::array<int, 2> ends{};
  check(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0);
  // Neither may take the number of a standard stream that is closed.
  for (int& end : ends) {
    close(std::exchange(end, fcntl(end, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)));
    check(end >= 0);
  }
  // Whoever started us may have ignored it, and a child then leaves no status.
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  const pid_t child = fork();
  check(child >= 0);
  child_ = child;
  if (child == 0) std::swap(ends[0], ends[1]);
  socket_ = ends[0];
  close(ends[1]);
  if (child == 0) serve();
}

void Worker::serve() const {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // What a library prints must not get into the report.
  dup2(STDERR_FILENO, STDOUT_FILENO);
  std::size_t index = 0;
  while (TEMP_FAILURE_RETRY(recv(socket_, &index, sizeof index, MSG_WAITALL)) == sizeof index) {
    Json reply;
    try {
      reply = task_(index);
    } catch (const std::exception& error) {
      reply = failure(error.what());
    }
    const std::string line = cli::dump(reply) + "\n";
    send_all(socket_, line.data(), line.size());
  }
  _exit(0);
}

Json Worker::await_reply() {
  using namespace std::chrono;
  const auto deadline = steady_clock::now() + limit_;
  std::string line;
  while (!line.ends_with('\n')) {
    const auto left = static_cast<int>(ceil<milliseconds>(deadline - steady_clock::now()).count());
    pollfd readable{socket_, POLLIN, 0};
    if (left <= 0 || TEMP_FAILURE_RETRY(poll(&readable, 1, left)) == 0) {
      return failure(fmt::format("it was stopped after {} s, the --time-limit", limit_.count()));
    }
    std::array<char, 4096> bytes{};
    const ssize_t count = TEMP_FAILURE_RETRY(read(socket_, bytes.data(), bytes.size()));
    if (count <= 0) return failure(ending_of(stop()));
    line.append(bytes.data(), count);
  }
  return Json::parse(line);
}

int Worker::stop() {
  int status = 0;
  if (child_ == 0) return status;
  kill(child_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(child_, &status, 0));
  close(socket_);
  child_ = 0;
  return status;
}

}  // namespace andesite::detail::survey
