// Images that a program passes without their size, so that only their own headers say where they
// end.
#pragma once

#include <string_view>

#include "core/basics.hpp"

namespace andesite::detail::sim {

/// No code object or bundle is this large.
inline constexpr u64 largest_image = u64{1} << 32;

/// How many of `bytes` this process can read, from the first on.
u64 readable_size(std::span<const u8> bytes);

/// Whether this process can read every page of `bytes`.
bool is_readable(std::span<const u8> bytes);

/// The first `size` bytes at `image`. If they cannot be read, throws `BadCodeObject`, which calls
/// the image a damaged `kind`.
std::span<const u8> first_bytes(const void* image, u64 size, std::string_view kind);

}  // namespace andesite::detail::sim
