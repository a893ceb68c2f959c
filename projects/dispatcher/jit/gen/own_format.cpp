// Our JSON: a list of kernels, each a name or the values of its fields. See docs/compiling.md.
#include <algorithm>
#include <array>
#include <map>

#include "andesite/files/text.hpp"
#include "andesite/targets/error.hpp"
#include "sweep.hpp"

namespace andesite::detail::gen {
namespace {

using files::JsonValue;

constexpr int format_version = 1;

// Gives a refusal from the names' own parser a place in the file.
auto at(const JsonValue& value, auto action) try { return action(); } catch (const Error& error) {
  value.refuse(error.what());
}

std::string kernel_named(const JsonValue& value) {
  const std::string name = word_of(value);
  return at(value, [&] { return jit::operation_for(name).canonical_name(name); });
}

// A key such as "a,b" gives several fields the same value.
struct Axis {
  std::vector<std::string> tags;
  std::vector<std::string> values;
};

std::vector<Axis> axes_of(const JsonValue& fields) {
  std::vector<Axis> axes;
  std::vector<std::string> seen;
  for (const JsonValue& member : fields.members()) {
    const auto expect_word = [&](const JsonValue& where, std::string word) {
      if (word.empty() || word.size() > 64 || word.find_first_of(".-") != std::string::npos) {
        where.refuse(files::excerpt(word) + " cannot be part of a kernel's name");
      }
      return word;
    };
    Axis& axis = axes.emplace_back();
    for (std::size_t start = 0; start <= member.key().size();) {
      const std::size_t end = std::min(member.key().find(',', start), member.key().size());
      const std::string tag =
          files::lower_case(files::trimmed(member.key().substr(start, end - start)));
      if (std::ranges::count(seen, tag) != 0) {
        member.refuse(files::excerpt(tag) + " is given twice");
      }
      if (seen.size() == files::max_json_keys) member.refuse("no kernel has so many fields");
      seen.push_back(tag);
      axis.tags.push_back(expect_word(member, tag));
      start = end + 1;
    }
    for (const JsonValue& value : one_or_more(member)) {
      axis.values.push_back(expect_word(value, word_of(value)));
    }
  }
  return axes;
}

// `model` is a kernel whose fields serve where the entry gives none.
void add_fields(Sweep& sweep, const JsonValue& entry, const JsonValue* model) {
  const JsonValue& named = model != nullptr ? *model : entry.at("operation");
  const std::string name = model != nullptr ? kernel_named(named) : word_of(named);
  const jit::AnyOperation& operation = *at(named, [&] { return &jit::operation_for(name); });
  if (const JsonValue* said = entry.find("operation"); said && word_of(*said) != operation.name) {
    said->refuse("the operation is " + std::string(operation.name) + ", not " +
                 files::excerpt(said->text()));
  }
  std::map<std::string, std::string> values;
  if (model != nullptr) {
    // Not those that its name leaves out, which a kernel of another direction may not have.
    for (const FieldText& field : operation.fields(name)) {
      if (name.find("." + std::string(field.tag) + "-") == std::string::npos) continue;
      values.emplace(field.tag, field.value);
    }
  }

  const JsonValue& fields = entry.at("fields");
  const std::vector<Axis> axes = axes_of(fields);
  std::vector<std::size_t> lengths(axes.size());
  std::ranges::transform(axes, lengths.begin(),
                         [](const Axis& axis) { return axis.values.size(); });
  sweep.for_each_combination(lengths, fields, [&](std::span<const std::size_t> indices) {
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      for (const std::string& tag : axes[axis].tags) values[tag] = axes[axis].values[indices[axis]];
    }
    std::vector<FieldText> parts;
    parts.reserve(values.size());
    for (const auto& [tag, value] : values) parts.push_back({tag, "", value});
    const std::string kernel = at(
        fields, [&] { return operation.canonical_name(text::join_name(operation.name, parts)); });
    sweep.wishes.push_back({.place = entry.place(), .asked = kernel, .kernel = kernel});
  });
}

void add_name(Sweep& sweep, const JsonValue& name) {
  sweep.for_each_combination({}, name, [&](std::span<const std::size_t> /*indices*/) {
    const std::string kernel = kernel_named(name);
    sweep.wishes.push_back({.place = name.place(), .asked = kernel, .kernel = kernel});
  });
}

// Someone who edits a listing may change either one, so neither may win.
void add_name_and_fields(Sweep& sweep, const JsonValue& entry, const JsonValue& name) {
  add_name(sweep, name);
  Sweep spelled;
  add_fields(spelled, entry, &name);
  if (spelled.wishes.size() != 1 || spelled.wishes.front().kernel != sweep.wishes.back().kernel) {
    entry.refuse("'name' and 'fields' differ. Remove one of them, or rename 'name' to 'like'.");
  }
}

void add_entry(Sweep& sweep, const JsonValue& entry, bool is_listing) {
  using Keys = std::array<std::string_view, 5>;
  if (entry.kind() == JsonValue::Kind::text) return add_name(sweep, entry);
  if (!is_listing) entry.expect_only(Keys{"name", "like", "operation", "fields", "resources"});
  const JsonValue* name = entry.find("name");
  const JsonValue* like = entry.find("like");
  if (name == nullptr) return add_fields(sweep, entry, like);
  if (like != nullptr) like->refuse("a kernel has 'name' or 'like', but not both");
  if (entry.find("fields") == nullptr) return add_name(sweep, *name);
  add_name_and_fields(sweep, entry, *name);
}

}  // namespace

Sweep read_own_format(const JsonValue& root) {
  // What the command or the library printed. Its names carry their own version.
  const bool is_listing = root.find("ok") != nullptr || root.find("build_id") != nullptr;
  if (!is_listing) {
    const JsonValue& version = root.at("version");
    if (version.integer(0, 1 << 30) != format_version) {
      version.refuse("the file has version " + version.dump() +
                     ", and this release reads version " + std::to_string(format_version));
    }
    root.expect_only(std::array<std::string_view, 2>{"version", "kernels"});
  }
  Sweep sweep;
  for (const JsonValue& entry : one_or_more(root.at("kernels"))) {
    add_entry(sweep, entry, is_listing);
  }
  return sweep;
}

}  // namespace andesite::detail::gen
