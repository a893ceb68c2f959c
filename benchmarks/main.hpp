// The `main` of a benchmark that takes options.
#pragma once

#include <fmt/format.h>

#include <exception>
#include <string_view>
#include <vector>

namespace andesite::detail::benchmarks {

// Gives the exit status of `run(parse(arguments))`, and reports what either throws.
int run_main(std::string_view program, int argc, char** argv, auto parse, auto run) {
  try {
    run(parse(std::vector<std::string_view>(argv + 1, argv + argc)));
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}: {}\n", program, error.what());
    return 1;
  }
}

}  // namespace andesite::detail::benchmarks
