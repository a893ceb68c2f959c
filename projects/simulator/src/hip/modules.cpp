// HIP's calls that load code objects and find what is in them.
#include "hip/modules.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "hip/release.hpp"
#include "loader/bundle.hpp"
#include "loader/caller_memory.hpp"

namespace andesite::detail::sim::hip {
namespace {

[[noreturn]] void refuse_target(const std::string& what, const std::string& targets,
                                const TargetId& device) {
  throw Refusal(hipErrorNoBinaryForGpu,
                what + " is for " + targets + ", and the device is " + to_string(device));
}

std::shared_ptr<Module> load_code_object(Runtime& runtime, std::span<const u8> callers_file,
                                         int device) {
  const std::vector<u8> file(callers_file.begin(), callers_file.end());  // Aligned, for LLVM.
  const CodeObjectTarget target = read_target(file);
  if (!runs_on(target.id, runtime.target_of(device))) {
    refuse_target("the code object", to_string(target.id), runtime.target_of(device));
  }
  const RuntimeVersion hip_version = runtime.settings.hip_version.value_or(newest_release);
  require(target.version < 6 || hip_version >= RuntimeVersion{6, 3}, hipErrorInvalidImage,
          "a code object of version 6 needs HIP 6.3");
  auto module = std::make_shared<Module>(file, device, runtime);
  for (const KernelInfo& kernel : module->code.kernels()) {
    require(!kernel.has_argument("hidden_dynamic_lds_size") || hip_version >= RuntimeVersion{6, 1},
            hipErrorInvalidImage, "a kernel has hidden_dynamic_lds_size, which needs HIP 6.1");
  }
  return module;
}

std::shared_ptr<Module> current_module(const char* caller, Runtime& runtime, Module* handle) {
  std::shared_ptr<Module> module = runtime.modules.at(handle);
  if (module->device != current_device()) {
    abort_process(std::string(caller) + ": the module belongs to device " +
                  std::to_string(module->device) + ", but device " +
                  std::to_string(current_device()) + " is current");
  }
  module->check_image();
  return module;
}

std::vector<u8> read_file(const char* path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path, "rbe"), std::fclose);
  std::vector<u8> bytes;
  std::array<u8, 4096> piece{};
  for (std::size_t got = 0;
       file && (got = std::fread(piece.data(), 1, piece.size(), file.get())) != 0;) {
    bytes.insert(bytes.end(), piece.begin(), piece.begin() + got);
  }
  if (!file || std::ferror(file.get()) != 0) {
    throw Refusal(hipErrorFileNotFound,
                  std::string("cannot read ") + path + ": " + std::strerror(errno));
  }
  return bytes;
}

Module* add_module(Runtime& runtime, const void* image, bool is_watched) {
  const std::shared_ptr<Module> module = load_module(runtime, image, current_device(), is_watched);
  module->code.place_own_managed();
  construct_variables(runtime, module);
  return runtime.modules.add(module);
}

}  // namespace

void Module::check_image() const {
  if (original.empty()) return;
  require(is_readable(callers_image) &&
              std::memcmp(callers_image.data(), original.data(), original.size()) == 0,
          hipErrorInvalidImage,
          "the bytes given to hipModuleLoadData were changed or freed; keep them until "
          "hipModuleUnload");
}

std::shared_ptr<Module> load_module(Runtime& runtime, const void* image, int device,
                                    bool is_watched) {
  std::span<const u8> file;
  std::optional<Bundle> bundle;
  if (is_bundle(image)) {
    const TargetId& target = runtime.target_of(device);
    const std::optional<std::span<const u8>> code = bundle.emplace(image).code_for(target);
    if (!code) refuse_target("the offload bundle", bundle->targets(), target);
    file = *code;
  } else {
    file = elf_extent(image);
  }
  std::shared_ptr<Module> module = load_code_object(runtime, file, device);
  if (!is_watched) return module;
  module->callers_image = bundle ? bundle->extent() : file;
  module->original.assign(module->callers_image.begin(), module->callers_image.end());
  return module;
}

std::shared_ptr<Function> make_function(const std::shared_ptr<Module>& module,
                                        const std::string& name, Status missing) {
  const auto kernel = std::ranges::find(module->code.kernels(), name, &KernelInfo::name);
  if (kernel == module->code.kernels().end()) {
    throw Refusal(missing, "the module has no kernel " + name);
  }
  return std::make_shared<Function>(module, *kernel);
}

Status hipModuleLoadData(Module** handle, const void* image) {
  return call(__func__, [&](Runtime& runtime) {
    output(handle) = nullptr;
    require(image != nullptr, hipErrorInvalidValue, "the image is null");
    *handle = add_module(runtime, image, true);
  });
}

// The options are for CUDA's compiler, and HIP ignores them too.
Status hipModuleLoadDataEx(Module** handle, const void* image, unsigned /*count*/, int* /*options*/,
                           void** /*values*/) {
  return hipModuleLoadData(handle, image);
}

Status hipModuleLoad(Module** handle, const char* path) {
  return call(__func__, [&](Runtime& runtime) {
    output(handle) = nullptr;
    require(path != nullptr, hipErrorInvalidValue, "the path is null");
    const std::vector<u8> file = read_file(path);
    require(!file.empty(), hipErrorInvalidImage, "the file is empty");
    // An image is read as far as its headers say, so the file ends where readable memory does.
    const Pages pages(file.size());
    u8* const image = host_pointer<u8>(
        round_up(pages.address() + file.size(), static_cast<u64>(sysconf(_SC_PAGESIZE))) -
        file.size());
    std::memcpy(image, file.data(), file.size());
    *handle = add_module(runtime, image, false);
  });
}

Status hipModuleUnload(Module* handle) {
  return call(__func__, [&](Runtime& runtime) {
    for (const auto& [name, function] : runtime.modules.at(handle)->functions)
      runtime.functions.remove(function);
    runtime.modules.remove(handle);
  });
}

Status hipModuleGetFunction(Function** handle, Module* module_handle, const char* name) {
  return call(__func__, [&, caller = __func__](Runtime& runtime) {
    output(handle) = nullptr;
    require(name != nullptr, hipErrorInvalidValue, "the name is null");
    const std::shared_ptr<Module> module = current_module(caller, runtime, module_handle);
    if (!module->functions.contains(name)) {
      Function* const made = runtime.functions.add(make_function(module, name, hipErrorNotFound));
      module->functions[name] = made;
    }
    *handle = module->functions[name];
  });
}

Status hipModuleGetGlobal(void** pointer, std::size_t* bytes, Module* handle, const char* name) {
  return call(__func__, [&, caller = __func__](Runtime& runtime) {
    require(name != nullptr, hipErrorInvalidValue, "the name is null");
    const CodeObject& code = current_module(caller, runtime, handle)->code;
    std::optional<Region> region = code.variable(name + std::string(managed_suffix));
    if (!region) region = code.variable(name);
    if (!region) throw Refusal(hipErrorNotFound, std::string("the module has no variable ") + name);
    offer(pointer, host_pointer(region->begin));
    offer(bytes, region->size);
  });
}

}  // namespace andesite::detail::sim::hip
