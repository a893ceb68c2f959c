// Running a compiler from inside a process that is not ours, whatever its threads and signals.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace andesite::detail::jit {

// A private folder, which is removed with all that it holds. Throws Error(unsupported).
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

struct Outcome {
  // To follow the program's name: "exited with status 1". Nothing is no proof of success, because a
  // host that ignores SIGCHLD, or reaps every child itself, leaves us no status.
  std::optional<std::string> failure;
  std::string output;  // the start of it, errors included
};

// The first argument is the program's path; no shell is involved. Its temporary files go to
// `scratch`. Past the limit it is killed, with all that it started.
[[nodiscard]] Outcome run_program(std::vector<std::string> arguments, const ScratchFolder& scratch,
                                  std::chrono::seconds limit);

}  // namespace andesite::detail::jit
