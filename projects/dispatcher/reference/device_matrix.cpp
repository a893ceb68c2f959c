#include "andesite/reference/device_matrix.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <random>

namespace andesite::detail::reference {
namespace {

// A prime, so that no likely stride leads from one line to its twin.
constexpr std::int64_t period = 1'048'573;
constexpr int most = 8;

}  // namespace

DeviceMatrix::DeviceMatrix(const Index& extents, const andesite::Matrix& layout,
                           std::int64_t margin)
    : layout_(layout), format_(NumberFormat::of(layout.type)) {
  std::int64_t before = 0;
  std::int64_t after = 0;
  for (const std::int64_t reach :
       {(extents.batch - 1) * layout.batch_stride, (extents.row - 1) * layout.row_stride,
        (extents.column - 1) * layout.column_stride}) {
    (reach < 0 ? before : after) += std::abs(reach);
  }
  origin_ = (before + 255) / 256 * 256 + margin;
  memory_ = Buffer::allocate((origin_ + after + 1 + margin) * format_.bytes()).value();
}

void DeviceMatrix::fill(int least, unsigned seed) {
  unit_ = format_.is_integer() ? 1 : 1.0 / most;
  std::array<std::uint64_t, 2 * most + 1> bits{};
  for (int value = -most; value <= most; ++value)
    bits[value + most] = format_.encode(value * unit_);

  const std::size_t size = format_.bytes();
  pattern_.resize(std::min<std::size_t>(period, memory_.size() / size));
  std::vector<std::uint8_t> bytes(pattern_.size() * size + sizeof(std::uint64_t));
  std::mt19937 random(seed);
  for (std::size_t at = 0; at < pattern_.size(); ++at) {
    const int value = least + static_cast<int>(random() * (most + 1 - least) >> 32);
    pattern_[at] = static_cast<std::int8_t>(value);
    // The next element overwrites the excess.
    std::memcpy(&bytes[at * size], &bits[value + most], sizeof(std::uint64_t));
  }
  const std::size_t step = pattern_.size() * size;
  for (std::size_t done = 0; done < memory_.size(); done += step) {
    copy_to_device(static_cast<std::byte*>(memory_.data()) + done, bytes.data(),
                   std::min(step, memory_.size() - done))
        .throw_if_failed();
  }
}

double DeviceMatrix::get(const Index& index) const {
  return pattern_[place_of(index) % period] * unit_;
}

std::int64_t DeviceMatrix::place_of(const Index& index) const {
  return origin_ + index.batch * layout_.batch_stride + index.row * layout_.row_stride +
         index.column * layout_.column_stride;
}

void* DeviceMatrix::pointer() const {
  if (memory_.data() == nullptr) return nullptr;
  return static_cast<std::byte*>(memory_.data()) + origin_ * format_.bytes();
}

}  // namespace andesite::detail::reference
