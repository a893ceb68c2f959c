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

#include "reports.hpp"

namespace andesite::detail::cli {

class Commands {
 public:
  explicit Commands(CLI::App& app) : app_(app) { add_json_flag(app); }

  // `body` runs once all is parsed. It throws CLI::ValidationError for options that do not fit.
  CLI::App* add(const char* name, const char* help, std::function<Report()> body) {
    CLI::App* command = app_.add_subcommand(name, help);
    add_json_flag(*command);
    return command->callback([this, chosen = std::move(body)] { chosen_ = chosen; });
  }

  // Empty if the arguments name no command.
  [[nodiscard]] const std::function<Report()>& chosen() const { return chosen_; }
  [[nodiscard]] bool wants_json() const { return json_; }

 private:
  void add_json_flag(CLI::App& app) { app.add_flag("--json", json_, "Print the report as JSON"); }

  CLI::App& app_;
  std::function<Report()> chosen_;
  bool json_ = false;
};

// CLI11 alone would read 010 as eight, and clamp a number that is too large.
inline CLI::Validator whole_number(std::int64_t least, std::int64_t most) {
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
inline CLI::Option* add_text(CLI::App* command, const char* name, std::optional<std::string>& value,
                             const char* help) {
  return command->add_option_function<std::string>(
      name, [&value](const std::string& text) { value = text; }, help);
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
