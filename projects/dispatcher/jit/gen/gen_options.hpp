// The options of `andesite gen`.
#pragma once

#include <memory>

#include "gen.hpp"
#include "options.hpp"

namespace andesite::detail::cli {

inline void add_gen_command(Commands& commands) {
  const auto request = std::make_shared<gen::Request>();
  const CLI::Validator path(
      [](const std::string& text) { return text.empty() || text == "-" ? "give a path" : ""; }, "");

  CLI::App* command =
      commands.add("gen", "Check chosen kernels, and write their source or a pack of them",
                   [request] { return gen::generate(*request); });
  command
      ->add_option("specs", request->specs,
                   "Kernels' names, and JSON files: ours, `list`'s or Composable Kernel's")
      ->required();
  add_device_option(command, request->device);
  add_text(command, "--target", request->target, "Use this target; needs no GPU [the GPU's pack's]")
      ->excludes("--device");
  add_text(command, "--source", request->source, "Write the source to this file")->check(path);
  add_text(command, "--pack", request->pack,
           "Compile a pack into this folder, for ANDESITE_PACK_PATH")
      ->check(path)
      ->excludes("--source");
  command->add_flag("--force", request->force, "Replace the file, or the folder's pack");
  command->add_option("-j,--jobs", request->jobs, "Compilers at once [one for each processor]")
      ->transform(whole_number(1, 1024));
}

}  // namespace andesite::detail::cli
