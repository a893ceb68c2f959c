#include "findings.hpp"

#include <algorithm>
#include <map>

namespace andesite::detail::gen {
namespace {

using files::JsonObject;

std::string counted(std::size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

// A sweep can break one rule thousands of times.
std::string refusals_text(const std::vector<Wish>& refused) {
  constexpr std::size_t most_shown = 20;
  std::map<std::string, std::vector<const Wish*>> by_rule;
  for (const Wish& wish : refused) {
    const jit::BrokenRule rule = wish.refusal.value_or(jit::BrokenRule{});
    by_rule[std::string(rule.name) + ": " + rule.reason].push_back(&wish);
  }
  std::string text;
  for (const auto& [rule, wishes] : by_rule) {
    text += "Refused by " + rule + "\n";
    for (const Wish* wish : std::span(wishes).first(std::min(wishes.size(), most_shown))) {
      text += "  " + (wish->place.empty() ? "" : wish->place + ": ") + wish->asked + "\n";
    }
    if (wishes.size() > most_shown) {
      text += "  and " + std::to_string(wishes.size() - most_shown) + " more; --json lists them\n";
    }
  }
  return text;
}

std::string text_of(const Findings& findings) {
  std::string text;
  for (const Findings::Kernel& kernel : findings.kernels) {
    text += kernel.name + "\n";
    if (kernel.code != kernel.name) text += "  has the code of " + kernel.code + "\n";
  }
  text += refusals_text(findings.refused);
  for (const std::string& note : findings.notes) text += "Note: " + note + "\n";
  text += counted(findings.kernels.size(), "kernel") + " for " + to_string(findings.target) + ", " +
          std::to_string(findings.refused.size()) + " refused. ";
  return text + (findings.output ? "Wrote " + *findings.output : "Nothing was written.") + "\n";
}

std::optional<std::string> or_null(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

JsonObject kernel_json(const Findings::Kernel& kernel) {
  std::optional<JsonObject> resources;
  if (kernel.resources) {
    JsonObject& numbers = resources.emplace();
    visit_resources(*kernel.resources, [&](auto key, auto value) { numbers.add(key, value); });
  }
  return JsonObject().add("name", kernel.name).add("code", kernel.code).add("resources", resources);
}

JsonObject refusal_json(const Wish& wish) {
  const jit::BrokenRule rule = wish.refusal.value_or(jit::BrokenRule{});
  return JsonObject()
      .add("place", or_null(wish.place))
      .add("asked", wish.asked)
      .add("kernel", or_null(wish.kernel))
      .add("rule", rule.name)
      .add("reason", rule.reason);
}

std::vector<JsonObject> list_of(const auto& items, auto json_of) {
  std::vector<JsonObject> objects(items.size());
  std::ranges::transform(items, objects.begin(), json_of);
  return objects;
}

}  // namespace

cli::Rendered render(const Findings& findings) {
  JsonObject json;
  json.add("origin", "built")
      .add("target", to_string(findings.target))
      .add("output", findings.output)
      .add("kernels", list_of(findings.kernels, kernel_json))
      .add("refused", list_of(findings.refused, refusal_json))
      .add("notes", findings.notes);
  return {text_of(findings), json.dump(), findings.error};
}

}  // namespace andesite::detail::gen
