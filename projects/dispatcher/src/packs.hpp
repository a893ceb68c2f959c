// The packs of this installation, as the library and the command both see them.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "andesite/runtime/pack.hpp"

namespace andesite::detail::dispatch {

[[nodiscard]] const std::vector<std::filesystem::path>& pack_roots();

// The kernels at `location`, followed by those that `andesite gen` has packed for the device.
[[nodiscard]] runtime::Pack open_pack(const runtime::PackLocation& location,
                                      std::string_view device);

// Throws Error(no_pack) if none that runs on the device is installed.
[[nodiscard]] runtime::Pack pack_for(std::string_view device);

}  // namespace andesite::detail::dispatch
