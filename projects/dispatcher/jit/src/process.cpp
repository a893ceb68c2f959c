#include "process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <thread>

#include "andesite/targets/error.hpp"
#include "environment.hpp"

namespace andesite::detail::jit {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

// What is preloaded into the host, be it the simulator, a sanitizer or a profiler, is not meant for
// the compiler.
std::vector<std::string> environment_for(const ScratchFolder& scratch) {
  std::vector<std::string> entries{"TMPDIR=" + scratch.path().string()};
  for (char* const* entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!text.starts_with("LD_PRELOAD=") && !text.starts_with("TMPDIR=")) {
      entries.emplace_back(text);
    }
  }
  return entries;
}

// Returns 0 or an errno. Output goes to a file, since the end of a pipe never comes while a fork of
// the host holds it open.
int spawn(pid_t& child, char* const* arguments, char* const* environment, const fs::path& log) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                   0600);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);

  // A compiler that inherited an ignored SIGCHLD could not wait for its linker.
  sigset_t all;
  sigset_t none;
  sigfillset(&all);
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);

  const int error = posix_spawn(&child, arguments[0], &files, &attributes, arguments, environment);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

// It polls, because signals and their handlers belong to the host.
std::optional<std::string> wait_for(pid_t child, std::chrono::seconds limit) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  int status = 0;
  for (auto pause = 1ms; waitpid(child, &status, WNOHANG) == 0; pause = std::min(2 * pause, 20ms)) {
    if (std::chrono::steady_clock::now() >= deadline) {
      kill(-child, SIGKILL);
      while (waitpid(child, nullptr, 0) == -1 && errno == EINTR) continue;
      return "did not finish in " + std::to_string(limit.count()) +
             " s, and was stopped (ANDESITE_COMPILE_TIMEOUT sets the limit)";
    }
    std::this_thread::sleep_for(pause);
  }
  if (WIFSIGNALED(status)) return "was killed by signal " + std::to_string(WTERMSIG(status));
  if (WEXITSTATUS(status) != 0) return "exited with status " + std::to_string(WEXITSTATUS(status));
  return std::nullopt;
}

std::string start_of(const fs::path& log) {
  std::string text(3000, '\0');
  std::ifstream file(log, std::ios::binary);
  file.read(text.data(), static_cast<std::streamsize>(text.size()));
  text.resize(static_cast<std::size_t>(file.gcount()));
  text.erase(text.find_last_not_of(" \n") + 1);
  return text;
}

}  // namespace

ScratchFolder::ScratchFolder() {
  std::string tried;
  for (const std::string& parent :
       {variable("TMPDIR").value_or(""), std::string("/tmp"), std::string("/dev/shm")}) {
    if (parent.empty()) continue;
    std::error_code ignored;
    std::string name = fs::absolute(parent, ignored) / "andesite-XXXXXX";
    if (mkdtemp(name.data()) != nullptr) {
      path_ = name;
      return;
    }
    const int error = errno;
    tried += "; " + parent + ": " + std::generic_category().message(error);
  }
  throw Error(ErrorKind::unsupported,
              "the compiler needs a folder to write in, so set TMPDIR" + tried);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

Outcome run_program(std::vector<std::string> arguments, const ScratchFolder& scratch,
                    std::chrono::seconds limit) {
  const fs::path log = scratch.path() / "log";
  std::vector<std::string> environment = environment_for(scratch);
  pid_t child = 0;
  if (const int error =
          spawn(child, pointers_to(arguments).data(), pointers_to(environment).data(), log)) {
    return {"could not be started: " + std::generic_category().message(error), ""};
  }
  return {wait_for(child, limit), start_of(log)};
}

}  // namespace andesite::detail::jit
