// The options that describe a GEMM and its plan, which several commands share.
#pragma once

#include "commands.hpp"
#include "options.hpp"

namespace andesite::detail::cli {

inline CLI::Validator problem_size() { return whole_number(1, std::int64_t{1} << 40); }

// What no other operation has.
inline void add_gemm_features(CLI::App* command, BenchRequest& request) {
  const CLI::IsMember scales({"none", "tensor", "line", "block"});
  add_text(command, "--b-dtype", request.b_type, "Type of B, to mix fp8 types [--dtype]");
  command->add_option("--a-scale", request.a_scale, "What a factor of A covers [none]")
      ->check(scales);
  command->add_option("--b-scale", request.b_scale, "What a factor of B covers [none]")
      ->check(scales);
  add_epilogue_option(command, request.epilogue, epilogue_names());
  command->add_option("--groups", request.groups, "Groups that share the rows, each with its own B")
      ->transform(whole_number(1, 1 << 16))
      ->excludes("--batch");
  command->add_flag("--batch-invariant", request.batch_invariant, "Keep a row's bits free of M");
  command->add_flag("--fast-accumulation", request.fast_accumulation,
                    "Let fp8 sums stay in the matrix unit");
  command->add_flag("--allow-tf32", request.allow_tf32, "Let f32 inputs be cut to tf32");
  command->add_flag("--unaligned", request.unaligned, "Start A and B one element off alignment");
}

// Empty if `layout` is a letter r or c for each matrix.
inline std::string layout_complaint(const std::string& layout, std::size_t matrices) {
  if (layout.size() == matrices && layout.find_first_not_of("rc") == std::string::npos) return "";
  return "'" + layout + "' is not " + (matrices == 3 ? "three" : "two") + " letters, each r or c";
}

// All of one GEMM, for a command that knows no other operation.
inline void add_gemm_problem_options(CLI::App* command, BenchRequest& request) {
  command->add_option("-m,--m", request.m, "Rows of A and C [4096]")->transform(problem_size());
  command->add_option("-n,--n", request.n, "Columns of B and C [4096]")->transform(problem_size());
  command->add_option("-k,--k", request.k, "Length of the sums [4096]")->transform(problem_size());
  command->add_option("--batch", request.batch, "Matrices in the batch [1]")
      ->transform(problem_size());
  add_text(command, "--dtype", request.type, "Type of A and B [bf16]");
  add_text(command, "--out-dtype", request.out_type, "Type of C [one that suits --dtype]");
  add_text(command, "--layout", request.layout, "Row- or column-major, for A, B and C [rcr]")
      ->check([](const std::string& layout) { return layout_complaint(layout, 3); });
  add_gemm_features(command, request);
}

inline void add_plan_options(CLI::App* command, PlanOptions& options) {
  add_text(command, "--kernel", options.kernel, "Use this kernel instead of selecting one");
  command
      ->add_option("--max-workspace", options.max_workspace_bytes,
                   "The most workspace, in bytes or as 32MiB [no limit]")
      ->transform(byte_count());
}

inline void add_split_options(CLI::App* command, PlanOptions& options) {
  command->add_option("--split-k", options.split_k, "Parts of each tile's K [the plan chooses]")
      ->transform(whole_number(1, 1 << 16));
  command->add_flag("--stream-k", options.stream_k, "Deal the last tiles' steps evenly");
}

}  // namespace andesite::detail::cli
