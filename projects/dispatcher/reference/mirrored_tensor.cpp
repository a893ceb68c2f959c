#include "andesite/reference/mirrored_tensor.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <tuple>

namespace andesite::detail::reference {
namespace {

// The elements on either side of each one that a tensor with vast gaps mirrors too.
constexpr std::int64_t mirrored_margin = 512;

bool has_vast_gaps(std::int64_t places, const Coordinates& counts) {
  constexpr std::int64_t vast = std::int64_t{1} << 24;
  std::int64_t places_per_element = places - vast;
  for (const std::int64_t count : counts) places_per_element /= count;
  return places_per_element > 16;
}

}  // namespace

double MirroredTensor::host_bytes(andesite::DataType type, const Coordinates& extents,
                                  const Coordinates& strides) {
  if (std::ranges::count(extents, 0) != 0) return 0;
  std::int64_t places = 1;
  Coordinates counts{1, 1, 1, 1, 1};
  double elements = 1;
  for (std::size_t index = 0; index < max_rank; ++index) {
    places += std::abs((extents[index] - 1) * strides[index]);
    if (strides[index] != 0) counts[index] = extents[index];
    elements *= static_cast<double>(counts[index]);
  }
  auto mirrored = static_cast<double>(places);
  if (has_vast_gaps(places, counts)) mirrored = std::min(mirrored, elements * 2 * mirrored_margin);
  return mirrored * static_cast<double>(NumberFormat::of(type).bytes());
}

MirroredTensor::MirroredTensor(andesite::DataType type, const Coordinates& extents,
                               const Coordinates& strides, const Surroundings& surroundings,
                               std::optional<Slices> slices)
    : extents_(extents),
      strides_(strides),
      is_sliced_(slices.has_value()),
      slices_(std::move(slices).value_or(Slices{0})),
      format_(NumberFormat::of(type)),
      filler_(surroundings.filler) {
  if (std::ranges::count(extents, 0) != 0) return;
  std::ranges::sort(order_, {}, [&](std::size_t index) {
    return std::tuple{is_sliced_ && index == 0, extents[index] == 1, std::abs(strides[index]),
                      index};
  });

  first_ = -surroundings.before;
  std::int64_t end = 1 + surroundings.after;
  for (std::size_t index = 0; index < max_rank; ++index) {
    const std::int64_t reach = (extents[index] - 1) * strides[index];
    (reach < 0 ? first_ : end) += reach;
  }
  device_ = Buffer::allocate((end - first_) * format_.bytes()).value();

  Coordinates counts = extents;
  if (is_sliced_) counts[0] = std::max<std::int64_t>(std::ssize(slices_), 1);
  if (has_vast_gaps(end - first_, counts)) {
    mirror_near_elements(end);
  } else {
    runs_.push_back({first_, end - first_, 0});
  }
  host_.assign(runs_.back().host_offset + runs_.back().count * format_.bytes(), filler_);
}

void MirroredTensor::mirror_near_elements(std::int64_t end) {
  constexpr std::int64_t margin = mirrored_margin;
  std::vector<std::int64_t> offsets;
  for_each_index([&](const Coordinates& index) { offsets.push_back(offset_of(index)); });
  std::ranges::sort(offsets);

  runs_.push_back({first_, 1, 0});
  for (const std::int64_t offset : offsets) {
    if (const Run last = runs_.back(); offset - margin > last.first + last.count) {
      runs_.push_back({offset - margin, 0, last.host_offset + last.count * format_.bytes()});
    }
    runs_.back().count = std::min(offset + margin, end) - runs_.back().first;
  }
}

std::int64_t MirroredTensor::offset_of(const Coordinates& index) const {
  return std::inner_product(index.begin(), index.end(), strides_.begin(), std::int64_t{0});
}

std::size_t MirroredTensor::host_offset_of(const Coordinates& index) const {
  const std::int64_t offset = offset_of(index);
  const Run& run = *(std::ranges::upper_bound(runs_, offset, {}, &Run::first) - 1);
  return run.host_offset + (offset - run.first) * format_.bytes();
}

std::byte* MirroredTensor::device_address(std::int64_t offset) const {
  return static_cast<std::byte*>(device_.data()) + (offset - first_) * format_.bytes();
}

void* MirroredTensor::device_pointer() const { return runs_.empty() ? nullptr : device_address(0); }

std::uint64_t MirroredTensor::bits(const Coordinates& index) const {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &host_[host_offset_of(index)], format_.bytes());
  return bits;
}

void MirroredTensor::set_bits(const Coordinates& index, std::uint64_t bits) {
  std::memcpy(&host_[host_offset_of(index)], &bits, format_.bytes());
}

bool MirroredTensor::is_filler(const Coordinates& index) const {
  const std::uint8_t* first = &host_[host_offset_of(index)];
  return std::all_of(first, first + format_.bytes(), [&](auto byte) { return byte == filler_; });
}

void MirroredTensor::upload() const {
  for (const Run& run : runs_) {
    copy_to_device(device_address(run.first), &host_[run.host_offset], run.count * format_.bytes())
        .throw_if_failed();
  }
}

void MirroredTensor::download(andesite_stream stream) {
  for (const Run& run : runs_) {
    copy_to_host(&host_[run.host_offset], device_address(run.first), run.count * format_.bytes(),
                 stream)
        .throw_if_failed();
  }
}

void MirroredTensor::reset_to_filler() { std::ranges::fill(host_, filler_); }

std::optional<std::int64_t> MirroredTensor::find_stray_write() const {
  std::vector<std::uint8_t> rest = host_;
  const auto forget = [&](std::int64_t count) {
    return [&, count](const Coordinates& first) {
      std::memset(&rest[host_offset_of(first)], filler_, count * format_.bytes());
    };
  };
  if (strides_[order_[0]] == 1) {
    for_each_line(forget(extents_[order_[0]]));
  } else {
    for_each_index(forget(1));
  }
  const auto stray = std::ranges::find_if(rest, [&](auto byte) { return byte != filler_; });
  if (stray == rest.end()) return std::nullopt;
  const std::size_t at = stray - rest.begin();
  const Run& run = *(std::ranges::upper_bound(runs_, at, {}, &Run::host_offset) - 1);
  return run.first + static_cast<std::int64_t>((at - run.host_offset) / format_.bytes());
}

}  // namespace andesite::detail::reference
