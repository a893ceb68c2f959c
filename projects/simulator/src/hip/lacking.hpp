// What stands for a function of HIP that the simulator lacks. HipSymbols.cmake writes the uses.
#pragma once

namespace andesite::detail::sim::hip {

/// Names the function on standard error. Returns an error if the function returns a status, and
/// otherwise aborts the process.
int lacks(const char* name);

}  // namespace andesite::detail::sim::hip

// The assembler's name keeps a mangled one as it is.
#define ANDESITE_SIM_LACKS(name)                                         \
  [[gnu::weak, gnu::visibility("default")]] int weak##name() asm(#name); \
  int weak##name() { return andesite::detail::sim::hip::lacks(#name); }

// From HIP 6 on these belong to a library of their own, which needs no GPU. So they are not the
// default for their names, and only a program that was linked with that version finds them here.
#define ANDESITE_SIM_LACKS_HIPRTC(name, version)               \
  extern "C" [[gnu::visibility("default")]] int old_##name() { \
    return andesite::detail::sim::hip::lacks(#name);           \
  }                                                            \
  asm(".symver old_" #name "," #name "@" version);
