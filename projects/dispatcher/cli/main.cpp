// The `andesite` command: its arguments, its output and its exit status. See docs/commands.md.
#include <CLI/CLI.hpp>

#include <charconv>
#include <functional>
#include <iostream>

#include "andesite/precompiled/problem.hpp"
#include "commands.hpp"

namespace {

using namespace andesite::detail::cli;

constexpr int exit_failure = 1;
constexpr int exit_usage = 2;

// CLI11 alone would read 010 as eight, and clamp a number that is too large.
CLI::Validator whole_number(std::int64_t least, std::int64_t most) {
  const auto check = [=](std::string& text) -> std::string {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || value < least || value > most) {
      return "'" + text + "' is not a whole number from " + std::to_string(least) + " to " +
             std::to_string(most);
    }
    text = std::to_string(value);
    return "";
  };
  return {check, ""};
}

// CLI11 alone would take an empty value for an absent one.
CLI::Option* add_text(CLI::App* command, const char* name, std::optional<std::string>& value,
                      const char* help) {
  return command->add_option_function<std::string>(
      name, [&value](const std::string& text) { value = text; }, help);
}

constexpr std::string_view matrix_group = "Options of gemm and quantize";
constexpr std::string_view gemm_group = "Options of gemm";
constexpr std::string_view quantize_group = "Options of quantize";
constexpr std::string_view primitive_group = "Options of the primitives";

void add_gemm_options(CLI::App* command, BenchRequest& request) {
  const CLI::Validator many = whole_number(1, 1 << 16);
  const CLI::IsMember scales({"none", "tensor", "line", "block"});
  command->option_defaults()->group(std::string(gemm_group));
  add_text(command, "--b-dtype", request.b_type, "Type of B, to mix fp8 types [--dtype]");
  command->add_option("--a-scale", request.a_scale, "What a factor of A covers [none]")
      ->check(scales);
  command->add_option("--b-scale", request.b_scale, "What a factor of B covers [none]")
      ->check(scales);
  command->add_option("--epilogue", request.epilogue, "Operations, joined by commas")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(epilogue_names()));
  command->add_option("--groups", request.groups, "Groups that share the rows, each with its own B")
      ->transform(many)
      ->excludes("--batch");
  command->add_flag("--ragged", request.ragged, "Make the groups uneven, and some empty")
      ->needs("--groups");
  command->add_option("--array", request.array, "Unrelated problems, whose rows rise evenly to -m")
      ->transform(many)
      ->excludes("--groups");
  command->add_option("--split-k", request.split_k, "Parts of each tile's K [the plan chooses]")
      ->transform(many);
  command->add_flag("--stream-k", request.stream_k, "Deal the last tiles' steps evenly");
  command->add_flag("--batch-invariant", request.batch_invariant, "Keep a row's bits free of M");
  command->add_flag("--fast-accumulation", request.fast_accumulation,
                    "Let fp8 sums stay in the matrix unit");
  command->add_flag("--allow-tf32", request.allow_tf32, "Let f32 inputs be cut to tf32");
  command->add_flag("--unaligned", request.unaligned, "Start A and B one element off alignment");
}

void add_bench_options(CLI::App* command, BenchRequest& request) {
  namespace precompiled = andesite::detail::precompiled;
  std::vector<std::string> operations{"gemm", "quantize"};
  for (const auto& traits : precompiled::algorithms()) operations.emplace_back(traits.name);
  const std::vector<std::string> operators(precompiled::operator_names.begin() + 1,
                                           precompiled::operator_names.end());
  const CLI::Validator size = whole_number(1, std::int64_t{1} << 40);

  command->add_option("operation", request.operation, "What to time [gemm]")
      ->check(CLI::IsMember(operations));
  add_text(command, "--dtype", request.type,
           "Type of A and B, or of the input [bf16]; or of the keys, or else the values [i32]");
  add_text(command, "--out-dtype", request.out_type,
           "Type of C, the output, or a sum or product [one that suits --dtype]");
  command
      ->add_option("-k,--k", request.k,
                   "Length of gemm's sums [4096; 256 when simulated]; top_k's k [100]")
      ->transform(size);
  add_text(command, "--kernel", request.kernel, "Use this kernel instead of selecting one");
  command->add_option("--repeats", request.repeats, "Timed launches [25; 1 when simulated]")
      ->transform(whole_number(1, 1'000'000));

  command->option_defaults()->group(std::string(matrix_group));
  command->add_option("-m,--m", request.m, "Rows of the result [4096; 256 when simulated]")
      ->transform(size);
  command->add_option("-n,--n", request.n, "Columns of the result [the same]")->transform(size);
  command->add_option("--batch", request.batch, "Matrices in the batch [1]")->transform(size);
  add_text(command, "--layout", request.layout,
           "Row- or column-major, for A, B and C [rcr], or the input and output [rr]");

  add_gemm_options(command, request);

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
}

