// The `_spt` functions, which `-fgpu-default-stream=per-thread` calls. Each is the function without
// the suffix, with the thread's own stream for the null handle.
#include <tuple>

#include "hip/runtime.hpp"

namespace andesite::detail::sim::hip {
namespace {

template <class... Parameters>
std::tuple<Parameters...> parameter_types(Status (*function)(Parameters...));

template <class... Parameters>
Status in_own_stream(Status (*function)(Parameters...), Parameters... arguments) {
  defaults_to_own_stream() = true;
  const Status status = function(arguments...);
  defaults_to_own_stream() = false;
  return status;
}

}  // namespace

// clang-format off
#define ANDESITE_SIM_LIST_1(X, name) X(name, 0)
#define ANDESITE_SIM_LIST_2(X, name) ANDESITE_SIM_LIST_1(X, name), X(name, 1)
#define ANDESITE_SIM_LIST_3(X, name) ANDESITE_SIM_LIST_2(X, name), X(name, 2)
#define ANDESITE_SIM_LIST_4(X, name) ANDESITE_SIM_LIST_3(X, name), X(name, 3)
#define ANDESITE_SIM_LIST_5(X, name) ANDESITE_SIM_LIST_4(X, name), X(name, 4)
#define ANDESITE_SIM_LIST_6(X, name) ANDESITE_SIM_LIST_5(X, name), X(name, 5)
#define ANDESITE_SIM_LIST_7(X, name) ANDESITE_SIM_LIST_6(X, name), X(name, 6)
#define ANDESITE_SIM_LIST_8(X, name) ANDESITE_SIM_LIST_7(X, name), X(name, 7)
#define ANDESITE_SIM_PARAMETER(name, i) std::tuple_element_t<i, decltype(parameter_types(name))> p##i
#define ANDESITE_SIM_ARGUMENT(name, i) p##i
#define ANDESITE_SIM_PER_THREAD(name, count)                                              \
  extern "C" [[gnu::visibility("default")]]                                               \
  Status name##_spt(ANDESITE_SIM_LIST_##count(ANDESITE_SIM_PARAMETER, name)) {            \
    return in_own_stream(name, ANDESITE_SIM_LIST_##count(ANDESITE_SIM_ARGUMENT, name));   \
  }

ANDESITE_SIM_PER_THREAD(hipMemcpy, 4)
ANDESITE_SIM_PER_THREAD(hipMemcpyAsync, 5)
ANDESITE_SIM_PER_THREAD(hipMemcpyToSymbol, 5)
ANDESITE_SIM_PER_THREAD(hipMemcpyToSymbolAsync, 6)
ANDESITE_SIM_PER_THREAD(hipMemcpyFromSymbol, 5)
ANDESITE_SIM_PER_THREAD(hipMemcpyFromSymbolAsync, 6)
ANDESITE_SIM_PER_THREAD(hipMemcpy2D, 7)
ANDESITE_SIM_PER_THREAD(hipMemcpy2DAsync, 8)
ANDESITE_SIM_PER_THREAD(hipMemcpy3D, 1)
ANDESITE_SIM_PER_THREAD(hipMemcpy3DAsync, 2)
ANDESITE_SIM_PER_THREAD(hipMemset, 3)
ANDESITE_SIM_PER_THREAD(hipMemsetAsync, 4)
ANDESITE_SIM_PER_THREAD(hipMemset2D, 5)
ANDESITE_SIM_PER_THREAD(hipMemset2DAsync, 6)
ANDESITE_SIM_PER_THREAD(hipMemset3D, 3)
ANDESITE_SIM_PER_THREAD(hipMemset3DAsync, 4)
ANDESITE_SIM_PER_THREAD(hipStreamSynchronize, 1)
ANDESITE_SIM_PER_THREAD(hipStreamQuery, 1)
ANDESITE_SIM_PER_THREAD(hipStreamGetFlags, 2)
ANDESITE_SIM_PER_THREAD(hipStreamGetPriority, 2)
ANDESITE_SIM_PER_THREAD(hipStreamWaitEvent, 3)
ANDESITE_SIM_PER_THREAD(hipStreamAddCallback, 4)
ANDESITE_SIM_PER_THREAD(hipLaunchHostFunc, 3)
ANDESITE_SIM_PER_THREAD(hipEventRecord, 2)
ANDESITE_SIM_PER_THREAD(hipLaunchKernel, 6)
ANDESITE_SIM_PER_THREAD(hipLaunchCooperativeKernel, 6)
ANDESITE_SIM_PER_THREAD(hipGraphLaunch, 2)
ANDESITE_SIM_PER_THREAD(hipStreamBeginCapture, 2)
ANDESITE_SIM_PER_THREAD(hipStreamEndCapture, 2)
ANDESITE_SIM_PER_THREAD(hipStreamIsCapturing, 2)
ANDESITE_SIM_PER_THREAD(hipStreamGetCaptureInfo, 3)
ANDESITE_SIM_PER_THREAD(hipStreamGetCaptureInfo_v2, 6)
// clang-format on

}  // namespace andesite::detail::sim::hip
