#include "device.hpp"

#include <memory>
#include <string>

#include "packs.hpp"

namespace andesite::detail::dispatch {
namespace {

thread_local Device* latest = nullptr;

}  // namespace

Device::Device(const runtime::Driver& driver, const runtime::DeviceProperties& properties)
    : driver_(driver),
      ordinal_(driver.current_device()),
      context_(driver.current_context()),
      kernels_(driver, pack_for(properties.target)),
      machine_{kernels_.manifest().target.processor, properties.compute_units} {}

Device& Device::current() {
  const runtime::Driver& driver = runtime::driver();
  const runtime::ContextId context = driver.current_context();
  if (latest == nullptr || latest->context_ != context) latest = &of_context(driver, context);
  return *latest;
}

const Device* Device::latest_if_current() {
  const Device* device = latest;
  return device != nullptr && device->driver_.current_context() == device->context_ ? device
                                                                                    : nullptr;
}

// Opening a pack reads files, which only the threads of that device wait for.
Device& Device::of_context(const runtime::Driver& driver, runtime::ContextId context) {
  struct Slot {
    std::mutex mutex;
    std::unique_ptr<Device> device;
  };
  static std::mutex mutex;
  static auto& slots = *new std::map<runtime::ContextId, Slot>;

  std::unique_lock all(mutex);
  Slot& slot = slots[context];
  all.unlock();

  const std::scoped_lock own(slot.mutex);
  if (!slot.device) {
    slot.device.reset(new Device(driver, driver.properties(driver.current_device())));
  }
  return *slot.device;
}

void Device::expect_current() const {
  if (driver_.current_context() == context_) return;
  const int now = driver_.current_device();
  throw Error(ErrorKind::invalid_argument,
              "the plan was made on device " + std::to_string(ordinal_) + ", but " +
                  (now == ordinal_ ? "that device has since been reset, or another context of it"
                                   : "device " + std::to_string(now)) +
                  " is current");
}

}  // namespace andesite::detail::dispatch
