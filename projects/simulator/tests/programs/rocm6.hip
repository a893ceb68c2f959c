// A program for HIP 6: clang 22, ROCm 6's device library and its runtime's symbol versions. No
// package has its headers, so their few names are declared here.
#include "cases.hpp"

#define DEVICE __attribute__((device))
#define KERNEL __attribute__((global)) void

struct dim3 {
  unsigned x = 1, y = 1, z = 1;
};

struct PointerAttributes {
  int type, device;
  void *on_device, *on_host;
  int is_managed, flags;
};

extern "C" {
int __hipPushCallConfiguration(dim3, dim3, unsigned long = 0, void* = nullptr);
int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);
int hipLaunchCooperativeKernel(const void*, dim3, dim3, void**, unsigned, void*);
int hipDeviceSynchronize();
int hipDeviceSetLimit(int, unsigned long);
int hipGetLastError();
int hipRuntimeGetVersion(int*);
int hipMalloc(void**, unsigned long);
int hipPointerGetAttributes(PointerAttributes*, const void*);
int hipGraphCreate(void**, unsigned);
int hipGraphAddEmptyNode(void**, void*, void**, unsigned long);
int hipGraphNodeGetType(void*, int*);

// NOLINTBEGIN(bugprone-reserved-identifier): the device library's names.
DEVICE int printf(const char*, ...);
DEVICE unsigned long __ockl_get_global_id(unsigned);
DEVICE void __ockl_grid_sync();
DEVICE unsigned long __ockl_dm_alloc(unsigned long);
DEVICE void __ockl_dm_dealloc(unsigned long);
DEVICE unsigned long __ockl_fprintf_stderr_begin();
DEVICE unsigned long __ockl_fprintf_append_string_n(unsigned long, const char*, unsigned long,
                                                    unsigned);
// NOLINTEND(bugprone-reserved-identifier)
}

constexpr int blocks = 5;
constexpr int threads = 96;
constexpr int count = blocks * threads;

__attribute__((managed)) int values[count] = {11};
DEVICE int constructed;

DEVICE __attribute__((constructor)) void construct() { constructed += 42; }

namespace {

void finish() {
  OK(hipGetLastError());
  OK(hipDeviceSynchronize());
}

DEVICE int own_index() { return static_cast<int>(__ockl_get_global_id(0)); }

void built_for_hip6() {
  int version = 0;
  OK(hipRuntimeGetVersion(&version));
  EXPECT(version / 10'000'000 == 6);
  void* memory = nullptr;
  PointerAttributes found{};
  OK(hipMalloc(&memory, 4));
  OK(hipPointerGetAttributes(&found, memory));
  EXPECT(found.type == 2);
  OK(hipPointerGetAttributes(&found, values));
  EXPECT(found.type == 3 && found.is_managed == 1);
  OK(hipPointerGetAttributes(&found, &found));
  EXPECT(found.type == 0 && found.on_device == nullptr);
  void* graph = nullptr;
  void* node = nullptr;
  int type = 0;
  OK(hipGraphCreate(&graph, 0));
  OK(hipGraphAddEmptyNode(&node, graph, nullptr, 0));
  OK(hipGraphNodeGetType(node, &type));
  EXPECT(type == 5);
}

KERNEL read_constructed() { values[0] += constructed; }

void variables() {
  for (const int sum : {53, 95}) {
    read_constructed<<<dim3{}, dim3{}>>>();
    finish();
    EXPECT(values[0] == sum);
  }
}

DEVICE __attribute__((noinline)) int descend(int depth) {
  volatile int frame[32];
  frame[depth % 32] = depth;
  return (depth == 0 ? 0 : descend(depth - 1)) + frame[depth % 32];
}

KERNEL recurse(int depth) { values[0] = descend(depth); }

void deep_stack() {
  OK(hipDeviceSetLimit(0, 16 << 10));
  recurse<<<dim3{}, dim3{}>>>(40);
  finish();
  EXPECT(values[0] == 820);
}

// The device library's barrier has a fence before it, and none after.
KERNEL rotate(int rounds) {
  for (int round = 0; round < rounds; ++round) {
    const int next = values[(own_index() + threads) % count];
    __ockl_grid_sync();
    values[own_index()] = next;
    __ockl_grid_sync();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
  }
}

void cooperative() {
  for (int i = 0; i < count; ++i) values[i] = i;
  int rounds = 3;
  void* argument = &rounds;
  OK(hipLaunchCooperativeKernel(reinterpret_cast<const void*>(rotate), {blocks}, {threads},
                                &argument, 0, nullptr));
  finish();
  for (int i = 0; i < count; ++i) EXPECT(values[i] == (i + (3 * threads)) % count);
}

KERNEL build_lists() {
  const int length = own_index() % 3 == 0 ? 2000 : 5;
  const unsigned long address = __ockl_dm_alloc(length * sizeof(int));
  auto* const list = reinterpret_cast<volatile int*>(address);
  list[0] = own_index();
  list[length - 1] = length;
  values[own_index()] = list[0] + list[length - 1];
  __ockl_dm_dealloc(address);
}

void heap() {
  build_lists<<<dim3{}, dim3{8}>>>();
  finish();
  for (int i = 0; i < 8; ++i) EXPECT(values[i] == i + (i % 3 == 0 ? 2000 : 5));
}

KERNEL print_conversions(int number) { PRINT_EVERY_CONVERSION(number); }

void conversions() {
  print_conversions<<<dim3{}, dim3{}>>>(17);
  finish();
  std::puts("host:");
  PRINT_EVERY_CONVERSION(17);
}

KERNEL print_indices() {
  if (own_index() % 7 != 0) printf("thread %d\n", own_index());
}

void many_lines() {
  print_indices<<<dim3{6}, dim3{130}>>>();
  finish();
}

// As HIP's `assert` does, it writes to standard error and traps.
KERNEL check_index(int forbidden) {
  if (own_index() != forbidden) return;
  const char text[] = "Device-side assertion `own_index() != forbidden' failed.\n";
  __ockl_fprintf_append_string_n(__ockl_fprintf_stderr_begin(), text, sizeof text, 1);
  __builtin_trap();
}

void assertion() {
  check_index<<<dim3{2}, dim3{70}>>>(-1);
  finish();
  std::puts("the first launch passed");
  check_index<<<dim3{2}, dim3{70}>>>(135);
  finish();
  std::puts("so did the second");
}

}  // namespace

int main(int argc, char** argv) {
  return run_case(argc, argv,
                  {CASE(built_for_hip6), CASE(variables), CASE(deep_stack), CASE(cooperative),
                   CASE(heap), CASE(conversions), CASE(many_lines), CASE(assertion)});
}
