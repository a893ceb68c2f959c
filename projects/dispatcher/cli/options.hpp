// What a command declares its options with. Only main.cpp includes this, and the headers that hold
// each command's options, because CLI11 is slow to compile.
#pragma once

#include <CLI/CLI.hpp>

#include <charconv>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "andesite/targets/error.hpp"
#include "reports.hpp"
#include "words.hpp"

namespace andesite::detail::cli {

class Commands {
 public:
  explicit Commands(CLI::App& app) : app_(app) { add_json_flag(app); }

  // `body` runs once all is parsed. It throws CLI::ValidationError for options that do not fit.
  CLI::App* add(const char* name, const char* help, std::function<Report()> body) {
    return add_to(app_, name, help, std::move(body));
  }

  // An operation with options of its own, as in `andesite bench conv`. They follow its name.
  CLI::App* add_operation(CLI::App* command, const char* name, const char* help,
                          std::function<Report()> body) {
    return add_to(*command, name, help, [=, own = std::move(body)] {
      for (const CLI::Option* option : command->get_options()) {
        if (option->count() == 0 || option->get_name() == "--json") continue;
        throw CLI::ValidationError(std::string(name) + " must come straight after " +
                                   command->get_name() + ", and its options after it");
      }
      return own();
    });
  }

  // Empty if the arguments name no command.
  [[nodiscard]] const std::function<Report()>& chosen() const { return chosen_; }
  [[nodiscard]] bool wants_json() const { return json_; }

 private:
  // CLI11 calls back an operation before its command.
  CLI::App* add_to(CLI::App& parent, const char* name, const char* help,
                   std::function<Report()> body) {
    CLI::App* command = parent.add_subcommand(name, help);
    add_json_flag(*command);
    return command->callback([this, chosen = std::move(body)] {
      if (!chosen_) chosen_ = chosen;
    });
  }

  void add_json_flag(CLI::App& app) { app.add_flag("--json", json_, "Print the report as JSON"); }

  CLI::App& app_;
  std::function<Report()> chosen_;
  bool json_ = false;
};

// CLI11 alone would read 010 as eight, and clamp a number that is too large.
inline CLI::Validator whole_number(std::int64_t least, std::int64_t most) {
  const auto check = [=](std::string& text) -> std::string {
    const std::optional<std::int64_t> value = number_in(text, least, most);
    if (!value) {
      return "'" + text + "' is not a whole number from " + std::to_string(least) + " to " +
             std::to_string(most);
    }
    text = std::to_string(*value);
    return "";
  };
  return {check, ""};
}

// CLI11 alone would take an empty value for an absent one.
inline CLI::Option* add_text(CLI::App* command, const char* name, std::optional<std::string>& value,
                             const char* help) {
  return command->add_option_function<std::string>(
      name, [&value](const std::string& text) { value = text; }, help);
}

// Passes the texts for which `parse` throws no Error.
CLI::Validator read_by(auto parse) {
  const auto check = [=](const std::string& text) -> std::string {
    try {
      static_cast<void>(parse(text));
      return "";
    } catch (const Error& error) {
      return error.what();
    }
  };
  return {check, ""};
}

inline CLI::Validator some_path() {
  return {[](const std::string& text) { return text.empty() ? "the path is empty" : ""; }, ""};
}

inline void add_epilogue_option(CLI::App* command, std::vector<std::string>& names,
                                const std::vector<std::string>& choices) {
  command->add_option("--epilogue", names, "Operations, joined by commas")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(choices));
}

// Bytes, or a whole number of KiB, MiB or GiB.
inline CLI::Validator byte_count() {
  const auto check = [](std::string& text) -> std::string {
    std::uint64_t count = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    const std::string_view unit = std::string_view(text).substr(end - text.data());
    for (const auto& [name, shift] : {std::pair{"", 0}, {"KiB", 10}, {"MiB", 20}, {"GiB", 30}}) {
      if (error != std::errc() || unit != name || count > UINT64_MAX >> shift) continue;
      text = std::to_string(count << shift);
      return "";
    }
    return "'" + text + "' is not a number of bytes, such as 0, 65536, 512KiB, 32MiB or 1GiB";
  };
  return {check, ""};
}

inline CLI::Option* add_device_option(CLI::App* command, int& device) {
  return command->add_option("--device", device, "The GPU's number in `andesite info` [0]")
      ->transform(whole_number(0, 1 << 16));
}

}  // namespace andesite::detail::cli
