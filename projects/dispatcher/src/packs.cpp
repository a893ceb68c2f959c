#include "packs.hpp"

#include "andesite/andesite.h"
#include "andesite/jit/jit.hpp"
#include "andesite/precompiled/build_id.hpp"

namespace andesite::detail::dispatch {
namespace {

// Worked out as the library is loaded, before the program can change its working directory. The
// version string lies inside the library, also where the command asks for it.
const auto& roots = *new std::vector(runtime::pack_roots_beside(andesite_version()));

}  // namespace

const std::vector<std::filesystem::path>& pack_roots() { return roots; }

runtime::Pack open_pack(const runtime::PackLocation& location, std::string_view device) {
  return jit::with_generated_packs({location, pack_build_id()}, device);
}

runtime::Pack pack_for(std::string_view device) {
  return open_pack(runtime::find_pack(roots, device), device);
}

}  // namespace andesite::detail::dispatch
