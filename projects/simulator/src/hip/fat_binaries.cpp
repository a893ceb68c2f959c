// The calls with which compiled programs register their device code, and those that name it by
// its address on the host.
#include <cstdlib>
#include <cstring>
#include <list>
#include <mutex>

#include "hip/modules.hpp"
#include "loader/bundle.hpp"

namespace andesite::detail::sim::hip {

/// The device code of one translation unit. A device loads it when it first needs any of it.
struct FatBinary {
  const FatBinaryWrapper* wrapper = nullptr;
  std::map<int, std::shared_ptr<Module>> modules;
  std::map<std::string, Region> managed;  ///< Its `__managed__` variables, which all devices share.
};

namespace {

struct Symbol {
  FatBinary* binary = nullptr;
  std::string name;
  std::map<int, std::shared_ptr<Function>> functions;
};

// Registering happens in constructors of statics, perhaps before this library's own, and cannot
// fail. So this stands apart from `Runtime`, and is never destroyed.
struct Registry {
  std::mutex mutex;
  std::list<FatBinary> binaries;
  // Each translation unit that instantiates a template registers it. The first one serves.
  std::multimap<const void*, Symbol> kernels;
  std::multimap<const void*, Symbol> variables;
};

Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

Symbol& find(std::multimap<const void*, Symbol>& symbols, const void* address, Status missing,
             const char* reason) {
  const auto [first, end] = symbols.equal_range(address);
  require(first != end, missing, reason);
  return first->second;
}

const std::shared_ptr<Module>& module_of(Runtime& runtime, FatBinary& binary, int device) {
  std::shared_ptr<Module>& module = binary.modules[device];
  if (!module) {
    const FatBinaryWrapper* const wrapper = binary.wrapper;
    require(wrapper != nullptr && wrapper->magic == fat_binary_magic && wrapper->version == 1 &&
                is_bundle(wrapper->bundle),
            hipErrorInvalidImage, "the program's device code is not an offload bundle");
    module = load_module(runtime, wrapper->bundle, device, false);
    for (const auto& [name, region] : binary.managed)
      module->code.place_managed(name, region.begin);
    construct_variables(runtime, module);
  }
  return module;
}

Region registered_variable(Runtime& runtime, const void* symbol) {
  const std::scoped_lock lock(registry().mutex);
  const Symbol& variable =
      find(registry().variables, symbol, hipErrorInvalidSymbol,
           "no loaded part of the program has a device variable at this address");
  if (variable.binary->managed.contains(variable.name))
    return variable.binary->managed[variable.name];
  const std::optional<Region> region =
      module_of(runtime, *variable.binary, current_device())->code.variable(variable.name);
  if (!region) throw Refusal(hipErrorInvalidSymbol, "the module has no variable " + variable.name);
  return *region;
}

}  // namespace

std::shared_ptr<Function> find_function(Runtime& runtime, const void* name, int device) {
  const std::scoped_lock lock(registry().mutex);
  auto* const handle = host_pointer<Function>(address_of(name));
  if (!registry().kernels.contains(name) && runtime.functions.contains(handle)) {
    return runtime.functions.at(handle);
  }
  Symbol& kernel = find(registry().kernels, name, hipErrorInvalidDeviceFunction,
                        "no loaded part of the program has a kernel at this address");
  std::shared_ptr<Function>& function = kernel.functions[device];
  if (!function) {
    function = make_function(module_of(runtime, *kernel.binary, device), kernel.name,
                             hipErrorInvalidDeviceFunction);
  }
  return function;
}

void* part_of_variable(Runtime& runtime, const void* symbol, u64 offset, u64 bytes) {
  const Region variable = registered_variable(runtime, symbol);
  if (!Region{0, variable.size}.contains(offset, bytes)) {
    throw Refusal(hipErrorInvalidValue,
                  "the range ends past the variable's " + std::to_string(variable.size) + " bytes");
  }
  return host_pointer(variable.begin + offset);
}

FatBinary* __hipRegisterFatBinary(const FatBinaryWrapper* wrapper) {
  const std::scoped_lock lock(registry().mutex);
  return &registry().binaries.emplace_back(FatBinary{.wrapper = wrapper});
}

void __hipRegisterFunction(FatBinary* binary, const void* symbol, const char* name) {
  const std::scoped_lock lock(registry().mutex);
  registry().kernels.emplace(symbol, Symbol{.binary = binary, .name = name});
}

void __hipRegisterVar(FatBinary* binary, const void* symbol, const char* name) {
  const std::scoped_lock lock(registry().mutex);
  registry().variables.emplace(symbol, Symbol{.binary = binary, .name = name});
}

// The memory is never freed, because the destructors of statics may use it.
void __hipRegisterManagedVar(FatBinary* binary, void** pointer, const void* initial,
                             const char* name, std::size_t bytes, unsigned alignment) {
  // Each translation unit that defines an inline variable registers it, with the same pointer.
  const bool is_new = *pointer == nullptr;
  if (is_new) {
    const u64 step = std::max<u64>(alignment, allocation_alignment);
    *pointer = std::aligned_alloc(step, round_up(bytes + 1, step));
    if (*pointer == nullptr) abort_process(std::string("there is no memory for ") + name);
    std::memcpy(*pointer, initial, bytes);
  }
  const Region region{address_of(*pointer), bytes, RegionKind::managed};
  if (is_new) {
    call(__func__, [&](Runtime& runtime) { runtime.blocks.adopt(region, Origin::variable, 0); });
  }
  const std::scoped_lock lock(registry().mutex);
  binary->managed[name] = region;
  registry().variables.emplace(*pointer, Symbol{.binary = binary, .name = name});
}

// A program may declare these and not use them. Every call that would bind one fails.
void __hipRegisterTexture(FatBinary* /*binary*/, const void* /*symbol*/, const char* /*name*/) {}
void __hipRegisterSurface(FatBinary* /*binary*/, const void* /*symbol*/, const char* /*name*/) {}

// Launches that are queued or captured keep their code alive.
void __hipUnregisterFatBinary(FatBinary* binary) {
  const std::scoped_lock lock(registry().mutex);
  const auto is_of_binary = [&](const auto& entry) { return entry.second.binary == binary; };
  std::erase_if(registry().kernels, is_of_binary);
  std::erase_if(registry().variables, is_of_binary);
  registry().binaries.remove_if([&](const FatBinary& other) { return &other == binary; });
}

Status hipGetFuncBySymbol(Function** handle, const void* symbol) {
  return call(__func__, [&](Runtime& runtime) {
    const std::shared_ptr<Function> function = find_function(runtime, symbol, current_device());
    if (function->handle == nullptr) function->handle = runtime.functions.add(function);
    output(handle) = function->handle;
  });
}

Status hipGetSymbolAddress(void** pointer, const void* symbol) {
  return call(__func__, [&](Runtime& runtime) {
    output(pointer) = host_pointer(registered_variable(runtime, symbol).begin);
  });
}

Status hipGetSymbolSize(std::size_t* bytes, const void* symbol) {
  return call(__func__,
              [&](Runtime& runtime) { output(bytes) = registered_variable(runtime, symbol).size; });
}

}  // namespace andesite::detail::sim::hip
