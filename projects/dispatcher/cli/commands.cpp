// info, list and verify: the commands that are about packs.
#include "commands.hpp"

#include <algorithm>
#include <filesystem>

#include "andesite/precompiled/build_id.hpp"
#include "andesite/runtime/pack.hpp"
#include "packs.hpp"
#include "try_out.hpp"

namespace andesite::detail::cli {
namespace {

using dispatch::pack_for;
using dispatch::pack_roots;
using runtime::Pack;

PackSummary summarize(const Pack& pack) {
  return {.target = to_string(pack.manifest().target),
          .folder = pack.folder(),
          .kernels = pack.manifest().kernels.size()};
}

// What went wrong, if anything did.
Complaint attempt(auto action) {
  try {
    action();
    return std::nullopt;
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

PackSummary inspect(const runtime::PackLocation& location) {
  PackSummary summary{.target = to_string(location.target), .folder = location.folder};
  summary.error = attempt([&] {
    const Pack pack(location, pack_build_id());
    summary = summarize(pack);
    pack.check_objects();
  });
  return summary;
}

InfoReport::Device inspect(int index, const std::vector<PackSummary>& packs) {
  InfoReport::Device device{.gpu = {index, device_info(index).value()}};
  device.error = attempt([&] {
    device.pack = to_string(runtime::find_pack(pack_roots(), device.gpu.info.target).target);
    // A plan takes the library through every step but the launch.
    set_current_device(index).throw_if_failed();
    const Matrix one = row_major(andesite::DataType::f16, 1);
    GemmPlan::create({.m = 1, .n = 1, .k = 1, .a = one, .b = one, .c = one})
        .status()
        .throw_if_failed();
  });
  const auto pack = std::ranges::find(packs, device.pack, &PackSummary::target);
  if (!device.error && pack != packs.end()) device.error = pack->error;
  return device;
}

}  // namespace

Gpu use_gpu(int index) {
  set_current_device(index).throw_if_failed();
  return {index, device_info(index).value()};
}

InfoReport info() {
  InfoReport report{.version = andesite_version(), .build_id = std::string(pack_build_id())};
  const std::vector<std::filesystem::path>& roots = pack_roots();
  report.pack_roots.assign(roots.begin(), roots.end());
  for (const auto& location : runtime::installed_packs(roots)) {
    report.packs.push_back(inspect(location));
  }
  report.error = attempt([&] {
    const int count = device_count().value();
    for (int index = 0; index < count; ++index) {
      report.devices.push_back(inspect(index, report.packs));
    }
  });
  const auto unusable = [](const InfoReport::Device& device) { return device.error.has_value(); };
  if (!report.error && std::ranges::all_of(report.devices, unusable)) {
    report.error = report.devices.front().error;
  }
  return report;
}

ListReport list(const std::optional<std::string>& target, int device) {
  std::string wanted;
  if (target) {
    wanted = to_string(parse_target_id(*target));
  } else if (const Result<DeviceInfo> gpu = device_info(device)) {
    wanted = gpu->target;
  } else {
    throw Error(ErrorKind::no_device,
                gpu.status().message() + "\nWith --target, `list` needs no GPU.");
  }

  const Pack pack = pack_for(wanted);
  const std::string served = to_string(parse_device_name(wanted));
  ListReport report{.pack = summarize(pack), .registry = registry_json(served).value()};
  for (const runtime::KernelRecord& kernel : pack.manifest().kernels) {
    report.names.push_back(kernel.name);
  }
  return report;
}

VerifyReport::Kernel verify_kernel(const std::string& name, const Machine& machine) {
  VerifyReport::Kernel kernel{.name = name};
  if (const Complaint error = attempt([&] { try_out(kernel, machine); })) {
    kernel.error = error;
  } else if (kernel.launches == 0) {
    kernel.error = "it was never launched";
  }
  return kernel;
}

VerifyReport verify(int device) {
  VerifyReport report{.gpu = use_gpu(device)};
  const Pack pack = pack_for(report.gpu.info.target);
  pack.check_objects();
  report.pack = summarize(pack);

  const Machine machine{pack.manifest().target.processor, report.gpu.info.compute_units};
  int failed = 0;
  for (const runtime::KernelRecord& record : pack.manifest().kernels) {
    report.kernels.push_back(verify_kernel(record.name, machine));
    failed += report.kernels.back().error ? 1 : 0;
  }

  if (report.kernels.empty()) report.error = "the pack has no kernel, so nothing was verified";
  if (failed != 0) {
    report.error =
        std::to_string(failed) + " of " + std::to_string(report.kernels.size()) + " kernels failed";
  }
  return report;
}

}  // namespace andesite::detail::cli
