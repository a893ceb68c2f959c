// The host side of the direct kernel.
#include <algorithm>
#include <bit>
#include <cstdint>
#include <initializer_list>
#include <utility>

#include "../gemm/narrow.hpp"
#include "../gemm/splitting.hpp"
#include "andesite/conv/direct/arguments.hpp"
#include "andesite/conv/direct/shape.hpp"
#include "product.hpp"

namespace andesite::detail::conv::direct {
namespace {

// Is every run of columns contiguous, and aligned to its size or to 16 bytes?
bool takes_runs(const void* data, DataType type, std::int64_t column_stride,
                std::initializer_list<std::int64_t> other_strides) {
  const int alignment = std::min(gemm::run_length * size_of(type), 16);
  const auto is_aligned = [&](std::int64_t stride) {
    return stride * size_of(type) % alignment == 0;
  };
  return column_stride == 1 && reinterpret_cast<std::uintptr_t>(data) % alignment == 0 &&
         std::ranges::all_of(other_strides, is_aligned);
}

// For all the workgroups on a compute unit. Instructions bound it, and not memory. These rates and
// those in `resolve` are an H200's.
double step_cycles(const Pass& pass, std::int64_t width) {
  constexpr double cycles_per_row = 170;
  constexpr double cycles_per_row_and_channel = 100;
  constexpr double strided_factor = 4;
  return shape_for(pass.summed).thread_rows *
         (cycles_per_row * (pass.a.group_stride == 1 ? 1 : strided_factor) +
          cycles_per_row_and_channel * static_cast<double>(width));
}

}  // namespace

std::int64_t width_of(const Pass& pass) {
  const bool fills_runs = pass.summed == Summed::taps && pass.columns == pass.taps[3] &&
                          gemm::run_length % pass.columns == 0;
  return fills_runs ? pass.columns : 1;
}

// B keeps both of its strides, since the kernel reads it an element at a time where `width` counts.
Pass exchanged(Pass pass) {
  const std::int64_t width = width_of(pass);
  const auto exchange = [&](View& view) {
    if (width == 1) {
      std::swap(view.column_stride, view.group_stride);
    } else {
      view.group_stride = 0;
    }
  };
  exchange(pass.c);
  std::ranges::for_each(pass.tensors, exchange);
  std::swap(pass.b.column_stride, pass.b.group_stride);
  if (width > 1) pass.a.group_stride = pass.a.channel_stride;
  pass.taps[3] /= width;
  pass.groups = std::exchange(pass.columns, pass.groups * width) / width;
  return pass;
}

// Left to itself, a long sum is cut to fill the device.
gemm::CostedSplit resolve(const gemm::Spec& spec, const Pass& pass, std::int64_t width,
                          gemm::Oriented product, const Machine& machine, std::size_t room) {
  using enum gemm::Split::Kind;
  constexpr double start_cycles = 4000;
  constexpr double finishing_cycles = 10000;
  constexpr double cycles_per_slot = 120;
  constexpr std::int64_t least_steps = 16;

  // Their registers limit them.
  const std::int64_t resident_workgroups = pass.summed == Summed::taps ? 4 : 3;
  const std::int64_t places = resident_workgroups * machine.compute_units;
  const auto tiling = [&] { return gemm::loop_of(spec).tiling(spec, product, machine); };
  if (product.split.kind == automatic) {
    const gemm::Division whole = tiling().division;
    product.split = {even,
                     gemm::narrow(std::min(places / whole.whole_tiles, whole.steps / least_steps))};
    while (gemm::slot_bytes(tiling(), product) > room) product.split.parts /= 2;
  }

  const gemm::Division division = tiling().division;
  const auto cycles_of = [&](std::int64_t workgroups, std::uint32_t steps) {
    return static_cast<double>(gemm::ceil_div(workgroups, places)) *
           (start_cycles + steps * step_cycles(pass, width));
  };
  if (division.workers == 0) {
    return {{none}, cycles_of(division.whole_tiles, division.steps)};
  }
  return {product.split, cycles_of(division.workers, division.share + 1) + finishing_cycles +
                             cycles_per_slot * division.slots() / division.shared_tiles};
}

runtime::Launch launch(const gemm::Spec& spec, const Pass& pass, std::int64_t width,
                       const gemm::Oriented& product, const gemm::Operands& operands,
                       const Machine& machine) {
  const Windows& a = pass.a;
  const View& b = pass.b;
  const Arguments arguments{
      .pass = portable::arguments_of(spec, pass, product, operands, machine),
      .width = gemm::narrow(width),
      .width_log2 = std::countr_zero(gemm::narrow(width)),
      .a_takes_runs = takes_runs(operands.a, a.type, a.group_stride,
                                 {a.image_stride, pass.taps[3] > 1 ? a.channel_stride : 0,
                                  a.axes[0].stride, a.axes[1].stride, a.axes[2].stride}),
      .b_takes_runs =
          takes_runs(operands.b, b.type, b.column_stride,
                     {b.group_stride, b.strides[0], b.strides[1], b.strides[2], b.strides[3]})};
  return runtime::Launch::of({.grid = gemm::folded_grid(arguments.pass.product.workgroups),
                              .block = gemm::narrow(shape_for(pass.summed).threads())},
                             arguments);
}

}  // namespace andesite::detail::conv::direct
