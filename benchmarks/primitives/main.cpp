// Times the primitives' public calls, with their default Configs, beside CUB's, and where the
// packs have one, the same through libandesite.
//
//   primitives_benchmark [ALGORITHM...] [ITEMS...] > primitives.json
#include "../main.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <climits>
#include <stdexcept>
#include <string_view>

#include "trial.hpp"

namespace andesite::detail::benchmarks {
namespace {

using Json = nlohmann::ordered_json;

constexpr int rounds = 51;

constexpr Row all_rows[] = {{"reduce", "i32", Algorithm::reduce},
                            {"reduce", "f32", Algorithm::reduce},
                            {"scan", "i32", Algorithm::inclusive_scan},
                            {"scan", "f32", Algorithm::inclusive_scan},
                            {"select", "i32", std::nullopt},
                            {"select", "f32", std::nullopt},
                            {"select-flagged", "i32", Algorithm::select},
                            {"sort", "i32", Algorithm::sort},
                            {"sort", "f32", Algorithm::sort},
                            {"sort-pairs", "i32", Algorithm::sort}};

struct Options {
  std::vector<Row> rows;
  std::vector<std::size_t> sizes;
};

Options parse(const std::vector<std::string_view>& words) {
  Options options;
  for (const std::string_view word : words) {
    const std::size_t rows_before = options.rows.size();
    std::ranges::copy_if(all_rows, std::back_inserter(options.rows),
                         [&](const Row& row) { return row.algorithm == word; });
    if (options.rows.size() != rows_before) continue;
    int items = 0;
    if (std::from_chars(word.begin(), word.end(), items).ptr != word.end() || items < 1) {
      throw std::runtime_error(fmt::format(
          "'{}' is neither an algorithm nor a number of items from 1 to {}", word, INT_MAX));
    }
    options.sizes.push_back(items);
  }
  if (options.rows.empty()) options.rows.assign(std::begin(all_rows), std::end(all_rows));
  if (options.sizes.empty()) options.sizes = {1 << 16, 1 << 22, 1 << 28};
  return options;
}

Json measure(const Row& row, std::size_t items, const Stopwatch& stopwatch) {
  const Trial trial(row, items);
  trial.verify();
  const std::vector<double> seconds = stopwatch.race(trial.contenders(), rounds);
  const double ratio = seconds[1] / seconds[0];
  fmt::print(stderr, "{:<16} {:<4} {:>10} {:>9.1f} {:>9.1f} {:>6.3f} {:>11}\n", row.algorithm,
             row.type, items, seconds[0] * 1e6, seconds[1] * 1e6, ratio,
             row.precompiled ? fmt::format("{:.1f}", seconds[2] * 1e6) : "");
  return {{"algorithm", row.algorithm},
          {"type", row.type},
          {"items", items},
          {"seconds", seconds[0]},
          {"cub_seconds", seconds[1]},
          {"ratio", ratio},
          {"precompiled_seconds", row.precompiled ? Json(seconds[2]) : Json()}};
}

void run(const Options& options) {
  cudaDeviceProp card{};
  require(cudaGetDeviceProperties(&card, 0));
  const int packed = andesite_raced_cub_version();
  const std::string cub =
      fmt::format("{}.{}.{}", packed / 100'000, packed / 100 % 1000, packed % 100);
  const Stopwatch stopwatch;
  fmt::print(stderr, "{} (hardware), CUB {}\n", card.name, cub);
  fmt::print(stderr, "{:<21} {:>10} {:>9} {:>9} {:>6} {:>11}\n", "algorithm", "items", "ours, us",
             "CUB", "ratio", "precompiled");
  Json rows = Json::array();
  for (const Row& row : options.rows) {
    for (const std::size_t items : options.sizes) rows.push_back(measure(row, items, stopwatch));
  }
  const Json report = {{"version", 1}, {"origin", "hardware"}, {"card", card.name},
                       {"cub", cub},   {"rounds", rounds},     {"rows", rows}};
  fmt::print("{}\n", report.dump(2));
}

}  // namespace
}  // namespace andesite::detail::benchmarks

int main(int argc, char** argv) {
  namespace benchmarks = andesite::detail::benchmarks;
  return benchmarks::run_main("primitives_benchmark", argc, argv, benchmarks::parse,
                              benchmarks::run);
}
