#include "andesite/tuning/record.hpp"

#include <cstdlib>
#include <tuple>

#include "andesite/files/writing.hpp"
#include "andesite/targets/error.hpp"
#include "fields.hpp"

namespace andesite::detail::tuning {
namespace {

namespace fs = std::filesystem;
using files::JsonValue;

constexpr std::string_view format = "andesite-tuning";
constexpr int version = 1;
constexpr int max_count = std::numeric_limits<int>::max();

Entry read_entry(const JsonValue& json, Shape (*read_shape)(const JsonValue&)) {
  Entry entry;
  const std::string target = files::lower_case(json.at("target").text());
  entry.gpu.target = files::trimmed(std::string_view(target).substr(0, target.find(':')));
  entry.gpu.compute_units = static_cast<int>(json.at("compute_units").integer(1, max_count));
  entry.shape = read_shape(json.at("problem"));
  entry.place = json.place();
  entry.kernel = files::trimmed(json.at("kernel").text());
  if (const JsonValue* parts = json.find("split_k")) {
    entry.split_k = static_cast<int>(parts->integer(0, max_count));
  }
  if (const JsonValue* streams = json.find("stream_k")) entry.stream_k = streams->boolean();
  if (entry.stream_k && entry.split_k != 0) json.refuse("'split_k' and 'stream_k' are both set");
  if (const JsonValue* least = json.find(entry.shape.traits().least_key))
    entry.least_size = least->integer(1, entry.shape.size);
  for (const JsonValue& name : items_of(json, "also_tried"))
    entry.also_tried.push_back(name.text());
  return entry;
}

std::string json_of(const Entry& entry, const files::JsonObject& evidence) {
  const OperationTraits traits = entry.shape.traits();
  files::JsonObject json;
  json.add("target", entry.gpu.target).add("compute_units", entry.gpu.compute_units);
  json.add("operation", traits.operation).add("problem", to_json(entry.shape));
  json.add("kernel", entry.kernel);
  if (entry.split_k != 0) json.add("split_k", entry.split_k);
  if (entry.stream_k) json.add("stream_k", true);
  if (entry.least_size) json.add(traits.least_key, entry.least_size);
  if (!entry.also_tried.empty()) json.add("also_tried", entry.also_tried);
  return json.add("measured", evidence).dump();
}

// One more step may need twice as many tiles, so an entry is no guide to it.
bool is_near(const Entry& entry, std::int64_t size) {
  const OperationTraits traits = entry.shape.traits();
  const std::int64_t timed = traits.steps_of(entry.shape.size);
  const std::int64_t steps = traits.steps_of(size);
  if (steps >= timed) return steps == timed;
  return entry.least_size ? size >= *entry.least_size : steps > timed / 2;
}

std::string variable(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

Record Record::read(const fs::path& path) {
  Record record;
  if (std::error_code error; !fs::exists(path, error) && !error) return record;
  const std::string text = files::read_text(path, max_record_bytes);
  if (files::trimmed(text).empty()) return record;

  const JsonValue json = files::parse_json(text, path.string());
  check_format(json, format, "a tuning record", version);
  for (const JsonValue& item : json.at("entries").items()) record.take(item);
  for (const JsonValue& member : json.members()) {
    const std::string key = files::lower_case(member.key());
    if (key == "format" || key == "version" || key == "entries") continue;
    record.other_members_ += "  " + files::json_string(member.key()) + ": " + member.dump() + ",\n";
  }
  return record;
}

void Record::take(const JsonValue& json) {
  Item& item = items_.emplace_back(Item{json.dump()});
  try {
    with_form_of(json, [&](const auto& form) { item.entry = read_entry(json, form.read); });
  } catch (const Error& error) {
    if (faults_++ == 0) first_fault_ = error.what();
  }
}

Record Record::keep(const fs::path& path, const Entry& entry, const files::JsonObject& evidence) {
  Record record;
  files::update_atomically(path, [&] {
    record = read(path);
    std::erase_if(record.items_, [&](const Item& item) {
      return item.entry && item.entry->gpu == entry.gpu && item.entry->shape == entry.shape;
    });
    record.items_.push_back({json_of(entry, evidence), entry});
    return record.text(path);
  });
  return record;
}

Record Record::open_for_writing(const fs::path& path) {
  Record record = read(path);
  files::expect_writable(path);
  return record;
}

std::string Record::text(const fs::path& path) const {
  std::string text = "{\n  \"format\": " + files::json_string(format) +
                     ",\n  \"version\": " + std::to_string(version) + ",\n" + other_members_ +
                     "  \"entries\": [";
  for (const Item& item : items_)
    text += (&item == items_.data() ? "\n    " : ",\n    ") + item.json;
  text += "\n  ]\n}\n";
  if (text.size() > max_record_bytes) {
    files::refuse(path.string(), "one more entry would take it past " +
                                     std::to_string(max_record_bytes) +
                                     " bytes, which is the limit");
  }
  return text;
}

const Entry* Record::find(const GpuKind& gpu, const Shape& shape) const {
  const Entry* nearest = find_nearest(gpu, shape);
  return nearest != nullptr && nearest->shape == shape ? nearest : nullptr;
}

// Of equals, the last in the file.
const Entry* Record::find_nearest(const GpuKind& gpu, const Shape& shape) const {
  const auto distance = [&](const Entry& entry) {
    return std::tuple(entry.shape.epilogue != shape.epilogue,
                      std::abs(entry.shape.size - shape.size));
  };
  const Entry* nearest = nullptr;
  for (const auto& [json, entry] : items_) {
    const bool serves = entry && entry->shape.form == shape.form && entry->gpu == gpu &&
                        is_near(*entry, shape.size);
    if (serves && (nearest == nullptr || distance(*entry) <= distance(*nearest))) nearest = &*entry;
  }
  return nearest;
}

std::optional<std::string> Record::complaint() const {
  if (faults_ == 0) return std::nullopt;
  return (faults_ == 1 ? "an entry of the tuning record is not used: "
                       : std::to_string(faults_) +
                             " entries of the tuning record are not used. The first: ") +
         first_fault_;
}

std::optional<RecordLocation> record_location() {
  const std::string named = variable(record_variable);
  if (named == no_record) return std::nullopt;
  if (!named.empty()) return RecordLocation{named, true};
  // The XDG rules pass over a relative path.
  fs::path data = variable("XDG_DATA_HOME");
  if (!data.is_absolute()) data = fs::path(variable("HOME")) / ".local/share";
  if (!data.is_absolute()) return std::nullopt;
  return RecordLocation{data / "andesite/tuning.json"};
}

}  // namespace andesite::detail::tuning
