// Finds the GPU runtime that this process should use.
#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>
#include <strings.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <set>
#include <string_view>
#include <vector>

#include "drivers.hpp"

namespace andesite::detail::runtime {
namespace {

namespace fs = std::filesystem;

struct Api {
  const char* name;
  std::string_view library;
  const char* witness;  // a function that only this runtime exports
  // The versions in its SONAME. The loader's cache cannot be listed, so each is asked for by name.
  int oldest;
  int newest;
  std::unique_ptr<Driver> (*make_driver)(const SharedLibrary&);
};

constexpr Api hip{"hip", "libamdhip64", "hipModuleLoadData", 5, 40, make_hip_driver};
constexpr Api cuda{"cuda", "libcuda", "cuModuleLoadData", 1, 1, make_cuda_driver};

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

// Wheels rename the libraries that they carry, as in libamdhip64-1a2b3c4d.so.6.
bool is_library_of(const Api& api, const fs::path& path) {
  const std::string name = path.filename();
  return name.substr(0, name.find_first_of(".-")) == api.library;
}

// The copy that the program's own calls reach comes first.
std::vector<std::string> loaded_copies(const Api& api) {
  std::vector<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(object->dlpi_name);
        return 0;
      },
      &paths);
  std::erase_if(paths, [&](const std::string& path) { return !is_library_of(api, path); });
  Dl_info owner{};
  if (void* function = dlsym(RTLD_DEFAULT, api.witness); function && dladdr(function, &owner)) {
    paths.insert(paths.begin(), owner.dli_fname);
  }
  return paths;
}

std::vector<std::string> file_names(const Api& api) {
  std::vector<std::string> names;
  for (int version = api.newest; version >= api.oldest; --version) {
    names.push_back(fmt::format("{}.so.{}", api.library, version));
  }
  names.push_back(fmt::format("{}.so", api.library));
  return names;
}

// One pass over the places where a runtime may be. Each step does nothing once a GPU is found.
class Search {
 public:
  // `ours` remembers what earlier searches opened, which is not the program's choice of runtime.
  explicit Search(std::set<void*>& ours) : ours_(ours) {}

  // Returns whether the program has loaded this runtime itself.
  bool try_loaded(const Api& api) {
    bool any = false;
    for (const std::string& path : loaded_copies(api)) {
      void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD);
      if (found_ || handle == nullptr || ours_.contains(handle)) continue;
      any = true;
      try_library(api, handle);
    }
    return any;
  }

  // An empty folder stands for the loader's search path.
  void try_folder(const Api& api, const fs::path& folder) {
    bool any = false;
    for (const std::string& name : file_names(api)) {
      if (found_) return;
      const fs::path path = folder / name;
      if (std::error_code error; !folder.empty() && !fs::exists(path, error)) continue;
      if (void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
        any = true;
        ours_.insert(handle);
        try_library(api, handle);
        // The loader's message starts with the bare name only if it found no such file.
      } else if (const std::string why = dlerror(); !why.starts_with(name + ":")) {
        any = true;
        note(path.string(), "could not be opened: " + why);
      }
    }
    if (!any) {
      note(fmt::format("{}.so*", (folder / api.library).string()),
           folder.empty() ? "not on the loader's path" : "not found");
    }
  }

  std::unique_ptr<Driver> result() && {
    if (found_) return std::move(found_);
    if (opened_one_) {
      throw Error(ErrorKind::no_device,
                  "no GPU was found. Tried:" + attempts_ +
                      "\nCheck that the GPU's kernel driver is loaded, that this user may open "
                      "/dev/kfd and /dev/dri (or /dev/nvidia*), and that no *_VISIBLE_DEVICES "
                      "variable hides it. To run without a GPU, use andesite-sim.");
    }
    throw Error(ErrorKind::no_runtime,
                "no GPU runtime was found. Tried:" + attempts_ +
                    "\nInstall ROCm's HIP runtime, and set ROCM_PATH if it is not in /opt/rocm; "
                    "for Hopper, install NVIDIA's driver. To run without a GPU, use andesite-sim.");
  }

 private:
  void try_library(const Api& api, void* handle) {
    if (!tried_.insert(handle).second) return;
    link_map* object = nullptr;
    dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&object));
    const SharedLibrary library{handle, object->l_name};
    try {
      std::unique_ptr<Driver> driver = api.make_driver(library);
      static_cast<void>(driver->device_count());
      found_ = std::move(driver);
    } catch (const Error& error) {
      opened_one_ |= error.kind() != ErrorKind::no_runtime;
      note(library.path, error.what());
    }
  }

  void note(std::string_view place, std::string_view outcome) {
    attempts_ += fmt::format("\n  {}: {}", place, outcome);
  }

  std::set<void*>& ours_;
  std::set<void*> tried_;
  std::unique_ptr<Driver> found_;
  std::string attempts_;
  bool opened_one_ = false;
};

std::unique_ptr<Driver> discover(std::set<void*>& ours) {
  const std::string choice = environment("ANDESITE_RUNTIME");
  const auto allowed = [&](const Api& api) {
    return choice.empty() || strcasecmp(choice.c_str(), api.name) == 0;
  };
  if (!allowed(hip) && !allowed(cuda)) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("ANDESITE_RUNTIME is '{}', but must be hip, cuda or unset", choice));
  }

  // A second copy of a runtime would not know the program's streams, and may clash with the first.
  Search search(ours);
  const bool open_hip = allowed(hip) && !search.try_loaded(hip);
  const bool open_cuda = allowed(cuda) && !search.try_loaded(cuda);
  if (open_hip) {
    if (const fs::path rocm = environment("ROCM_PATH"); !rocm.empty()) {
      search.try_folder(hip, rocm / "lib");
    }
    search.try_folder(hip, {});
    search.try_folder(hip, "/opt/rocm/lib");
  }
  if (open_cuda) search.try_folder(cuda, {});
  return std::move(search).result();
}

}  // namespace

const Driver& driver() {
  // Never destroyed, so that the destructors of a program's own globals can still free memory.
  static std::atomic<const Driver*> chosen;
  if (const Driver* known = chosen.load(std::memory_order_acquire)) return *known;

  static std::mutex mutex;
  static auto& ours = *new std::set<void*>;
  const std::scoped_lock lock(mutex);
  if (chosen == nullptr) chosen = discover(ours).release();
  return *chosen;
}

}  // namespace andesite::detail::runtime
