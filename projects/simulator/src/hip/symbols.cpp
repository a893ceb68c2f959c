// What concerns the library's symbols: those that it lacks, finding one by name, and the helpers
// that HIP exports for host code.
#include <dlfcn.h>

#include <algorithm>

#include "hip/lacking.hpp"
#include "hip/runtime.hpp"
#include "semantics/numbers.hpp"

namespace andesite::detail::sim::hip {
namespace {

bool returns_status(std::string_view name) {
  constexpr std::array<std::string_view, 6> others = {
      "__hipGetPCH",   "amd_dbgapi",           "hipApiName",
      "hipGetCmdName", "hiprtcGetErrorString", "hipRegisterTracerCallback"};
  return std::ranges::none_of(others, [&](auto other) { return name.starts_with(other); });
}

void* own_symbol(const std::string& name) {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&returns_status), &library);
  static void* const self = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  return name.starts_with("hip") ? dlsym(self, name.c_str()) : nullptr;
}

}  // namespace

int lacks(const char* name) {
  constexpr const char* reason = "the simulator lacks this function";
  constexpr int hiprtc_internal_error = 11;
  if (!returns_status(name)) abort_process(std::string(name) + ": " + reason);
  const Status status = refuse(name, hipErrorNotSupported, reason);
  return std::string_view(name).starts_with("hiprtc") ? hiprtc_internal_error : status;
}

Status hipGetProcAddress(const char* name, void** function, int version, std::uint64_t flags,
                         int* result) {
  constexpr u64 per_thread = 2;
  // The dynamic loader runs constructors under its lock, and they take the runtime's.
  void* found = nullptr;
  if (name != nullptr && flags == per_thread) found = own_symbol(std::string(name) + "_spt");
  if (name != nullptr && version >= 600 && !found) found = own_symbol(std::string(name) + "R0600");
  if (name != nullptr && !found) found = own_symbol(name);
  return call(__func__, [&](Runtime&) {
    require(name != nullptr && flags <= per_thread, hipErrorInvalidValue,
            "the name is null, or there are no such flags");
    output(function) = found;
    if (result != nullptr) *result = found == nullptr ? 1 : 0;
    if (!found) throw Refusal(hipErrorInvalidValue, std::string("HIP has no function ") + name);
  });
}

ChannelFormat hipCreateChannelDesc(int x, int y, int z, int w, int kind) {
  return {x, y, z, w, kind};
}

// Up to version 14, clang calls these for `_Float16` on the host.
[[gnu::visibility("default")]] float widen_half(u16 half) asm("__gnu_h2f_ieee");
[[gnu::visibility("default")]] u16 narrow_to_half(float value) asm("__gnu_f2h_ieee");
float widen_half(u16 half) { return from_f16(half); }
u16 narrow_to_half(float value) { return static_cast<u16>(to_f16(value)); }

}  // namespace andesite::detail::sim::hip
