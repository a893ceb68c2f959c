// The way of a call: the caller's kernel, else a tuning record's, else the pack's best by the
// estimate. Plans and explanations both come through here.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "andesite/tuning/lookup.hpp"
#include "routing.hpp"
#include "wishes.hpp"

namespace andesite::detail::dispatch {

enum class Basis : std::uint8_t { estimate, record, forced };

template <class Operation>
struct Decision {
  Basis basis = Basis::estimate;
  Route<Operation> best;
  std::optional<Route<Operation>> fallback{};  // for pointers that `best` does not accept

  [[nodiscard]] std::size_t workspace_bytes() const {
    return std::max(best.workspace_bytes(), fallback ? fallback->workspace_bytes() : 0);
  }
};

// The tuning record's entry for a problem.
struct Advice {
  tuning::Tuned tuned;
  Refusal why_unused{};
};

// `obtain(name, basis)` makes sure of a kernel that the pack lacks, or throws Error. It is asked
// last, so that nothing is compiled in vain.
template <class Operation, class Obtain>
class Decider {
 public:
  using Problem = typename Operation::Problem;

  Decider(const Router<Operation>& router, const Wishes& wishes, Obtain obtain)
      : router_(router), wishes_(wishes), obtain_(obtain) {}

  // The problem is valid, and not empty.
  [[nodiscard]] Decision<Operation> decide(const Problem& problem) {
    const std::size_t limit = wishes_.max_workspace_bytes;
    if (wishes_.kernel) {
      const Candidate<Operation> kernel = router_.catalog().named(*wishes_.kernel);
      return {Basis::forced, route_to(kernel, problem, Basis::forced)};
    }
    const std::optional<Route<Operation>> recorded = consult_record(problem);
    const Route<Operation> best = recorded ? *recorded : router_.select(problem, limit);
    return {recorded ? Basis::record : Basis::estimate, best,
            router_.fallback_for(best, problem, limit)};
  }

  // What decide() found in the record.
  [[nodiscard]] const std::optional<Advice>& advice() const { return advice_; }

 private:
  std::optional<Route<Operation>> consult_record(const Problem& problem) {
    const std::optional<tuning::Tuned> tuned = tuning::find_tuned(problem, router_.machine());
    if (!tuned) return std::nullopt;
    Advice& advice = advice_.emplace(Advice{*tuned});
    try {
      return follow(*tuned, problem);
    } catch (const Error& error) {
      advice.why_unused = error.what();
      return std::nullopt;
    }
  }

  Route<Operation> follow(const tuning::Tuned& tuned, Problem problem) {
    if (problem.split.kind == Operation::Split::Kind::automatic) {
      problem.split = tuned.split;
      Operation::validate(problem);
    } else if (tuned.split.kind != Operation::Split::Kind::automatic &&
               tuned.split != problem.split) {
      throw Error(ErrorKind::unsupported, "it was timed with another split than the one asked for");
    }
    const Candidate<Operation> kernel = router_.catalog().named(tuned.kernel);
    if (const Refusal why = router_.breaks_order(kernel.spec, problem)) {
      throw Error(ErrorKind::unsupported, *why);
    }
    return route_to(kernel, problem, Basis::record);
  }

  Route<Operation> route_to(const Candidate<Operation>& kernel, const Problem& problem,
                            Basis basis) {
    const Route<Operation> route = router_.force(kernel, problem, wishes_.max_workspace_bytes);
    if (kernel.record == nullptr) obtain_(kernel.code_name(), basis);
    return route;
  }

  const Router<Operation>& router_;
  const Wishes& wishes_;
  Obtain obtain_;
  std::optional<Advice> advice_;
};

}  // namespace andesite::detail::dispatch
