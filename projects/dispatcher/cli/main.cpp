// The `andesite` command: its arguments, its output and its exit status. See docs/commands.md.
#include <iostream>
#include <memory>

#include "bench_options.hpp"
#include "commands.hpp"
#include "explain_options.hpp"
#include "gen_options.hpp"
#include "options.hpp"
#include "survey_options.hpp"
#include "tune_options.hpp"

namespace {

using namespace andesite::detail::cli;

constexpr int exit_failure = 1;
constexpr int exit_usage = 2;

void add_pack_commands(Commands& commands) {
  struct Arguments {
    int device = 0;
    std::string name;
    std::optional<std::string> target;
  };
  const auto given = std::make_shared<Arguments>();

  commands.add("info", "Show the installed packs, the GPUs, and whether they fit", info);

  CLI::App* command =
      commands.add("verify", "Check every kernel of the GPU's pack against a host reference",
                   [given] { return verify(given->device); });
  add_device_option(command, given->device);

  command = commands.add("list", "List the kernels of a pack",
                         [given] { return list(given->target, given->device); });
  add_device_option(command, given->device);
  add_text(command, "--target", given->target, "Use the pack for this target; needs no GPU")
      ->excludes("--device");

  command = commands.add("describe", "Explain a kernel's name; needs no GPU",
                         [given] { return describe(given->name, given->target); });
  command->add_option("name", given->name, "As `andesite list` prints it")->required();
  add_text(command, "--target", given->target, "Check the kernel against this target's rules");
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
  CLI::App app("Inspects, verifies, times, tunes and compiles Andesite's GPU kernels.", "andesite");
  app.set_version_flag("--version", std::string("andesite ") + andesite_version());
  app.require_subcommand(0, 1);
  Commands commands(app);
  add_pack_commands(commands);
  add_explain_command(commands);
  add_bench_command(commands);
  add_tune_command(commands);
  add_gen_command(commands);
  add_survey_command(commands);

  try {
    app.parse(argc, argv);
    if (commands.chosen()) return finish(commands.chosen()(), commands.wants_json());
    std::cerr << app.help();
    return exit_usage;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : exit_usage;
  } catch (const std::bad_alloc&) {
    return finish(Failure{"the host is out of memory"}, commands.wants_json());
  } catch (const std::exception& error) {
    return finish(Failure{error.what()}, commands.wants_json());
  }
}
