#include "andesite/targets/target_id.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include "andesite/targets/error.hpp"

namespace andesite::detail {
namespace {

struct FeatureField {
  std::string_view name;
  bool Processor::* is_available;
  Feature TargetId::* value;
};

// In canonical order.
constexpr std::array feature_fields{
    FeatureField{"sramecc", &Processor::has_sramecc, &TargetId::sramecc},
    FeatureField{"xnack", &Processor::has_xnack, &TargetId::xnack},
};

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  std::string message;
  (message.append(parts), ...);
  throw Error(ErrorKind::invalid_argument, message);
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view spaces = " \t\n\v\f\r";
  const std::size_t first = text.find_first_not_of(spaces);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(spaces) - first + 1);
}

// Not std::tolower, whose answer depends on the caller's locale.
std::string folded(std::string_view text) {
  std::string result(trimmed(text));
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const std::size_t replaced = diagonal + (letter == to[column - 1] ? 0 : 1);
      diagonal = row[column];
      row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

std::string_view nearest(std::string_view word, const std::vector<std::string_view>& choices) {
  // Of names that are equally near, the one that starts alike is of the same generation.
  const auto remoteness = [word](std::string_view choice) {
    const auto differs = std::mismatch(word.begin(), word.end(), choice.begin(), choice.end());
    return std::pair{edit_distance(word, choice), word.end() - differs.first};
  };
  return *std::min_element(choices.begin(), choices.end(), [&](auto left, auto right) {
    return remoteness(left) < remoteness(right);
  });
}

const Processor& processor_of(std::string_view text, std::string_view kind) {
  constexpr std::string_view isa_prefix = "amdgcn-amd-amdhsa--";
  const std::string_view written = trimmed(text.substr(0, text.find(':')));
  std::string name = folded(written);
  if (name.starts_with(std::string(isa_prefix) + "gfx")) name.erase(0, isa_prefix.size());
  if (name.empty()) refuse("'", text, "' names no ", kind, "; write one such as 'gfx942'");
  if (const Processor* processor = find_processor(name)) return *processor;

  std::vector<std::string_view> names;
  names.reserve(processors.size());
  for (const Processor& processor : processors) names.push_back(processor.name);
  refuse("unknown ", kind, " '", written, "'; the nearest valid name is '", nearest(name, names),
         "'");
}

std::vector<std::string> features_of(std::string_view text) {
  std::vector<std::string> features;
  for (std::size_t colon = text.find(':'); colon != std::string_view::npos;
       colon = text.find(':')) {
    text.remove_prefix(colon + 1);
    features.push_back(folded(text.substr(0, text.find(':'))));
  }
  return features;
}

bool is_signed(std::string_view feature) {
  return feature.ends_with('+') || feature.ends_with('-');
}

const FeatureField* find_field(std::string_view name) {
  for (const FeatureField& field : feature_fields) {
    if (field.name == name) return &field;
  }
  return nullptr;
}

// The field that "xnack+" or the like sets on this processor. Null if there is none.
const FeatureField* field_set_by(std::string_view feature, const Processor& processor) {
  if (!is_signed(feature)) return nullptr;
  const FeatureField* field = find_field(feature.substr(0, feature.size() - 1));
  return field != nullptr && processor.*field->is_available ? field : nullptr;
}

std::string either_sign(const Processor& processor, std::string_view name) {
  const std::string stem = std::string(processor.name).append(":").append(name);
  return "write '" + stem + "+' or '" + stem + "-'";
}

[[noreturn]] void refuse_feature(const Processor& processor, std::string_view feature,
                                 std::string_view text) {
  const std::string_view name = feature.substr(0, feature.find_last_not_of("+-") + 1);
  const FeatureField* field = find_field(name);
  const bool is_lacking = field != nullptr && !(processor.*field->is_available);
  if (field != nullptr && !is_lacking && !is_signed(feature)) {
    refuse("feature '", name, "' in '", text, "' needs a sign; ", either_sign(processor, name));
  }

  std::vector<std::string_view> available;
  for (const FeatureField& other : feature_fields) {
    if (processor.*other.is_available) available.push_back(other.name);
  }
  std::string suggestion(processor.name);
  if (!name.empty() && !available.empty() && !is_lacking) {
    suggestion.append(":").append(nearest(name, available));
    suggestion += is_signed(feature) ? feature.back() : '+';
  }
  refuse(processor.name, " has no feature '", feature, "', which '", text,
         "' asks for; the nearest valid target is '", suggestion, "'");
}

void set_feature(TargetId& target, const FeatureField& field, char sign, std::string_view text) {
  const Feature wanted = sign == '+' ? Feature::on : Feature::off;
  Feature& value = target.*field.value;
  if (value != Feature::any && value != wanted) {
    refuse("feature '", field.name, "' is given both ways in '", text, "'; ",
           either_sign(*target.processor, field.name));
  }
  value = wanted;
}

std::string spell(const TargetId& target, std::string_view separator, std::string_view on,
                  std::string_view off) {
  std::string text(target.processor->name);
  for (const FeatureField& field : feature_fields) {
    const Feature value = target.*field.value;
    if (value == Feature::any) continue;
    text.append(separator).append(field.name).append(value == Feature::on ? on : off);
  }
  return text;
}

}  // namespace

TargetId parse_target_id(std::string_view text) {
  const Processor& processor = processor_of(text, "GPU target");
  TargetId target{.processor = &processor};
  for (const std::string& feature : features_of(text)) {
    if (processor.drops_xnack_off && feature == "xnack-") continue;
    const FeatureField* field = field_set_by(feature, processor);
    if (field == nullptr) refuse_feature(processor, feature, text);
    set_feature(target, *field, feature.back(), text);
  }
  return target;
}

TargetId parse_device_name(std::string_view text) {
  TargetId device{.processor = &processor_of(text, "GPU")};
  for (const std::string& feature : features_of(text)) {
    if (const FeatureField* field = field_set_by(feature, *device.processor)) {
      set_feature(device, *field, feature.back(), text);
    }
  }
  return device;
}

std::string to_string(const TargetId& target) { return spell(target, ":", "+", "-"); }

std::string slug(const TargetId& target) { return spell(target, "-", "-on", "-off"); }

bool runs_on(const TargetId& code, const TargetId& device) {
  const std::string_view name = code.processor->name;
  return (name == device.processor->name || name == device.processor->generic) &&
         (code.sramecc == Feature::any || code.sramecc == device.sramecc) &&
         (code.xnack == Feature::any || code.xnack == device.xnack);
}

std::optional<std::size_t> best_match(std::span<const TargetId> candidates,
                                      const TargetId& device) {
  const auto specificity = [&device](const TargetId& code) {
    return std::tuple{code.processor->name == device.processor->name, code.xnack != Feature::any,
                      code.sramecc != Feature::any};
  };
  std::optional<std::size_t> best;
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    if (!runs_on(candidates[index], device)) continue;
    if (!best || specificity(candidates[index]) > specificity(candidates[*best])) best = index;
  }
  return best;
}

}  // namespace andesite::detail
