// Reading the parts of a code object that may be damaged. Each of these throws `BadCodeObject`.
#pragma once

#include <llvm/Support/Error.h>

#include <cstring>
#include <span>
#include <string>

#include "core/address_space.hpp"
#include "core/errors.hpp"

namespace andesite::detail::sim::reading {

inline void require(bool condition, const std::string& complaint) {
  if (!condition) throw BadCodeObject(complaint);
}

template <class T>
T checked(llvm::Expected<T> value) {
  if (!value) throw BadCodeObject("damaged ELF file: " + llvm::toString(value.takeError()));
  return std::move(*value);
}

template <class T>
T read_at(std::span<const u8> bytes, u64 offset) {
  require(Region{0, bytes.size()}.contains(offset, sizeof(T)), "damaged ELF file: it is cut short");
  T value;
  std::memcpy(&value, bytes.subspan(offset).data(), sizeof(T));
  return value;
}

}  // namespace andesite::detail::sim::reading
