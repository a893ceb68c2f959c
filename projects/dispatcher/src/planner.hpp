// Turns one operation's problems into kernels that are ready to launch on one device.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

#include "andesite/runtime/loaded_pack.hpp"
#include "memo.hpp"
#include "selection.hpp"

namespace andesite::detail::dispatch {

template <class Operation>
struct ReadyKernels {
  struct Kernel {
    const Candidate<Operation>* candidate = nullptr;
    runtime::FunctionHandle function{};
  };

  std::array<Kernel, 2> by_preference{};  // an unused place has no candidate
  std::size_t workspace_bytes = 0;
};

template <class Operation>
class Planner {
 public:
  using Problem = typename Operation::Problem;
  using Ready = ReadyKernels<Operation>;

  Planner(runtime::LoadedPack& pack, const Machine& machine)
      : pack_(pack), machine_(machine), catalog_(pack.pack().manifest()) {}

  [[nodiscard]] Ready select(const Problem& problem) {
    if (Operation::is_empty(problem)) return {};
    return selected_.get(problem,
                         [&] { return load(catalog_.select(problem, machine_), problem); });
  }

  [[nodiscard]] Ready force(std::string_view name, const Problem& problem) {
    if (!Operation::is_empty(problem)) return load(catalog_.force(name, problem), problem);
    static_cast<void>(catalog_.find(name));  // A wrong name is wrong whatever the problem.
    return {};
  }

 private:
  Ready load(typename Catalog<Operation>::Choice choice, const Problem& problem) {
    Ready ready{{{{choice.best}, {choice.for_any_operands}}}};
    for (auto& [candidate, function] : ready.by_preference) {
      if (candidate == nullptr) continue;
      function = pack_.function(*candidate->record);
      ready.workspace_bytes = std::max(
          ready.workspace_bytes, Operation::workspace_bytes(candidate->spec, problem, machine_));
    }
    return ready;
  }

  runtime::LoadedPack& pack_;
  Machine machine_;
  Catalog<Operation> catalog_;
  Memo<Problem, Ready> selected_;
};

}  // namespace andesite::detail::dispatch
