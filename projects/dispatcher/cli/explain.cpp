// explain: the library's explanation of a choice, laid out for people.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "andesite/reference/attention_trial.hpp"
#include "andesite/reference/conv_trial.hpp"
#include "andesite/reference/gemm_trial.hpp"
#include "andesite/targets/error.hpp"
#include "commands.hpp"
#include "json.hpp"

namespace andesite::detail::cli {
namespace {

std::string text_at(const Json& object, const char* key, const char* otherwise = "") {
  return object.at(key).is_null() ? otherwise : object.at(key).get<std::string>();
}

std::string size_text(const Json& size) {
  const auto bytes = size.get<std::uint64_t>();
  if (bytes < 1 << 10) return std::to_string(bytes);
  if (bytes < 1 << 20) return fmt::format("{:.1f} KiB", static_cast<double>(bytes) / 0x1p10);
  return fmt::format("{:.1f} MiB", static_cast<double>(bytes) / 0x1p20);
}

std::string setting_text(const Json& report) {
  std::string text = fmt::format("Target: {}, with {} compute units", text_at(report, "target"),
                                 report.at("compute_units").get<int>());
  if (!report.at("assumed_gpu").is_null()) {
    text += fmt::format(" as on {} (see --compute-units)", text_at(report, "assumed_gpu"));
  }
  if (!report.at("installed").get<bool>()) {
    text += "\nIts pack is not installed. These are the kernels that it would hold.";
  }
  return text + "\n";
}

std::string record_text(const Json& report) {
  std::string text;
  if (!report.at("record_error").is_null()) {
    text += fmt::format("Tuning record: {}\n", text_at(report, "record_error"));
  }
  if (const Json& record = report.at("record"); !record.is_null()) {
    text += fmt::format("Tuning record: {}\n", text_at(record, "origin"));
    if (!record.at("unused").is_null()) {
      text += fmt::format("  It names {}\n  Not used: {}\n", text_at(record, "kernel"),
                          text_at(record, "unused"));
    }
  }
  return text;
}

// What differs between the reports of the operations.
struct Wording {
  std::string_view split;   // the heading of that column
  std::string_view own;     // that of the operation's own column, if it has one
  const char* own_key;      // of a route
  std::string_view inputs;  // those whose alignment decides on the kernel
};

std::string row_text(const auto& cycles, std::string_view split, std::string_view own,
                     std::string_view workspace, std::string_view kernel) {
  return fmt::format("  {:>11}  {:>7}{:>{}}  {:>10}  {}\n", cycles, split, own, own.empty() ? 0 : 8,
                     workspace, kernel);
}

std::string cell_text(const Json& value) {
  if (value.is_null() || value == 1) return "-";
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::string table_text(const std::string& title, const Json& routes, const Wording& wording) {
  std::string text =
      "\n" + title + "\n" + row_text("cycles", wording.split, wording.own, "workspace", "kernel");
  for (const Json& route : routes) {
    text += row_text(fmt::format("{:.0f}", route.at("cycles").get<double>()),
                     route.at("stream_k").get<bool>() ? "stream" : cell_text(route.at("split_k")),
                     wording.own.empty() ? "" : cell_text(route.at(wording.own_key)),
                     size_text(route.at("workspace_bytes")), text_at(route, "kernel"));
  }
  return text;
}

std::string choice_text(const Json& report, const Wording& wording) {
  const Json& choice = report.at("choice");
  if (choice.is_null()) return "";
  const std::string basis = text_at(report, "basis");
  std::string text = table_text(basis == "forced"   ? "Chosen by name:"
                                : basis == "record" ? "Chosen by the tuning record:"
                                                    : "Chosen by the estimate:",
                                Json::array({choice}), wording);
  if (!choice.at("in_pack").get<bool>()) {
    text += "The pack lacks it, so the first plan compiles it unless it is in the cache.\n";
  }
  if (const Json& fallback = report.at("fallback"); !fallback.is_null()) {
    text +=
        table_text(fmt::format("If {} turns out not to be aligned to 16 bytes:", wording.inputs),
                   Json::array({fallback}), wording);
  }
  return text;
}

// Each reason once, with its kernels.
std::string refusals_text(const Json& refused) {
  std::vector<std::pair<std::string, std::string>> groups;
  for (const Json& entry : refused) {
    const std::string reason = text_at(entry, "reason");
    auto group = std::ranges::find(groups, reason, &decltype(groups)::value_type::first);
    if (group == groups.end()) group = groups.emplace(group, reason, "");
    group->second += "    " + text_at(entry, "kernel") + "\n";
  }
  std::string text = groups.empty() ? "" : "\nRefused:\n";
  for (const auto& [reason, kernels] : groups) text += fmt::format("  {}\n{}", reason, kernels);
  return text;
}

// `explain` is the library's function for such a problem.
Rendered explain_problem(const auto& problem, auto explain, const ExplainSettings& settings,
                         const Wording& wording) {
  if (!settings.target) {
    if (const Status status = set_current_device(settings.device); !status) {
      throw Error(ErrorKind::no_device,
                  status.message() + "\nWith --target, `explain` needs no GPU.");
    }
  }
  Json report =
      Json::parse(explain(problem, settings.plan, settings.target, settings.compute_units).value());
  report["origin"] = "built";
  report["problem"] = problem_json(problem);

  std::string text = fmt::format("Problem: {}\n", reference::describe(problem, settings.plan)) +
                     setting_text(report) + record_text(report) + choice_text(report, wording);
  if (const Json& ranking = report.at("ranking"); !ranking.empty()) {
    text += table_text("Ranking, by estimates and not by measurements:", ranking, wording);
  }
  text += refusals_text(report.at("refused"));

  const Json& refusal = report.at("refusal");
  return {text, report.dump(), refusal.is_null() ? Complaint() : refusal.get<std::string>()};
}

}  // namespace

Rendered explain(const BenchRequest& request, const ExplainSettings& settings) {
  return explain_problem(gemm_problems_of(request, /*simulated=*/false).front(), explain_gemm,
                         settings, {"split K", "copies", "repack", "A or B"});
}

Rendered explain(const ConvRequest& request, const ExplainSettings& settings) {
  return explain_problem(conv_problem_of(request, /*simulated=*/false), explain_conv, settings,
                         {"split", "merged", "merged_groups", "an input"});
}

Rendered explain(const AttentionRequest& request, const ExplainSettings& settings) {
  return explain_problem(attention_call_of(request, /*simulated=*/false).problem, explain_attention,
                         settings, {.split = "split", .inputs = "q, the cache or the output"});
}

}  // namespace andesite::detail::cli
