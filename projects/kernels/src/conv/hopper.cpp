#include "hopper.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "../gemm/hopper/launch.hpp"
#include "../gemm/hopper/tensor.hpp"
#include "andesite/conv/product_spec.hpp"
#include "hopper_maps.hpp"
#include "product.hpp"

namespace andesite::detail::conv::hopper {
namespace {

namespace loop = gemm::hopper;
using gemm::ceil_div;

gemm::Spec loop_spec(const Spec& spec) { return product_spec(spec.signature, spec.algorithm); }

std::int64_t count_places(const Pass& pass) { return pass.taps[0] * pass.taps[1] * pass.taps[2]; }

// A partial line would reach into the next group, or leave a gap between the taps of two places.
bool has_usable_lines(const Pass& pass) {
  return pass.taps[3] % line_inputs(pass) == 0 ||
         (pass.groups == 1 && (pass.summed == Summed::taps || count_places(pass) == 1));
}

// The length of the sum, with each place of the window padded to whole lines.
std::int64_t padded_terms(const Pass& pass) {
  return pass.summed == Summed::taps ? count_of(panels_of(pass)) * line_inputs(pass)
                                     : count_of(pass.positions);
}

// Those of C and of the epilogue's tensors.
void for_each_result_view(Pass& pass, auto change) {
  change(pass.c);
  std::ranges::for_each(pass.tensors, change);
}

Pass side_by_side(Pass pass) {
  for_each_result_view(pass, [](View& view) { view.group_stride = 0; });
  pass.columns *= std::exchange(pass.groups, 1);
  return pass;
}

// The taps are dealt evenly to `parts` products. If there are several, there was one group.
Pass with_taps_for_columns(Pass pass, std::int64_t parts) {
  const std::int64_t columns = count_of(pass.taps) / parts;
  for_each_result_view(pass, [&](View& view) {
    const std::int64_t stride = even_stride(pass.taps, view.strides).value_or(0);
    view.strides = {0, 0, 0, std::exchange(view.column_stride, stride)};
    if (parts > 1) view.group_stride = columns * stride;
  });
  pass.taps = {1, 1, 1, std::exchange(pass.columns, columns)};
  pass.groups *= parts;
  return pass;
}

// Rows that are not evenly spaced can leave in chunks, though not by TMA.
loop::Output output_for(const gemm::Oriented& product, const gemm::Operands& operands,
                        const gemm::Tiling& tiling, bool has_even_rows,
                        const runtime::TensorMapEncoder& encoder) {
  const loop::Finish finish = loop::finish_of(product);
  loop::Output output = loop::output_of(product, operands, tiling,
                                        has_even_rows ? finish : loop::Finish::general, encoder);
  const bool has_whole_chunks = product.b.mn * size_of(product.c.type) % loop::tma_alignment == 0;
  if (!has_even_rows && output.general.c.takes_runs && has_whole_chunks) {
    output.has_uneven_rows = true;
    output.finish = finish;
  }
  return output;
}

}  // namespace

Form form_of(const Algorithm& algorithm, const Pass& pass) {
  if (diagonal_side(algorithm) != 0) return Form::diagonal;
  if (pass.summed == Summed::taps) return Form::plain;
  if (pass.merged_groups > 1) {
    return pass.columns <= algorithm.tile.m ? Form::transposed : Form::plain;
  }
  const auto is_even = [&](const View& view) {
    return even_stride(pass.taps, view.strides).has_value();
  };
  if (!is_even(pass.c) || !std::ranges::all_of(pass.tensors, is_even)) return Form::plain;
  // The portable loop packs the taps of fewer channels more tightly.
  const bool fills_half_a_line = pass.groups == 1 && 2 * pass.taps[3] >= line_inputs(pass);
  return !has_usable_lines(pass) && fills_half_a_line ? Form::by_places : Form::transposed;
}

Refusal supports(const Spec& spec, const Pass& pass) {
  const Form form = form_of(spec.algorithm, pass);
  if (std::max(count_of(pass.rows()), padded_terms(pass)) > loop::max_extent) {
    return "there are too many positions or taps for TMA's coordinates";
  }
  if (form == Form::diagonal) {
    const int side = diagonal_side(spec.algorithm);
    if (pass.taps[3] != side || pass.columns != side) {
      return fmt::format("it takes only groups of {} channels in and out", side);
    }
  } else if (form != Form::by_places && !has_usable_lines(pass)) {
    return fmt::format("a group has {} channels, which are not whole lines of {}", pass.taps[3],
                       line_inputs(pass));
  }
  return refuse_maps(spec, pass);
}

Passes::Passes(const Spec& spec, const Pass& first)
    : spec_(spec), form_(form_of(spec.algorithm, first)), passes_{first} {}

std::int64_t Passes::padded_rows(const Pass& pass) const {
  const int height = loop::geometry_of(loop_spec(spec_)).patch().m;
  return ceil_div(count_of(pass.rows()), height) * height;
}

// The passes may differ in where C starts, and in nothing else about the result.
bool Passes::join(const Pass& pass) {
  const Pass& first = passes_.front();
  const auto is_same = [](const View& one, const View& other) {
    return one.origin == other.origin && one.strides == other.strides;
  };
  if (std::cmp_equal(count_, max_passes_in(spec_.signature.direction)) ||
      pass.c.strides != first.c.strides ||
      !std::ranges::equal(pass.tensors, first.tensors, is_same)) {
    return false;
  }
  std::int64_t rows = padded_rows(pass);
  for (const Pass& earlier : all()) rows += padded_rows(earlier);
  const Tile tile = spec_.algorithm.tile;
  const std::int64_t tiles_across = ceil_div(pass.columns, tile.n) * pass.groups;
  if (rows > loop::max_extent || rows / tile.m > loop::max_extent / tiles_across) return false;
  passes_[count_++] = pass;
  return true;
}

Pass Passes::result() const {
  const Pass& first = passes_.front();
  if (form_ == Form::diagonal) return side_by_side(first);
  if (form_ == Form::plain || first.merged_groups > 1) return first;
  return with_taps_for_columns(first, form_ == Form::by_places ? count_places(first) : 1);
}

// Tiles are dealt in turn, and the first cluster gets the most. These are the steps of its mean
// one.
std::int64_t Passes::busiest_steps(const gemm::Oriented& product, const Machine& machine) const {
  const loop::Geometry geometry = loop::geometry_of(loop_spec(spec_));
  const std::int64_t clusters = loop::resident_clusters(geometry, machine);
  const std::int64_t across = ceil_div(product.b.mn, geometry.patch().n) * product.batch;
  std::int64_t tiles = 0;
  std::int64_t steps = 0;
  for (const Pass& pass : all()) {
    const std::int64_t before = ceil_div(tiles, clusters);
    tiles += padded_rows(pass) / geometry.patch().m * across;
    steps += (ceil_div(tiles, clusters) - before) * count_of(panels_of(pass));
  }
  return ceil_div(steps, ceil_div(tiles, clusters));
}

gemm::Oriented Passes::product(const Machine& machine) const {
  const Pass& first = passes_.front();
  gemm::Oriented product = product_of(result());
  product.k = padded_terms(first);
  if (has_windows_for_b()) {
    const gemm::Oriented plain = product_of(first);
    product.a = plain.b;
    product.b = plain.a;
    if (form_ == Form::by_places) product.b.mn = first.taps[3];
  }
  if (count_ == 1) return product;

  product.a.mn = 0;
  for (const Pass& pass : all()) {
    product.a.mn += padded_rows(pass);
    product.c.row_stride = std::gcd(product.c.row_stride, pass.c.origin - first.c.origin);
  }
  product.k = busiest_steps(product, machine) * line_inputs(first);
  return product;
}

template <int max_passes>
runtime::Launch Passes::launch_of(const gemm::Oriented& product, const gemm::Operands& operands,
                                  const Machine& machine,
                                  const runtime::TensorMapEncoder& encoder) const {
  const Pass& first = passes_.front();
  const Pass whole = result();
  const loop::Geometry geometry = loop::geometry_of(loop_spec(spec_));
  const gemm::Tiling tiling = loop::tiling(loop_spec(spec_), product, machine);
  const bool has_even_rows = count_ == 1 && even_stride(whole.rows(), whole.c.strides);

  Arguments<max_passes> arguments{};
  const int side = diagonal_side(spec_.algorithm);
  arguments.product.inputs.stage_bytes =
      geometry.a.bytes() + geometry.b.bytes() / (side != 0 ? geometry.b.mn / side : 1);
  arguments.product.output =
      output_for(product, at_origins(first, operands), tiling, has_even_rows, encoder);
  arguments.product.course = {tiling.schedule, tiling.division, {}, static_cast<int>(product.a.mn)};
  arguments.batch = form_ == Form::by_places
                        ? BatchSteps{.panels = static_cast<int>(panels_of(first)[3])}
                        : steps_between_groups(first);
  arguments.windows_are_b = has_windows_for_b();
  arguments.rows = row_arguments(whole);

  Boxes boxes{geometry.a.share_lines(), geometry.b.share_lines()};
  if (has_windows_for_b()) std::swap(boxes.windows, boxes.matrix);
  PassArguments* next = arguments.passes;
  std::int64_t row = 0;
  for (const Pass& pass : all()) {
    *next = pass_arguments(spec_, pass, at_origins(pass, operands), boxes, encoder);
    next->first_row = static_cast<int>(row);
    next->row_end = static_cast<int>(row + count_of(pass.rows()));
    next->c_offset = (pass.c.origin - first.c.origin) * size_of(pass.c.type);
    row += padded_rows(pass);
    ++next;
  }
  return loop::launch_persistent(geometry, tiling.division, machine, arguments);
}

runtime::Launch Passes::launch(const gemm::Oriented& product, const gemm::Operands& operands,
                               const Machine& machine,
                               const runtime::TensorMapEncoder& encoder) const {
  return max_passes_in(spec_.signature.direction) == 1
             ? launch_of<1>(product, operands, machine, encoder)
             : launch_of<max_joined_passes>(product, operands, machine, encoder);
}

}  // namespace andesite::detail::conv::hopper
