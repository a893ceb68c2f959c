// What a plan would choose, among what, and why not the rest.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "decision.hpp"
#include "setting.hpp"

namespace andesite::detail::dispatch {

struct RefusedKernel {
  std::string kernel;
  std::string reason;
};

// Its routes point at the setting's kernels.
template <class Operation>
struct Explanation {
  std::optional<Decision<Operation>> decision;
  Refusal refusal;  // With neither, there is nothing to compute.
  std::optional<Advice> advice;
  std::vector<Route<Operation>> ranking;  // the estimate's choice first
  std::vector<RefusedKernel> refused;     // those for the problem's types first
};

// The message of an Error(unsupported). Any other is the caller's mistake, or the installation's.
Refusal refusal_of(auto action) {
  try {
    action();
    return std::nullopt;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::unsupported) throw;
    return error.what();
  }
}

template <class Operation>
void rank(const Router<Operation>& router, const typename Operation::Problem& problem,
          std::size_t limit, Explanation<Operation>& explanation) {
  std::vector<Route<Operation>>& ranking = explanation.ranking;
  static_cast<void>(refusal_of([&] { ranking.push_back(router.select(problem, limit)); }));
  const std::ptrdiff_t chosen = std::ssize(ranking);

  for (const bool has_types : {true, false}) {
    for (const Candidate<Operation>& kernel : router.catalog().candidates()) {
      if (Operation::takes_types(kernel.spec, problem) != has_types) continue;
      if (chosen != 0 && kernel.record == ranking.front().kernel.record) continue;
      const std::optional<Route<Operation>> route = router.route_to(kernel, problem, limit);
      Refusal why = route ? router.breaks_order(kernel.spec, problem)
                          : Operation::supports(kernel.spec, problem);
      if (route && !why && route->workspace_bytes() > limit) {
        why = over_limit("it", route->workspace_bytes(), limit);
      }
      if (why) {
        explanation.refused.push_back({kernel.name(), *why});
      } else if (route) {
        const auto is_worse = [&](const Route<Operation>& other) {
          return route->rank() < other.rank();
        };
        ranking.insert(std::find_if(ranking.begin() + chosen, ranking.end(), is_worse), *route);
      }
    }
  }
}

// The problem is valid, and has the split that was wished.
template <class Operation>
Explanation<Operation> explain_choice(const typename Operation::Problem& problem,
                                      const Wishes& wishes, const Setting& setting) {
  Explanation<Operation> explanation;
  const Router<Operation> router(setting.manifest, setting.machine);
  if (Operation::is_empty(problem)) {
    if (wishes.kernel) {
      explanation.refusal =
          refusal_of([&] { static_cast<void>(router.catalog().named(*wishes.kernel)); });
    }
    return explanation;
  }

  Decider decider(router, wishes, [&](const std::string& name, Basis basis) {
    if (const Refusal why = setting.why_unavailable(name, basis, wishes.compiling)) {
      throw Error(ErrorKind::unsupported, *why);
    }
  });
  explanation.refusal = refusal_of([&] { explanation.decision = decider.decide(problem); });
  explanation.advice = decider.advice();
  rank(router, problem, wishes.max_workspace_bytes, explanation);
  return explanation;
}

}  // namespace andesite::detail::dispatch
