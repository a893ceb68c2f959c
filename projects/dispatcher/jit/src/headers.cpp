#include "headers.hpp"

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <vector>

#include "andesite/andesite.h"
#include "andesite/precompiled/build_id.hpp"
#include "andesite/runtime/file.hpp"
#include "andesite/runtime/pack.hpp"
#include "build_settings.hpp"

namespace andesite::detail::jit {
namespace {

namespace fs = std::filesystem;

// Worked out as the library is loaded, before the program can change its working directory. The
// version string lies inside the library.
const auto& pack_roots = *new std::vector(runtime::pack_roots_beside(andesite_version()));

constexpr const char* build_id_file = "andesite/jit/build_id.txt";

// The kernels of another build might take other arguments than this library passes.
void expect_own_build(const fs::path& folder) {
  std::string id;
  std::ifstream(folder / build_id_file) >> std::setw(100) >> id;
  if (id == pack_build_id()) return;
  throw Error(ErrorKind::unsupported,
              "the headers in " + folder.string() + " belong to build " + id +
                  ", and this library is build " + std::string(pack_build_id()) +
                  ". Install the development files of the library's release.");
}

}  // namespace

fs::path find_headers() {
  std::string tried;
  for (const fs::path& root : pack_roots) {
    fs::path folder = (root.parent_path() / library_to_headers).lexically_normal();
    if (std::error_code ignored; fs::exists(folder / build_id_file, ignored)) {
      expect_own_build(folder);
      return folder;
    }
    tried += (tried.empty() ? "" : " or ") + folder.string();
  }
  throw Error(ErrorKind::unsupported, "Andesite's headers are not in " + tried +
                                          ". Install its development files beside the library.");
}

std::string hash_headers(const fs::path& folder) try {
  std::vector<std::string> lines;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(
           folder / "andesite", fs::directory_options::follow_directory_symlink)) {
    if (!entry.is_regular_file()) continue;
    lines.push_back(entry.path().string().substr(folder.string().size()) + " " +
                    runtime::checksum_of(runtime::read_file(entry.path())) + "\n");
  }
  std::ranges::sort(lines);
  std::string all;
  for (const std::string& line : lines) all += line;
  return runtime::checksum_of(all);
} catch (const std::runtime_error& error) {
  throw Error(ErrorKind::unsupported, std::string("the headers are unusable: ") + error.what());
}

}  // namespace andesite::detail::jit