bool is_foreign(const CLI::Option& option, const std::string& operation) {
  const bool is_primitive = operation != "gemm" && operation != "quantize";
  const std::string& group = option.get_group();
  if (group == matrix_group) return is_primitive;
  if (group == gemm_group) return operation != "gemm";
  if (group == quantize_group) return operation != "quantize";
  if (group == primitive_group) return !is_primitive;
  return operation == "quantize" && option.get_name() == "--k";
}

// What depends on the operation, which CLI11 knows only once all is parsed.
void check_bench_options(const CLI::App* command, const BenchRequest& request) {
  for (const CLI::Option* option : command->get_options()) {
    if (option->count() != 0 && is_foreign(*option, request.operation)) {
      throw CLI::ValidationError(option->get_name() + " is not an option of " + request.operation);
    }
  }
  const bool is_gemm = request.operation == "gemm";
  if (const auto& layout = request.layout;
      layout && (layout->size() != (is_gemm ? 3 : 2) ||
                 layout->find_first_not_of("rc") != std::string::npos)) {
    throw CLI::ValidationError(
        "--layout",
        "'" + *layout + "' is not " + (is_gemm ? "three" : "two") + " letters, each r or c");
  }
}

int finish(const Report& report, bool json) {
  Complaint error = std::visit([](const auto& each) { return each.error; }, report);
  if (!(std::cout << (json ? to_json(report) : to_text(report)) << std::flush)) {
    error = "cannot write to standard output";
  }
  if (error) std::cerr << "andesite: " << *error << '\n';
  return error ? exit_failure : 0;
}

}  // namespace

int main(int argc, char** argv) {
  bool json = false;
  int device = 0;
  std::string name;
  std::optional<std::string> target;
  BenchRequest request;
  std::function<Report()> run;

  CLI::App app("Inspects, verifies and times Andesite's GPU kernels.", "andesite");
  app.set_version_flag("--version", std::string("andesite ") + andesite_version());
  app.add_flag("--json", json, "Print the report as JSON");
  app.require_subcommand(0, 1);
  const auto add_command = [&](const char* command, const char* help,
                               std::function<Report()> body) {
    CLI::App* added = app.add_subcommand(command, help);
    added->add_flag("--json", json, "Print the report as JSON");
    return added->callback([&run, chosen = std::move(body)] { run = chosen; });
  };

  add_command("info", "Show the installed packs, the GPUs, and whether they fit", info);
  CLI::App* verify_command =
      add_command("verify", "Check every kernel of the GPU's pack against a host reference",
                  [&] { return verify(device); });
  CLI::App* list_command =
      add_command("list", "List the kernels of a pack", [&] { return list(target, device); });
  CLI::App* describe_command = add_command("describe", "Explain a kernel's name; needs no GPU",
                                           [&] { return describe(name, target); });
  CLI::App* bench_command = add_command("bench", "Check one operation, then time it",
                                        [&] { return bench(request, device); });

  for (CLI::App* command : {verify_command, list_command, bench_command}) {
    command->add_option("--device", device, "The GPU's number in `andesite info` [0]")
        ->transform(whole_number(0, 1 << 16));
  }
  add_text(list_command, "--target", target, "Use the pack for this target; needs no GPU");
  list_command->get_option("--target")->excludes("--device");
  describe_command->add_option("name", name, "As `andesite list` prints it")->required();
  add_text(describe_command, "--target", target, "Check the kernel against this target's rules");
  add_bench_options(bench_command, request);

  try {
    app.parse(argc, argv);
    check_bench_options(bench_command, request);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : exit_usage;
  }
  if (!run) {
    std::cerr << app.help();
    return exit_usage;
  }

  try {
    return finish(run(), json);
  } catch (const std::bad_alloc&) {
    return finish(Failure{"the host is out of memory"}, json);
  } catch (const std::exception& error) {
    return finish(Failure{error.what()}, json);
  }
}
