#include "summary.hpp"

#include <fmt/format.h>

#include <cmath>

namespace andesite::detail::survey {
namespace {

using cli::Json;

bool has(const Json& object, const char* key) {
  return object.contains(key) && !object.at(key).is_null();
}
std::string text(const Json& object, const char* key) { return object.at(key); }
double number(const Json& object, const char* key) { return object.at(key); }

// Empty if it did run.
std::string why_no_result(const Json& step) {
  if (has(step, "error")) return "FAILED: " + text(step, "error");
  return has(step, "skipped") ? "skipped: " + text(step, "skipped") : "";
}

std::string verified(const Json& kernels) {
  std::string lines;
  std::size_t passed = 0;
  for (const Json& kernel : kernels) {
    if (has(kernel, "error")) {
      lines += fmt::format("FAILED {}\n  {}\n", text(kernel, "name"), text(kernel, "error"));
    } else {
      ++passed;
    }
  }
  return lines + fmt::format("{} of {} kernels match the host reference\n", passed, kernels.size());
}

std::string found(const Json& peer) {
  const std::string name = text(peer, "name");
  if (has(peer, "version")) {
    return fmt::format("Peer: {} {}, from {}\n", name, text(peer, "version"), text(peer, "path"));
  }
  std::string lines = has(peer, "error")
                          ? fmt::format("{} cannot be used, so nothing is compared: {}\n", name,
                                        text(peer, "error"))
                          : fmt::format("{} was not found, so nothing is compared.\n", name);
  for (const Json& place : peer.value("tried", Json::array())) {
    lines += fmt::format("  {}\n", place.get<std::string>());
  }
  return lines;
}

std::string timed(const Json& step) {
  const double microseconds = number(step, "median_seconds") * 1e6;
  std::string words = "right";
  if (has(step, "tflops")) {
    words = fmt::format("{:9.1f} us {:7.1f} TFLOP/s", microseconds, number(step, "tflops"));
  } else if (has(step, "bytes_per_second")) {
    words = fmt::format("{:9.1f} us {:7.0f} GB/s", microseconds,
                        number(step, "bytes_per_second") * 1e-9);
  }
  if (has(step, "ratio")) {
    return words + fmt::format(", {:.2f}x as fast as the peer", number(step, "ratio"));
  }
  if (!has(step, "peer")) return words;
  const std::string why = why_no_result(step.at("peer"));
  return words + "; the peer: " + (why.empty() ? "right" : why);
}

std::string tuned(const Json& step) {
  if (!has(step, "gain")) return fmt::format("{} candidates", step.at("candidates").size());
  return fmt::format("{:9.1f} us, {:.2f}x as fast as untuned",
                     number(step.at("winner"), "seconds") * 1e6, number(step, "gain"));
}

// With the geometric mean of the steps that have a `factor`.
std::string table(const char* title, const Json& steps, std::string (*result_of)(const Json&),
                  const char* factor) {
  std::string lines = fmt::format("\n{}:\n", title);
  double logarithms = 0;
  int count = 0;
  for (const Json& step : steps) {
    const std::string why = why_no_result(step);
    lines += fmt::format("  {:<42} {}\n", text(step, "name"), why.empty() ? result_of(step) : why);
    if (!has(step, factor)) continue;
    logarithms += std::log(number(step, factor));
    ++count;
  }
  if (count == 0) return lines;
  return lines + fmt::format("  The geometric mean of the {} {}s is {:.2f}.\n", count, factor,
                             std::exp(logarithms / count));
}

}  // namespace

std::string summary_of(const Json& findings) {
  if (!has(findings, "device")) return "";
  const Json& device = findings.at("device");
  std::string lines = fmt::format("{} ({}, {}), {}\n", text(device, "name"), text(device, "target"),
                                  text(device, "origin"), text(device, "runtime"));
  if (has(findings, "verify")) lines += verified(findings.at("verify"));
  if (has(findings, "peer")) lines += found(findings.at("peer"));
  if (has(findings, "bench")) lines += table("Untuned", findings.at("bench"), timed, "ratio");
  if (has(findings, "tune")) lines += table("Tuned", findings.at("tune"), tuned, "gain");
  if (device.at("origin") == "simulated") {
    lines += "\nThis is the simulator. Its times say nothing about any GPU, so there are no rates.";
  }
  return lines + "\n";
}

}  // namespace andesite::detail::survey
