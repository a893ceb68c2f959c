#include "loader/caller_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <new>

#include "core/errors.hpp"

namespace andesite::detail::sim {

// The kernel reports a byte that it cannot read, where reading it here would crash.
u64 readable_size(std::span<const u8> bytes) {
  const int sink = memfd_create("andesite-sim-probe", MFD_CLOEXEC);
  if (sink < 0) throw std::bad_alloc();
  const auto page = static_cast<u64>(sysconf(_SC_PAGESIZE));
  const u64 end = address_of(bytes.data()) + bytes.size();
  u64 address = address_of(bytes.data());
  while (address < end && pwrite(sink, host_pointer(address), 1, 0) == 1) {
    address = round_up(address + 1, page);
  }
  close(sink);
  return end < address_of(bytes.data()) ? 0 : std::min(address, end) - address_of(bytes.data());
}

bool is_readable(std::span<const u8> bytes) { return readable_size(bytes) == bytes.size(); }

std::span<const u8> first_bytes(const void* image, u64 size, std::string_view kind) {
  const auto* const begin = static_cast<const u8*>(image);
  if (size >= largest_image || !is_readable({begin, size})) {
    throw BadCodeObject("damaged " + std::string(kind) +
                        ": its headers point past the end of the caller's memory");
  }
  return {begin, size};
}

}  // namespace andesite::detail::sim
