// Declares the exported functions, so that the compiler holds their definitions to api.hpp.
#pragma once

#include <type_traits>

#include "hip/api.hpp"

namespace andesite::detail::sim::hip {

#pragma GCC visibility push(default)
extern "C" {
#define ANDESITE_SIM_DECLARE(name, ...) std::type_identity_t<__VA_ARGS__> name;
ANDESITE_SIM_HIP_FUNCTIONS(ANDESITE_SIM_DECLARE)
ANDESITE_SIM_HIP_LATER_FUNCTIONS(ANDESITE_SIM_DECLARE)
#undef ANDESITE_SIM_DECLARE

// Only compiled code calls these. It passes more arguments, which say nothing that is needed.
FatBinary* __hipRegisterFatBinary(const FatBinaryWrapper* wrapper);
void __hipRegisterFunction(FatBinary* binary, const void* symbol, const char* name);
void __hipRegisterVar(FatBinary* binary, const void* symbol, const char* name);
void __hipRegisterManagedVar(FatBinary* binary, void** pointer, const void* initial,
                             const char* name, std::size_t bytes, unsigned alignment);
void __hipRegisterTexture(FatBinary* binary, const void* symbol, const char* name);
void __hipRegisterSurface(FatBinary* binary, const void* symbol, const char* name);
void __hipUnregisterFatBinary(FatBinary* binary);
}
#pragma GCC visibility pop

}  // namespace andesite::detail::sim::hip
