// bf16 GEMM through Andesite's public call, against cuBLAS in the same run on the same card.
// A table goes to standard error, and the full record to standard output as JSON.
#include <andesite/andesite.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "andesite/gemm/operation.hpp"
#include "cublas_gemm.hpp"
#include "gemm_data.hpp"
#include "main.hpp"
#include "stopwatch.hpp"

namespace andesite::detail::benchmarks {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view usage = "usage: gemm_benchmark [--every-kernel] [MxNxK...]";
constexpr int rounds = 51;

constexpr Shape standard_shapes[] = {{1024, 1024, 1024},  {2048, 2048, 2048}, {4096, 4096, 4096},
                                     {8192, 8192, 8192},  {4000, 4000, 4000}, {4096, 14336, 4096},
                                     {4096, 4096, 14336}, {16, 8192, 8192},   {128, 14336, 4096},
                                     {8192, 72, 4096}};
constexpr Shape portable_shape = {4096, 4096, 4096};

struct Options {
  std::vector<Shape> shapes;
  bool every_kernel = false;  // time all the kernels that selection chooses from, as well
};

Shape parse_shape(std::string_view text) {
  Shape shape;
  std::string_view rest = text;
  for (std::int64_t* size : {&shape.m, &shape.n, &shape.k}) {
    const std::string digits(rest.substr(0, size == &shape.k ? rest.size() : rest.find('x')));
    const char* end = digits.data() + digits.size();
    if (std::from_chars(digits.data(), end, *size).ptr != end || *size < 1 || *size > 1 << 20) {
      throw std::invalid_argument(
          fmt::format("'{}' is not MxNxK with sizes of 1 to 2^20\n{}", text, usage));
    }
    rest.remove_prefix(std::min(rest.size(), digits.size() + 1));
  }
  return shape;
}

Options parse(const std::vector<std::string_view>& arguments) {
  Options options;
  for (const std::string_view argument : arguments) {
    if (argument == "--every-kernel") {
      options.every_kernel = true;
    } else {
      options.shapes.push_back(parse_shape(argument));
    }
  }
  return options;
}

// The shipped kernels that can multiply a shape, best first by their estimates. Repacking gives an
// odd K the kernels of the next multiple of 8.
std::vector<gemm::Spec> ranked_kernels(const Shape& shape, const DeviceInfo& device) {
  using gemm::Operation;
  const Machine machine{find_processor(device.target), device.compute_units};
  gemm::Problem problem{.m = shape.m,
                        .n = shape.n,
                        .k = shape.k,
                        .a = {DataType::bf16, shape.k, 1},
                        .b = {DataType::bf16, 1, shape.k},
                        .c = {DataType::bf16, shape.n, 1}};
  for (const gemm::Repacking& repacking : gemm::Repacking::choices(problem)) {
    if (repacking.problem().k != shape.k) problem = repacking.problem();
  }
  std::vector<gemm::Spec> specs = Operation::instances(*machine.processor);
  std::erase_if(specs, [&](const auto& spec) { return Operation::supports(spec, problem); });
  std::ranges::stable_sort(specs, {}, [&](const gemm::Spec& spec) {
    return Operation::estimate(spec, problem, machine);
  });
  return specs;
}

// One row of the report: how a kernel came to be chosen, and its plan.
struct Entry {
  std::string_view selection;
  GemmPlan plan;
  Buffer workspace = Buffer::allocate(plan.workspace_size()).value();
};

std::vector<Entry> entries_for(const Shape& shape, const DeviceInfo& device, bool every_kernel) {
  constexpr auto bf16 = andesite::DataType::bf16;
  const GemmProblem problem{.m = shape.m,
                            .n = shape.n,
                            .k = shape.k,
                            .a = row_major(bf16, shape.k),
                            .b = column_major(bf16, shape.k),
                            .c = row_major(bf16, shape.n)};
  std::vector<Entry> entries;
  entries.push_back({"default", GemmPlan::create(problem).value()});
  bool wants_portable = shape == portable_shape;
  for (const gemm::Spec& spec : ranked_kernels(shape, device)) {
    const bool is_best_portable =
        spec.algorithm.loop == gemm::Loop::portable && std::exchange(wants_portable, false);
    if (is_best_portable || every_kernel) {
      entries.push_back({is_best_portable ? "portable" : "named",
                         GemmPlan::create(problem, {.kernel = name_of(spec)}).value()});
    }
  }
  return entries;
}

// Appends a row for each entry. Each races cuBLAS alone: a third contender would change how hot
// the card runs, and with that the ratio.
void measure(const Shape& shape, const std::vector<Entry>& entries, const Stopwatch& stopwatch,
             Json& rows) {
  const GemmData data(shape);
  const CublasGemm cublas(data, stopwatch);
  const Contender peer = [&] { cublas.launch(); };
  data.verify("cuBLAS", peer);

  for (const Entry& entry : entries) {
    const Contender ours = [&] {
      entry.plan.launch({data.a(), data.b(), data.c()}, entry.workspace.as_workspace())
          .throw_if_failed();
    };
    const std::string kernel = entry.plan.kernel_name();
    data.verify(kernel, ours);
    const std::vector<double> seconds = stopwatch.race({ours, peer}, rounds);

    const double ratio = seconds[1] / seconds[0];
    const double tflops = shape.flops() / seconds[0] * 1e-12;
    fmt::print(stderr, "{:>17} {:>9.1f} {:>9.1f} {:>7.0f} {:>6.3f}  {:<9} {}\n",
               fmt::format("{}x{}x{}", shape.m, shape.n, shape.k), seconds[0] * 1e6,
               seconds[1] * 1e6, tflops, ratio, entry.selection,
               kernel.substr(kernel.find("loop-")));
    rows.push_back({{"m", shape.m},
                    {"n", shape.n},
                    {"k", shape.k},
                    {"selection", entry.selection},
                    {"kernel", kernel},
                    {"seconds", seconds[0]},
                    {"cublas_seconds", seconds[1]},
                    {"tflops", tflops},
                    {"ratio", ratio}});
  }
}

double geometric_mean_of_defaults(const Json& rows) {
  double logarithms = 0;
  int count = 0;
  for (const Json& row : rows) {
    if (row["selection"] != "default") continue;
    logarithms += std::log(row["ratio"].get<double>());
    ++count;
  }
  return std::exp(logarithms / count);
}

void run(Options options) {
  if (options.shapes.empty()) {
    options.shapes.assign(std::begin(standard_shapes), std::end(standard_shapes));
  }
  const DeviceInfo device = device_info(current_device().value()).value();
  const std::size_t packed = cublasLtGetVersion();
  const std::string cublas =
      fmt::format("{}.{}.{}", packed / 10000, packed / 100 % 100, packed % 100);
  const Stopwatch stopwatch;
  fmt::print(stderr, "{} (hardware), {}, cuBLAS {}, Andesite {}\n", device.name, device.runtime,
             cublas, version());
  fmt::print(stderr, "{:>17} {:>9} {:>9} {:>7} {:>6}  {:<9} {}\n", "MxNxK", "ours, us", "cuBLAS",
             "TFLOP/s", "ratio", "selection", "kernel");

  Json rows = Json::array();
  for (const Shape& shape : options.shapes) {
    measure(shape, entries_for(shape, device, options.every_kernel), stopwatch, rows);
  }
  const double mean = geometric_mean_of_defaults(rows);
  fmt::print(stderr, "Geometric mean of the default selection's ratios: {:.3f}\n", mean);

  const Json report = {{"version", 1},          {"origin", "hardware"},
                       {"card", device.name},   {"runtime", device.runtime},
                       {"cublas", cublas},      {"andesite", version()},
                       {"rounds", rounds},      {"rows", rows},
                       {"geometric_mean", mean}};
  fmt::print("{}\n", report.dump(2));
}

}  // namespace
}  // namespace andesite::detail::benchmarks

int main(int argc, char** argv) {
  namespace benchmarks = andesite::detail::benchmarks;
  return benchmarks::run_main("gemm_benchmark", argc, argv, benchmarks::parse, benchmarks::run);
}
