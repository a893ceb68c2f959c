// The options of `andesite tune`.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <memory>

#include "attention_options.hpp"
#include "conv_options.hpp"
#include "problem_options.hpp"
#include "tune.hpp"

namespace andesite::detail::cli {

// Those that `tune` has whatever the operation. The options of a problem come before them.
inline void add_tuning_options(CLI::App* command, tuning::Request& request) {
  for (CLI::Option* option : command->get_options()) {
    if (option->get_name() == "--json") continue;
    option->each([&request](const std::string& /*text*/) { request.has_problem_options = true; });
  }
  const CLI::Validator path = some_path();
  command->add_option("files", request.files, "CSV files of shapes, or call logs")->check(path);
  add_device_option(command, request.device);
  add_text(command, "--record", request.record,
           "The file of winners, or none [the one that the library reads]")
      ->check(path);
  command->add_flag("--retune", request.retune, "Also time the shapes that the record has");
  command->add_flag("--dry-run", request.dry_run, "Only list the shapes; needs no GPU");
  command->add_option("--kernel", request.kernels, "Try this kernel too, compiling it if need be")
      ->allow_extra_args(false);
  command
      ->add_option("--max-workspace", request.max_workspace_bytes,
                   "The most workspace, in bytes or as 32MiB [no limit]")
      ->transform(byte_count());
}

// `bench` has defaults for sizes, but nobody wants those tuned.
inline void drop_defaults(CLI::App* command, std::initializer_list<const char*> sizes) {
  for (const char* name : sizes) {
    CLI::Option* option = command->get_option(name);
    std::string help = option->get_description();
    if (const std::size_t start = help.find(" ["); start != std::string::npos) {
      option->description(help.erase(start, help.find(']', start) + 1 - start));
    }
  }
}

inline void expect_files_or_sizes(const tuning::Request& request, std::initializer_list<bool> given,
                                  const std::string& names) {
  if (std::ranges::count(given, !request.files.empty()) == 0) return;
  throw CLI::ValidationError("tune takes either files of shapes, or all of " + names);
}

inline void add_conv_tuning(Commands& commands, CLI::App* tune) {
  const auto request = std::make_shared<tuning::Request>();
  request->operation = "conv";
  CLI::App* command = commands.add_operation(tune, "conv", "Only convolutions", [request] {
    const ConvRequest& conv = request->conv;
    expect_files_or_sizes(
        *request,
        {request->files.empty() && conv.batch, conv.in_channels.has_value(),
         conv.out_channels.has_value(), conv.input.has_value(), conv.filter.has_value()},
        "--batch, --in-channels, --out-channels, --input and --filter");
    return tuning::tune(*request);
  });
  add_conv_problem_options(command, request->conv);
  drop_defaults(command, {"--batch", "--in-channels", "--out-channels", "--input", "--filter"});
  add_tuning_options(command, *request);
}

inline void add_attention_tuning(Commands& commands, CLI::App* tune) {
  const auto request = std::make_shared<tuning::Request>();
  request->operation = "attention";
  CLI::App* command = commands.add_operation(tune, "attention", "Only attention", [request] {
    const AttentionRequest& given = request->attention;
    expect_files_or_sizes(
        *request,
        {given.queries.has_value(), given.heads.has_value(), given.cache.k_dim.has_value()},
        "--queries, --heads and --head-dim");
    return tuning::tune(*request);
  });
  add_attention_problem_options(command, request->attention);
  drop_defaults(command, {"--queries", "--heads", "--head-dim"});
  add_tuning_options(command, *request);
}

inline void add_tune_command(Commands& commands) {
  const auto request = std::make_shared<tuning::Request>();
  const auto body = [request] {
    std::vector<std::string>& files = request->files;
    // As `bench` and `explain` are written.
    if (!files.empty() && files.front() == "gemm") {
      request->operation = files.front();
      files.erase(files.begin());
    }
    const BenchRequest& gemm = request->gemm;
    expect_files_or_sizes(*request, {gemm.m.has_value(), gemm.n.has_value(), gemm.k.has_value()},
                          "-m, -n and -k");
    return tuning::tune(*request);
  };
  CLI::App* command =
      commands.add("tune", "Time the kernels for some problems, and record the fastest", body);
  add_gemm_problem_options(command, request->gemm);
  drop_defaults(command, {"-m", "-n", "-k"});
  add_tuning_options(command, *request);
  add_conv_tuning(commands, command);
  add_attention_tuning(commands, command);
}

}  // namespace andesite::detail::cli
