#include "andesite/files/writing.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <random>
#include <thread>

#include "andesite/targets/error.hpp"

namespace andesite::detail::files {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const fs::path& path, const std::string& why) {
  throw Error(ErrorKind::invalid_argument, "cannot write " + path.string() + ": " + why);
}

void check(bool succeeded, const fs::path& path) {
  if (!succeeded) fail(path, std::generic_category().message(errno));
}

class Descriptor {
 public:
  Descriptor(const fs::path& path, int flags)
      : number_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (is_open()) close(number_);
  }

  [[nodiscard]] bool is_open() const { return number_ >= 0; }
  [[nodiscard]] int number() const { return number_; }

  [[nodiscard]] bool write_all(std::string_view rest) const {
    while (!rest.empty()) {
      const ssize_t written = write(number_, rest.data(), rest.size());
      if (written < 0 && errno != EINTR) return false;
      if (written > 0) rest.remove_prefix(written);
    }
    return true;
  }

 private:
  int number_;
};

// The file that the path leads to, which need not exist, though its folder then does.
fs::path prepared(fs::path path) {
  constexpr int most_links = 40;
  std::error_code error;
  for (int links = 0; fs::is_symlink(path, error); ++links) {
    if (links == most_links) fail(path, "its symbolic links form a loop");
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  if (!path.has_filename()) fail(path, "it names no file");
  if (fs::exists(path, error)) {
    if (!fs::is_regular_file(path, error)) fail(path, "it is not a regular file");
    check(access(path.c_str(), W_OK) == 0, path);
  } else if (path.has_parent_path()) {
    fs::create_directories(path.parent_path(), error);
    if (error) fail(path, error.message());
  }
  return path;
}

// Only root may give a file away, but any member of its group may keep that.
void copy_access(const fs::path& path, const Descriptor& file) {
  struct stat old{};
  if (stat(path.c_str(), &old) != 0) return;
  fchmod(file.number(), old.st_mode & 0777);
  for (const uid_t owner : {old.st_uid, static_cast<uid_t>(-1)}) {
    if (fchown(file.number(), owner, old.st_gid) == 0) return;
  }
}

void replace(const fs::path& path, std::string_view contents, const std::string& tag) {
  const fs::path draft = path.parent_path() / ("." + path.filename().string() + tag + ".tmp");
  unlink(draft.c_str());
  const Descriptor file(draft, O_WRONLY | O_CREAT | O_EXCL);
  check(file.is_open(), path);
  copy_access(path, file);
  if (file.write_all(contents) && fsync(file.number()) == 0 &&
      rename(draft.c_str(), path.c_str()) == 0) {
    return;
  }
  const std::string why = std::generic_category().message(errno);
  unlink(draft.c_str());
  fail(path, why);
}

// A writer that is stopped, and not dead, keeps its lock.
void lock(const Descriptor& file, const fs::path& path) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 60s;
  while (flock(file.number(), LOCK_EX | LOCK_NB) != 0) {
    check(errno == EWOULDBLOCK || errno == EINTR, path);
    if (std::chrono::steady_clock::now() > deadline) {
      fail(path, "another process has held this lock for a minute");
    }
    std::this_thread::sleep_for(5ms);
  }
}

}  // namespace

void write_atomically(const fs::path& path, std::string_view contents) {
  // A process id alone could be that of another container or machine.
  std::random_device random;
  replace(prepared(path), contents, "." + std::to_string(random()) + std::to_string(random()));
}

void update_atomically(const fs::path& path, const std::function<std::string()>& contents) {
  const fs::path real = prepared(path);
  const fs::path lock_path = real.string() + ".lock";
  // NFS locks only a file that is open for writing, but another user's may not allow that.
  const bool is_foreign = access(lock_path.c_str(), W_OK) != 0 && errno == EACCES;
  const Descriptor lock_file(lock_path, is_foreign ? O_RDONLY : O_RDWR | O_CREAT);
  check(lock_file.is_open(), lock_path);
  lock(lock_file, lock_path);
  // Under the lock one name will do, and so each writer clears away a dead one's draft.
  replace(real, contents(), "");
}

void expect_writable(const fs::path& path) {
  check(access((prepared(path).parent_path() / ".").c_str(), W_OK) == 0, path);
}

void append(const fs::path& path, std::string_view line) {
  // A pipe that nobody reads is an error, and not a wait.
  const Descriptor file(path, O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK);
  check(file.is_open() && file.write_all(line), path);
}

}  // namespace andesite::detail::files
