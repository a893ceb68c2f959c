// Kernels for the tests of the HIP calls. Each macro adds something that a runtime may refuse.
#include "device.hpp"

KERNEL put(u32* out, u32 value) { *out = value; }
KERNEL append(u32* digits, u32 digit) { *digits = (*digits * 10) + digit; }
__attribute__((amdgpu_flat_work_group_size(1, 64))) KERNEL at_most_64() {}

__attribute__((managed)) u32 managed_word = 4;
KERNEL add_to_managed(u32 value) { managed_word += value; }

KERNEL with_1024_bytes_of_lds(u32* out) {
  static SHARED u32 words[256];
  words[thread()] = thread();
  barrier();
  *out = words[opaque(0U)];
}

#ifdef HIDDEN_ARGUMENTS
/// `offset` is that of code objects of version 5.
DEVICE inline u32 hidden_argument(u32 offset) {
  return ((const u32*)__builtin_amdgcn_implicitarg_ptr())[offset / 4];
}

KERNEL dynamic_lds(u32* out) {
  extern SHARED u32 dynamic_words[];
  const u32 bytes = hidden_argument(120);
  dynamic_words[(bytes / 4) - 1] = bytes;
  barrier();
  *out = dynamic_words[opaque((bytes / 4) - 1)];
}
#endif
