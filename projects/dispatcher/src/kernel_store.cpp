#include "kernel_store.hpp"

#include <utility>

namespace andesite::detail::dispatch {

KernelStore::KernelStore(const runtime::Driver& driver, runtime::Pack pack)
    : driver_(driver), pack_(driver, std::move(pack)) {}

LoadedKernel KernelStore::packed(const runtime::KernelRecord& record) {
  return {record.name.c_str(), pack_.function(record)};
}

LoadedKernel KernelStore::packed(std::string_view name) {
  if (const runtime::KernelRecord* record = find_kernel(manifest(), name)) return packed(*record);
  throw Error(ErrorKind::unsupported, not_in_pack(name, manifest().target));
}

LoadedKernel KernelStore::compiled(const std::string& name, jit::Compiling compiling) {
  NamedEntry& named = entry_for(name);
  Entry& entry = named.second;
  if (const auto kernel = loaded(entry)) return *kernel;
  if (compiling == jit::Compiling::forbidden) {
    return keep(named, jit::kernel_for(name, manifest(), compiling));
  }

  std::unique_lock store(mutex_);
  const std::size_t earlier_failures = entry.failures;
  store.unlock();

  const std::scoped_lock turn(entry.compiling);
  store.lock();
  if (entry.module) return entry.kernel;
  if (entry.failure && entry.failures != earlier_failures) throw Error(*entry.failure);
  store.unlock();
  try {
    return keep(named, jit::kernel_for(name, manifest(), compiling));
  } catch (const Error& error) {
    store.lock();
    if (!entry.module) entry.failure = error;
    ++entry.failures;
    throw;
  }
}

Refusal KernelStore::why_unavailable(const std::string& name, jit::Compiling compiling) {
  if (loaded(entry_for(name).second)) return std::nullopt;
  return jit::why_unavailable(name, manifest(), compiling);
}

Refusal KernelStore::past_failure(const std::string& name) {
  const Entry& entry = entry_for(name).second;
  const std::scoped_lock lock(mutex_);
  return entry.failure ? Refusal(entry.failure->what()) : std::nullopt;
}

KernelStore::NamedEntry& KernelStore::entry_for(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  return *entries_.try_emplace(name).first;
}

std::optional<LoadedKernel> KernelStore::loaded(const Entry& entry) {
  const std::scoped_lock lock(mutex_);
  return entry.module ? std::optional(entry.kernel) : std::nullopt;
}

LoadedKernel KernelStore::keep(NamedEntry& named, jit::Kernel kernel) {
  auto& [name, entry] = named;
  const std::scoped_lock lock(mutex_);
  if (!entry.module) {
    auto module = std::make_unique<runtime::Module>(driver_, std::move(kernel.image));
    entry.kernel = {name.c_str(), module->function(kernel.record.symbol)};
    entry.module = std::move(module);
    entry.failure.reset();
    ++compiled_count_;
  }
  return entry.kernel;
}

}  // namespace andesite::detail::dispatch
