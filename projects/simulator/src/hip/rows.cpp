#include "hip/rows.hpp"

#include "hip/refusal.hpp"
#include "loader/caller_memory.hpp"

namespace andesite::detail::sim::hip {
namespace {

u64 multiply_add(u64 a, u64 b, u64 c) {
  u64 result = 0;
  require(!__builtin_mul_overflow(a, b, &result) && !__builtin_add_overflow(result, c, &result),
          hipErrorInvalidValue, "the range does not fit in 64 bits");
  return result;
}

}  // namespace

Rows::Rows(const AddressSpace& space, const PitchedPointer& memory, const Position& start,
           const Extent& extent, bool must_be_reachable)
    : space_(&space), extent_(extent), pitch_(memory.pitch) {
  require(memory.ptr != nullptr, hipErrorInvalidValue, "a pointer to memory is null");
  require(Region{0, pitch_}.contains(start.x, extent.width), hipErrorInvalidPitchValue,
          "a row ends past the pitch");
  if (start.z != 0 || extent.depth > 1) {
    require(Region{0, memory.ysize}.contains(start.y, extent.height), hipErrorInvalidValue,
            "the rows end past the height of a slice");
    slice_ = multiply_add(pitch_, memory.ysize, 0);
  }
  const u64 offset = multiply_add(start.z, slice_, multiply_add(start.y, pitch_, start.x));
  first_ = multiply_add(1, address_of(memory.ptr), offset);
  bytes_ =
      multiply_add(extent.depth - 1, slice_, multiply_add(extent.height - 1, pitch_, extent.width));
  region_ = check(must_be_reachable || space.find(address_of(memory.ptr)));
  // What no allocation holds is taken for pageable memory, and so would a freed pointer be. A look
  // at every page would take longer than the copy.
  const auto exists = [](u64 address) { return is_readable({host_pointer<u8>(address), 1}); };
  if (!region_ && !(exists(first_) && exists(multiply_add(1, first_, bytes_ - 1)))) {
    throw Refusal(hipErrorInvalidValue, "a range of " + std::to_string(bytes_) +
                                            " bytes is not all memory of this process, and " +
                                            space.describe(first_, bytes_));
  }
}

std::optional<Region> Rows::check(bool must_be_reachable) const {
  const std::optional<Region> region = space_->find(first_);
  if (region ? !region->contains(first_, bytes_) : must_be_reachable) {
    throw Refusal(hipErrorInvalidValue, "a range of " + std::to_string(bytes_) + " bytes " +
                                            space_->describe(first_, bytes_));
  }
  return region;
}

void Rows::check_again() const {
  try {
    if (region_) static_cast<void>(check(true));
  } catch (const Refusal& refusal) {
    abort_process(std::string("invalid access in a graph or a stream: ") + refusal.what());
  }
}

std::span<u8> Rows::operator[](u64 row) const {
  return {
      host_pointer<u8>(first_ + (row / extent_.height * slice_) + (row % extent_.height * pitch_)),
      extent_.width};
}

}  // namespace andesite::detail::sim::hip
