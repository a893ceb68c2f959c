// Chooses how a problem reaches a kernel: as it is or with its inputs repacked, and with K whole or
// split. It needs no GPU.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "route.hpp"
#include "selection.hpp"

namespace andesite::detail::dispatch {

// Each `limit` is the most workspace that a route may need.
template <class Operation>
class Router {
 public:
  using Spec = typename Operation::Spec;
  using Problem = typename Operation::Problem;
  using Repacking = RepackingOf<Operation>;
  using Kernel = Candidate<Operation>;
  using Route = dispatch::Route<Operation>;

  Router(const runtime::Manifest& manifest, const Machine& machine)
      : manifest_(manifest), catalog_(manifest), machine_(machine) {}

  [[nodiscard]] const Catalog<Operation>& catalog() const { return catalog_; }
  [[nodiscard]] const Machine& machine() const { return machine_; }

  [[nodiscard]] Route select(const Problem& problem, std::size_t limit = no_limit) const {
    // A copy costs memory, so where a fast kernel needs none, a small gain is not worth having.
    constexpr double most_share_of_fast = 0.8;

    const Kernel* model = model_for(problem);
    const auto admits = [&](const Spec& spec) { return keeps_order(spec, model); };
    std::optional<Route> best = cheapest(problem, std::nullopt, limit, admits);
    double least = std::numeric_limits<double>::infinity();
    if (best) {
      least = best->cycles;
      if (!Operation::accepts_any_operands(best->kernel.spec)) least *= most_share_of_fast;
    }
    for (const Repacking& repacking : repackings_of(problem)) {
      if (const auto other = cheapest(problem, repacking, limit, admits);
          other && other->cycles < least) {
        best = other;
        least = other->cycles;
      }
    }
    if (!best) refuse(problem, model, limit);
    return *best;
  }

  // Pointers are not known until launch, so a plan needs a second kernel for those that `best` does
  // not accept. It seldom runs, so unless the caller asked for a split, it makes do with the
  // workspace that there is.
  [[nodiscard]] std::optional<Route> fallback_for(const Route& best, const Problem& problem,
                                                  std::size_t limit = no_limit) const {
    if (Operation::accepts_any_operands(best.kernel.spec)) return std::nullopt;
    const Kernel* model = model_for(problem);
    const bool is_asked = problem.split != typename Operation::Split{};
    return cheapest(problem, std::nullopt, is_asked ? limit : best.workspace_bytes(),
                    [&](const Spec& spec) {
                      return Operation::accepts_any_operands(spec) && keeps_order(spec, model);
                    });
  }

  [[nodiscard]] Route force(const Kernel& kernel, const Problem& problem,
                            std::size_t limit = no_limit) const {
    const std::optional<Route> route = route_to(kernel, problem, limit);
    if (!route) Catalog<Operation>::refuse(kernel, problem);
    if (route->workspace_bytes() > limit) {
      refuse_workspace(kernel.name(), route->workspace_bytes(), limit);
    }
    return *route;
  }

  // The cheapest that fits, or else the smallest. There is none if the kernel refuses the problem.
  // The name that a selected plan gives must also serve as its forced kernel, so this repacks for
  // the same problems.
  [[nodiscard]] std::optional<Route> route_to(const Kernel& kernel, const Problem& problem,
                                              std::size_t limit) const {
    std::optional<Route> best = price(kernel, problem, std::nullopt, limit);
    if (best) return best;
    const auto rank = [&](const Route& route) {
      return std::pair(std::max(route.workspace_bytes(), limit), route.cycles);
    };
    for (const Repacking& repacking : repackings_of(problem)) {
      const std::optional<Route> other = price(kernel, problem, repacking, limit);
      if (other && (!best || rank(*other) < rank(*best))) best = other;
    }
    return best;
  }

  // Why batch invariance rules the kernel out, if it does.
  [[nodiscard]] Refusal breaks_order(const Spec& spec, const Problem& problem) const {
    if (keeps_order(spec, model_for(problem))) return std::nullopt;
    return "batch invariance keeps to one order of sums, and it has another";
  }

 private:
  // The kernel whose order of sums a batch-invariant problem keeps to. Null if any order will do,
  // as where nothing is summed.
  [[nodiscard]] const Kernel* model_for(const Problem& problem) const {
    if constexpr (KeepsOrder<Operation>) {
      if (problem.flags.batch_invariant && problem.k != 0 && problem.batch != 0) {
        return catalog_.select_shipped(Operation::typical_of(problem), machine_).best;
      }
    }
    return nullptr;
  }

