#include "setting.hpp"

#include "andesite/jit/operations.hpp"
#include "andesite/precompiled/build_id.hpp"
#include "andesite/targets/known_gpu.hpp"
#include "packs.hpp"

namespace andesite::detail::dispatch {
namespace {

// As much of it as routing reads.
runtime::Manifest manifest_as_built(const TargetId& target) {
  runtime::Manifest manifest{.target = target, .build_id = std::string(pack_build_id())};
  for (const jit::AnyOperation& operation : jit::operations()) {
    for (const std::string& name : operation.instances(*target.processor))
      manifest.kernels.push_back({name});
  }
  return manifest;
}

std::optional<runtime::PackLocation> installed_pack(const std::string& device) {
  try {
    return runtime::find_pack(pack_roots(), device);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::no_pack) throw;
    return std::nullopt;
  }
}

Setting setting_of(const TargetId& target) {
  const std::string device = to_string(target);
  const auto location = installed_pack(device);
  const KnownGpu gpu = known_gpu_for(*target.processor);
  Setting setting{
      .manifest = location ? open_pack(*location, device).manifest() : manifest_as_built(target),
      .is_installed = location.has_value(),
      .assumed_gpu = std::string(gpu.name)};
  setting.machine = {setting.manifest.target.processor, gpu.compute_units};
  return setting;
}

Setting setting_of(Device& device) {
  return {.manifest = device.kernels().manifest(), .machine = device.machine(), .device = &device};
}

}  // namespace

Setting Setting::of(const char* target, int compute_units) {
  if (compute_units < 0 || compute_units > max_compute_units) {
    throw Error(ErrorKind::invalid_argument, "`compute_units` is " + std::to_string(compute_units) +
                                                 ", but must be from 0 to " +
                                                 std::to_string(max_compute_units));
  }
  Setting setting =
      target == nullptr ? setting_of(Device::current()) : setting_of(parse_target_id(target));
  if (compute_units != 0) {
    setting.machine.compute_units = compute_units;
    setting.assumed_gpu.reset();
  }
  return setting;
}

Refusal Setting::why_unavailable(const std::string& name, Basis basis,
                                 jit::Compiling compiling) const {
  if (device == nullptr) return jit::why_unavailable(name, manifest, compiling);
  const Refusal failure = failure_to_heed(device->kernels(), name, basis);
  return failure ? failure : device->kernels().why_unavailable(name, compiling);
}

}  // namespace andesite::detail::dispatch
