// How long the host takes to plan a GEMM, the first time and again. Nothing is launched, so the
// simulator will do for a GPU.
#include <andesite/andesite.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <vector>

namespace {

// As in a server, where only the number of tokens changes.
constexpr int problems = 1000;

double nanoseconds_per_plan() {
  constexpr auto bf16 = andesite::DataType::bf16;
  andesite::GemmProblem problem{.n = 14336,
                                .k = 4096,
                                .a = andesite::row_major(bf16, 4096),
                                .b = andesite::column_major(bf16, 4096),
                                .c = andesite::row_major(bf16, 14336)};
  const auto start = std::chrono::steady_clock::now();
  for (int index = 0; index < problems; ++index) {
    problem.m = 1 + index * 389 % problems;
    andesite::GemmPlan::create(problem).status().throw_if_failed();
  }
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
  return time.count() / problems;
}

}  // namespace

int main() try {
  const double first = nanoseconds_per_plan();
  std::vector<double> again(201);
  std::ranges::generate(again, nanoseconds_per_plan);
  std::ranges::sort(again);
  fmt::print("Making and destroying a plan, over {} problems:\n", problems);
  fmt::print("  {:7.0f} ns the first time, with loading the kernels\n", first);
  fmt::print("  {:7.0f} ns for a problem seen before\n", again[again.size() / 2]);
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "dispatch_benchmark: {}\n", error.what());
  return 1;
}
