// Whether the other headers of this folder can be compiled. Elsewhere their PTX does not even
// parse.
#pragma once

#ifdef __NVCC__
#define ANDESITE_HAS_HOPPER_INSTRUCTIONS 1
#else
#define ANDESITE_HAS_HOPPER_INSTRUCTIONS 0
#endif
