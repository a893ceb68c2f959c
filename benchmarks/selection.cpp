// How near the default plan comes to the best shipped kernel, over seeded random shapes.
// A table goes to standard error, and every timing to standard output as JSON.
#include <andesite/andesite.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <random>

#include "andesite/gemm/operation.hpp"
#include "main.hpp"
#include "operand_pool.hpp"

namespace andesite::detail::benchmarks {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view usage =
    "usage: selection_benchmark [--seed N] [--count N] [--fp8 | --fp8-fast] [--splits]";
constexpr std::int64_t largest_size = 16384;
constexpr int rounds = 9;
constexpr double hopeless = 2;  // a plan this much slower than the best is timed once
constexpr int forced_splits[] = {2, 3, 4, 6, 8, 16};

struct Options {
  int seed = 1;
  int count = 100;
  bool fp8 = false;
  bool fast = false;
  bool splits = false;  // also force some splits, and stream-K
};

Options parse(const std::vector<std::string_view>& arguments) {
  Options options;
  for (auto next = arguments.begin(); next != arguments.end();) {
    const std::string_view name = *next++;
    if (name == "--seed" || name == "--count") {
      const std::string text(next == arguments.end() ? "" : *next++);
      const char* end = text.data() + text.size();
      int value = 0;
      if (std::from_chars(text.data(), end, value).ptr != end || value < 1) {
        throw std::invalid_argument(fmt::format("{} needs a number from 1 up\n{}", name, usage));
      }
      (name == "--seed" ? options.seed : options.count) = value;
    } else if (name == "--fp8" || name == "--fp8-fast") {
      options.fp8 = true;
      options.fast = name == "--fp8-fast";
    } else if (name == "--splits") {
      options.splits = true;
    } else {
      throw std::invalid_argument(fmt::format("'{}' is not an option\n{}", name, usage));
    }
  }
  return options;
}

// Sizes are log-uniform, so three in ten have an M of at most 16. N and K are whole 16 bytes.
Shape draw_shape(std::mt19937& random, std::int64_t unit) {
  const auto draw = [&](double least, std::int64_t multiple) {
    const double size =
        least * std::pow(largest_size / least, static_cast<double>(random()) * 0x1p-32);
    return std::llround(size / static_cast<double>(multiple)) * multiple;
  };
  return {draw(1, 1), draw(64, unit), draw(64, unit)};
}

// The default comes first.
std::vector<PlanOptions> ways_to_plan(const DeviceInfo& device, bool splits) {
  std::vector<PlanOptions> ways(1);
  for (const gemm::Spec& spec : gemm::Operation::instances(*find_processor(device.target))) {
    const std::string kernel = name_of(spec);
    ways.push_back({kernel, 1});
    ways.push_back({kernel, 0});
    if (!splits) continue;
    for (const int parts : forced_splits) ways.push_back({kernel, parts});
    ways.push_back({kernel, 0, true});
  }
  return ways;
}

struct Entry {
  GemmPlan plan;
  std::vector<const PlanOptions*> ways;  // that lead to this plan
  double seconds = 0;
  int laps = 1;
};

// Plans with the same kernel and workspace divide K alike, and are timed as one: the least of
// several timings of one plan would beat that plan.
std::vector<Entry> entries_for(const GemmProblem& problem, const std::vector<PlanOptions>& ways) {
  std::vector<Entry> entries;
  for (const PlanOptions& way : ways) {
    Result<GemmPlan> created = GemmPlan::create(problem, way);
    if (way.kernel && created.status().code() == ANDESITE_ERROR_UNSUPPORTED) continue;
    GemmPlan plan = std::move(created).value();
    const auto same = std::ranges::find_if(entries, [&](const Entry& entry) {
      return entry.plan.workspace_size() == plan.workspace_size() &&
             entry.plan.kernel_name() == plan.kernel_name();
    });
    if (same == entries.end()) {
      entries.push_back({std::move(plan), {&way}});
    } else {
      same->ways.push_back(&way);
    }
  }
  return entries;
}

class Survey {
 public:
  explicit Survey(const Options& options)
      : pool_(options.fp8 ? andesite::DataType::f8_e4m3 : andesite::DataType::bf16, largest_size),
        fast_(options.fast) {}

  std::vector<Entry> measure(const Shape& shape, const std::vector<PlanOptions>& ways) {
    GemmProblem problem = pool_.problem(shape);
    problem.fast_accumulation = fast_;
    std::vector<Entry> entries = entries_for(problem, ways);
    std::vector<Entry*> field;
    for (Entry& entry : entries) {
      if (const std::size_t bytes = entry.plan.workspace_size(); bytes > workspace_.size()) {
        workspace_ = Buffer::allocate(bytes).value();
      }
      pool_.verify(shape, entry.plan.kernel_name(), contender(entry));
      field.push_back(&entry);
    }
    race(field, 1);
    const double least = std::ranges::min_element(entries, {}, &Entry::seconds)->seconds;
    std::erase_if(field, [&](const Entry* entry) {
      return entry != entries.data() && entry->seconds > hopeless * least;
    });
    race(field, rounds);
    return entries;
  }

