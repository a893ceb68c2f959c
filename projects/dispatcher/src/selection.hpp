// Choosing kernels from a pack. It works for any operation, and needs no GPU.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "abilities.hpp"
#include "andesite/runtime/manifest.hpp"
#include "andesite/spec/machine.hpp"
#include "andesite/spec/text.hpp"
#include "andesite/targets/error.hpp"

namespace andesite::detail::dispatch {

inline std::string not_in_pack(std::string_view kernel, const TargetId& target) {
  return std::string(kernel) + " is not in the pack for " + to_string(target) +
         "; `andesite list` shows the kernels that are";
}

// Null if the pack lacks it.
inline const runtime::KernelRecord* find_kernel(const runtime::Manifest& manifest,
                                                std::string_view name) {
  const auto found = std::ranges::find(manifest.kernels, name, &runtime::KernelRecord::name);
  return found != manifest.kernels.end() ? &*found : nullptr;
}

// runtime::Pack::extend() puts these last, and names their objects by absolute paths.
inline bool is_generated(const runtime::KernelRecord& kernel) {
  return kernel.object.starts_with('/');
}

template <class Operation>
struct Candidate {
  typename Operation::Spec spec;
  const runtime::KernelRecord* record = nullptr;  // of its code; null if the pack lacks it

  [[nodiscard]] std::string name() const {
    return record != nullptr && !SharesCode<Operation> ? record->name : name_of(spec);
  }
  // What is loaded for it, or compiled.
  [[nodiscard]] std::string code_name() const {
    return record != nullptr ? record->name : name_of(code_of<Operation>(spec));
  }
};

// The least is the best: by the operation's estimate, among those that it prefers if there are any.
template <class Operation>
std::pair<bool, double> rank_of(const typename Operation::Spec& spec, double cycles) {
  return {!Operation::is_preferred(spec), cycles};
}

// A pack's kernels for one operation. It points into the pack's manifest.
template <class Operation>
class Catalog {
 public:
  using Spec = typename Operation::Spec;
  using Problem = typename Operation::Problem;

  // Pointers are not known until launch, so a plan needs a second kernel to fall back on.
  struct Choice {
    const Candidate<Operation>* best = nullptr;
    const Candidate<Operation>* for_any_operands = nullptr;  // may be the same one, or null
  };

  explicit Catalog(const runtime::Manifest& manifest) : target_(manifest.target) {
    for (const runtime::KernelRecord& record : manifest.kernels) {
      if (operation_of(record.name) == Operation::name) {
        candidates_.push_back({parse_name<Spec>(record.name), &record});
        if (!is_generated(record)) shipped_count_ = candidates_.size();
      }
    }
  }

  [[nodiscard]] std::span<const Candidate<Operation>> candidates() const { return candidates_; }
  // Those that do not come from generated packs.
  [[nodiscard]] std::span<const Candidate<Operation>> shipped() const {
    return candidates().first(shipped_count_);
  }

  // The best by rank_of(). Of equals, the first in the pack.
  [[nodiscard]] Choice select(const Problem& problem, const Machine& machine) const {
    return select_among(candidates(), problem, machine);
  }

  // The same, for an answer that no generated pack may change.
  [[nodiscard]] Choice select_shipped(const Problem& problem, const Machine& machine) const {
    return select_among(shipped(), problem, machine);
  }

  // The best of the specs that `admits` holds for. There may be none.
  [[nodiscard]] Choice cheapest(const Problem& problem, const Machine& machine, auto admits) const {
    return cheapest_among(candidates(), problem, machine, admits);
  }

  // Any spelling of any kernel that the target can run, whether or not the pack has it.
  [[nodiscard]] Candidate<Operation> named(std::string_view name) const {
    const Spec spec = parse_name<Spec>(name);
    const auto rule = Operation::check(spec, *target_.processor);
    if (rule == decltype(rule)::none) {
      const auto found = std::ranges::find_if(candidates_, [&](const Candidate<Operation>& other) {
        return code_of<Operation>(other.spec) == code_of<Operation>(spec);
      });
      return {spec, found != candidates_.end() ? found->record : nullptr};
    }
    throw Error(ErrorKind::unsupported, std::string(name) + " cannot run on " + to_string(target_) +
                                            ": " + std::string(explain(rule)));
  }

  // For a problem that the kernel does not support.
  [[noreturn]] static void refuse(const Candidate<Operation>& kernel, const Problem& problem) {
    throw Error(ErrorKind::unsupported, kernel.name() + " refuses the problem: " +
                                            Operation::supports(kernel.spec, problem).value_or(""));
  }

  // For a problem that no kernel supports. Kernels of other types give their reasons only if there
  // are no others.
  [[noreturn]] void refuse(const Problem& problem) const {
    std::string message = "none of the " + std::to_string(candidates_.size()) + " " +
                          std::string(Operation::name) + " kernels in the pack for " +
                          to_string(target_) + " supports the problem";
    const auto takes_types = [&](const Candidate<Operation>& candidate) {
      return Operation::takes_types(candidate.spec, problem);
    };
    const bool has_types = std::ranges::any_of(candidates_, takes_types);
    std::vector<std::string> reasons;
    for (const Candidate<Operation>& candidate : candidates_) {
      if (has_types && !takes_types(candidate)) continue;
      const Refusal why = Operation::supports(candidate.spec, problem);
      if (!why || std::ranges::count(reasons, *why) != 0) continue;
      message += "\n  " + *why;
      reasons.push_back(*why);
    }
    throw Error(ErrorKind::unsupported, message);
  }

 private:
  struct Cheapest {
    const Candidate<Operation>* candidate = nullptr;
    double cycles = 0;

    void consider(const Candidate<Operation>& other, double other_cycles) {
      if (candidate == nullptr || rank_of<Operation>(other.spec, other_cycles) <
                                      rank_of<Operation>(candidate->spec, cycles)) {
        *this = {&other, other_cycles};
      }
    }
  };

  using Kernels = std::span<const Candidate<Operation>>;

  [[nodiscard]] Choice select_among(Kernels kernels, const Problem& problem,
                                    const Machine& machine) const {
    const Choice choice =
        cheapest_among(kernels, problem, machine, [](const Spec& /*spec*/) { return true; });
    if (choice.best == nullptr) refuse(problem);
    return choice;
  }

  [[nodiscard]] static Choice cheapest_among(Kernels kernels, const Problem& problem,
                                             const Machine& machine, auto admits) {
    Cheapest best;
    Cheapest for_any_operands;
    for (const Candidate<Operation>& candidate : kernels) {
      if (!admits(candidate.spec) || Operation::supports(candidate.spec, problem)) continue;
      const double cycles = Operation::estimate(candidate.spec, problem, machine);
      best.consider(candidate, cycles);
      if (Operation::accepts_any_operands(candidate.spec)) {
        for_any_operands.consider(candidate, cycles);
      }
    }
    return {best.candidate, for_any_operands.candidate};
  }

  TargetId target_;
  std::vector<Candidate<Operation>> candidates_;
  std::size_t shipped_count_ = 0;
};

}  // namespace andesite::detail::dispatch
