#include "steps.hpp"

#include "duel.hpp"
#include "gpu_bench.hpp"
#include "report.hpp"
#include "timing.hpp"
#include "workload.hpp"

namespace andesite::detail::survey {
namespace {

using cli::Json;

Json skipping_if_too_large(auto step) {
  try {
    return tuning::unless_out_of_memory(step);
  } catch (const tuning::Refused& refused) {
    return {{"skipped", std::string("it does not fit in memory: ") + refused.what()}};
  }
}

// Without what the file says once for all.
Json json_of(const cli::BenchReport& report) {
  Json json = Json::parse(cli::to_json(report));
  for (const char* key : {"ok", "origin", "device"}) json.erase(key);
  return json;
}

Json json_of(const Duel& duel) {
  Json json = json_of(duel.ours);
  if (duel.ours.error) return json;
  Json& peer = json["peer"] = {{"proposals", duel.proposals}, {"faults", duel.faults}};
  if (duel.proposals == 0) {
    peer["skipped"] = "it proposes no algorithm";
  } else if (!duel.rank) {
    peer["error"] = "none of its algorithms gives the right result; " + duel.faults.front();
  } else {
    const double median = cli::median_of(duel.seconds);
    peer.update({{"algorithm", *duel.rank}, {"seconds", duel.seconds}, {"median_seconds", median}});
    if (!duel.ours.gpu.info.simulated) json["ratio"] = median / duel.ours.median_seconds;
  }
  return json;
}

}  // namespace

Json peer_json(const PeerSearch& search) {
  return {{"version", search.peer ? Json(search.peer->version()) : Json()},
          {"path", search.peer ? Json(search.path) : Json()},
          {"tried", search.tried},
          {"error", cli::or_null(search.error)}};
}

Json time_case(const Case& wanted, const Peer* peer, const cli::Gpu& gpu) {
  return skipping_if_too_large([&] {
    if (peer != nullptr) {
      return json_of(hold_duel(std::get<cli::BenchRequest>(wanted.request), *peer, gpu));
    }
    const auto bench = [&](const auto& own) { return cli::bench(own, {.device = gpu.index}); };
    return json_of(std::visit(bench, wanted.request));
  });
}

Json tune_case(const Case& wanted, const cli::Gpu& gpu) {
  return skipping_if_too_large([&] {
    const auto job_of = [&](const auto& own) { return tuning::job_of(own, wanted.name); };
    const tuning::Workload workload{{std::visit(job_of, wanted.request)}, {}};
    tuning::GpuBenches benches(gpu.info, std::nullopt);
    const auto bench_for = [&](const tuning::Job& job) {
      return benches.bench_for(job.problem, job.lengths);
    };
    const tuning::Results results =
        tuning::run({.device = gpu.info, .gpu = {}, .bench_for = bench_for}, workload.jobs);
    const auto& [kind, winner, contest, error] = results.outcomes.front();
    // A session does not say why it refused a job. This throws if the operands do not fit.
    if (contest.standings.empty()) bench_for(workload.jobs.front())->set_up();

    Json json = Json::parse(tuning::render(workload, gpu, results, false).json)["shapes"][0];
    for (const char* key : {"source", "status"}) json.erase(key);
    if (!error && results.error) json["error"] = *results.error;
    if (winner && !gpu.info.simulated && contest.standings.front().seconds) {
      json["gain"] =
          *contest.standings.front().seconds / *contest.standings[*contest.winner].seconds;
    }
    return json;
  });
}

}  // namespace andesite::detail::survey
