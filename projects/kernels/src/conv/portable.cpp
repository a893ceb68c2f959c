// The host side of convolution on the portable loop.
#include "../gemm/portable.hpp"

#include <fmt/format.h>

#include <initializer_list>
#include <string_view>

#include "../gemm/narrow.hpp"
#include "andesite/conv/portable/arguments.hpp"
#include "andesite/device/lane_map.hpp"
#include "product.hpp"

namespace andesite::detail::conv::portable {
namespace {

using gemm::Layout;
using gemm::narrow;

// Can the input be read in aligned chunks along an axis of this length and stride?
Refusal refuse_chunks(std::string_view name, DataType type, std::int64_t length,
                      std::int64_t stride, std::initializer_list<std::int64_t> other_strides) {
  const int chunk_inputs = device::chunk_inputs_of(type);
  if (stride != 1 || length % chunk_inputs != 0) {
    return fmt::format("{} has lines of {} with a stride of {}, and not whole chunks of {}", name,
                       length, stride, chunk_inputs);
  }
  for (const std::int64_t other : other_strides) {
    if (other % chunk_inputs == 0) continue;
    return fmt::format("{} has a stride of {}, which is not a multiple of {}", name, other,
                       chunk_inputs);
  }
  return std::nullopt;
}

// Only a chunk of channels is all elements or all padding.
Refusal refuse_windows(Layout layout, const Pass& pass) {
  if (layout == Layout::strided) return std::nullopt;
  if ((layout == Layout::k_major) != (pass.summed == Summed::taps)) {
    return "wide loads of A must run along the channels";
  }
  const Windows& a = pass.a;
  return refuse_chunks(
      "A", a.type, pass.taps[3], a.channel_stride,
      {a.image_stride, a.group_stride, a.axes[0].stride, a.axes[1].stride, a.axes[2].stride});
}

Refusal refuse_b(Layout layout, const Pass& pass) {
  if (layout == Layout::strided) return std::nullopt;
  const View& b = pass.b;
  const bool along_k = layout == Layout::k_major;
  return refuse_chunks("B", b.type, along_k ? pass.terms()[3] : pass.columns,
                       along_k ? b.strides[3] : b.column_stride,
                       {along_k ? b.column_stride : b.strides[3], b.strides[0], b.strides[1],
                        b.strides[2], b.group_stride, b.origin});
}

WindowArguments window_arguments(const Pass& pass) {
  const Windows& a = pass.a;
  WindowArguments windows{.positions = {.radix = radix_of(pass.positions),
                                        .strides = byte_strides({a.image_stride}, a.type)},
                          .taps = {.radix = radix_of(pass.taps),
                                   .strides = byte_strides({0, 0, 0, a.channel_stride}, a.type)}};
  for (int index = 0; index < spatial_rank; ++index) {
    const WindowAxis& axis = a.axes[index];
    const std::uint64_t bytes = static_cast<std::uint64_t>(axis.stride) * size_of(a.type);
    windows.positions.steps[index] = narrow(axis.position_step);
    windows.positions.strides.at[1 + index] = axis.position_step * bytes;
    windows.taps.steps[index] = narrow(axis.tap_step);
    windows.taps.strides.at[index] = axis.tap_step * bytes;
    windows.starts[index] = narrow(axis.start);
    windows.start_offset += axis.start * bytes;
    windows.extents[index] = narrow(axis.extent);
  }
  return windows;
}

}  // namespace

Refusal supports(const gemm::Spec& spec, const Pass& pass) {
  if (Refusal refusal = refuse_windows(spec.signature.a_layout, pass)) return refusal;
  return refuse_b(spec.signature.b_layout, pass);
}

Arguments arguments_of(const gemm::Spec& spec, const Pass& pass, const gemm::Oriented& product,
                       const gemm::Operands& operands, const Machine& machine) {
  return {.product = gemm::portable::arguments_of(spec, product, operands, machine),
          .terms = narrow(product.k),
          .a = window_arguments(pass),
          .b = byte_strides(pass.b.strides, pass.b.type),
          .rows = row_arguments(pass)};
}

runtime::Launch launch(const gemm::Spec& spec, const Pass& pass, const gemm::Oriented& product,
                       const gemm::Operands& operands, const Machine& machine) {
  const Arguments arguments = arguments_of(spec, pass, product, operands, machine);
  return runtime::Launch::of(
      gemm::portable::shape_of(spec, arguments.product.workgroups, *machine.processor), arguments);
}

}  // namespace andesite::detail::conv::portable
