#include "loader/bundle.hpp"

#include <llvm/Object/OffloadBundle.h>
#include <llvm/Support/MD5.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>

#include "core/errors.hpp"
#include "loader/caller_memory.hpp"

namespace andesite::detail::sim {
namespace {

constexpr std::string_view kind = "offload bundle";
constexpr std::string_view plain_magic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view compressed_magic = "CCOB";
constexpr u64 most_entries = 4096;

void require(bool condition, const std::string& complaint) {
  if (!condition) throw BadCodeObject("damaged offload bundle: " + complaint);
}

std::string_view as_text(std::span<const u8> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

bool starts_with(const void* image, std::string_view magic) {
  const std::span bytes(static_cast<const u8*>(image), magic.size());
  return is_readable(bytes) && as_text(bytes) == magic;
}

/// The target in an entry's name, such as "hipv4-amdgcn-amd-amdhsa--gfx942". The host's has none.
std::string_view target_in(std::string_view name) {
  constexpr std::string_view triple = "-amdgcn-amd-amdhsa-";
  const std::size_t found = name.find(triple);
  if (!name.starts_with("hip") || found == std::string_view::npos) return {};
  name.remove_prefix(found + triple.size());
  return name.substr(std::min(name.find("gfx"), name.size()));
}

/// The size of a compressed stream of `unpacked` bytes, which only the stream itself tells.
u64 measure_stream(const u8* first, u64 unpacked, llvm::compression::Format format) {
  uLong size = readable_size({first, unpacked + (unpacked / 64) + 1024});
  if (format == llvm::compression::Format::Zstd) {
    size = ZSTD_findFrameCompressedSize(first, size);
    require(ZSTD_isError(size) == 0, "its compressed stream has no end");
  } else {
    const auto bytes = std::make_unique_for_overwrite<u8[]>(unpacked);
    uLong room = unpacked;
    require(uncompress2(bytes.get(), &room, first, &size) == Z_OK,
            "its compressed stream has no end");
  }
  return size;
}

}  // namespace

bool is_bundle(const void* image) {
  return starts_with(image, compressed_magic) || starts_with(image, plain_magic);
}

Bundle::Bundle(const void* image) {
  if (starts_with(image, compressed_magic)) {
    decompress(image);
    image = decompressed_.data();
  }
  read_entries(image);
}

void Bundle::decompress(const void* image) {
  // Version 3 has sizes of 64 bits where version 2 has 32. Version 1 does not give its own size.
  constexpr std::array<u64, 3> header_sizes = {20, 24, 32};
  auto header = llvm::object::CompressedOffloadBundle::CompressedBundleHeader::tryParse(
      as_text(first_bytes(image, header_sizes.back(), kind)));
  if (!header) require(false, llvm::toString(header.takeError()));
  require(header->Version >= 1 && header->Version <= header_sizes.size(),
          "it is compressed in version " + std::to_string(header->Version) + ", not 1, 2 or 3");
  require(header->UncompressedFileSize < largest_image, "its header gives impossible sizes");
  const u64 header_size = header_sizes.at(header->Version - 1);
  const llvm::compression::Format format = header->CompressionFormat;
  if (header->Version == 1) {
    header->FileSize = header_size + measure_stream(static_cast<const u8*>(image) + header_size,
                                                    header->UncompressedFileSize, format);
  }
  extent_ = first_bytes(image, header->FileSize.value_or(0), kind);
  require(extent_.size() > header_size, "its header gives impossible sizes");
  if (const char* const reason = llvm::compression::getReasonIfUnsupported(format)) {
    throw BadCodeObject(std::string("the offload bundle cannot be decompressed: ") + reason);
  }
  const std::span<const u8> packed = extent_.subspan(header_size);
  std::size_t size = header->UncompressedFileSize;
  // Left untouched, as the size may be damaged. LLVM's own vector would abort if it were too large.
  const auto bytes = std::make_unique_for_overwrite<u8[]>(size);
  const llvm::ArrayRef input(packed.data(), packed.size());
  if (llvm::Error error = format == llvm::compression::Format::Zstd
                              ? llvm::compression::zstd::decompress(input, bytes.get(), size)
                              : llvm::compression::zlib::decompress(input, bytes.get(), size)) {
    require(false, llvm::toString(std::move(error)));
  }
  require(size != 0 && size == header->UncompressedFileSize &&
              llvm::MD5::hash({bytes.get(), size}).low() == header->Hash,
          "its size or its checksum is wrong");
  decompressed_.assign(bytes.get(), bytes.get() + size);
}

// LLVM's own reader needs the size that is to be found out here, and trusts the entries' places.
void Bundle::read_entries(const void* image) {
  std::span<const u8> known = decompressed_;
  const auto bytes_at = [&](u64 offset, u64 size) {
    const u64 end = std::min(offset, largest_image) + std::min(size, largest_image);
    if (end > known.size()) {
      require(decompressed_.empty(), "it is cut short");
      extent_ = known = first_bytes(image, end, kind);
    }
    return known.subspan(offset, size);
  };
  u64 position = 0;
  const auto next = [&](u64 size) {
    return bytes_at(std::exchange(position, position + size), size);
  };
  const auto next_number = [&] {
    u64 number = 0;
    std::memcpy(&number, next(sizeof number).data(), sizeof number);
    return number;
  };

  require(as_text(next(plain_magic.size())) == plain_magic, "it does not start as one");
  const u64 count = next_number();
  require(count <= most_entries, "it claims " + std::to_string(count) + " entries");
  for (u64 index = 0; index < count; ++index) {
    const u64 offset = next_number();
    const u64 size = next_number();
    const std::string_view target = target_in(as_text(next(next_number())));
    if (!target.empty()) entries_.push_back({std::string(target), bytes_at(offset, size)});
  }
}

std::optional<std::span<const u8>> Bundle::code_for(const TargetId& device) const {
  std::vector<TargetId> ids;
  std::vector<std::span<const u8>> codes;
  for (const Entry& entry : entries_) {
    try {
      ids.push_back(parse_target_id(entry.target));
    } catch (const std::exception&) {
      continue;  // A target that the table lacks is not the device's.
    }
    codes.push_back(entry.code);
  }
  const std::optional<std::size_t> best = best_match(ids, device);
  if (!best) return std::nullopt;
  return codes[*best];
}

std::string Bundle::targets() const {
  std::string list;
  for (const Entry& entry : entries_) list += (list.empty() ? "" : ", ") + entry.target;
  return list.empty() ? "no AMD GPU" : list;
}

}  // namespace andesite::detail::sim
