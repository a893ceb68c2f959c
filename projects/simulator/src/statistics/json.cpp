#include "statistics/json.hpp"

#include <llvm/Support/JSON.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <atomic>
#include <numeric>
#include <stdexcept>
#include <string_view>
#include <tuple>
#include <vector>

#include "statistics/file.hpp"

namespace andesite::detail::sim::statistics {
namespace {

namespace json = llvm::json;
using Body = llvm::function_ref<void()>;

/// The layout below is walked once to write a record, and once to read it.
class Fields {
 public:
  virtual ~Fields() = default;
  virtual void number(const char* key, u64& value) = 0;
  virtual void text(const char* key, std::string& value) = 0;
  virtual void texts(const char* key, std::vector<std::string>& values) = 0;
  virtual void object(const char* key, Body body) = 0;
  virtual void sites(const char* key, std::map<u64, ConflictSite>& sites) = 0;
  /// A figure that follows from others, and so is not read back.
  virtual void derived(const char* key, const json::Value& value) = 0;
};

void walk_site(Fields& fields, u64& address, ConflictSite& site) {
  fields.number("address", address);
  fields.text("instruction", site.instruction);
  fields.texts("source", site.source);
  fields.number("conflicts", site.conflicts);
}

void walk_memory(Fields& fields, Counts& counts) {
  const auto plain = [&](Traffic& traffic) {
    fields.number("accesses", traffic.accesses);
    fields.number("bytes", traffic.bytes);
  };
  const auto global = [&](Traffic& traffic) {
    plain(traffic);
    fields.number("lines", traffic.lines);
    fields.number("least_lines", traffic.least_lines);
    const auto ratio = [&] {
      return static_cast<double>(traffic.least_lines) / static_cast<double>(traffic.lines);
    };
    fields.derived("coalescing", traffic.lines == 0 ? json::Value(nullptr) : ratio());
  };
  const auto lds = [&](Traffic& traffic) {
    plain(traffic);
    fields.number("cycles", traffic.cycles);
    fields.number("conflicts", traffic.conflicts);
  };
  const auto space = [&](const char* key, Directions& directions,
                         llvm::function_ref<void(Traffic&)> walk) {
    fields.object(key, [&] {
      fields.object("load", [&] { walk(directions[0]); });
      fields.object("store", [&] { walk(directions[1]); });
      fields.object("atomic", [&] { walk(directions[2]); });
    });
  };
  space("global", counts.global, global);
  space("lds", counts.lds, lds);
  space("scratch", counts.scratch, plain);
  fields.object("scalar", [&] { fields.object("load", [&] { plain(counts.scalar_loads); }); });
}

void walk_record(Fields& fields, Record& record) {
  Counts& counts = record.counts;
  fields.text("name", record.name);
  fields.text("target", record.target);
  fields.number("launches", counts.launches);
  fields.number("workgroups", counts.workgroups);
  fields.number("waves", counts.waves);
  fields.object("instructions", [&] {
    auto& runs = counts.instructions;
    fields.derived("total", std::accumulate(runs.begin(), runs.end(), u64{0}));
    for (std::size_t i = 0; i < classes.size(); ++i) fields.number(classes[i].key, runs[i]);
  });
  fields.object("matrix", [&] {
    fields.number("operations", counts.matrix_operations);
    fields.number("cycles", counts.matrix_cycles);
  });
  fields.object("bank_conflicts", [&] {
    const auto& [loads, stores, atomics] = counts.lds;
    fields.derived("total", loads.conflicts + stores.conflicts + atomics.conflicts);
    fields.sites("sites", record.conflict_sites);
  });
  fields.object("memory", [&] { walk_memory(fields, counts); });
  fields.object("resources", [&, &resources = record.resources] {
    fields.number("wave_size", resources.wave_size);
    fields.number("vector_registers", resources.vector_registers);
    fields.number("accumulator_registers", resources.accumulator_registers);
    fields.number("scalar_registers", resources.scalar_registers);
    fields.number("vector_spills", resources.vector_spills);
    fields.number("scalar_spills", resources.scalar_spills);
    fields.number("scratch_bytes", resources.scratch_bytes);
    fields.number("lds_bytes", resources.lds_bytes);
  });
  fields.object("occupancy", [&, &occupancy = record.occupancy] {
    fields.number("waves_per_simd", occupancy.waves_per_simd);
    fields.text("limited_by", occupancy.limited_by);
    fields.number("workgroups_per_unit", occupancy.workgroups_per_unit);
    fields.number("workgroup_size", occupancy.workgroup_size);
    fields.number("lds_bytes", occupancy.lds_bytes);
  });
}

class Writer final : public Fields {
 public:
  explicit Writer(json::OStream& out) : out_(&out) {}

  void number(const char* key, u64& value) override { out_->attribute(key, value); }
  void text(const char* key, std::string& value) override { out_->attribute(key, value); }
  void texts(const char* key, std::vector<std::string>& values) override {
    out_->attribute(key, json::Array(values));
  }
  void object(const char* key, Body body) override { out_->attributeObject(key, body); }
  void derived(const char* key, const json::Value& value) override { out_->attribute(key, value); }

