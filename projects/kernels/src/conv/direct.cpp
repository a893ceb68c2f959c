// The host side of the direct kernel.
#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <utility>

#include "../gemm/narrow.hpp"
#include "../gemm/splitting.hpp"
#include "andesite/conv/direct/shape.hpp"
#include "product.hpp"

namespace andesite::detail::conv::direct {
namespace {

constexpr std::int64_t resident_workgroups = 4;

// Is every run of groups contiguous, and aligned to 16 bytes?
bool takes_runs(const void* data, DataType type, std::int64_t group_stride,
                std::initializer_list<std::int64_t> other_strides) {
  const auto is_aligned = [&](std::int64_t stride) { return stride * size_of(type) % 16 == 0; };
  return group_stride == 1 && reinterpret_cast<std::uintptr_t>(data) % 16 == 0 &&
         std::ranges::all_of(other_strides, is_aligned);
}

}  // namespace

Pass exchanged(Pass pass) {
  const auto exchange = [](View& view) { std::swap(view.column_stride, view.group_stride); };
  std::swap(pass.columns, pass.groups);
  exchange(pass.b);
  exchange(pass.c);
  std::ranges::for_each(pass.tensors, exchange);
  return pass;
}

gemm::Spec tiled_like(DataType type, Summed summed) {
  return {{type, type, gemm::Layout::strided, gemm::Layout::strided},
          {.tile = shape_for(summed).tile()}};
}

// Instructions bound it and not memory. Left to itself, a long sum is cut to fill the device.
gemm::CostedSplit resolve(const Pass& pass, const gemm::Oriented& product, const Machine& machine) {
  constexpr double start_cycles = 2500;
  constexpr double cycles_per_step = 600;
  constexpr double strided_factor = 3;
  constexpr std::int64_t least_steps = 16;

  const Tile tile = shape_for(pass.summed).tile();
  const std::int64_t tiles =
      gemm::ceil_div(product.a.mn, tile.m) * gemm::ceil_div(product.b.mn, tile.n) * product.batch;
  const std::int64_t steps = gemm::ceil_div(product.k, tile.k);
  const std::int64_t places = resident_workgroups * machine.compute_units;

  using Kind = gemm::Split::Kind;
  const Kind kind = product.split.kind;
  const std::int64_t parts =
      std::max<std::int64_t>(kind == Kind::none   ? 1
                             : kind == Kind::even ? product.split.parts
                                                  : std::min(places / tiles, steps / least_steps),
                             1);
  const auto rounds = static_cast<double>(gemm::ceil_div(tiles * parts, places));
  const double step = cycles_per_step * (pass.a.group_stride == 1 ? 1 : strided_factor) *
                      shape_for(pass.summed).thread_rows / 4;
  return {{Kind::even, gemm::narrow(parts)},
          rounds * (start_cycles + static_cast<double>(gemm::ceil_div(steps, parts)) * step)};
}

runtime::Launch launch(const gemm::Spec& spec, const Pass& pass, const gemm::Oriented& product,
                       const gemm::Operands& operands, const Machine& machine) {
  portable::Arguments arguments = portable::arguments_of(spec, pass, product, operands, machine);
  const Windows& a = pass.a;
  const View& b = pass.b;
  arguments.a_takes_runs = takes_runs(
      operands.a, a.type, a.group_stride,
      {a.image_stride, a.channel_stride, a.axes[0].stride, a.axes[1].stride, a.axes[2].stride});
  arguments.b_takes_runs =
      takes_runs(operands.b, b.type, b.column_stride,
                 {b.group_stride, b.strides[0], b.strides[1], b.strides[2], b.strides[3]});
  return runtime::Launch::of({.grid = gemm::folded_grid(arguments.product.workgroups),
                              .block = gemm::narrow(shape_for(pass.summed).threads())},
                             arguments);
}

}  // namespace andesite::detail::conv::direct
