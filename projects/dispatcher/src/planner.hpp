// Turns one operation's problems into kernels that are ready to launch on one device.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>

#include "andesite/spec/queue.hpp"
#include "decision.hpp"
#include "kernel_store.hpp"
#include "memo.hpp"

namespace andesite::detail::dispatch {

template <class Operation>
struct ReadyKernels {
  struct Kernel {
    typename Operation::Spec spec;
    LoadedKernel loaded;
    bool reads_copies = false;  // and is launched after `repack`
    typename Operation::Split split{};
    std::optional<std::size_t> slots_offset{};  // if its sums are split
    Helpers helpers{};
  };

  std::array<std::optional<Kernel>, 2> by_preference{};
  // Its problem may be that of an earlier plan, with other factors in the epilogue.
  std::optional<RepackingOf<Operation>> repacking;
  runtime::FunctionHandle repack{};
  std::size_t workspace_bytes = 0;
  std::string name;  // of the first kernel, which may say more than that of its code
};

// A caller who names a kernel may have mended the cause of a failure. A record would run into it
// again with each new size.
inline Refusal failure_to_heed(KernelStore& kernels, const std::string& name, Basis basis) {
  return basis == Basis::record ? kernels.past_failure(name) : std::nullopt;
}

template <class Operation>
class Planner {
 public:
  using Problem = typename Operation::Problem;
  using Ready = ReadyKernels<Operation>;

  Planner(KernelStore& kernels, const Machine& machine)
      : kernels_(kernels), router_(kernels.manifest(), machine) {}

  // Plans of one problem share the result, which is too large to copy for each.
  [[nodiscard]] std::shared_ptr<const Ready> plan(const Problem& problem, const Wishes& wishes) {
    if (Operation::is_empty(problem)) {
      // A wrong name is wrong whatever the problem.
      if (wishes.kernel) static_cast<void>(router_.catalog().named(*wishes.kernel));
      return std::make_shared<Ready>();
    }
    const bool may_compile = wishes.compiling == jit::Compiling::allowed;
    return planned_.get(
        {Operation::key_of(problem), wishes, may_compile ? 0 : kernels_.compiled_count()},
        [&] { return std::make_shared<Ready>(plan_anew(problem, wishes)); });
  }

 private:
  struct Key {
    typename Operation::Key problem;
    Wishes wishes;
    // A plan that may not compile gets a record's kernel once another plan has compiled it.
    std::size_t compiled_kernels = 0;

    friend auto operator<=>(const Key&, const Key&) = default;
  };

  Ready plan_anew(const Problem& problem, const Wishes& wishes) {
    if (!wishes.kernel) tuning::log_call(problem);
    const auto obtain = [&](const std::string& name, Basis basis) {
      if (const Refusal failure = failure_to_heed(kernels_, name, basis)) {
        throw Error(ErrorKind::unsupported, *failure);
      }
      static_cast<void>(kernels_.compiled(name, wishes.compiling));
    };
    Decider decider(router_, wishes, obtain);
    const Decision<Operation> decision = decider.decide(problem);
    if (const auto& advice = decider.advice()) warn_if_lost(advice->tuned);

    Ready ready{.repacking = decision.best.repacking,
                .workspace_bytes = decision.workspace_bytes(),
                .name = decision.best.kernel.name()};
    if constexpr (Repacks<Operation>) {
      if (ready.repacking) ready.repack = kernels_.packed(ready.repacking->kernel_name()).function;
    }
    ready.by_preference[0] = load(decision.best, problem);
    if (decision.fallback) ready.by_preference[1] = load(*decision.fallback, problem);
    return ready;
  }

  // A record yields to a call's options in silence. A kernel that no call can have is news.
  void warn_if_lost(const tuning::Tuned& tuned) {
    Refusal why;
    try {
      why = kernels_.past_failure(router_.catalog().named(tuned.kernel).code_name());
    } catch (const Error& error) {
      why = error.what();
    }
    if (!why) return;
    warned_.get(tuned.kernel, [&] {
      return std::fprintf(stderr, "andesite: warning: %s is not followed: %s\n",
                          tuned.origin.c_str(), why->c_str());
    });
  }

  typename Ready::Kernel load(const Route<Operation>& route, Problem problem) {
    typename Ready::Kernel kernel{
        .spec = route.kernel.spec,
        .loaded = kernels_.load(route.kernel, jit::Compiling::forbidden),  // obtained already
        .reads_copies = route.repacking.has_value(),
        .split = route.split};
    if (route.slot_bytes != 0) kernel.slots_offset = route.slots_offset();
    if constexpr (Repacks<Operation>) {
      if (route.repacking) problem = route.repacking->problem();
    }
    problem.split = route.split;
    const HelperNames names = Operation::helpers(kernel.spec, problem, router_.machine());
    for (std::size_t index = 0; index < names.size(); ++index) {
      if (!names[index].empty()) kernel.helpers[index] = kernels_.packed(names[index]).function;
    }
    return kernel;
  }

  KernelStore& kernels_;
  Router<Operation> router_;
  Memo<Key, std::shared_ptr<const Ready>> planned_;
  Memo<std::string, int> warned_;
};

}  // namespace andesite::detail::dispatch