  void sites(const char* key, std::map<u64, ConflictSite>& sites) override {
    out_->attributeArray(key, [&] {
      for (auto& entry : sites) {
        u64 address = entry.first;
        out_->object([&] { walk_site(*this, address, entry.second); });
      }
    });
  }

 private:
  json::OStream* out_;
};

/// Takes the pointer or the optional that LLVM gives for a value of the type asked for.
template <class Found>
Found present(Found found, const char* what) {
  if (!found) throw std::runtime_error(std::string("it has been changed, and lacks ") + what);
  return found;
}

class Reader final : public Fields {
 public:
  explicit Reader(const json::Value& value) : object_(present(value.getAsObject(), "an object")) {}

  void number(const char* key, u64& value) override {
    value = *present(present(object_->get(key), key)->getAsUINT64(), key);
  }
  void text(const char* key, std::string& value) override {
    value = present(object_->getString(key), key)->str();
  }
  void texts(const char* key, std::vector<std::string>& values) override {
    for (const json::Value& entry : array(key)) {
      values.push_back(present(entry.getAsString(), key)->str());
    }
  }
  void object(const char* key, Body body) override {
    const json::Object* const outer = std::exchange(object_, present(object_->getObject(key), key));
    body();
    object_ = outer;
  }
  void derived(const char* /*key*/, const json::Value& /*value*/) override {}

  void sites(const char* key, std::map<u64, ConflictSite>& sites) override {
    for (const json::Value& entry : array(key)) {
      Reader reader(entry);
      u64 address = 0;
      ConflictSite site;
      walk_site(reader, address, site);
      sites[address] = site;
    }
  }

  [[nodiscard]] const json::Array& array(const char* key) const {
    return *present(object_->getArray(key), key);
  }

 private:
  const json::Object* object_;
};

std::string to_json(std::vector<Record> records) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  json::OStream out(stream, 2);
  Writer writer(out);
  out.object([&] {
    out.attribute("format_version", format_version);
    out.attributeArray("kernels", [&] {
      for (Record& record : records) out.object([&] { walk_record(writer, record); });
    });
  });
  stream << '\n';
  return text;
}

json::Value parse(std::string_view text) {
  llvm::Expected<json::Value> root = json::parse(text);
  if (!root) {
    throw std::runtime_error("it has been changed, and is no JSON: " + toString(root.takeError()));
  }
  return std::move(*root);
}

Record read_record(const json::Value& entry) {
  Reader reader(entry);
  Record record;
  walk_record(reader, record);
  return record;
}

std::vector<Record> from_json(std::string_view text) {
  const json::Value root = parse(text);
  Reader top(root);
  u64 version = 0;
  top.number("format_version", version);
  if (version != format_version) throw std::runtime_error("it has another format version");
  std::vector<Record> records;
  for (const json::Value& entry : top.array("kernels")) records.push_back(read_record(entry));
  return records;
}

/// The records of a text that `to_json` wrote, by their indentation: no string holds a line break.
std::vector<std::string_view> split_records(std::string_view text) {
  constexpr std::string_view opening = "\n    {";
  constexpr std::string_view closing = "\n    }";
  std::vector<std::string_view> records;
  for (std::size_t start = 0; (start = text.find(opening, start)) != std::string_view::npos;) {
    const std::size_t end = text.find(closing, start) + closing.size();
    records.push_back(text.substr(start, end - start));
    start = end;
  }
  return records;
}

std::string text_of_record(const Record& record) {
  return std::string(split_records(to_json({record})).front());
}

/// Two code objects may have different kernels of one name.
auto identity(const Record& record) {
  return std::tie(record.name, record.target, record.resources);
}

/// Reads and writes only the records that it must, in a text that `to_json` wrote.
std::string splice(std::string text, const Record& launch) {
  const std::vector<std::string_view> records = split_records(text);
  if (records.empty()) return to_json({launch});
  const auto offset_of = [&](std::string_view record) -> std::size_t {
    return record.data() - text.data();
  };
  const auto place = std::ranges::partition_point(records, [&](std::string_view each) {
    return identity(read_record(parse(each))) < identity(launch);
  });
  if (place == records.end()) {
    text.insert(offset_of(records.back()) + records.back().size(), ',' + text_of_record(launch));
  } else if (Record record = read_record(parse(*place)); identity(record) == identity(launch)) {
    record.add(launch);
    text.replace(offset_of(*place), place->size(), text_of_record(record));
  } else {
    text.insert(offset_of(*place), text_of_record(launch) + ',');
  }
  return text;
}

}  // namespace

std::string as_utf8(const std::string& text) {
  return json::isUTF8(text) ? text : json::fixUTF8(text);
}

std::string with_launch(std::string text, const Record& launch) {
  // Reading all records takes longer than most launches, so what this process wrote is trusted.
  static std::atomic<std::size_t> last_written;
  const std::hash<std::string> hash;
  if (hash(text) != last_written) text = to_json(from_json(text));
  text = splice(std::move(text), launch);
  last_written = hash(text);
  return text;
}

}  // namespace andesite::detail::sim::statistics
