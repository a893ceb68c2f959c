// The kernels that are loaded on one device: its pack's, and those that were compiled on request.
#pragma once

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "andesite/jit/jit.hpp"
#include "andesite/runtime/loaded_pack.hpp"
#include "andesite/spec/machine.hpp"
#include "selection.hpp"

namespace andesite::detail::dispatch {

// Both members live as long as the store.
struct LoadedKernel {
  const char* name = "";
  runtime::FunctionHandle function{};
};

// Thread-safe. A compiler holds up only those who want the same kernel and are willing to compile.
class KernelStore {
 public:
  KernelStore(const runtime::Driver& driver, runtime::Pack pack);

  [[nodiscard]] const runtime::Manifest& manifest() const { return pack_.pack().manifest(); }

  [[nodiscard]] LoadedKernel packed(const runtime::KernelRecord& record);
  // Throws Error(unsupported) if the pack lacks it.
  [[nodiscard]] LoadedKernel packed(std::string_view name);

  // `name` is canonical. Throws as jit::kernel_for() does. Those who waited for a compile share its
  // failure, and a later call tries again.
  [[nodiscard]] LoadedKernel compiled(const std::string& name, jit::Compiling compiling);
  // What compiled() would throw, as far as that is known without compiling.
  [[nodiscard]] Refusal why_unavailable(const std::string& name, jit::Compiling compiling);
  // Why compiling it failed, if it did and has not succeeded since.
  [[nodiscard]] Refusal past_failure(const std::string& name);

  template <class Operation>
  [[nodiscard]] LoadedKernel load(const Candidate<Operation>& kernel, jit::Compiling compiling) {
    return kernel.record != nullptr ? packed(*kernel.record)
                                    : compiled(kernel.code_name(), compiling);
  }

  // Grows with each kernel that compiled() loads.
  [[nodiscard]] std::size_t compiled_count() const { return compiled_count_; }

 private:
  struct Entry {
    std::mutex compiling;  // the other members are under the store's mutex
    std::unique_ptr<runtime::Module> module;
    LoadedKernel kernel;
    std::optional<Error> failure;
    std::size_t failures = 0;
  };
  using NamedEntry = std::pair<const std::string, Entry>;

  [[nodiscard]] NamedEntry& entry_for(const std::string& name);
  [[nodiscard]] std::optional<LoadedKernel> loaded(const Entry& entry);
  [[nodiscard]] LoadedKernel keep(NamedEntry& named, jit::Kernel kernel);

  const runtime::Driver& driver_;
  runtime::LoadedPack pack_;
  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
  std::atomic<std::size_t> compiled_count_ = 0;
};

}  // namespace andesite::detail::dispatch
