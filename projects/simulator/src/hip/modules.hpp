// Loaded code and its kernels, whether a program loaded it or the compiler registered it.
#pragma once

#include "core/dispatch.hpp"
#include "hip/runtime.hpp"

namespace andesite::detail::sim::hip {

struct Module {
  Module(std::span<const u8> file, int owner, Runtime& runtime)
      : code(file, runtime.space), device(owner), processor(runtime.target_of(owner).processor) {}

  /// HIP keeps the caller's pointer, and reads through it when a kernel is first needed.
  void check_image() const;

  CodeObject code;
  int device;
  const Processor* processor;
  std::span<const u8> callers_image;
  std::vector<u8> original;  ///< What `callers_image` held when it was loaded.
  std::map<std::string, Function*> functions;
};

struct Function {
  Function(std::shared_ptr<Module> owner, const KernelInfo& kernel)
      : module(std::move(owner)), program(module->code, kernel, *module->processor) {}

  std::shared_ptr<Module> module;
  Program program;
  bool launched = false;
  std::optional<int> most_dynamic_lds;
  int carveout = 0;
  Function* handle = nullptr;  ///< Of a registered kernel, once the program has asked for one.
};

/// `image` is a code object or an offload bundle. The module's `callers_image` is left empty
/// unless it `is_watched`.
std::shared_ptr<Module> load_module(Runtime& runtime, const void* image, int device,
                                    bool is_watched);

/// Runs the constructors of a new module's variables, if it has any.
void construct_variables(Runtime& runtime, const std::shared_ptr<Module>& module);

/// Refuses with the status `missing` if the module has no such kernel.
std::shared_ptr<Function> make_function(const std::shared_ptr<Module>& module,
                                        const std::string& name, Status missing);

/// `name` is the host address that the compiler registered for a kernel, or a function's handle.
std::shared_ptr<Function> find_function(Runtime& runtime, const void* name, int device);

/// Some bytes of the variable that the compiler registered under a host address, on the current
/// device.
void* part_of_variable(Runtime& runtime, const void* symbol, u64 offset, u64 bytes);

/// How many blocks of this size a compute unit has room for.
u64 blocks_per_unit(const Function& function, u64 threads, u64 dynamic_lds_bytes);

}  // namespace andesite::detail::sim::hip
