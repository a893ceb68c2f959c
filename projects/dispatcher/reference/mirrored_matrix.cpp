#include "andesite/reference/mirrored_matrix.hpp"

#include <algorithm>
#include <cstring>

namespace andesite::detail::reference {

MirroredMatrix::MirroredMatrix(const Index& extents, const andesite::Matrix& layout,
                               const Surroundings& surroundings)
    : extents_(extents),
      layout_(layout),
      format_(NumberFormat::of(layout.type)),
      filler_(surroundings.filler) {
  if (extents.batch == 0 || extents.row == 0 || extents.column == 0) return;

  first_ = -surroundings.before;
  std::int64_t end = 1 + surroundings.after;
  for (const std::int64_t reach :
       {(extents.batch - 1) * layout.batch_stride, (extents.row - 1) * layout.row_stride,
        (extents.column - 1) * layout.column_stride}) {
    (reach < 0 ? first_ : end) += reach;
  }
  device_ = Buffer::allocate((end - first_) * format_.bytes()).value();

  constexpr std::int64_t vast = std::int64_t{1} << 24;
  if ((end - first_ - vast) / 16 / extents.batch / extents.row > extents.column) {
    mirror_near_elements(end);
  } else {
    runs_.push_back({first_, end - first_, 0});
  }
  host_.assign(runs_.back().host_offset + runs_.back().count * format_.bytes(), filler_);
}

void MirroredMatrix::mirror_near_elements(std::int64_t end) {
  constexpr std::int64_t margin = 512;
  std::vector<std::int64_t> offsets;
  for_each_index([&](const Index& index) { offsets.push_back(offset_of(index)); });
  std::ranges::sort(offsets);

  runs_.push_back({first_, 0, 0});
  for (const std::int64_t offset : offsets) {
    if (const Run last = runs_.back(); offset - margin > last.first + last.count) {
      runs_.push_back({offset - margin, 0, last.host_offset + last.count * format_.bytes()});
    }
    runs_.back().count = std::min(offset + margin, end) - runs_.back().first;
  }
}

std::int64_t MirroredMatrix::offset_of(const Index& index) const {
  return index.batch * layout_.batch_stride + index.row * layout_.row_stride +
         index.column * layout_.column_stride;
}

std::size_t MirroredMatrix::host_offset_of(const Index& index) const {
  const std::int64_t offset = offset_of(index);
  const Run& run = *(std::ranges::upper_bound(runs_, offset, {}, &Run::first) - 1);
  return run.host_offset + (offset - run.first) * format_.bytes();
}

std::byte* MirroredMatrix::device_address(std::int64_t offset) const {
  return static_cast<std::byte*>(device_.data()) + (offset - first_) * format_.bytes();
}

void* MirroredMatrix::device_pointer() const { return runs_.empty() ? nullptr : device_address(0); }

std::uint64_t MirroredMatrix::bits(const Index& index) const {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &host_[host_offset_of(index)], format_.bytes());
  return bits;
}

void MirroredMatrix::set_bits(const Index& index, std::uint64_t bits) {
  std::memcpy(&host_[host_offset_of(index)], &bits, format_.bytes());
}

bool MirroredMatrix::is_filler(const Index& index) const {
  const std::uint8_t* first = &host_[host_offset_of(index)];
  return std::all_of(first, first + format_.bytes(), [&](auto byte) { return byte == filler_; });
}

void MirroredMatrix::upload() const {
  for (const Run& run : runs_) {
    copy_to_device(device_address(run.first), &host_[run.host_offset], run.count * format_.bytes())
        .throw_if_failed();
  }
}

void MirroredMatrix::download(andesite_stream stream) {
  for (const Run& run : runs_) {
    copy_to_host(&host_[run.host_offset], device_address(run.first), run.count * format_.bytes(),
                 stream)
        .throw_if_failed();
  }
}

void MirroredMatrix::reset_to_filler() { std::ranges::fill(host_, filler_); }

std::optional<std::int64_t> MirroredMatrix::find_stray_write() const {
  std::vector<std::uint8_t> rest = host_;
  for_each_index([&](const Index& index) {
    std::memset(&rest[host_offset_of(index)], filler_, format_.bytes());
  });
  const auto stray = std::ranges::find_if(rest, [&](auto byte) { return byte != filler_; });
  if (stray == rest.end()) return std::nullopt;
  const std::size_t at = stray - rest.begin();
  const Run& run = *(std::ranges::upper_bound(runs_, at, {}, &Run::host_offset) - 1);
  return run.first + static_cast<std::int64_t>((at - run.host_offset) / format_.bytes());
}

}  // namespace andesite::detail::reference
