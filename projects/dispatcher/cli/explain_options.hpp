// The options of `andesite explain`.
#pragma once

#include <memory>
#include <utility>

#include "attention_options.hpp"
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

template <class Request>
void add_explained(Commands& commands, CLI::App* command, const char* name, const char* help,
                   void (*add_problem_options)(CLI::App*, Request&)) {
  const auto given = std::make_shared<std::pair<Request, ExplainSettings>>();
  CLI::App* operation = commands.add_operation(
      command, name, help, [given] { return explain(given->first, given->second); });
  add_problem_options(operation, given->first);
  add_explain_settings(operation, given->second);
}

inline void add_explain_command(Commands& commands) {
  struct Arguments {
    BenchRequest gemm;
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

  add_explained(commands, command, "conv", "Explain a convolution", add_conv_problem_options);
  add_explained(commands, command, "attention", "Explain paged attention",
                add_attention_problem_options);
}

}  // namespace andesite::detail::cli
