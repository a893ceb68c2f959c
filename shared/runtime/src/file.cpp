#include "andesite/runtime/file.hpp"

#include <cerrno>
#include <fstream>

#include "andesite/targets/error.hpp"

namespace andesite::detail::runtime {

std::string read_file(const std::filesystem::path& path, std::uint64_t max_bytes) {
  const auto failure = [&](const std::string& why) {
    return Error(ErrorKind::invalid_argument, "cannot read " + path.string() + ": " + why);
  };
  // This also refuses a pipe, which could block for ever.
  std::error_code error;
  static_cast<void>(std::filesystem::file_size(path, error));
  if (error) throw failure(error.message());

  // The size is that of the open file, since a writer may have put another in its place.
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  if (!file) throw failure(std::generic_category().message(errno));
  const auto size = static_cast<std::uint64_t>(file.tellg());
  if (size > max_bytes) {
    throw failure("it has " + std::to_string(size) + " bytes, and the limit is " +
                  std::to_string(max_bytes));
  }

  file.seekg(0);
  std::string bytes(size, '\0');
  if (!file.read(bytes.data(), static_cast<std::streamsize>(size))) throw failure("it ended early");
  return bytes;
}

}  // namespace andesite::detail::runtime
