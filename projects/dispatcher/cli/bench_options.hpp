// The options of `andesite bench`.
#pragma once

#include <memory>
#include <utility>

#include "andesite/precompiled/problem.hpp"
#include "attention_options.hpp"
#include "conv_options.hpp"
#include "problem_options.hpp"

namespace andesite::detail::cli {

inline constexpr std::string_view matrix_group = "Options of gemm and quantize";
inline constexpr std::string_view gemm_group = "Options of gemm";
inline constexpr std::string_view quantize_group = "Options of quantize";
inline constexpr std::string_view primitive_group = "Options of the primitives";

inline void add_bench_settings(CLI::App* command, BenchSettings& settings) {
  add_device_option(command, settings.device);
  add_plan_options(command, settings.plan);
  command->add_option("--repeats", settings.repeats, "Timed launches [25; 1 when simulated]")
      ->transform(whole_number(1, 1'000'000));
}

inline void add_bench_options(CLI::App* command, BenchRequest& request, BenchSettings& settings) {
  namespace precompiled = andesite::detail::precompiled;
  std::vector<std::string> operations{"gemm", "quantize"};
  for (const auto& traits : precompiled::algorithms()) operations.emplace_back(traits.name);
  const std::vector<std::string> operators(precompiled::operator_names.begin() + 1,
                                           precompiled::operator_names.end());
  const CLI::Validator size = problem_size();

  command->add_option("operation", request.operation, "What to time [gemm], or a subcommand")
      ->check(CLI::IsMember(operations));
  add_text(command, "--dtype", request.type,
           "Type of A and B, or of the input [bf16]; or of the keys, or else the values [i32]");
  add_text(command, "--out-dtype", request.out_type,
           "Type of C, the output, or a sum or product [one that suits --dtype]");
  command
      ->add_option("-k,--k", request.k,
                   "Length of gemm's sums [4096; 256 when simulated]; top_k's k [100]")
      ->transform(size);
  add_bench_settings(command, settings);

  command->option_defaults()->group(std::string(matrix_group));
  command->add_option("-m,--m", request.m, "Rows of the result [4096; 256 when simulated]")
      ->transform(size);
  command->add_option("-n,--n", request.n, "Columns of the result [the same]")->transform(size);
  command->add_option("--batch", request.batch, "Matrices in the batch [1]")->transform(size);
  add_text(command, "--layout", request.layout,
           "Row- or column-major, for A, B and C [rcr], or the input and output [rr]");

  command->option_defaults()->group(std::string(gemm_group));
  add_gemm_features(command, request);
  command->add_flag("--ragged", request.ragged, "Make the groups uneven, and some empty")
      ->needs("--groups");
  command->add_option("--array", request.array, "Unrelated problems, whose rows rise evenly to -m")
      ->transform(whole_number(1, 1 << 16))
      ->excludes("--groups");
  add_split_options(command, settings.plan);

  command->option_defaults()->group(std::string(quantize_group));
  command->add_option("--scale", request.scale, "What a factor covers [row]")
      ->check(CLI::IsMember({"row", "1x128", "128x128"}));

  command->option_defaults()->group(std::string(primitive_group));
  command->add_option("--count", request.count, "Items [2^24; 2^14 when simulated]")
      ->transform(size);
  add_text(command, "--op", request.op, "The operator [sum; max for arg_reduce]")
      ->check(CLI::IsMember(operators));
  add_text(command, "--value-dtype", request.value_type,
           "Type of the values beside keys [none, or else --dtype]");
  command->add_option("--segments", request.segments, "Segments [one for 4096 items]")
      ->transform(size);
  command->add_option("--other-count", request.other_count, "Other keys [--count; 257 edges]")
      ->transform(size);
  command->add_flag("--descending", request.descending, "Order the keys from the largest down");
  command->option_defaults()->group("Options");  // which a subcommand inherits
}

inline bool is_foreign(const CLI::Option& option, const std::string& operation) {
  const bool is_primitive = operation != "gemm" && operation != "quantize";
  const std::string& group = option.get_group();
  if (group == matrix_group) return is_primitive;
  if (group == gemm_group) return operation != "gemm";
  if (group == quantize_group) return operation != "quantize";
  if (group == primitive_group) return !is_primitive;
  return operation == "quantize" && option.get_name() == "--k";
}

// What depends on the operation, which CLI11 knows only once all is parsed.
inline void check_bench_options(const CLI::App* command, const BenchRequest& request) {
  for (const CLI::Option* option : command->get_options()) {
    if (option->count() != 0 && is_foreign(*option, request.operation)) {
      throw CLI::ValidationError(option->get_name() + " is not an option of " + request.operation);
    }
  }
  if (!request.layout) return;
  const std::string complaint =
      layout_complaint(*request.layout, request.operation == "gemm" ? 3 : 2);
  if (!complaint.empty()) throw CLI::ValidationError("--layout", complaint);
}

template <class Request>
void add_timed(Commands& commands, CLI::App* command, const char* name, const char* help,
               void (*add_problem_options)(CLI::App*, Request&), bool splits = true) {
  const auto given = std::make_shared<std::pair<Request, BenchSettings>>();
  CLI::App* operation = commands.add_operation(
      command, name, help, [given] { return bench(given->first, given->second); });
  operation->footer("When simulated, the default sizes are smaller.");
  add_problem_options(operation, given->first);
  add_bench_settings(operation, given->second);
  if (splits) add_split_options(operation, given->second.plan);
}

inline void add_bench_command(Commands& commands) {
  struct Arguments {
    BenchRequest request;
    BenchSettings settings;
    CLI::App* command = nullptr;
  };
  const auto given = std::make_shared<Arguments>();
  given->command = commands.add("bench", "Check one operation, then time it", [given] {
    check_bench_options(given->command, given->request);
    return bench(given->request, given->settings);
  });
  add_bench_options(given->command, given->request, given->settings);

  add_timed(commands, given->command, "conv", "Time a convolution", add_conv_problem_options);
  add_timed(commands, given->command, "attention", "Time paged attention",
            add_attention_problem_options);
  add_timed(commands, given->command, "append_kv", "Time writing into a paged cache",
            add_append_kv_problem_options, /*splits=*/false);
}

}  // namespace andesite::detail::cli
