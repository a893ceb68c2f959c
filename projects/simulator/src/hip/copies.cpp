// HIP's calls that copy memory.
#include <cstring>

#include "hip/modules.hpp"
#include "hip/release.hpp"
#include "hip/rows.hpp"

namespace andesite::detail::sim::hip {
namespace {

struct Sides {
  Rows to;
  Rows from;
};

/// Nothing for a copy of no bytes.
std::optional<Sides> sides_of(const AddressSpace& space, const Copy3D& copy) {
  const int kind = copy.kind == hipMemcpyDeviceToDeviceNoCU ? hipMemcpyDeviceToDevice : copy.kind;
  require(kind >= hipMemcpyHostToHost && kind <= hipMemcpyDefault, hipErrorInvalidMemcpyDirection,
          "there is no such kind of copy");
  require(copy.srcArray == nullptr && copy.dstArray == nullptr, hipErrorNotSupported,
          "the simulator has no arrays");
  if (is_empty(copy.extent)) return std::nullopt;
  const bool both = kind == hipMemcpyDeviceToDevice;
  return Sides{
      {space, copy.dstPtr, copy.dstPos, copy.extent, both || kind == hipMemcpyHostToDevice},
      {space, copy.srcPtr, copy.srcPos, copy.extent, both || kind == hipMemcpyDeviceToHost}};
}

/// `staged` has the source's rows, if they were read beforehand.
Operation moving(const Copy3D& copy, const Sides& sides, std::vector<u8> staged = {}) {
  const auto rows = std::make_shared<const std::vector<u8>>(std::move(staged));
  const auto work = [sides, rows] {
    sides.to.check_again();
    sides.from.check_again();
    for (u64 row = 0; row < sides.to.count(); ++row) {
      const std::span<u8> to = sides.to[row];
      std::memmove(to.data(), rows->empty() ? sides.from[row].data() : &(*rows)[row * to.size()],
                   to.size());
    }
  };
  return {.type = NodeType::copy, .work = work, .parameters = copy};
}

// HIP is done with pageable memory by the time that the call returns.
void submit_copy(Runtime& runtime, const Copy3D& copy, Stream* handle, Wait wait) {
  const std::shared_ptr<Stream> stream = runtime.stream(handle);
  const std::optional<Sides> sides = sides_of(runtime.space, copy);
  if (!sides) return;
  if (!stream->capture && !sides->to.are_reachable()) wait = Wait::yes;
  std::vector<u8> staged;
  if (!stream->capture && !sides->from.are_reachable() && wait == Wait::no) {
    for (u64 row = 0; row < sides->from.count(); ++row) {
      staged.insert(staged.end(), sides->from[row].begin(), sides->from[row].end());
    }
  }
  submit(runtime, stream, moving(copy, *sides, std::move(staged)));
  if (wait == Wait::yes) runtime.queues.wait(stream);
}

Status copy(const char* name, const Copy3D* parameters, Stream* stream, Wait wait) {
  return call(name,
              [&](Runtime& runtime) { submit_copy(runtime, input(parameters), stream, wait); });
}

Status copy(const char* name, void* to, const void* from, u64 bytes, int kind, Stream* stream,
            Wait wait) {
  const Copy3D parameters = linear_copy(to, from, bytes, kind);
  return copy(name, &parameters, stream, wait);
}

Copy3D plane_copy(void* to, u64 to_pitch, const void* from, u64 from_pitch, u64 width, u64 height,
                  int kind) {
  return {.srcPtr = {host_pointer(address_of(from)), from_pitch, width, height},
          .dstPtr = {to, to_pitch, width, height},
          .extent = {width, height, 1},
          .kind = kind};
}

Status copy_plane(const char* name, const Copy2D* plane, Stream* stream, Wait wait) {
  return call(name, [&](Runtime& runtime) {
    const MemoryTypes& types = compiled_major(runtime.settings) < 6 ? memory_types5 : memory_types6;
    const auto& [from, to, width, height] = input(plane);
    require(from.type != types.array && to.type != types.array, hipErrorNotSupported,
            "the simulator has no arrays");
    Copy3D parameters = plane_copy(to.type == types.host ? to.host : to.device, to.pitch,
                                   from.type == types.host ? from.host : from.device, from.pitch,
                                   width, height, hipMemcpyDefault);
    parameters.srcPos = {from.x, from.y, 0};
    parameters.dstPos = {to.x, to.y, 0};
    submit_copy(runtime, parameters, stream, wait);
  });
}

Status copy_to_peer(const char* name, void* to, int to_device, const void* from, int from_device,
                    u64 bytes, Stream* stream, Wait wait) {
  return call(name, [&](Runtime& runtime) {
    runtime.check_device(to_device);
    runtime.check_device(from_device);
    submit_copy(runtime, linear_copy(to, from, bytes, hipMemcpyDeviceToDevice), stream, wait);
  });
}

Status copy_to_variable(const char* name, const void* symbol, const void* from, u64 bytes,
                        u64 offset, int kind, Stream* stream, Wait wait) {
  return call(name, [&](Runtime& runtime) {
    void* const to = part_of_variable(runtime, symbol, offset, bytes);
    submit_copy(runtime, linear_copy(to, from, bytes, kind), stream, wait);
  });
}

Status copy_from_variable(const char* name, void* to, const void* symbol, u64 bytes, u64 offset,
                          int kind, Stream* stream, Wait wait) {
  return call(name, [&](Runtime& runtime) {
    const void* const from = part_of_variable(runtime, symbol, offset, bytes);
    submit_copy(runtime, linear_copy(to, from, bytes, kind), stream, wait);
  });
}

}  // namespace

Copy3D linear_copy(void* to, const void* from, std::size_t bytes, int kind) {
  return plane_copy(to, bytes, from, bytes, bytes, 1, kind);
}

Operation copy_operation(Runtime& runtime, const Copy3D& copy) {
  const std::optional<Sides> sides = sides_of(runtime.space, copy);
  return sides ? moving(copy, *sides) : Operation{.type = NodeType::copy, .parameters = copy};
}

Status hipMemcpy(void* to, const void* from, std::size_t bytes, int kind) {
  return copy(__func__, to, from, bytes, kind, nullptr, Wait::yes);
}

Status hipMemcpyAsync(void* to, const void* from, std::size_t bytes, int kind, Stream* stream) {
  return copy(__func__, to, from, bytes, kind, stream, Wait::no);
}

Status hipMemcpyWithStream(void* to, const void* from, std::size_t bytes, int kind,
                           Stream* stream) {
  return copy(__func__, to, from, bytes, kind, stream, Wait::yes);
}

Status hipMemcpyHtoD(void* to, void* from, std::size_t bytes) {
  return copy(__func__, to, from, bytes, hipMemcpyHostToDevice, nullptr, Wait::yes);
}

Status hipMemcpyDtoH(void* to, void* from, std::size_t bytes) {
  return copy(__func__, to, from, bytes, hipMemcpyDeviceToHost, nullptr, Wait::yes);
}

Status hipMemcpyDtoD(void* to, void* from, std::size_t bytes) {
  return copy(__func__, to, from, bytes, hipMemcpyDeviceToDevice, nullptr, Wait::yes);
}

Status hipMemcpyHtoDAsync(void* to, void* from, std::size_t bytes, Stream* stream) {
  return copy(__func__, to, from, bytes, hipMemcpyHostToDevice, stream, Wait::no);
}

Status hipMemcpyDtoHAsync(void* to, void* from, std::size_t bytes, Stream* stream) {
  return copy(__func__, to, from, bytes, hipMemcpyDeviceToHost, stream, Wait::no);
}

Status hipMemcpyDtoDAsync(void* to, void* from, std::size_t bytes, Stream* stream) {
  return copy(__func__, to, from, bytes, hipMemcpyDeviceToDevice, stream, Wait::no);
}

Status hipMemcpyToSymbol(const void* symbol, const void* from, std::size_t bytes,
                         std::size_t offset, int kind) {
  return copy_to_variable(__func__, symbol, from, bytes, offset, kind, nullptr, Wait::yes);
}

Status hipMemcpyToSymbolAsync(const void* symbol, const void* from, std::size_t bytes,
                              std::size_t offset, int kind, Stream* stream) {
  return copy_to_variable(__func__, symbol, from, bytes, offset, kind, stream, Wait::no);
}

Status hipMemcpyFromSymbol(void* to, const void* symbol, std::size_t bytes, std::size_t offset,
                           int kind) {
  return copy_from_variable(__func__, to, symbol, bytes, offset, kind, nullptr, Wait::yes);
}

Status hipMemcpyFromSymbolAsync(void* to, const void* symbol, std::size_t bytes, std::size_t offset,
                                int kind, Stream* stream) {
  return copy_from_variable(__func__, to, symbol, bytes, offset, kind, stream, Wait::no);
}

Status hipMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                     std::size_t bytes) {
  return copy_to_peer(__func__, to, to_device, from, from_device, bytes, nullptr, Wait::yes);
}