  [[nodiscard]] static bool keeps_order(const Spec& spec, const Kernel* model) {
    if constexpr (KeepsOrder<Operation>) {
      if (model != nullptr) return Operation::sums_alike(spec, model->spec);
    }
    return true;
  }

  [[nodiscard]] std::vector<Repacking> repackings_of(const Problem& /*problem*/) const {
    return {};
  }

  // The 16-bit types ship kernels for every layout, so a problem that one of those takes is left as
  // it is, unless the order of its sums is prescribed.
  [[nodiscard]] std::vector<Repacking> repackings_of(const Problem& problem) const
    requires Repacks<Operation>
  {
    const auto is_fast = [&](const Kernel& kernel) {
      return !Operation::accepts_any_operands(kernel.spec) &&
             !Operation::supports(kernel.spec, problem).has_value();
    };
    if (problem.flags.without_workspace || problem.batch == 0) return {};
    if (size_of(problem.a.type) == 2 && !problem.flags.batch_invariant &&
        std::ranges::any_of(catalog_.shipped(), is_fast)) {
      return {};
    }
    std::vector<Repacking> choices = Repacking::choices(problem);
    std::erase_if(choices, [&](const Repacking& choice) {
      return find_kernel(manifest_, choice.kernel_name()) == nullptr;
    });
    return choices;
  }

  // Only the copies, or a split that was asked for, can take it past the limit.
  [[nodiscard]] std::optional<Route> price(const Kernel& kernel, const Problem& given,
                                           const std::optional<Repacking>& repacking,
                                           std::size_t limit) const {
    Route route{kernel, repacking};
    Problem problem = given;
    if constexpr (Repacks<Operation>) {
      if (repacking) {
        problem = repacking->problem();
        route.cycles = repacking->estimate(machine_);
      }
    }
    if (Operation::supports(kernel.spec, problem)) return std::nullopt;
    const std::size_t room = limit - std::min(limit, route.slots_offset());
    route.split = problem.split = Operation::split_for(kernel.spec, problem, machine_,
                                                       std::min(room, Operation::max_slot_bytes));
    route.slot_bytes = Operation::workspace_bytes(kernel.spec, problem, machine_);
    route.cycles += Operation::estimate(kernel.spec, problem, machine_);
    return route;
  }

  // Among the specs that `admits` holds for. Of equals, the first in the pack.
  [[nodiscard]] std::optional<Route> cheapest(const Problem& problem,
                                              const std::optional<Repacking>& repacking,
                                              std::size_t limit, auto admits) const {
    std::optional<Route> best;
    for (const Kernel& kernel : catalog_.candidates()) {
      if (!admits(kernel.spec)) continue;
      const std::optional<Route> route = price(kernel, problem, repacking, limit);
      if (!route || route->workspace_bytes() > limit) continue;
      if (!best || route->rank() < best->rank()) best = route;
    }
    return best;
  }

  [[noreturn]] void refuse(const Problem& problem, const Kernel* model, std::size_t limit) const {
    std::size_t least = no_limit;
    for (const Kernel& kernel : catalog_.candidates()) {
      if (!keeps_order(kernel.spec, model)) continue;
      if (const std::optional<Route> route = route_to(kernel, problem, limit)) {
        least = std::min(least, route->workspace_bytes());
      }
    }
    if (least != no_limit) refuse_workspace("the thriftiest kernel for the problem", least, limit);
    if constexpr (KeepsOrder<Operation>) {
      if (model != nullptr) refuse_order(problem, *model);
    }
    catalog_.refuse(problem);
  }

  [[noreturn]] static void refuse_order(const Problem& problem, const Kernel& model) {
    throw Error(ErrorKind::unsupported,
                "batch invariance needs a kernel that sums as " + model.name() +
                    " does, and none takes the problem, even with copies of up to " +
                    std::to_string(Repacking::max_workspace_bytes) +
                    " bytes: " + Operation::supports(model.spec, problem).value_or(""));
  }

  const runtime::Manifest& manifest_;
  Catalog<Operation> catalog_;
  Machine machine_;
};

}  // namespace andesite::detail::dispatch
