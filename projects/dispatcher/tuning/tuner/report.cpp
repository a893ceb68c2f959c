#include "report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "andesite/tuning/record.hpp"

namespace andesite::detail::tuning {
namespace {

using files::JsonObject;
using Kind = Outcome::Kind;

constexpr auto kind_names =
    std::to_array<std::string_view>({"pending", "tuned", "known", "failed"});

// Tuning goes on even if nobody can see it.
void show(const std::string& text) { static_cast<void>(std::fputs(text.c_str(), stderr)); }

std::string summary_of(const Outcome& outcome, bool simulated) {
  if (outcome.kind == Kind::pending) return "not tuned";
  if (outcome.kind == Kind::known) return "in the record already";
  if (outcome.kind == Kind::failed) return "failed";

  const std::vector<Standing>& standings = outcome.contest.standings;
  const auto has_run = [](const Standing& standing) { return !standing.refusal; };
  const auto is_wrong = [](const Standing& standing) { return standing.fault.has_value(); };
  const std::ptrdiff_t wrong = std::ranges::count_if(standings, is_wrong);
  std::string checked = fmt::format("{} checked, {}", std::ranges::count_if(standings, has_run),
                                    wrong == 0 ? "all right" : fmt::format("{} WRONG", wrong));
  if (simulated) return checked;
  const double seconds = *standings[*outcome.contest.winner].seconds;
  const std::optional<double> untuned = standings.front().seconds;
  const std::string gain = outcome.contest.winner == 0U ? ", as untuned"
                           : untuned
                               ? fmt::format(", {:.2f}x as fast as untuned", *untuned / seconds)
                               : "";
  return fmt::format("{:.1f} us{} ({})", seconds * 1e6, gain, checked);
}

std::string text_of(const Contender& contender) {
  if (contender.stream_k) return contender.kernel + ", stream-K";
  if (contender.split_k <= 1) return contender.kernel;
  return fmt::format("{}, K in {} parts", contender.kernel, contender.split_k);
}

JsonObject json_of(const Contender& contender) {
  JsonObject json;
  json.add("kernel", contender.kernel).add("split_k", contender.split_k);
  return json.add("stream_k", contender.stream_k);
}

JsonObject json_of(const Job& job, const Outcome& outcome) {
  std::vector<JsonObject> candidates;
  std::optional<JsonObject> winner;
  if (outcome.winner) winner = json_of(*outcome.winner);
  for (const Standing& standing : outcome.contest.standings) {
    JsonObject json = json_of(standing.contender);
    json.add("seconds", standing.seconds).add("refusal", standing.refusal);
    candidates.push_back(json.add("fault", standing.fault));
    if (standing.contender == outcome.winner) winner = json;
  }
  JsonObject json;
  json.add("operation", job.shape.traits().operation).add("problem", to_json(job.shape));
  json.add("source", job.place);
  json.add("status", kind_names[static_cast<std::size_t>(outcome.kind)]).add("winner", winner);
  return json.add("candidates", candidates).add("error", outcome.error);
}

std::string closing_words(const cli::Gpu& gpu, const Results& results, bool is_in_use) {
  if (gpu.info.simulated) {
    return "This is the simulator. Its times say nothing about any GPU, so nothing is recorded.\n";
  }
  const auto count = [&](Kind kind) {
    return std::ranges::count(results.outcomes, kind, &Outcome::kind);
  };
  std::string text =
      fmt::format("Tuned {} of {} shapes on {} ({}, {} compute units)", count(Kind::tuned),
                  results.outcomes.size(), gpu.info.name, gpu.info.target, gpu.info.compute_units);
  if (count(Kind::known) != 0) {
    text +=
        fmt::format(".\nThe record had {} already, which --retune times again", count(Kind::known));
  }
  if (!results.record || count(Kind::tuned) + count(Kind::known) == 0) {
    return text + ".\nNothing is recorded.\n";
  }
  if (is_in_use) {
    return text +
           fmt::format(".\nPrograms that start from now on use {}\n", results.record->string());
  }
  return text + fmt::format(".\nTo use the record, set {}={}\n", record_variable,
                            results.record->string());
}

}  // namespace

void Progress::note(const std::string& text) { show("andesite: note: " + text + "\n"); }

void Progress::start(std::size_t job) {
  started_ = Clock::now();
  show(fmt::format("[{}/{}] {}: ", job + 1, jobs_.size(), to_string(jobs_[job].shape)));
}

void Progress::end(std::size_t job, const Outcome& outcome) {
  std::string text = summary_of(outcome, simulated_);
  if (outcome.kind == Kind::tuned) {
    spent_ += Clock::now() - started_;
    const double share =
        static_cast<double>(jobs_.size() - job - 1) / static_cast<double>(++tuned_);
    const double minutes = spent_.count() * share / 60;
    if (minutes >= 1) text += fmt::format("; about {:.0f} min to go", minutes);
  }
  show(text + "\n");
}

cli::Rendered render(const Workload& workload) {
  std::string text;
  std::vector<JsonObject> shapes;
  for (const Job& job : workload.jobs) {
    text += to_string(job.shape) + "\n";
    shapes.push_back(json_of(job, {}));
  }
  return {text, JsonObject().add("notes", workload.notes).add("shapes", shapes).dump(), {}};
}

cli::Rendered render(const Workload& workload, const cli::Gpu& gpu, const Results& results,
                     bool is_in_use) {
  std::string text;
  std::vector<JsonObject> shapes;
  for (std::size_t index = 0; index < workload.jobs.size(); ++index) {
    const Job& job = workload.jobs[index];
    const Outcome& outcome = results.outcomes[index];
    shapes.push_back(json_of(job, outcome));
    const bool shows_winner = outcome.winner && !gpu.info.simulated;
    if (shows_winner || outcome.error) text += to_string(job.shape) + "\n";
    if (shows_winner) text += "  " + text_of(*outcome.winner) + "\n";
    if (outcome.error) text += "  Error: " + *outcome.error + "\n";
  }
  std::vector<std::string> notes = workload.notes;
  if (results.complaint) {
    notes.push_back(*results.complaint);
    text += "Note: " + *results.complaint + "\n";
  }

  JsonObject json;
  json.add("origin", gpu.origin()).add("target", gpu.info.target);
  json.add("compute_units", gpu.info.compute_units);
  json.add("record", results.record ? std::optional(results.record->string()) : std::nullopt);
  json.add("notes", notes).add("shapes", shapes);
  return {text + closing_words(gpu, results, is_in_use), json.dump(), results.error};
}

}  // namespace andesite::detail::tuning