Status hipMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                          std::size_t bytes, Stream* stream) {
  return copy_to_peer(__func__, to, to_device, from, from_device, bytes, stream, Wait::no);
}

Status hipMemcpy2D(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                   std::size_t width, std::size_t height, int kind) {
  const Copy3D plane = plane_copy(to, to_pitch, from, from_pitch, width, height, kind);
  return copy(__func__, &plane, nullptr, Wait::yes);
}

Status hipMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                        std::size_t width, std::size_t height, int kind, Stream* stream) {
  const Copy3D plane = plane_copy(to, to_pitch, from, from_pitch, width, height, kind);
  return copy(__func__, &plane, stream, Wait::no);
}

Status hipMemcpyParam2D(const Copy2D* plane) {
  return copy_plane(__func__, plane, nullptr, Wait::yes);
}

Status hipMemcpyParam2DAsync(const Copy2D* plane, Stream* stream) {
  return copy_plane(__func__, plane, stream, Wait::no);
}

Status hipMemcpy3D(const Copy3D* parameters) {
  return copy(__func__, parameters, nullptr, Wait::yes);
}

Status hipMemcpy3DAsync(const Copy3D* parameters, Stream* stream) {
  return copy(__func__, parameters, stream, Wait::no);
}

}  // namespace andesite::detail::sim::hip
