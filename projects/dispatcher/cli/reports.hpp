// What each command finds out. text.cpp and json.cpp print these.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "andesite/andesite.hpp"
#include "andesite/runtime/manifest.hpp"
#include "andesite/spec/text.hpp"

namespace andesite::detail::cli {

using Complaint = std::optional<std::string>;

struct Gpu {
  int index = 0;
  DeviceInfo info;

  [[nodiscard]] const char* origin() const { return info.simulated ? "simulated" : "hardware"; }
};

struct PackSummary {
  std::string target;
  std::string folder;
  std::size_t kernels = 0;
  Complaint error;
};

struct InfoReport {
  struct Device {
    Gpu gpu;
    std::optional<std::string> pack;  // its target
    Complaint error;
  };

  std::string version;
  std::string build_id;
  std::vector<std::string> pack_roots;
  std::vector<PackSummary> packs;
  std::vector<Device> devices;
  Complaint error;  // why no GPU can be used
};

struct ListReport {
  PackSummary pack;
  std::vector<std::string> names;
  std::string registry;  // as the library gives it, in JSON
  Complaint error;
};

struct VerifyReport {
  struct Kernel {
    std::string name;
    int launches = 0;
    Complaint error;
  };

  Gpu gpu;
  PackSummary pack;
  std::vector<Kernel> kernels;
  Complaint error;
};

struct BenchReport {
  Gpu gpu;
  // Of an array, the largest.
  std::variant<GemmProblem, ConvProblem, AttentionProblem, AppendKvProblem, QuantizeProblem,
               PrimitiveProblem>
      problem;
  std::vector<std::int64_t> array_rows;  // the M of each problem of an array
  std::vector<std::int32_t> group_ends;  // of ragged groups
  std::vector<std::int64_t> queries;     // of each request of attention
  std::vector<std::int64_t> keys;
  PlanOptions options;
  std::string kernel;
  std::size_t workspace_bytes = 0;
  std::vector<double> seconds;  // sorted; empty if the result was wrong
  double median_seconds = 0;
  // On hardware only: the first for products, and the others for the rest.
  std::optional<double> tflops;
  std::optional<double> items_per_second;
  std::optional<double> bytes_per_second;
  Complaint error;
};

// The report of a command that prints its own.
struct Rendered {
  std::string text;
  std::string json;  // one object, without `ok` and `error`
  Complaint error;
};

// A command that could not get as far as a report of its own.
struct Failure {
  Complaint error;
};

// The command has failed if its report has an `error`.
using Report = std::variant<InfoReport, ListReport, VerifyReport, BenchReport, Rendered, Failure>;

[[nodiscard]] std::string to_text(const Report& report);
[[nodiscard]] std::string to_json(const Report& report);

}  // namespace andesite::detail::cli
