// andesite-sim: becomes a program, with the stand-in HIP runtime loaded into it.
#include <CLI/CLI.hpp>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <iostream>

#include "hip/settings.hpp"
#include "statistics/file.hpp"

namespace {

namespace fs = std::filesystem;

// The statuses of env(1), which programs are unlikely to use for themselves.
constexpr int own_failure = 125;
constexpr int cannot_run = 126;
constexpr int not_found = 127;

/// Both parts may be empty.
std::string join(const std::string& first, const std::string& second) {
  return first.empty() || second.empty() ? first + second : first + ":" + second;
}

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// LD_PRELOAD splits at spaces, so it gets a bare name, which LD_LIBRARY_PATH then resolves. That
// path also leads dlopen and the program's own dependencies to the library's other names.
void preload_stand_in() {
  const fs::path folder =
      (fs::read_symlink("/proc/self/exe").parent_path() / ANDESITE_SIM_FOLDER).lexically_normal();
  if (!fs::exists(folder / ANDESITE_SIM_LIBRARY)) {
    throw std::runtime_error("the stand-in HIP runtime is missing: there is no " +
                             (folder / ANDESITE_SIM_LIBRARY).string());
  }
  if (folder.string().find_first_of(":;") != std::string::npos) {
    throw std::runtime_error("the dynamic loader cannot search " + folder.string() +
                             ", which has a colon or a semicolon; move the installation");
  }
  setenv("LD_LIBRARY_PATH", join(folder.string(), variable("LD_LIBRARY_PATH")).c_str(), 1);
  setenv("LD_PRELOAD", join(variable("LD_PRELOAD"), ANDESITE_SIM_LIBRARY).c_str(), 1);
  // AddressSanitizer wants to be loaded first, but the stand-in replaces none of its functions.
  setenv("ASAN_OPTIONS", join("verify_asan_link_order=0", variable("ASAN_OPTIONS")).c_str(), 1);
}

int fail(int status, const std::string& message) {
  std::cerr << "andesite-sim: " << message << '\n';
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  andesite::detail::sim::SettingsText settings;
  CLI::App app(
      "Runs a program with a stand-in HIP runtime that executes AMD code objects on the CPU.",
      "andesite-sim");
  app.footer("Usage in full: andesite-sim --target ID [OPTIONS] -- PROGRAM [ARGUMENTS]");
  app.set_version_flag("--version", ANDESITE_SIM_VERSION);
  app.add_option("--target", settings.target,
                 "The GPU, such as gfx942 or gfx90a:xnack+, or several with commas between")
      ->required()
      ->type_name("ID");
  app.add_option("--check", settings.check, "Stop at races, missing waits and unwritten LDS")
      ->type_name("races|none")
      ->capture_default_str();
  app.add_option("--known-race", "Goes on past such reports where they name PLACE; may be repeated")
      ->type_name("'REPORT: PLACE'")
      ->take_all()
      ->each([&](const std::string& race) { settings.known_races += race + '\n'; });
  app.add_option("--threads", settings.threads,
                 "Host threads for a launch; one for each CPU by default")
      ->type_name("N");
  app.add_option("--devices", settings.devices, "How many GPUs there are of each target")
      ->type_name("N")
      ->capture_default_str();
  app.add_option("--hip-version", settings.hip_version,
                 "The HIP release to behave as; auto is the one that the program links")
      ->type_name("X.Y|auto")
      ->capture_default_str();
  app.add_option("--bounds-check", settings.bounds_check,
                 "Whether memory is checked to the byte, or as leniently as on a card")
      ->type_name("on|off")
      ->capture_default_str();
  app.add_option("--compute-units", settings.compute_units,
                 "How many compute units each GPU reports")
      ->type_name("N")
      ->capture_default_str();
  app.add_option("--resident-workgroups", settings.resident_workgroups,
                 "How many workgroups can run at once; auto is two for each compute unit")
      ->type_name("N|auto")
      ->capture_default_str();
  app.add_option("--shuffle", settings.shuffle,
                 "Runs workgroups and waves in a seeded, random order, on one thread")
      ->type_name("SEED|off")
      ->capture_default_str();
  app.add_option("--instruction-limit", settings.instruction_limit,
                 "Stops a workgroup that has not ended after so many wave instructions")
      ->type_name("N|off")
      ->capture_default_str();
  app.add_option("--cross-4gb", settings.cross_4gb,
                 "Places each allocation with a multiple of 4 GB at this offset into it")
      ->type_name("OFFSET|middle|off")
      ->capture_default_str();
  app.add_option("--stats", settings.stats, "Where to write each kernel's statistics, as JSON")
      ->type_name("FILE");

  // The parser never sees the program's own arguments, so it cannot reinterpret them.
  int options = 1;
  while (options < argc && std::strcmp(argv[options], "--") != 0) ++options;
  const std::string usage = "\nUsage: andesite-sim --target ID [OPTIONS] -- PROGRAM [ARGUMENTS]";
  try {
    app.parse(options, argv);
    static_cast<void>(settings.parse());
    if (options + 1 >= argc) return fail(own_failure, "there is no program to run" + usage);
    preload_stand_in();
    if (app.count("--stats") != 0) {
      settings.stats = andesite::detail::sim::statistics::start_file(settings.stats);
    }
    settings.to_environment();
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    return fail(own_failure, error.what() + usage);
  } catch (const std::exception& error) {
    return fail(own_failure, error.what());
  }
  char** const command = argv + options + 1;
  execvp(command[0], command);
  const int error = errno;
  return fail(error == ENOENT ? not_found : cannot_run,
              std::string("cannot run ") + command[0] + ": " + std::strerror(error));
}
