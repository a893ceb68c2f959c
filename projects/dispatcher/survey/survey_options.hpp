// The options of `andesite survey`.
#pragma once

#include <memory>

#include "options.hpp"
#include "survey.hpp"

namespace andesite::detail::cli {

inline void add_survey_command(Commands& commands) {
  const auto request = std::make_shared<survey::Request>();
  CLI::App* command =
      commands.add("survey", "Verify, time beside hipBLASLt, tune, and write a file to send back",
                   [request] { return survey::survey(*request); });
  command->add_option("--out", request->out, "The file to write [" + request->out + "]")
      ->check(some_path());
  add_device_option(command, request->device);
  command->add_option("--steps", request->steps, "Only these, joined by commas [all]")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(survey::Request().steps));
  add_text(command, "--peer", request->peer,
           "The file of hipBLASLt (on Hopper, cuBLASLt), or none [it is looked for]")
      ->check(some_path());
  command->add_option("--time-limit", request->time_limit, "Seconds for one kernel or case [600]")
      ->transform(whole_number(1, 1'000'000));
}

}  // namespace andesite::detail::cli
