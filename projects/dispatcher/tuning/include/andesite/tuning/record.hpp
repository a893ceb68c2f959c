// The file of winners. docs/tuning.md describes it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "andesite/tuning/shape.hpp"

namespace andesite::detail::tuning {

inline constexpr const char* record_variable = "ANDESITE_TUNING_RECORD";
inline constexpr const char* no_record = "none";  // in place of a path
inline constexpr std::uint64_t max_record_bytes = std::uint64_t{16} << 20;

struct GpuKind {
  std::string target;  // a processor's name
  int compute_units = 0;

  friend bool operator==(const GpuKind&, const GpuKind&) = default;
};

struct Entry {
  GpuKind gpu;
  Shape shape;
  std::string kernel{};
  int split_k = 0;
  bool stream_k = false;
  std::optional<std::int64_t> least_size{};  // down to which it is no slower than untuned
  std::vector<std::string> also_tried{};     // kernels that were named to `tune`
  std::string place{};
};

class Record {
 public:
  // A missing or blank file is an empty record. Throws Error(invalid_argument) for one that is
  // damaged or newer.
  [[nodiscard]] static Record read(const std::filesystem::path& path);

  // Merges the entry into the file, in place of any for its GPU and shape, and gives the result.
  // `evidence` is stored for people to read. A file that read() refuses is left alone.
  static Record keep(const std::filesystem::path& path, const Entry& entry,
                     const files::JsonObject& evidence);

  // Throws what keep() would for a file that cannot be read or written.
  static Record open_for_writing(const std::filesystem::path& path);

  [[nodiscard]] bool empty() const { return items_.empty(); }

  // Both may give null.
  [[nodiscard]] const Entry* find(const GpuKind& gpu, const Shape& shape) const;
  [[nodiscard]] const Entry* find_nearest(const GpuKind& gpu, const Shape& shape) const;

  // About entries that could not be read. They are kept, like those of unknown operations.
  [[nodiscard]] std::optional<std::string> complaint() const;

 private:
  struct Item {
    std::string json;
    std::optional<Entry> entry{};
  };

  void take(const files::JsonValue& json);
  [[nodiscard]] std::string text(const std::filesystem::path& path) const;

  std::vector<Item> items_;
  std::string other_members_;
  std::string first_fault_;
  int faults_ = 0;
};

struct RecordLocation {
  std::filesystem::path path;
  bool is_named = false;  // by the environment, and so expected to exist
};

// None if the environment turns records off, or has no home folder.
[[nodiscard]] std::optional<RecordLocation> record_location();

}  // namespace andesite::detail::tuning
