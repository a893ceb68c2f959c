// The options of `andesite tune`.
#pragma once

#include <memory>

#include "problem_options.hpp"
#include "tune.hpp"

namespace andesite::detail::cli {

inline void add_tune_command(Commands& commands) {
  const auto request = std::make_shared<tuning::Request>();
  const auto body = [request] {
    std::vector<std::string>& files = request->files;
    // As `bench` and `explain` are written.
    if (!files.empty() && files.front() == "gemm") files.erase(files.begin());
    const BenchRequest& gemm = request->gemm;
    if (files.empty() ? !gemm.m || !gemm.n || !gemm.k : gemm.m || gemm.n || gemm.k) {
      throw CLI::ValidationError("tune takes either files of shapes, or all of -m, -n and -k");
    }
    return tuning::tune(*request);
  };
  const CLI::Validator path(
      [](const std::string& text) { return text.empty() ? "the path is empty" : ""; }, "");

  CLI::App* command =
      commands.add("tune", "Time the kernels for some GEMMs, and record the fastest", body);
  command->add_option("files", request->files, "CSV files of shapes, or call logs")->check(path);
  add_device_option(command, request->device);
  add_text(command, "--record", request->record,
           "The file of winners, or none [the one that the library reads]")
      ->check(path);
  command->add_flag("--retune", request->retune, "Also time the shapes that the record has");
  command->add_flag("--dry-run", request->dry_run, "Only list the shapes; needs no GPU");
  command->add_option("--kernel", request->kernels, "Try this kernel too, compiling it if need be")
      ->allow_extra_args(false);
  command
      ->add_option("--max-workspace", request->gemm.plan.max_workspace_bytes,
                   "The most workspace, in bytes or as 32MiB [no limit]")
      ->transform(byte_count());
  add_gemm_problem_options(command, request->gemm);
  command->get_option("-m")->description("Rows of A and C, in place of a file");
  command->get_option("-n")->description("Columns of B and C");
  command->get_option("-k")->description("Length of the sums");
}

}  // namespace andesite::detail::cli
