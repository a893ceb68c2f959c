#include "andesite/runtime/manifest.hpp"

#define XXH_INLINE_ALL
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <xxhash.h>

#include <set>

#include "andesite/targets/error.hpp"

namespace andesite::detail::runtime {
namespace {

using Json = nlohmann::json;

[[noreturn]] void refuse(const std::string& why) {
  throw Error(ErrorKind::damaged_pack, fmt::format("{} {}", manifest_file_name, why));
}

// The one list of each record's fields, which serves both writing and reading.
void visit_fields(auto& object, auto&& field)
  requires requires { object.file; }
{
  field("file", object.file);
  field("bytes", object.bytes);
  field("checksum", object.checksum);
}

void visit_fields(auto& kernel, auto&& field)
  requires requires { kernel.symbol; }
{
  field("name", kernel.name);
  field("symbol", kernel.symbol);
  field("object", kernel.object);
  visit_resources(kernel.resources, field);
}

template <class Record>
Json write_records(const std::vector<Record>& records) {
  Json list = Json::array();
  for (const Record& record : records) {
    Json& entry = list.emplace_back();
    visit_fields(record, [&](const char* key, const auto& value) { entry[key] = value; });
  }
  return list;
}

// Everything but the manifest's own checksum, which is taken over this value's compact text. So
// reformatting the file does no harm, and any change of meaning is noticed.
Json contents_of(const Manifest& manifest) {
  Json json = {{"format_version", pack_format_version},
               {"target", to_string(manifest.target)},
               {"build_id", manifest.build_id},
               {"objects", write_records(manifest.objects)},
               {"kernels", write_records(manifest.kernels)}};
  if (manifest.sanitizer != Sanitizer::none) json["sanitizer"] = sanitizer_name(manifest.sanitizer);
  return json;
}

const Json& member(const Json& parent, const char* key, Json::value_t type, const char* kind) {
  const auto found = parent.find(key);
  if (found == parent.end() || found->type() != type) {
    refuse(fmt::format("lacks the {} \"{}\"", kind, key));
  }
  return *found;
}

void read(const Json& parent, const char* key, std::string& value) {
  member(parent, key, Json::value_t::string, "string").get_to(value);
}

void read(const Json& parent, const char* key, std::uint64_t& value) {
  member(parent, key, Json::value_t::number_unsigned, "whole number").get_to(value);
}

template <class Record>
void read(const Json& parent, const char* key, std::vector<Record>& records) {
  for (const Json& entry : member(parent, key, Json::value_t::array, "list")) {
    visit_fields(records.emplace_back(),
                 [&](const char* field, auto& value) { read(entry, field, value); });
  }
}

template <class Value>
Value get(const Json& parent, const char* key) {
  Value value{};
  read(parent, key, value);
  return value;
}

Sanitizer read_sanitizer(const Json& json) {
  if (!json.contains("sanitizer")) return Sanitizer::none;
  const auto name = get<std::string>(json, "sanitizer");
  for (const Sanitizer sanitizer : {Sanitizer::asan_simulator, Sanitizer::asan_rocm}) {
    if (name == sanitizer_name(sanitizer)) return sanitizer;
  }
  refuse(fmt::format("names the unknown sanitizer \"{:.40}\"", name));
}

void check_references(const Manifest& manifest) {
  std::set<std::string_view> files;
  for (const ObjectRecord& object : manifest.objects) {
    if (object.file.find('/') != std::string::npos) {
      refuse(fmt::format("names a file outside the pack, {}", object.file));
    }
    if (!files.insert(object.file).second) refuse(fmt::format("lists {} twice", object.file));
  }
  std::set<std::string_view> names;
  for (const KernelRecord& kernel : manifest.kernels) {
    if (!files.contains(kernel.object)) {
      refuse(fmt::format("puts {} in {}, which it does not list", kernel.name, kernel.object));
    }
    if (!names.insert(kernel.name).second) refuse(fmt::format("lists {} twice", kernel.name));
  }
}

}  // namespace

std::string_view sanitizer_name(Sanitizer sanitizer) {
  if (sanitizer == Sanitizer::none) return "none";
  return sanitizer == Sanitizer::asan_rocm ? "asan-rocm" : "asan-simulator";
}

std::string checksum_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string format_manifest(const Manifest& manifest) {
  Json json = contents_of(manifest);
  json["checksum"] = checksum_of(json.dump());
  return json.dump(2) + "\n";
}

Manifest parse_manifest(std::string_view text) {
  Json json;
  try {
    json = Json::parse(text);
  } catch (const Json::exception& error) {
    refuse(fmt::format("is not JSON: {:.200}", error.what()));
  }

  // First, because nothing else need mean the same in another version.
  if (const auto version = get<std::uint64_t>(json, "format_version");
      version != pack_format_version) {
    throw Error(ErrorKind::incompatible_pack,
                fmt::format("it has format version {}, and this library reads version {}", version,
                            pack_format_version));
  }

  Manifest manifest;
  const auto target = get<std::string>(json, "target");
  try {
    manifest.target = parse_target_id(target);
  } catch (const Error& error) {
    refuse(fmt::format("has a bad target: {}", error.what()));
  }
  read(json, "build_id", manifest.build_id);
  read(json, "objects", manifest.objects);
  read(json, "kernels", manifest.kernels);
  manifest.sanitizer = read_sanitizer(json);
  if (get<std::string>(json, "checksum") != checksum_of(contents_of(manifest).dump())) {
    refuse("does not match its own checksum");
  }
  check_references(manifest);
  return manifest;
}

}  // namespace andesite::detail::runtime
