// HIP's calls about versions, the current device and its settings.
#include "hip/release.hpp"
#include "hip/runtime.hpp"

namespace andesite::detail::sim::hip {
namespace {

Status give_version(const char* name, int* number, const void* caller) {
  return call(name, [&](Runtime& runtime) {
    const RuntimeVersion version = reported_release(runtime.settings, caller);
    output(number) = (version.major * 10'000'000) + (version.minor * 100'000);
  });
}

std::size_t& limit_of(Runtime& runtime, int limit) {
  require(limit >= hipLimitStackSize && limit <= hipLimitMallocHeapSize, hipErrorUnsupportedLimit,
          "the simulator has no such limit");
  return runtime.state_of(current_device()).limits.at(static_cast<std::size_t>(limit));
}

// As in HIP, a device has one context, and so a context is no more than a device.
Context* context_of(const Runtime& runtime, int device) {
  runtime.check_device(device);
  return host_pointer<Context>(static_cast<u64>(device) + 1);
}

int device_of(const Runtime& runtime, Context* context) {
  require(address_of(context) - 1 < runtime.settings.devices.size(), hipErrorInvalidContext,
          "there is no such context");
  return static_cast<int>(address_of(context) - 1);
}

void check_pair(const Runtime& runtime, int device, int peer) {
  runtime.check_device(device);
  runtime.check_device(peer);
  require(device != peer, hipErrorInvalidDevice, "a device is not its own peer");
}

}  // namespace

Status hipInit(unsigned flags) {
  return call(__func__,
              [&](Runtime&) { require(flags == 0, hipErrorInvalidValue, "the flags must be 0"); });
}

Status hipRuntimeGetVersion(int* version) {
  return give_version(__func__, version, __builtin_return_address(0));
}

Status hipDriverGetVersion(int* version) {
  return give_version(__func__, version, __builtin_return_address(0));
}

Status hipGetDeviceCount(int* count) {
  offer(count, 0);
  return call(__func__, [&](Runtime& runtime) {
    output(count) = static_cast<int>(runtime.settings.devices.size());
  });
}

Status hipGetDevice(int* device) {
  return call(__func__, [&](Runtime&) { output(device) = current_device(); });
}

Status hipSetDevice(int device) {
  return call(__func__, [&](Runtime& runtime) {
    runtime.check_device(device);
    current_device() = device;
  });
}

Status hipDeviceGet(int* device, int ordinal) {
  return call(__func__, [&](Runtime& runtime) {
    runtime.check_device(ordinal);
    output(device) = ordinal;
  });
}

Status hipDeviceSynchronize() {
  return call(__func__, [&](Runtime& runtime) {
    runtime.queues.forbid_in_capture();
    runtime.queues.wait_for_all(current_device());
  });
}

Status hipDeviceReset() {
  return call(__func__, [&](Runtime& runtime) {
    runtime.queues.forbid_in_capture();
    runtime.queues.wait_for_all();
    runtime.queues.destroy_all_of(current_device());
    runtime.blocks.remove_all_of(current_device());
    // Device variables outlive a reset, and may point into the heap.
    DeviceState& state = runtime.state_of(current_device());
    state = {.host_calls = state.host_calls};
  });
}

Status hipGetDeviceFlags(unsigned* flags) {
  return call(__func__,
              [&](Runtime& runtime) { output(flags) = runtime.state_of(current_device()).flags; });
}

// They say how the host spends a wait, which makes no difference here.
Status hipSetDeviceFlags(unsigned flags) {
  return call(__func__, [&](Runtime& runtime) {
    require(flags < 32, hipErrorInvalidValue, "there are no such flags");
    runtime.state_of(current_device()).flags = flags;
  });
}

Status hipDeviceGetLimit(std::size_t* value, int limit) {
  return call(__func__, [&](Runtime& runtime) { output(value) = limit_of(runtime, limit); });
}

Status hipDeviceSetLimit(int limit, std::size_t value) {
  return call(__func__, [&](Runtime& runtime) {
    require(limit != hipLimitStackSize || value <= max_scratch_per_lane, hipErrorInvalidValue,
            "a lane's stack ends at 128 KiB");
    limit_of(runtime, limit) = value;
  });
}

Status hipDeviceGetCacheConfig(int* preference) {
  return call(__func__, [&](Runtime& runtime) {
    output(preference) = runtime.state_of(current_device()).cache_preference;
  });
}

Status hipDeviceSetCacheConfig(int preference) {
  return call(__func__, [&](Runtime& runtime) {
    require(preference >= 0 && preference <= hipFuncCachePreferEqual, hipErrorInvalidValue,
            "there is no such preference");
    runtime.state_of(current_device()).cache_preference = preference;
  });
}

Status hipDeviceGetSharedMemConfig(int* banks) {
  return call(__func__, [&](Runtime&) { output(banks) = hipSharedMemBankSizeFourByte; });
}

// AMD's cards ignore this hint.
Status hipDeviceSetSharedMemConfig(int banks) {
  return call(__func__, [&](Runtime&) {
    require(banks >= 0 && banks <= hipSharedMemBankSizeEightByte, hipErrorInvalidValue,
            "there is no such size of bank");
  });
}

Status hipDeviceCanAccessPeer(int* can, int device, int peer) {
  return call(__func__, [&](Runtime& runtime) {
    runtime.check_device(device);
    runtime.check_device(peer);
    output(can) = device == peer ? 0 : 1;
  });
}

Status hipDeviceEnablePeerAccess(int peer, unsigned flags) {
  return call(__func__, [&](Runtime& runtime) {
    require(flags == 0, hipErrorInvalidValue, "the flags must be 0");
    check_pair(runtime, current_device(), peer);
    require(runtime.state_of(current_device()).peers.insert(peer).second,
            hipErrorPeerAccessAlreadyEnabled, "access to this peer was enabled before");
  });
}

Status hipDeviceDisablePeerAccess(int peer) {
  return call(__func__, [&](Runtime& runtime) {
    check_pair(runtime, current_device(), peer);
    require(runtime.state_of(current_device()).peers.erase(peer) != 0, hipErrorPeerAccessNotEnabled,
            "access to this peer is not enabled");
  });
}

Status hipDeviceGetP2PAttribute(int* value, int attribute, int device, int peer) {
  return call(__func__, [&](Runtime& runtime) {
    check_pair(runtime, device, peer);
    require(attribute >= 0 && attribute <= hipDevP2PAttrHipArrayAccessSupported,
            hipErrorInvalidValue, "there is no such attribute");
    output(value) = static_cast<int>(attribute == hipDevP2PAttrAccessSupported ||
                                     attribute == hipDevP2PAttrNativeAtomicSupported);
  });
}

Status hipCtxCreate(Context** context, unsigned /*flags*/, int device) {
  return call(__func__, [&](Runtime& runtime) {
    output(context) = context_of(runtime, device);
    current_device() = device;
  });
}

Status hipCtxDestroy(Context* context) {
  return call(__func__, [&](Runtime& runtime) { device_of(runtime, context); });
}

Status hipCtxGetCurrent(Context** context) {
  return call(__func__,
              [&](Runtime& runtime) { output(context) = context_of(runtime, current_device()); });
}

Status hipCtxSetCurrent(Context* context) {
  return call(__func__, [&](Runtime& runtime) {
    current_device() = context == nullptr ? 0 : device_of(runtime, context);
  });
}

Status hipCtxGetDevice(int* device) { return hipGetDevice(device); }

Status hipDevicePrimaryCtxRetain(Context** context, int device) {
  return call(__func__, [&](Runtime& runtime) { output(context) = context_of(runtime, device); });
}

Status hipDevicePrimaryCtxRelease(int device) {
  return call(__func__, [&](Runtime& runtime) { runtime.check_device(device); });
}

Status hipDevicePrimaryCtxGetState(int device, unsigned* flags, int* is_active) {
  return call(__func__, [&](Runtime& runtime) {
    offer(flags, runtime.state_of(device).flags);
    offer(is_active, 1);
  });
}

}  // namespace andesite::detail::sim::hip
