// Gives a fake runtime every function that its own file leaves out. Each fails if it is called.
#include "cuda_api.hpp"
#include "hip_api.hpp"

#define ANDESITE_STUB(name, type) \
  extern "C" [[gnu::weak]] int name() { return 999; }

FUNCTIONS(ANDESITE_STUB)
