// HIP's calls that fill memory.
#include <algorithm>
#include <cstring>

#include "hip/rows.hpp"
#include "hip/runtime.hpp"

namespace andesite::detail::sim::hip {
namespace {

/// Each copy doubles what has been written.
void repeat(std::span<u8> row, u32 value, u64 element_bytes) {
  std::memcpy(row.data(), &value, element_bytes);
  for (u64 done = element_bytes; done < row.size(); done *= 2) {
    std::memcpy(&row[done], row.data(), std::min(done, row.size() - done));
  }
}

Operation filling(const FillParameters& fill, const Rows& rows) {
  const auto work = [fill, rows] {
    rows.check_again();
    for (u64 row = 0; row < rows.count(); ++row) repeat(rows[row], fill.value, fill.elementSize);
  };
  return {.type = NodeType::fill, .work = work, .parameters = fill};
}

/// A slice has `slice_rows` rows, of which the first `fill.height` are filled.
Rows rows_to_fill(const AddressSpace& space, const FillParameters& fill, u64 slice_rows = 0,
                  u64 depth = 1) {
  require(fill.elementSize == 1 || fill.elementSize == 2 || fill.elementSize == 4,
          hipErrorInvalidValue, "an element has 1, 2 or 4 bytes");
  require(fill.width <= memory_per_device && address_of(fill.dst) % fill.elementSize == 0,
          hipErrorInvalidValue, "the range is too long, or not aligned to its elements");
  const Extent extent{fill.width * fill.elementSize, fill.height, depth};
  require(!is_empty(extent), hipErrorInvalidValue, "there is nothing to fill");
  const u64 pitch = fill.height == 1 && depth == 1 ? extent.width : fill.pitch;
  return {space, {fill.dst, pitch, extent.width, slice_rows}, {}, extent, true};
}

/// Even `hipMemset` only queues its work, unless the memory is on the host.
Status fill_box(const char* name, const PitchedPointer& to, u32 value, unsigned element_bytes,
                const Extent& elements, Stream* handle, Wait wait_on_host) {
  return call(name, [&](Runtime& runtime) {
    const std::shared_ptr<Stream> stream = runtime.stream(handle);
    if (is_empty(elements)) return;
    const FillParameters fill{to.ptr,   element_bytes, elements.height,
                              to.pitch, value,         elements.width};
    const Rows rows = rows_to_fill(runtime.space, fill, to.ysize, elements.depth);
    submit(runtime, stream, filling(fill, rows));
    if (wait_on_host == Wait::yes && rows.are_on_host()) runtime.queues.wait(stream);
  });
}

template <class T>
Status fill(const char* name, void* to, T value, u64 count, Stream* stream, Wait wait_on_host) {
  return fill_box(name, {to}, static_cast<u32>(value), sizeof(T), {count, 1, 1}, stream,
                  wait_on_host);
}

}  // namespace

Operation fill_operation(Runtime& runtime, const FillParameters& fill) {
  return filling(fill, rows_to_fill(runtime.space, fill));
}

Status hipMemset(void* to, int value, std::size_t bytes) {
  return fill(__func__, to, static_cast<u8>(value), bytes, nullptr, Wait::yes);
}

Status hipMemsetD8(void* to, u8 value, std::size_t count) {
  return fill(__func__, to, value, count, nullptr, Wait::yes);
}
Status hipMemsetD16(void* to, u16 value, std::size_t count) {
  return fill(__func__, to, value, count, nullptr, Wait::yes);
}
Status hipMemsetD32(void* to, int value, std::size_t count) {
  return fill(__func__, to, value, count, nullptr, Wait::yes);
}

Status hipMemsetAsync(void* to, int value, std::size_t bytes, Stream* stream) {
  return fill(__func__, to, static_cast<u8>(value), bytes, stream, Wait::no);
}

Status hipMemsetD8Async(void* to, u8 value, std::size_t count, Stream* stream) {
  return fill(__func__, to, value, count, stream, Wait::no);
}
Status hipMemsetD16Async(void* to, u16 value, std::size_t count, Stream* stream) {
  return fill(__func__, to, value, count, stream, Wait::no);
}
Status hipMemsetD32Async(void* to, int value, std::size_t count, Stream* stream) {
  return fill(__func__, to, value, count, stream, Wait::no);
}

Status hipMemset2D(void* to, std::size_t pitch, int value, std::size_t width, std::size_t height) {
  return fill_box(__func__, {to, pitch}, static_cast<u8>(value), 1, {width, height, 1}, nullptr,
                  Wait::yes);
}

Status hipMemset2DAsync(void* to, std::size_t pitch, int value, std::size_t width,
                        std::size_t height, Stream* stream) {
  return fill_box(__func__, {to, pitch}, static_cast<u8>(value), 1, {width, height, 1}, stream,
                  Wait::no);
}

Status hipMemset3D(PitchedPointer to, int value, Extent extent) {
  return fill_box(__func__, to, static_cast<u8>(value), 1, extent, nullptr, Wait::yes);
}

Status hipMemset3DAsync(PitchedPointer to, int value, Extent extent, Stream* stream) {
  return fill_box(__func__, to, static_cast<u8>(value), 1, extent, stream, Wait::no);
}

}  // namespace andesite::detail::sim::hip
