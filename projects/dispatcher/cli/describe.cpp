// describe: what a kernel's name means, and what its code objects use.
#include <fmt/format.h>

#include <algorithm>

#include "andesite/jit/jit.hpp"
#include "andesite/jit/operations.hpp"
#include "andesite/runtime/code_object.hpp"
#include "andesite/targets/occupancy.hpp"
#include "commands.hpp"
#include "json.hpp"
#include "packs.hpp"

namespace andesite::detail::cli {
namespace {

// The kernel's code for one target.
struct Build {
  TargetId target;
  bool is_in_pack = true;  // or else in the cache of compiled kernels
  runtime::KernelResources resources;
  std::uint64_t threads = 0;
  std::uint64_t dynamic_lds_bytes = 0;
};

// A generated pack may have it under a narrower name.
const runtime::KernelRecord* record_with_code(const std::string& code, const runtime::Pack& pack) {
  const jit::AnyOperation& operation = jit::operation_for(code);
  for (const runtime::KernelRecord& record : pack.manifest().kernels) {
    if (operation_of(record.name) == operation.name && operation.code_name(record.name) == code)
      return &record;
  }
  return nullptr;
}

std::optional<jit::Kernel> cached_kernel(const std::string& name, const runtime::Pack& pack) try {
  return jit::kernel_for(name, pack.manifest(), jit::Compiling::forbidden);
} catch (const Error& error) {
  if (error.kind() != ErrorKind::unsupported) throw;
  return std::nullopt;
}

std::optional<Build> build_for(const std::string& name, const runtime::Pack& pack) {
  const TargetId& target = pack.manifest().target;
  const jit::AnyOperation& operation = jit::operation_for(name);
  if (operation.check(name, *target.processor)) return std::nullopt;

  const std::string code = operation.code_name(name);
  const runtime::KernelRecord* packed = record_with_code(code, pack);
  const std::optional<jit::Kernel> kernel =
      packed ? jit::Kernel{*packed, pack.read_object(*packed)} : cached_kernel(code, pack);
  if (!kernel) return std::nullopt;

  const runtime::CodeObject object = runtime::inspect_code_object(kernel->image);
  const auto compiled =
      std::ranges::find(object.kernels, kernel->record.symbol, &runtime::CompiledKernel::symbol);
  if (compiled == object.kernels.end() || compiled->threads == 0) {
    throw Error(ErrorKind::damaged_pack,
                fmt::format("the code for {} does not give the workgroup size of {}",
                            to_string(target), kernel->record.symbol));
  }
  return Build{target, packed != nullptr, compiled->resources, compiled->threads,
               static_cast<std::uint64_t>(operation.dynamic_lds_bytes(name, *target.processor))};
}

Residency residency_of(const Build& build) {
  const Processor& processor = *build.target.processor;
  const auto wave_size = static_cast<std::uint64_t>(processor.wave_size);
  // A cubin counts the driver's share only where it has shared memory of its own.
  const std::uint64_t least_lds = processor.vendor == Vendor::nvidia ? cuda_driver_lds_bytes : 0;
  return residency_of(
      {.waves = (build.threads + wave_size - 1) / wave_size,
       .wave_size = wave_size,
       .vector_registers = build.resources.vector_registers,
       .scalar_registers = build.resources.scalar_registers,
       .lds_bytes = std::max(build.resources.lds_bytes, least_lds) + build.dynamic_lds_bytes,
       .spans_two_units = pairs_compute_units(processor)},
      processor);
}

std::string text_of(const Build& build) {
  const runtime::KernelResources& needs = build.resources;
  const Residency residency = residency_of(build);
  return fmt::format(
      "{} for {}: {} vector and {} scalar registers, {} bytes of static LDS, {} of scratch\n"
      "  A workgroup has {} threads, and is given {} bytes of dynamic LDS\n"
      "  Occupancy: {} waves per SIMD, {} workgroups per {}, limited by {}\n",
      build.is_in_pack ? "Built" : "Cached", to_string(build.target), needs.vector_registers,
      needs.scalar_registers, needs.lds_bytes, needs.scratch_bytes, build.threads,
      build.dynamic_lds_bytes, residency.waves_per_simd, residency.workgroups_per_unit,
      pairs_compute_units(*build.target.processor) ? "workgroup processor" : "compute unit",
      residency.limited_by);
}

Json json_of(const Build& build) {
  Json resources;
  visit_resources(build.resources,
                  [&](const char* key, std::uint64_t value) { resources[key] = value; });
  const Residency residency = residency_of(build);
  return {{"target", to_string(build.target)},
          {"resources", resources},
          {"workgroup_size", build.threads},
          {"dynamic_lds_bytes", build.dynamic_lds_bytes},
          {"occupancy",
           {{"waves_per_simd", residency.waves_per_simd},
            {"workgroups_per_unit", residency.workgroups_per_unit},
            {"limited_by", residency.limited_by}}}};
}

std::vector<Build> builds_of(const std::string& name, const std::optional<TargetId>& wanted) {
  std::vector<Build> builds;
  for (const auto& location : runtime::installed_packs(dispatch::pack_roots())) {
    if (wanted && !runs_on(location.target, *wanted)) continue;
    const std::string device = to_string(wanted.value_or(location.target));
    if (const auto build = build_for(name, dispatch::open_pack(location, device))) {
      builds.push_back(*build);
    }
  }
  return builds;
}

}  // namespace

Rendered describe(const std::string& name, const std::optional<std::string>& target) {
  const std::optional<TargetId> wanted =
      target ? std::optional(parse_target_id(*target)) : std::nullopt;
  const jit::AnyOperation& operation = jit::operation_for(name);
  const std::string canonical = operation.canonical_name(name);
  const std::string code = operation.code_name(name);
  const jit::KernelSource source = operation.source(code);
  const std::string tree = operation.describe(name, text::Form::detailed);
  const std::vector<Build> builds = builds_of(name, wanted);

  std::string text = fmt::format("{}\n\n{}\n\n", canonical, tree);
  if (code != canonical) text += fmt::format("It runs the code of {}\n", code);
  if (builds.empty()) text += "It is in none of the packs that were searched.\n";

  Json json{{"origin", "built"}};
  json.update(Json::parse(operation.describe(name, text::Form::json)));
  json.update({{"detailed", tree},
               {"symbol", source.symbol},
               {"source", source.text},
               {"code", code},
               {"builds", Json::array()},
               {"cached", Json::array()}});
  for (const Build& build : builds) {
    text += text_of(build);
    json[build.is_in_pack ? "builds" : "cached"].push_back(json_of(build));
  }
  return {text, json.dump(), wanted ? jit::refusal_on(name, *wanted->processor) : std::nullopt};
}

}  // namespace andesite::detail::cli