 private:
  [[nodiscard]] Contender contender(const Entry& entry) const {
    return
        [&] { entry.plan.launch(pool_.operands(), workspace_.as_workspace()).throw_if_failed(); };
  }

  void race(const std::vector<Entry*>& field, int laps) const {
    std::vector<Contender> contenders;
    contenders.reserve(field.size());
    for (const Entry* entry : field) contenders.push_back(contender(*entry));
    const std::vector<double> seconds = stopwatch_.race(contenders, laps, /*warm_up_rounds=*/0);
    for (std::size_t index = 0; index < field.size(); ++index) {
      field[index]->seconds = seconds[index];
      field[index]->laps = laps;
    }
  }

  Stopwatch stopwatch_;
  OperandPool pool_;
  Buffer workspace_;
  bool fast_;
};

std::string split_name(const PlanOptions& way) {
  if (!way.kernel) return "default";
  if (way.stream_k) return "stream";
  return way.split_k == 0 ? "automatic" : std::to_string(way.split_k);
}

std::string short_name(const Entry& entry) {
  const std::string kernel = entry.plan.kernel_name();
  const std::size_t start = kernel.find("tile-") + 5;
  const std::size_t cluster = kernel.find(".cluster");
  return fmt::format("{}{}/{}", kernel.substr(start, kernel.find('.', start) - start),
                     cluster == std::string::npos ? "" : kernel.substr(cluster),
                     entry.plan.workspace_size() == 0 ? "1" : split_name(*entry.ways.back()));
}

Json row_of(const Shape& shape, const std::vector<Entry>& entries) {
  const Entry& chosen = entries.front();
  const Entry& best = *std::ranges::min_element(entries, {}, &Entry::seconds);
  const double ratio = best.seconds / chosen.seconds;
  fmt::print(stderr, "{:>17} {:>8.1f} {:>6.3f}  {}  {}\n",
             fmt::format("{}x{}x{}", shape.m, shape.n, shape.k), chosen.seconds * 1e6, ratio,
             short_name(chosen), &best == &chosen ? "" : short_name(best));

  Json plans = Json::array();
  for (const Entry& entry : entries) {
    Json splits = Json::array();
    for (const PlanOptions* way : entry.ways) splits.push_back(split_name(*way));
    plans.push_back({{"kernel", entry.plan.kernel_name()},
                     {"splits", splits},
                     {"workspace_bytes", entry.plan.workspace_size()},
                     {"seconds", entry.seconds},
                     {"rounds", entry.laps}});
  }
  return {{"m", shape.m}, {"n", shape.n}, {"k", shape.k}, {"ratio", ratio}, {"plans", plans}};
}

void run(const Options& options) {
  const DeviceInfo device = device_info(current_device().value()).value();
  const std::vector<PlanOptions> ways = ways_to_plan(device, options.splits);
  Survey survey(options);
  fmt::print(stderr, "{} (hardware), {}, Andesite {}\n", device.name, device.runtime, version());
  fmt::print(stderr, "{:>17} {:>8} {:>6}  {}\n", "MxNxK", "us", "ratio",
             "tile/split of the default, and of the best");

  std::mt19937 random(options.seed);
  Json rows = Json::array();
  double logarithms = 0;
  for (int index = 0; index < options.count; ++index) {
    const Shape shape = draw_shape(random, options.fp8 ? 16 : 8);
    rows.push_back(row_of(shape, survey.measure(shape, ways)));
    logarithms += std::log(rows.back()["ratio"].get<double>());
  }
  const double mean = std::exp(logarithms / options.count);
  fmt::print(stderr, "Geometric mean of the best time over the default's: {:.3f}\n", mean);

  const Json report = {{"version", 1},
                       {"origin", "hardware"},
                       {"card", device.name},
                       {"compute_units", device.compute_units},
                       {"andesite", version()},
                       {"type", options.fp8 ? "f8_e4m3" : "bf16"},
                       {"fast_accumulation", options.fast},
                       {"seed", options.seed},
                       {"rows", rows},
                       {"geometric_mean", mean}};
  fmt::print("{}\n", report.dump());
}

}  // namespace
}  // namespace andesite::detail::benchmarks

int main(int argc, char** argv) {
  namespace benchmarks = andesite::detail::benchmarks;
  return benchmarks::run_main("selection_benchmark", argc, argv, benchmarks::parse,
                              benchmarks::run);
}
