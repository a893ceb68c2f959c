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

template <class Operation>
struct ReadyKernels {
  struct Kernel {
    const Candidate<Operation>* candidate = nullptr;
    runtime::FunctionHandle function{};
  };

  std::array<Kernel, 2> by_preference{};  // an unused place has no candidate
  // If there is one, it is launched ahead of the best kernel, which gets its problem.
  std::optional<typename Operation::Repacking> repacking;
  runtime::FunctionHandle repack{};
  std::size_t workspace_bytes = 0;
};

template <class Operation>
class Planner {
 public:
  using Problem = typename Operation::Problem;
  using Ready = ReadyKernels<Operation>;

  Planner(runtime::LoadedPack& pack, const Machine& machine)
      : pack_(pack), machine_(machine), router_(pack.pack().manifest(), machine) {}

  [[nodiscard]] Ready select(const Problem& problem) {
    if (Operation::is_empty(problem)) return {};
    return selected_.get(Operation::key_of(problem),
                         [&] { return load(router_.select(problem), problem); });
  }

  [[nodiscard]] Ready force(std::string_view name, const Problem& problem) {
    if (!Operation::is_empty(problem)) return load(router_.force(name, problem), problem);
    static_cast<void>(router_.catalog().find(name));  // A wrong name is wrong whatever the problem.
    return {};
  }

 private:
  Ready load(const Route<Operation>& route, const Problem& given) {
    const auto& [kernels, repacking] = route;
    const Problem& problem = repacking ? repacking->problem() : given;
    Ready ready{.by_preference = {{{kernels.best}, {kernels.for_any_operands}}},
                .repacking = repacking};
    for (auto& [candidate, function] : ready.by_preference) {
      if (candidate == nullptr) continue;
      function = pack_.function(*candidate->record);
      ready.workspace_bytes = std::max(
          ready.workspace_bytes, Operation::workspace_bytes(candidate->spec, problem, machine_));
    }
    if (repacking) {
      ready.repack = pack_.function(*router_.repack_kernel());
      ready.workspace_bytes += repacking->workspace_bytes();
    }
    return ready;
  }

  runtime::LoadedPack& pack_;
  Machine machine_;
  Router<Operation> router_;
  Memo<typename Operation::Key, Ready> selected_;
};

}  // namespace andesite::detail::dispatch
