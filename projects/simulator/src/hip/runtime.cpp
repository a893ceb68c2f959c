#include "hip/runtime.hpp"

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "core/errors.hpp"
#include "hip/release.hpp"

namespace andesite::detail::sim::hip {
namespace {

thread_local Status last_error = hipSuccess;
thread_local Status last_status = hipSuccess;  ///< Which a success overwrites.

struct ErrorText {
  Status status;
  const char* name;
  const char* meaning;
};

#define ANDESITE_SIM_TEXT(name, value, meaning) ErrorText{name, #name, meaning},
constexpr std::array error_texts = {ANDESITE_SIM_HIP_ERRORS(ANDESITE_SIM_TEXT)};
#undef ANDESITE_SIM_TEXT

const ErrorText& text_of(Status status) {
  for (const ErrorText& text : error_texts) {
    if (text.status == status) return text;
  }
  return error_texts.back();
}

Settings read_settings() {
  const SettingsText text = SettingsText::from_environment();
  require(!text.target.empty(), hipErrorNoDevice,
          "this HIP runtime is a stand-in, and needs the program to be started by andesite-sim");
  try {
    return text.parse();
  } catch (const std::exception& error) {
    throw Refusal(hipErrorNoDevice, error.what());
  }
}

// Never destroyed, because programs free their memory from the destructors of statics.
Runtime& runtime() {
  static auto* const instance = new Runtime{.settings = read_settings()};
  return *instance;
}

Status describe(const char* name, Status status, const char** result,
                const char* ErrorText::* part) {
  return call(name, [&](Runtime&) {
    require(text_of(status).status == status, hipErrorInvalidValue, "there is no such error");
    output(result) = text_of(status).*part;
  });
}

}  // namespace

Status refuse(const char* name, Status status, const char* reason) {
  if (status == hipErrorNotReady) return status;
  std::fprintf(stderr, "andesite-sim: %s: %s: %s\n", name, text_of(status).name, reason);
  return last_error = last_status = status;
}

std::shared_ptr<Stream> Runtime::stream(Stream* handle) {
  return queues.find(handle, current_device());
}

void Runtime::check_device(int device) const {
  if (device < 0 || device >= std::ssize(settings.devices)) {
    throw Refusal(hipErrorInvalidDevice, "there is no device " + std::to_string(device));
  }
}

const TargetId& Runtime::target_of(int device) const {
  check_device(device);
  return settings.devices[static_cast<std::size_t>(device)];
}

DeviceState& Runtime::state_of(int device) {
  check_device(device);
  return devices[device];
}

int& current_device() {
  thread_local int device = 0;
  return device;
}

Status call(const char* name, void (*invoke)(const void*, Runtime&), const void* body) {
  const std::scoped_lock lock(call_mutex());
  try {
    invoke(body, runtime());
    return last_status = hipSuccess;
  } catch (const Refusal& refusal) {
    return refuse(name, refusal.status(), refusal.what());
  } catch (const BadCodeObject& error) {
    return refuse(name, hipErrorInvalidImage, error.what());
  } catch (const std::bad_alloc&) {
    return refuse(name, hipErrorOutOfMemory,
                  "the host has no memory left, or no more mappings: see vm.max_map_count");
  } catch (const std::exception& fault) {
    abort_process(fault.what());
  }
}

void abort_process(const std::string& report) {
  std::fprintf(stderr, "andesite-sim: %s\n", report.c_str());
  std::fflush(nullptr);
  std::abort();
}

const char* hipGetErrorName(Status status) { return text_of(status).name; }
const char* hipGetErrorString(Status status) { return text_of(status).meaning; }

Status hipDrvGetErrorName(Status status, const char** name) {
  return describe(__func__, status, name, &ErrorText::name);
}

Status hipDrvGetErrorString(Status status, const char** meaning) {
  return describe(__func__, status, meaning, &ErrorText::meaning);
}

// From HIP 7, an error stays until it is fetched. The two differ only after a success.
Status hipPeekAtLastError() {
  if (last_error == last_status) return last_error;
  return acting_release(runtime().settings).major < 7 ? last_status : last_error;
}

Status hipGetLastError() {
  const Status status = hipPeekAtLastError();
  last_error = last_status = hipSuccess;
  return status;
}

Status hipExtGetLastError() {
  last_error = hipSuccess;
  return std::exchange(last_status, hipSuccess);
}

}  // namespace andesite::detail::sim::hip
