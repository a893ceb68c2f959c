// Chooses how a problem reaches a kernel: as it is, or with its inputs repacked. It needs no GPU.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "selection.hpp"

namespace andesite::detail::dispatch {

template <class Operation>
struct Route {
  typename Catalog<Operation>::Choice kernels;  // for the repacked problem, if there is one
  std::optional<typename Operation::Repacking> repacking;
};

template <class Operation>
class Router {
 public:
  using Spec = typename Operation::Spec;
  using Problem = typename Operation::Problem;
  using Repacking = typename Operation::Repacking;

  Router(const runtime::Manifest& manifest, const Machine& machine)
      : manifest_(manifest), catalog_(manifest), machine_(machine) {}

  [[nodiscard]] const Catalog<Operation>& catalog() const { return catalog_; }

  [[nodiscard]] Route<Operation> select(const Problem& problem) const {
    // A copy costs memory, so where a fast kernel needs none, a small gain is not worth having.
    constexpr double most_share_of_fast = 0.8;

    const Candidate<Operation>* model = model_for(problem);
    const auto admits = [&](const Spec& spec) {
      return model == nullptr || Operation::sums_alike(spec, model->spec);
    };
    Route<Operation> best{catalog_.cheapest(problem, machine_, admits), std::nullopt};
    double least = std::numeric_limits<double>::infinity();
    if (const auto* direct = best.kernels.best) {
      least = Operation::estimate(direct->spec, problem, machine_);
      if (!Operation::accepts_any_operands(direct->spec)) least *= most_share_of_fast;
    }
    for (const Repacking& repacking : repackings_of(problem)) {
      const auto kernels = catalog_.cheapest(repacking.problem(), machine_, admits);
      if (kernels.best == nullptr) continue;
      if (const double cycles = estimate(*kernels.best, repacking); cycles < least) {
        best = {kernels, repacking};
        least = cycles;
      }
    }
    if (best.kernels.best == nullptr) refuse(problem, model);
    return best;
  }

  // The name that a selected plan gives must also serve as its forced kernel, so this repacks for
  // the same problems.
  [[nodiscard]] Route<Operation> force(std::string_view name, const Problem& problem) const {
    const Candidate<Operation>& candidate = catalog_.find(name);
    std::optional<Repacking> best;
    if (Operation::supports(candidate.spec, problem).has_value()) {
      for (const Repacking& repacking : repackings_of(problem)) {
        if (Operation::supports(candidate.spec, repacking.problem()).has_value()) continue;
        if (!best || estimate(candidate, repacking) < estimate(candidate, *best)) best = repacking;
      }
    }
    return {catalog_.force(name, best ? best->problem() : problem), best};
  }

 private:
  // The kernel whose order of sums a batch-invariant problem keeps to. Null if any order will do,
  // as where nothing is summed.
  [[nodiscard]] const Candidate<Operation>* model_for(const Problem& problem) const {
    if (!problem.flags.batch_invariant || problem.k == 0 || problem.batch == 0) return nullptr;
    return catalog_.select(Operation::typical_of(problem), machine_).best;
  }

  // The 16-bit types have kernels for every layout, so a problem that one of those takes is left as
  // it is, unless the order of its sums is prescribed.
  [[nodiscard]] std::vector<Repacking> repackings_of(const Problem& problem) const {
    const auto is_fast = [&](const Candidate<Operation>& candidate) {
      return !Operation::accepts_any_operands(candidate.spec) &&
             !Operation::supports(candidate.spec, problem).has_value();
    };
    if (problem.flags.without_workspace || problem.batch == 0) return {};
    if (size_of(problem.a.type) == 2 && !problem.flags.batch_invariant &&
        std::ranges::any_of(catalog_.candidates(), is_fast)) {
      return {};
    }
    std::vector<Repacking> choices = Repacking::choices(problem);
    std::erase_if(choices, [&](const Repacking& choice) {
      return find_kernel(manifest_, choice.kernel_name()) == nullptr;
    });
    return choices;
  }

  [[nodiscard]] double estimate(const Candidate<Operation>& candidate,
                                const Repacking& repacking) const {
    return repacking.estimate(machine_) +
           Operation::estimate(candidate.spec, repacking.problem(), machine_);
  }

  [[noreturn]] void refuse(const Problem& problem, const Candidate<Operation>* model) const {
    if (model == nullptr) catalog_.refuse(problem);
    throw Error(ErrorKind::unsupported,
                "batch invariance needs a kernel that sums as " + model->record->name +
                    " does, and none takes the problem, even with copies of up to " +
                    std::to_string(Repacking::max_workspace_bytes) +
                    " bytes: " + Operation::supports(model->spec, problem).value_or(""));
  }

  const runtime::Manifest& manifest_;
  Catalog<Operation> catalog_;
  Machine machine_;
};

}  // namespace andesite::detail::dispatch
