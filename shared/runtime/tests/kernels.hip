// Kernels for the runtime's tests, without the device library. FLAW adds one that must not ship.
#ifdef __NVCC__
#define KERNEL extern "C" __global__ void
#define LDS __shared__
#define THREAD threadIdx.x
#define BLOCK(axis) blockIdx.axis
#define BARRIER() __syncthreads()
#else
#define KERNEL extern "C" __attribute__((global)) void
#define LDS __attribute__((shared))
#define THREAD __builtin_amdgcn_workitem_id_x()
#define BLOCK(axis) __builtin_amdgcn_workgroup_id_##axis()
#define BARRIER()                                        \
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"); \
  __builtin_amdgcn_s_barrier();                          \
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup")
#endif

struct Arguments {
  unsigned* values;
  unsigned number;
};

// For a grid of 2 by 3 by any, of 64 threads.
KERNEL count_from(Arguments arguments) {
  const unsigned index = ((BLOCK(z) * 3 + BLOCK(y)) * 2 + BLOCK(x)) * 64 + THREAD;
  arguments.values[index] = arguments.number + index;
}

// For one workgroup of 256 threads, with 1,024 bytes of LDS.
KERNEL reverse(Arguments arguments) {
  LDS unsigned staged[256];
  staged[THREAD] = arguments.values[THREAD];
  BARRIER();
  arguments.values[THREAD] = staged[255 - THREAD];
}

// A function's name is all that marks a code object as a sanitizer's.
#ifdef EXTRA_FUNCTION
extern "C" __attribute__((device, used)) void EXTRA_FUNCTION() {}
#endif

#if FLAW_SCRATCH
KERNEL flawed(Arguments arguments) {
  volatile unsigned table[256];
  for (unsigned index = 0; index < 256; ++index) table[index] = arguments.values[index];
  arguments.values[0] = table[arguments.number];
}
#elif FLAW_SPILLS || FLAW_REGISTERS
// It holds 300 values at once, in too few registers or in too many.
#if FLAW_SPILLS
#define LIMIT amdgpu_num_vgpr(16)
#else
#define LIMIT amdgpu_flat_work_group_size(32, 32)
#endif
KERNEL __attribute__((LIMIT)) flawed(Arguments arguments) {
  volatile unsigned* values = arguments.values + THREAD;
  unsigned held[300];
#pragma unroll
  for (unsigned index = 0; index < 300; ++index) held[index] = values[index];
#pragma unroll
  for (unsigned index = 0; index < 300; ++index) values[index] = held[299 - index];
}
#elif FLAW_HOSTCALL
// In code object 5, the hostcall buffer's address is 80 bytes into the hidden arguments.
KERNEL flawed(Arguments arguments) {
  arguments.values[0] = ((const unsigned*)__builtin_amdgcn_implicitarg_ptr())[20];
}
#endif
