// The options of `andesite explain`.
#pragma once

#include <memory>

#include "conv_options.hpp"
#include "problem_options.hpp"

namespace andesite::detail::cli {

inline void add_explain_settings(CLI::App* command, ExplainSettings& settings) {
  add_device_option(command, settings.device);
  add_text(command, "--target", settings.target, "Explain for this target; needs no GPU")
      ->excludes("--device");
  command
      ->add_option("--compute-units", settings.compute_units,
                   "Of the GPU [the device's, or a well-known GPU's]")
      ->transform(whole_number(1, 1 << 16));
  add_plan_options(command, settings.plan);
  add_split_options(command, settings.plan);
}

inline void add_explain_command(Commands& commands) {
  struct Arguments {
    BenchRequest gemm;
    ConvRequest conv;
    ExplainSettings settings;
  };
  const auto given = std::make_shared<Arguments>();

  CLI::App* command =
      commands.add("explain", "Show which kernel a problem gets, and why not the others",
                   [given] { return explain(given->gemm, given->settings); });
  command->add_option("operation", given->gemm.operation, "What to explain [gemm], or a subcommand")
      ->check(CLI::IsMember({"gemm"}));
  add_gemm_problem_options(command, given->gemm);
  add_explain_settings(command, given->settings);

  CLI::App* conv = commands.add_operation(command, "conv", "Explain a convolution", [given] {
    return explain(given->conv, given->settings);
  });
  add_conv_problem_options(conv, given->conv);
  add_explain_settings(conv, given->settings);
}

}  // namespace andesite::detail::cli
