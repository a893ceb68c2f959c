// How host code fails. The C ABI turns an Error into a status and a message.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace andesite::detail {

enum class ErrorKind : std::uint8_t {
  invalid_argument,  // the caller asked for something that has no meaning
  unsupported,       // it has a meaning, but no installed kernel does it
  no_runtime,
  no_device,
  no_pack,
  damaged_pack,
  incompatible_pack,  // of another format version, or of another build
  out_of_memory,
  runtime_failure,  // a call into HIP or CUDA failed
};

class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  [[nodiscard]] ErrorKind kind() const noexcept { return kind_; }

 private:
  ErrorKind kind_;
};

}  // namespace andesite::detail
