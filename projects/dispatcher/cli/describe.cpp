// describe: what a kernel's name means, and what its code objects use.
#include <fmt/format.h>

#include "andesite/jit/operations.hpp"
#include "commands.hpp"
#include "json.hpp"
#include "packs.hpp"

namespace andesite::detail::cli {
namespace {

struct DescribeReport {
  struct Build {
    std::string target;
    runtime::KernelResources resources;
  };

  std::string name;
  std::string symbol;
  std::vector<FieldText> fields;
  std::string source;
  std::vector<Build> builds;  // in the installed packs
  Complaint error;            // the rule that it breaks on the target asked about
};

std::string text_of(const DescribeReport& report) {
  std::string text = report.name + "\n\n";
  for (const FieldText& field : report.fields) {
    text += fmt::format("  {:<20} {}\n", field.label, field.value);
  }
  text += "\n";
  for (const auto& [target, needs] : report.builds) {
    text += fmt::format(
        "Built for {}: {} vector and {} scalar registers, {} bytes of static LDS, {} of scratch\n",
        target, needs.vector_registers, needs.scalar_registers, needs.lds_bytes,
        needs.scratch_bytes);
  }
  if (report.builds.empty()) text += "It is in none of the packs that were searched.\n";
  return text;
}

Json fields_json(const std::vector<FieldText>& fields) {
  Json object = Json::object();
  for (const FieldText& field : fields) object[std::string(field.tag)] = field.value;
  return object;
}

Json resources_json(const runtime::KernelResources& resources) {
  Json object;
  visit_resources(resources, [&](const char* key, std::uint64_t value) { object[key] = value; });
  return object;
}

Json json_of(const DescribeReport& report) {
  Json builds = Json::array();
  for (const auto& [target, resources] : report.builds) {
    builds.push_back({{"target", target}, {"resources", resources_json(resources)}});
  }
  return {{"origin", "built"},
          {"name", report.name},
          {"operation", operation_of(report.name)},
          {"symbol", report.symbol},
          {"fields", fields_json(report.fields)},
          {"source", report.source},
          {"builds", builds}};
}

}  // namespace

Rendered describe(const std::string& name, const std::optional<std::string>& target) {
  const std::optional<TargetId> wanted =
      target ? std::optional(parse_target_id(*target)) : std::nullopt;
  const jit::AnyOperation& operation = jit::operation_for(name);
  const jit::KernelSource source = operation.source(name);
  DescribeReport report{.name = source.name,
                        .symbol = source.symbol,
                        .fields = operation.fields(name),
                        .source = source.text};
  if (const auto broken = wanted ? operation.check(name, *wanted->processor) : std::nullopt) {
    report.error = std::string(wanted->processor->name) + " cannot run it: " + broken->reason;
  }
  for (const auto& location : runtime::installed_packs(dispatch::pack_roots())) {
    if (wanted && !runs_on(location.target, *wanted)) continue;
    const runtime::Pack pack =
        dispatch::open_pack(location, to_string(wanted.value_or(location.target)));
    if (const runtime::KernelRecord* kernel = pack.find_kernel(report.name)) {
      report.builds.push_back({to_string(location.target), kernel->resources});
    }
  }
  return {text_of(report), json_of(report).dump(), report.error};
}

}  // namespace andesite::detail::cli
