#include "explanation.hpp"

#include <algorithm>

#include "andesite/gemm/repack/operation.hpp"
#include "andesite/precompiled/build_id.hpp"
#include "andesite/targets/known_gpu.hpp"
#include "device.hpp"
#include "packs.hpp"

namespace andesite::detail::dispatch {
namespace {

using gemm::Operation;
using gemm::Problem;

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

// As much of it as routing reads.
runtime::Manifest manifest_as_built(const TargetId& target) {
  runtime::Manifest manifest{.target = target, .build_id = std::string(pack_build_id())};
  for (const gemm::Spec& spec : Operation::instances(*target.processor)) {
    manifest.kernels.push_back({name_of(spec)});
  }
  for (const auto& spec : gemm::repack::Operation::instances(*target.processor)) {
    manifest.kernels.push_back({name_of(spec)});
  }
  return manifest;
}

std::optional<runtime::PackLocation> installed_pack(const std::string& device) {
  try {
    return runtime::find_pack(pack_roots(), device);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::no_pack) throw;
    return std::nullopt;
  }
}

Explanation setting_of(const TargetId& target) {
  const std::string device = to_string(target);
  const auto location = installed_pack(device);
  const KnownGpu gpu = known_gpu_for(*target.processor);
  Explanation explanation{
      .manifest = location ? open_pack(*location, device).manifest() : manifest_as_built(target),
      .is_installed = location.has_value(),
      .assumed_gpu = std::string(gpu.name)};
  explanation.machine = {explanation.manifest.target.processor, gpu.compute_units};
  return explanation;
}

void rank(const Router<Operation>& router, const Problem& problem, std::size_t limit,
          Explanation& explanation) {
  std::vector<Route<Operation>>& ranking = explanation.ranking;
  static_cast<void>(refusal_of([&] { ranking.push_back(router.select(problem, limit)); }));
  const std::ptrdiff_t chosen = std::ssize(ranking);

  const auto all = router.catalog().candidates();
  std::vector<Candidate<Operation>> kernels(all.begin(), all.end());
  std::ranges::stable_partition(
      kernels, [&](const auto& kernel) { return Operation::takes_types(kernel.spec, problem); });
  for (const Candidate<Operation>& kernel : kernels) {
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
      ranking.push_back(*route);
    }
  }
  std::ranges::stable_sort(ranking.begin() + chosen, ranking.end(), {}, &Route<Operation>::rank);
}

}  // namespace

Explanation explain_gemm(Problem problem, const Wishes& wishes, const char* target,
                         int compute_units) {
  if (compute_units < 0 || compute_units > max_compute_units) {
    throw Error(ErrorKind::invalid_argument, "`compute_units` is " + std::to_string(compute_units) +
                                                 ", but must be from 0 to " +
                                                 std::to_string(max_compute_units));
  }
  problem.split = wishes.split;
  const Refusal invalid = refusal_of([&] { Operation::validate(problem); });

  Device* device = target == nullptr ? &Device::current() : nullptr;
  Explanation explanation =
      device != nullptr
          ? Explanation{.manifest = device->kernels().manifest(), .machine = device->machine()}
          : setting_of(parse_target_id(target));
  if (compute_units != 0) {
    explanation.machine.compute_units = compute_units;
    explanation.assumed_gpu.reset();
  }
  explanation.refusal = invalid;
  if (invalid) return explanation;

  const Router<Operation> router(explanation.manifest, explanation.machine);
  if (Operation::is_empty(problem)) {
    if (wishes.kernel) {
      explanation.refusal =
          refusal_of([&] { static_cast<void>(router.catalog().named(*wishes.kernel)); });
    }
    return explanation;
  }

  const auto why_unavailable = [&](const std::string& name, Basis basis) {
    if (device == nullptr)
      return jit::why_unavailable(name, explanation.manifest, wishes.compiling);
    const Refusal failure = failure_to_heed(device->kernels(), name, basis);
    return failure ? failure : device->kernels().why_unavailable(name, wishes.compiling);
  };
  Decider decider(router, wishes, [&](const std::string& name, Basis basis) {
    if (const Refusal why = why_unavailable(name, basis)) throw Error(ErrorKind::unsupported, *why);
  });
  explanation.refusal = refusal_of([&] { explanation.decision = decider.decide(problem); });
  explanation.advice = decider.advice();
  rank(router, problem, wishes.max_workspace_bytes, explanation);
  return explanation;
}

}  // namespace andesite::detail::dispatch
