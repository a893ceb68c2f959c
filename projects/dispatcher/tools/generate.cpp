// andesite-generate: turns specs into source, for the build.
//
//   andesite-generate sources TARGET FOLDER FAMILY:SHARDS...
//       Deals the target's instances into FOLDER/FAMILY-1.hip and so on, and lists them in
//       FOLDER/index.json. A file that would not change is not touched.
//   andesite-generate source NAME...
//       Prints the source of any specs, valid or not.
//   andesite-generate build-id FILE
//       Writes the id that ties packs to this build's library.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <span>

#include "andesite/jit/operations.hpp"
#include "andesite/precompiled/build_id.hpp"
#include "andesite/targets/target_id.hpp"

namespace andesite::detail {
namespace {

namespace fs = std::filesystem;

void write_if_changed(const fs::path& path, const std::string& text) {
  std::ifstream old(path, std::ios::binary);
  if (old && std::string(std::istreambuf_iterator<char>(old), {}) == text) return;

  const fs::path draft = path.string() + ".new";
  std::ofstream file(draft, std::ios::binary);
  file << text;
  file.close();
  if (!file) throw std::runtime_error(fmt::format("cannot write {}", draft.string()));
  fs::rename(draft, path);
}

class Sources {
 public:
  explicit Sources(std::span<const std::string> families) {
    for (const std::string& entry : families) {
      const std::size_t colon = entry.find(':');
      int shards = 0;
      if (colon == std::string::npos || text::read(entry.substr(colon + 1), shards) || shards < 1) {
        throw std::runtime_error(fmt::format("'{}' is not FAMILY:SHARDS", entry));
      }
      families_[entry.substr(0, colon)].shards.resize(shards);
    }
  }

  void add(const jit::KernelSource& kernel) {
    const auto found = families_.find(kernel.family);
    if (found == families_.end()) {
      throw std::runtime_error(fmt::format("{} is of the family {}, which the build leaves out",
                                           kernel.name, kernel.family));
    }
    auto& [shards, dealt] = found->second;
    shards[dealt++ % shards.size()] += kernel.text + "\n";
    index_.push_back(
        fmt::format(R"({{"name": "{}", "symbol": "{}"}})", kernel.name, kernel.symbol));
  }

  void write(const fs::path& folder) const {
    fs::create_directories(folder);
    for (const auto& [name, family] : families_) {
      if (family.dealt < family.shards.size()) {
        throw std::runtime_error(fmt::format("the family {} has {} kernels for {} shards", name,
                                             family.dealt, family.shards.size()));
      }
      for (std::size_t shard = 0; shard < family.shards.size(); ++shard) {
        write_if_changed(folder / fmt::format("{}-{}.hip", name, shard + 1), family.shards[shard]);
      }
    }
    write_if_changed(folder / "index.json", fmt::format("[\n{}\n]\n", fmt::join(index_, ",\n")));
  }

 private:
  struct Family {
    std::vector<std::string> shards;
    std::size_t dealt = 0;
  };

  std::map<std::string, Family, std::less<>> families_;
  std::vector<std::string> index_;
};

void run(std::span<const std::string> arguments) {
  if (arguments.size() >= 4 && arguments[0] == "sources") {
    Sources sources(arguments.subspan(3));
    const Processor& processor = *parse_target_id(arguments[1]).processor;
    for (const jit::AnyOperation& operation : jit::operations()) {
      for (const std::string& name : operation.instances(processor)) {
        sources.add(operation.source(name));
      }
    }
    sources.write(arguments[2]);
  } else if (arguments.size() >= 2 && arguments[0] == "source") {
    for (const std::string& name : arguments.subspan(1)) {
      fmt::print("{}", jit::operation_for(name).source(name).text);
    }
  } else if (arguments.size() == 2 && arguments[0] == "build-id") {
    write_if_changed(arguments[1], fmt::format("{}\n", pack_build_id()));
  } else {
    throw std::runtime_error(
        "expected 'sources TARGET FOLDER FAMILY:SHARDS...', 'source NAME...' or 'build-id FILE'");
  }
}

}  // namespace
}  // namespace andesite::detail

int main(int argc, char** argv) {
  try {
    andesite::detail::run(std::vector<std::string>(argv + 1, argv + argc));
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "andesite-generate: {}\n", error.what());
    return 1;
  }
}
