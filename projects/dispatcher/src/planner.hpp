// Turns one operation's problems into kernels that are ready to launch on one device.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "andesite/runtime/loaded_pack.hpp"
#include "memo.hpp"
#include "routing.hpp"

namespace andesite::detail::dispatch {

inline constexpr std::size_t workspace_alignment = 256;

// Throws Error(unsupported) if the pack lacks it.
inline runtime::FunctionHandle load_kernel(runtime::LoadedPack& pack, std::string_view name) {
  const runtime::Manifest& manifest = pack.pack().manifest();
  if (const auto* record = find_kernel(manifest, name)) return pack.function(*record);
  throw Error(ErrorKind::unsupported, not_in_pack(name, manifest.target));
}

// The workspace holds the copies, if there are any, and then the slots of a split.
template <class Operation>
struct ReadyKernels {
  struct Kernel {
    const Candidate<Operation>* candidate = nullptr;
    runtime::FunctionHandle function{};
    bool reads_copies = false;  // and is launched after `repack`
    typename Operation::Split split{};
    std::optional<std::size_t> slots_offset{};  // if K is split, and `finish` is launched after it
  };

  std::array<Kernel, 2> by_preference{};  // an unused place has no candidate
  // Its problem may be that of an earlier plan, with other factors in the epilogue.
  std::optional<typename Operation::Repacking> repacking;
  runtime::FunctionHandle repack{};
  runtime::FunctionHandle finish{};
  std::size_t workspace_bytes = 0;
};

template <class Operation>
class Planner {
 public:
  using Problem = typename Operation::Problem;
  using Ready = ReadyKernels<Operation>;

  Planner(runtime::LoadedPack& pack, const Machine& machine)
      : pack_(pack), machine_(machine), router_(pack.pack().manifest(), machine) {}

  [[nodiscard]] const Catalog<Operation>& catalog() const { return router_.catalog(); }

  [[nodiscard]] Ready select(const Problem& problem) {
    if (Operation::is_empty(problem)) return {};
    return selected_.get(Operation::key_of(problem),
                         [&] { return load(router_.select(problem), problem); });
  }

  [[nodiscard]] Ready force(std::string_view name, const Problem& problem) {
    if (!Operation::is_empty(problem)) return load(router_.force(name, problem), problem);
    static_cast<void>(catalog().find(name));  // A wrong name is wrong whatever the problem.
    return {};
  }

 private:
  Ready load(const Route<Operation>& route, const Problem& given) {
    const auto& [kernels, repacking] = route;
    Ready ready{.repacking = repacking};
    auto& [best, fallback] = ready.by_preference;
    if (repacking) {
      ready.repack = load_kernel(pack_, repacking->kernel_name());
      ready.workspace_bytes = repacking->workspace_bytes();
    }
    const std::size_t past_copies = (ready.workspace_bytes + workspace_alignment - 1) /
                                    workspace_alignment * workspace_alignment;
    best = add(ready, *kernels.best, repacking ? repacking->problem() : given, past_copies,
               Operation::max_slot_bytes);
    best.reads_copies = repacking.has_value();
    // It gains nothing from copies. It seldom runs, so unless the caller asked for a split, it
    // makes do with the workspace that there is.
    if (kernels.for_any_operands != nullptr) {
      fallback = add(ready, *kernels.for_any_operands, given, 0, ready.workspace_bytes);
    }
    return ready;
  }

  // Settles the kernel's split, and makes room for its slots.
  typename Ready::Kernel add(Ready& ready, const Candidate<Operation>& candidate, Problem problem,
                             std::size_t offset, std::size_t room) {
    problem.split = Operation::split_for(candidate.spec, problem, machine_, room);
    typename Ready::Kernel kernel{.candidate = &candidate,
                                  .function = pack_.function(*candidate.record),
                                  .split = problem.split};
    if (const std::size_t bytes = Operation::workspace_bytes(candidate.spec, problem, machine_)) {
      kernel.slots_offset = offset;
      ready.finish = load_kernel(pack_, Operation::finishing_kernel(problem));
      ready.workspace_bytes = std::max(ready.workspace_bytes, offset + bytes);
    }
    return kernel;
  }

  runtime::LoadedPack& pack_;
  Machine machine_;
  Router<Operation> router_;
  Memo<typename Operation::Key, Ready> selected_;
};

}  // namespace andesite::detail::dispatch
