#include "peer_search.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdlib>
#include <filesystem>

#include "andesite/targets/error.hpp"

namespace andesite::detail::survey {
namespace {

namespace fs = std::filesystem;

// An empty one stands for the loader's path.
std::vector<fs::path> folders_for(const PeerInterface& interface, const DeviceInfo& device) {
  const char* named = std::getenv(interface.root_variable);
  const fs::path root = named != nullptr && *named != '\0' ? named : interface.usual_root;
  std::vector<fs::path> folders{fs::absolute(device.runtime_path).parent_path(),
                                fs::absolute(root) / interface.library_folder, ""};
  if (folders[0] == folders[1]) folders.erase(folders.begin());
  return folders;
}

// A second HIP runtime would know neither our memory nor our events.
void expect_our_runtime(void* library, const DeviceInfo& device) {
  constexpr const char* witness = "hipModuleLoadData";
  void* theirs = dlsym(library, witness);
  void* ours = dlsym(dlopen(device.runtime_path.c_str(), RTLD_NOW | RTLD_NOLOAD), witness);
  if (Dl_info owner{}; theirs != ours && theirs != nullptr && dladdr(theirs, &owner) != 0) {
    throw Error(ErrorKind::unsupported,
                std::string("it belongs to another HIP runtime, ") + owner.dli_fname);
  }
}

// Returns whether there is such a file.
bool try_file(const fs::path& file, const PeerInterface& interface, const DeviceInfo& device,
              PeerSearch& search) {
  if (std::error_code error; file.has_parent_path() && !fs::exists(file, error)) return false;
  try {
    void* library = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (library == nullptr) {
      const std::string why = dlerror();
      // The loader's message starts with the bare name only if it found no such file.
      if (!file.has_parent_path() && why.starts_with(file.string() + ":")) return false;
      throw Error(ErrorKind::unsupported, "could not be opened: " + why);
    }
    expect_our_runtime(library, device);
    search.peer = std::make_unique<Peer>(interface, library);
    link_map* object = nullptr;
    dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&object));
    search.path = fs::absolute(object->l_name);
    search.error.reset();
  } catch (const std::runtime_error& error) {
    search.tried.push_back(file.string() + ": " + error.what());
    if (!search.error) search.error = search.tried.back();
  }
  return true;
}

}  // namespace

PeerSearch find_peer(const PeerInterface& interface, const DeviceInfo& device,
                     const std::optional<std::string>& file) {
  PeerSearch search;
  if (file) {
    const fs::path path = fs::absolute(*file);
    if (!try_file(path, interface, device, search)) search.error = path.string() + ": not found";
    return search;
  }
  for (const fs::path& folder : folders_for(interface, device)) {
    bool any = false;
    for (const char* name : interface.files) {
      any |= try_file(folder / name, interface, device, search);
      if (search.peer) return search;
    }
    if (any) continue;
    search.tried.push_back((folder / interface.files.back()).string() +
                           (folder.empty() ? "*: not on the loader's path" : "*: not found"));
  }
  return search;
}

}  // namespace andesite::detail::survey
