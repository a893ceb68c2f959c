// What kernels can do in a program that hipcc builds, with HIP 5's headers and device library.
#include <hip/hip_runtime.h>
// It needs the header above.
#include <hip/hip_cooperative_groups.h>

#include <cassert>

#include "cases.hpp"

__device__ int total = 5;
__constant__ int weights[3] = {1, 2, 3};
__managed__ int shared_total = 7;

namespace {

template <class T>
T* zeroed(int count) {
  T* memory = nullptr;
  OK(hipMallocManaged(&memory, count * sizeof(T)));
  OK(hipMemset(memory, 0, count * sizeof(T)));
  return memory;
}

void finish() {
  OK(hipGetLastError());
  OK(hipDeviceSynchronize());
}

__device__ int own_index() { return (blockIdx.x * blockDim.x) + threadIdx.x; }

__global__ void add_weights() {
  atomicAdd(&total, weights[threadIdx.x]);
  atomicAdd(&shared_total, weights[threadIdx.x]);
}

void variables() {
  EXPECT(shared_total == 7);
  shared_total = 100;
  const int weight = 30;
  OK(hipMemcpyToSymbol(weights, &weight, sizeof weight, 2 * sizeof weight));
  add_weights<<<2, 3>>>();
  finish();
  int sum = 0;
  OK(hipMemcpyFromSymbol(&sum, total, sizeof sum));
  EXPECT(sum == 5 + 66 && shared_total == 100 + 66);

  // The second device has its own weights and total, and the same managed variable.
  OK(hipSetDevice(1));
  add_weights<<<1, 3>>>();
  finish();
  OK(hipMemcpyFromSymbol(&sum, total, sizeof sum));
  EXPECT(sum == 5 + 6 && shared_total == 166 + 6);
}

__device__ __noinline__ int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

struct Shape {
  __device__ virtual int corners() const = 0;
};
struct Triangle : Shape {
  __device__ int corners() const override { return 3; }
};
struct Square : Shape {
  __device__ int corners() const override { return 4; }
};

__device__ __noinline__ int corners_of(const Shape& shape) { return shape.corners(); }

__global__ void call_functions(int* out, int step) {
  int table[64];
  for (int i = 0; i < 64; ++i) table[(i * step) % 64] = i;
  const Triangle triangle;
  const Square square;
  const int lane = threadIdx.x;
  const Shape& shape = lane % 2 == 0 ? static_cast<const Shape&>(triangle) : square;
  out[lane] =
      (10'000 * fibonacci(lane % 8)) + (100 * table[(lane * step) % 64]) + corners_of(shape);
}

void calls_and_scratch() {
  int* const out = zeroed<int>(64);
  call_functions<<<1, 64>>>(out, 5);
  finish();
  const int numbers[] = {0, 1, 1, 2, 3, 5, 8, 13};
  for (int i = 0; i < 64; ++i)
    EXPECT(out[i] == (10'000 * numbers[i % 8]) + (100 * i) + 3 + (i % 2));
}

__global__ void reverse(int* out) {
  __shared__ int offset;
  extern __shared__ int values[];
  if (threadIdx.x == 0) offset = 1000;
  values[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = offset + values[blockDim.x - 1 - threadIdx.x];
}

void dynamic_lds() {
  int* const out = zeroed<int>(200);
  reverse<<<1, 200, 200 * sizeof(int)>>>(out);
  finish();
  for (int i = 0; i < 200; ++i) EXPECT(out[i] == 1199 - i);
}

struct Totals {
  unsigned long long wide;
  double sum;
  float single;
  int most, least, swapped;
  unsigned bits, wrapped;
};

__global__ void use_atomics(Totals* totals) {
  __shared__ int in_block;
  if (threadIdx.x == 0) in_block = 0;
  __syncthreads();
  const int i = own_index();
  atomicAdd(&in_block, 1);
  atomicAdd(&totals->sum, 0.5 * i);
  atomicAdd(&totals->single, 1.0F);
  atomicMax(&totals->most, i);
  atomicMin(&totals->least, -i);
  atomicOr(&totals->bits, 1U << (i % 20));
  atomicInc(&totals->wrapped, 6);
  atomicCAS(&totals->swapped, 0, 9);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(&totals->wide, static_cast<unsigned long long>(in_block) << 32);
}

void atomics() {
  const Totals& totals = *zeroed<Totals>(1);
  use_atomics<<<3, 100>>>(const_cast<Totals*>(&totals));
  finish();
  EXPECT(totals.wide == 300ULL << 32 && totals.sum == 0.25 * 299 * 300 && totals.single == 300);
  EXPECT(totals.most == 299 && totals.least == -299 && totals.swapped == 9);
  EXPECT(totals.bits == 0xfffff && totals.wrapped == 300 % 7);
}

// The device library's barrier has a fence before it, and none after.
__global__ void rotate(int* values, int rounds, bool acquires) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  const int count = grid.size();
  for (int round = 0; round < rounds; ++round) {
    const int next = values[(own_index() + blockDim.x) % count];
    grid.sync();
    values[own_index()] = next;
    grid.sync();
    if (acquires) __threadfence();
  }
}

// The test allows fewer resident workgroups than this grid has.
template <bool Acquires>
void cooperative() {
  constexpr int blocks = 5;
  constexpr int threads = 96;
  int* values = zeroed<int>(blocks * threads);
  for (int i = 0; i < blocks * threads; ++i) values[i] = i;
  int rounds = 3;
  bool acquires = Acquires;
  void* arguments[] = {&values, &rounds, &acquires};
  OK(hipLaunchCooperativeKernel(rotate, blocks, threads, arguments, 0, nullptr));
  finish();
  for (int i = 0; i < blocks * threads; ++i)
    EXPECT(values[i] == (i + (3 * threads)) % (blocks * threads));

  int per_unit = 0;
  int units = 0;
  OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&per_unit, rotate, threads, 0));
  OK(hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, 0));
  EXPECT(hipLaunchCooperativeKernel(rotate, (per_unit * units) + 1, threads, arguments, 0,
                                    nullptr) == hipErrorCooperativeLaunchTooLarge);
}

__global__ void build_lists(int* out) {
  const int count = own_index() % 3 == 0 ? 2000 : 5;
  auto* const list = static_cast<volatile int*>(malloc(count * sizeof(int)));
  list[0] = own_index();
  list[count - 1] = count;
  out[own_index()] = list[0] + list[count - 1];
  free(const_cast<int*>(list));
}

void heap() {
  int* const out = zeroed<int>(8);
  build_lists<<<1, 8>>>(out);
  finish();
  for (int i = 0; i < 8; ++i) EXPECT(out[i] == i + (i % 3 == 0 ? 2000 : 5));
}

__global__ void print_conversions(int number) { PRINT_EVERY_CONVERSION(number); }

void conversions() {
  print_conversions<<<1, 1>>>(17);
  finish();
  std::puts("host:");
  PRINT_EVERY_CONVERSION(17);
}

__global__ void print_indices() {
  if (own_index() % 7 != 0) printf("thread %d\n", own_index());
}

void many_lines() {
  print_indices<<<6, 130>>>();
  finish();
}

__global__ void vote(int* out) {
  const int thread = own_index();
  int* const own = out + (3 * thread);
  own[0] = __syncthreads_count(thread % 3 == 0);
  own[1] = __syncthreads_and(thread != 50);
  own[2] = __syncthreads_or(thread == 83);
}

// For gfx1030, hipcc gives these a v_permlanex16_b32 with stray bits.
void votes() {
  int* const out = zeroed<int>(3 * 128);
  vote<<<1, 128>>>(out);
  finish();
  for (int thread = 0; thread < 128; ++thread) {
    const int* const own = out + (3 * thread);
    EXPECT(own[0] == 43 && own[1] == 0 && own[2] == 1);
  }
}

__global__ void check_index(int forbidden) { assert(own_index() != forbidden); }

void assertion() {
  check_index<<<2, 70>>>(-1);
  finish();
  std::puts("the first launch passed");
  check_index<<<2, 70>>>(135);
  finish();
  std::puts("so did the second");
}

}  // namespace

int main(int argc, char** argv) {
  return run_case(argc, argv,
                  {CASE(variables), CASE(calls_and_scratch), CASE(dynamic_lds), CASE(atomics),
                   CASE(cooperative<true>), CASE(cooperative<false>), CASE(heap), CASE(conversions),
                   CASE(many_lines), CASE(votes), CASE(assertion)});
}
