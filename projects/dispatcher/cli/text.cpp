// Reports for people. A report's own error goes to stderr, and is not repeated here.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "andesite/precompiled/problem.hpp"
#include "andesite/reference/append_trial.hpp"
#include "andesite/reference/attention_trial.hpp"
#include "andesite/reference/conv_trial.hpp"
#include "andesite/reference/gemm_trial.hpp"
#include "andesite/reference/quantize_trial.hpp"
#include "attention_request.hpp"
#include "reports.hpp"

namespace andesite::detail::cli {
namespace {

std::string line_for(const Gpu& gpu) {
  return fmt::format("Device {}: {} ({}, {})\n", gpu.index, gpu.info.name, gpu.info.target,
                     gpu.origin());
}

std::string line_for(const PackSummary& pack) {
  if (pack.error) return fmt::format("Pack {}: {}\n", pack.target, *pack.error);
  return fmt::format("Pack {}: {} kernels in {}\n", pack.target, pack.kernels, pack.folder);
}

std::string text_of(const InfoReport& report) {
  std::string text =
      fmt::format("Andesite {}, kernel build {}\n\n", report.version, report.build_id);
  for (const PackSummary& pack : report.packs) text += line_for(pack);
  if (report.packs.empty()) {
    text += fmt::format("No pack is installed in {}\n", fmt::join(report.pack_roots, " or "));
  }
  for (const auto& [gpu, pack, error] : report.devices) {
    text += fmt::format("\n{}  {} compute units, {:.1f} GiB\n  {}, from {}\n  {}\n", line_for(gpu),
                        gpu.info.compute_units, static_cast<double>(gpu.info.memory_bytes) / 0x1p30,
                        gpu.info.runtime, gpu.info.runtime_path,
                        error ? "Not usable: " + *error : "Ready, with the pack for " + *pack);
  }
  return text;
}

// Only the names, so that the list can be piped.
std::string text_of(const ListReport& report) {
  std::string text;
  for (const std::string& name : report.names) text += name + "\n";
  return text;
}

std::string text_of(const VerifyReport& report) {
  std::string text = line_for(report.gpu) + line_for(report.pack);
  std::size_t passed = 0;
  int launches = 0;
  for (const VerifyReport::Kernel& kernel : report.kernels) {
    if (kernel.error) text += fmt::format("FAILED {}\n  {}\n", kernel.name, *kernel.error);
    passed += kernel.error ? 0 : 1;
    launches += kernel.launches;
  }
  return text + fmt::format("{} of {} kernels match the host reference, in {} launches ({})\n",
                            passed, report.kernels.size(), launches, report.gpu.origin());
}

std::string problem_of(const BenchReport& report) {
  if (const auto* primitive = std::get_if<PrimitiveProblem>(&report.problem)) {
    return precompiled::describe(*primitive);
  }
  if (const auto* quantize = std::get_if<QuantizeProblem>(&report.problem)) {
    return reference::describe(*quantize);
  }
  if (const auto* append = std::get_if<AppendKvProblem>(&report.problem)) {
    return reference::describe(*append);
  }
  if (const auto* attention = std::get_if<AttentionProblem>(&report.problem)) {
    return fmt::format("{}; queries {}; keys {}", reference::describe(*attention, report.options),
                       spell_lengths(report.queries), spell_lengths(report.keys));
  }
  if (const auto* conv = std::get_if<ConvProblem>(&report.problem)) {
    return reference::describe(*conv, report.options);
  }
  std::string text = reference::describe(std::get<GemmProblem>(report.problem), report.options);
  if (!report.group_ends.empty()) text += "; ragged groups";
  if (!report.array_rows.empty()) {
    text += fmt::format("; the last of an array of {}, with M from {}", report.array_rows.size(),
                        report.array_rows.front());
  }
  return text;
}

std::string text_of(const BenchReport& report) {
  std::string text = line_for(report.gpu) +
                     fmt::format("Problem: {}\nKernel: {}\n", problem_of(report), report.kernel);
  if (report.error) return text;
  text += fmt::format(
      "The result matches the host reference.\nTime: {:.1f} us, the median of {} (from {:.1f} to "
      "{:.1f})\n",
      report.median_seconds * 1e6, report.seconds.size(), report.seconds.front() * 1e6,
      report.seconds.back() * 1e6);
  if (report.tflops) {
    return text +
           fmt::format("Rate: {:.1f} TFLOP/s, with cold caches (hardware)\n", *report.tflops);
  }
  if (report.items_per_second) {
    return text + fmt::format(
                      "Rate: {:.1f} billion items/s, or {:.0f} GB/s of inputs and results, with "
                      "cold caches (hardware)\n",
                      *report.items_per_second * 1e-9, *report.bytes_per_second * 1e-9);
  }
  return text + "This is the simulator's time. It says nothing about the speed of any GPU.\n";
}

std::string text_of(const Rendered& report) { return report.text; }

std::string text_of(const Failure& /*failure*/) { return ""; }

}  // namespace

std::string to_text(const Report& report) {
  return std::visit([](const auto& each) { return text_of(each); }, report);
}

}  // namespace andesite::detail::cli
