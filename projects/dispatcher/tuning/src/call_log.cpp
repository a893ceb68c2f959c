#include "andesite/tuning/call_log.hpp"

#include "fields.hpp"

namespace andesite::detail::tuning {
namespace {

constexpr std::string_view format = "andesite-calls";
constexpr int version = 1;

}  // namespace

std::string log_line(std::string_view operation, const files::JsonObject& problem) {
  files::JsonObject line;
  line.add("format", format).add("version", version).add("operation", operation);
  return line.add("problem", problem).dump() + "\n";
}

std::optional<AnyProblem> read_log_line(const files::JsonValue& line) {
  check_format(line, format, "a call log", version);
  std::optional<AnyProblem> problem;
  with_form_of(line, [&](const auto& form) { problem = form.read_call(line.at("problem")); });
  return problem;
}

}  // namespace andesite::detail::tuning
