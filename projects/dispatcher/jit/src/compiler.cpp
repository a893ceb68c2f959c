#include "compiler.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <charconv>
#include <iomanip>
#include <map>
#include <mutex>
#include <sstream>

#include "andesite/targets/error.hpp"
#include "build_settings.hpp"
#include "environment.hpp"
#include "process.hpp"

namespace andesite::detail::jit {
namespace {

namespace fs = std::filesystem;

struct Toolchain {
  const char* variable;
  std::string_view version_follows;  // in what --version prints
  int least_version;
  std::string_view wanted;
};

constexpr Toolchain clang{"ANDESITE_HIP_COMPILER", "clang version ", 22,
                          "clang and lld 22 or later"};
constexpr Toolchain nvcc{"ANDESITE_CUDA_COMPILER", "release ", 12, "nvcc 12 or later"};

bool is_program(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

// A relative entry of PATH would run whatever lies in the working directory.
void add_from_path(std::vector<fs::path>& places, std::string_view name) {
  for (const fs::path& folder : folders_in("PATH")) {
    if (folder.is_absolute() && is_program(folder / name)) return places.push_back(folder / name);
  }
}

// In the order that the build looks in.
std::vector<fs::path> usual_places(Vendor vendor) {
  std::vector<fs::path> places;
  if (vendor == Vendor::amd) {
    const fs::path rocm = variable("ROCM_PATH").value_or("/opt/rocm");
    places = {rocm / "llvm/bin/clang++", rocm / "lib/llvm/bin/clang++"};
    for (const char* name : {"clang++-22", "clang++", "amdclang++"}) add_from_path(places, name);
  } else {
    add_from_path(places, "nvcc");
    for (const char* root : {"CUDA_PATH", "CUDA_HOME"}) {
      if (const auto folder = variable(root)) places.push_back(fs::path(*folder) / "bin/nvcc");
    }
    places.emplace_back("/usr/local/cuda/bin/nvcc");
  }
  std::erase_if(places, [](const fs::path& place) { return !is_program(place); });
  return places;
}

// A rebuilt compiler can keep its version, and a wrapper script its file, so both count.
struct Description {
  std::string file;
  std::string version;
};

Description describe(const fs::path& program) {
  static std::mutex mutex;
  static auto& versions = *new std::map<std::string, std::string>;

  struct stat file{};
  stat(program.c_str(), &file);
  std::error_code ignored;
  Description found{fs::canonical(program, ignored).string() + " " + std::to_string(file.st_size) +
                        " " + std::to_string(file.st_mtime),
                    ""};
  if (const std::scoped_lock lock(mutex); versions.contains(found.file)) {
    return {found.file, versions.at(found.file)};
  }
  const Outcome outcome = run_program({program, "--version"}, ScratchFolder(), time_limit());
  if (outcome.failure) {
    throw Error(ErrorKind::unsupported, "`" + program.string() + " --version` " + *outcome.failure +
                                            (outcome.output.empty() ? "" : ": " + outcome.output));
  }
  const std::scoped_lock lock(mutex);
  found.version = versions[found.file] = outcome.output;
  return found;
}

// Zero if the text has none.
int major_version(std::string_view text, const Toolchain& toolchain) {
  int major = 0;
  if (const std::size_t start = text.find(toolchain.version_follows); start != text.npos) {
    std::from_chars(text.begin() + start + toolchain.version_follows.size(), text.end(), major);
  }
  return major;
}

Compiler compiler_at(const fs::path& program, const Description& description) {
  return {program, runtime::checksum_of(description.file + "\n" + description.version)};
}

// The user's choice is taken whatever its version, and never passed over for another.
Compiler named_compiler(const std::string& name, const Toolchain& toolchain) {
  std::vector<fs::path> places;
  if (name.find('/') == std::string::npos) {
    add_from_path(places, name);
  } else if (is_program(name)) {
    places.push_back(fs::absolute(name));
  }
  if (places.empty()) {
    throw Error(ErrorKind::unsupported,
                std::string(toolchain.variable) + " is " + name + ", and there is no such program");
  }
  return compiler_at(places.front(), describe(places.front()));
}

template <std::size_t count>
void append(std::vector<std::string>& flags, const std::array<const char*, count>& patterns,
            const std::string& blank = "") {
  for (std::string flag : patterns) {
    for (std::size_t at = flag.find("<>"); at != std::string::npos; at = flag.find("<>")) {
      flag.replace(at, 2, blank);
    }
    flags.push_back(std::move(flag));
  }
}

}  // namespace

Compiler find_compiler(Vendor vendor) {
  const Toolchain& toolchain = vendor == Vendor::amd ? clang : nvcc;
  if (const auto name = variable(toolchain.variable)) return named_compiler(*name, toolchain);

  std::string passed_over;
  for (const fs::path& program : usual_places(vendor)) {
    try {
      const Description description = describe(program);
      const int major = major_version(description.version, toolchain);
      if (major >= toolchain.least_version) return compiler_at(program, description);
      passed_over += "\n  " + program.string() + " is of version " + std::to_string(major);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::unsupported) throw;
      passed_over += std::string("\n  ") + error.what();
    }
  }
  throw Error(ErrorKind::unsupported, "no compiler was found. Install " +
                                          std::string(toolchain.wanted) + ", or set " +
                                          toolchain.variable + "." + passed_over);
}

std::vector<std::string> flags_for(const TargetId& target, runtime::Sanitizer sanitizer) {
  const bool is_amd = target.processor->vendor == Vendor::amd;
  std::vector<std::string> flags;
  if (is_amd) {
    append(flags, target.processor->is_generic ? generic_hip_flags : hip_flags, to_string(target));
  } else {
    append(flags, cuda_flags, to_string(target).substr(std::string_view("sm_").size()));
  }
  std::istringstream more(
      variable(is_amd ? "ANDESITE_HIP_FLAGS" : "ANDESITE_CUDA_FLAGS").value_or(""));
  for (std::string flag; more >> std::quoted(flag);) flags.push_back(flag);

  if (sanitizer != runtime::Sanitizer::none) append(flags, asan_flags);
  if (sanitizer == runtime::Sanitizer::asan_rocm) std::erase(flags, "-nogpulib");
  if (sanitizer == runtime::Sanitizer::asan_simulator) {
    flags.insert(flags.end(), {"-include", "andesite/jit/asan_runtime.hip"});
  }
  flags.emplace_back(is_amd ? "-c" : "-cubin");
  return flags;
}

std::string unseen_flags() {
  std::string text;
  for (const char* name : {"CCC_OVERRIDE_OPTIONS", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"}) {
    text += variable(name).value_or("") + "\n";
  }
  return text;
}

std::chrono::seconds time_limit() {
  const std::string text = variable("ANDESITE_COMPILE_TIMEOUT").value_or("300");
  int seconds = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seconds);
  if (error != std::errc() || end != text.data() + text.size() || seconds < 1) {
    throw Error(ErrorKind::invalid_argument,
                "ANDESITE_COMPILE_TIMEOUT is '" + text +
                    "', but must be a whole number of seconds, at least 1");
  }
  return std::chrono::seconds(seconds);
}

}  // namespace andesite::detail::jit
