#include "hopper.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "../gemm/hopper/launch.hpp"
#include "../gemm/hopper/tensor.hpp"
#include "andesite/conv/hopper/geometry.hpp"
#include "hopper_maps.hpp"
#include "product.hpp"

namespace andesite::detail::conv::hopper {
namespace {

namespace loop = gemm::hopper;
using gemm::ceil_div;

gemm::Spec loop_spec(const Spec& spec) { return product_spec(spec.signature, spec.algorithm); }

// A partial line would reach into the next group, or leave a gap between the taps of two places.
bool has_usable_lines(const Pass& pass) {
  return pass.taps[3] % line_inputs(pass) == 0 ||
         (pass.groups == 1 && (pass.summed == Summed::taps || count_of(pass.taps) == pass.taps[3]));
}

// The length of the sum, with each place of the window padded to whole lines.
std::int64_t padded_terms(const Pass& pass) {
  return pass.summed == Summed::taps ? count_of(panels_of(pass)) * line_inputs(pass)
                                     : count_of(pass.positions);
}

int strip_taps(const Spec& spec) { return conv::strip_taps(spec.signature, spec.algorithm); }

Refusal refuse_strips(const Spec& spec, const Pass& pass) {
  const WindowAxis& width = pass.a.axes.back();
  const bool fits =
      pass.taps[2] == strip_taps(spec) && width.position_step == 1 && std::abs(width.tap_step) == 1;
  if (fits || strip_taps(spec) == 1) return std::nullopt;
  return fmt::format("it takes only filters {} wide, without a stride or dilation along the width",
                     strip_taps(spec));
}

// A strip counts as one tap, and every column of the padded input as a position.
Pass in_strips(const Spec& spec, Pass pass) {
  const int further_taps = strip_taps(spec) - 1;
  WindowAxis& width = pass.a.axes.back();
  width.start += std::min<std::int64_t>(further_taps * width.tap_step, 0);
  pass.taps[2] -= further_taps;
  pass.positions[3] += further_taps;
  return pass;
}

bool can_count(const Spec& spec, std::int64_t rows, const Pass& pass) {
  const Tile tile = spec.algorithm.tile;
  const std::int64_t tiles_across = ceil_div(pass.columns, tile.n) * pass.groups;
  return rows <= loop::max_extent && ceil_div(rows, tile.m) <= loop::max_extent / tiles_across;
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

PerDigit places_of(const Pass& pass) { return {pass.taps[0], pass.taps[1], pass.taps[2], 1}; }

// Are these of the taps evenly spaced, in C and in the epilogue's tensors?
bool are_even(const PerDigit& taps, const Pass& pass) {
  const auto is_even = [&](const View& view) {
    return even_stride(taps, view.strides).has_value();
  };
  return is_even(pass.c) && std::ranges::all_of(pass.tensors, is_even);
}

Pass with_taps_for_columns(Pass pass) {
  for_each_result_view(pass, [&](View& view) {
    const std::int64_t stride = even_stride(pass.taps, view.strides).value_or(0);
    view.strides = {0, 0, 0, std::exchange(view.column_stride, stride)};
  });
  pass.taps = {1, 1, 1, std::exchange(pass.columns, count_of(pass.taps))};
  return pass;
}

// The pass has one group.
Pass with_places_for_groups(Pass pass) {
  for_each_result_view(pass, [&](View& view) {
    view.group_stride = even_stride(places_of(pass), view.strides).value_or(0);
  });
  pass.groups = count_of(places_of(pass));
  pass.taps = {1, 1, 1, pass.taps[3]};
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
  if (has_usable_lines(pass)) return are_even(pass.taps, pass) ? Form::transposed : Form::plain;
  // The portable loop packs the taps of fewer channels more tightly.
  const bool fills_half_a_line = pass.groups == 1 && 2 * pass.taps[3] >= line_inputs(pass);
  return fills_half_a_line && are_even(places_of(pass), pass) ? Form::by_places : Form::plain;
}

Refusal supports(const Spec& spec, const Pass& given) {
  if (Refusal refusal = refuse_strips(spec, given)) return refusal;
  const Pass pass = in_strips(spec, given);
  const Form form = form_of(spec.algorithm, pass);
  if (!can_count(spec, count_of(pass.rows()), pass) || padded_terms(pass) > loop::max_extent) {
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
    : spec_(spec), form_(form_of(spec.algorithm, first)), passes_{in_strips(spec, first)} {}

std::int64_t Passes::padded_rows(const Pass& pass) const {
  const int height = loop::geometry_of(loop_spec(spec_)).patch().m;
  return ceil_div(count_of(pass.rows()), height) * height;
}

// The passes may differ in where C starts, and in nothing else about the result.
bool Passes::join(const Pass& given) {
  const Pass pass = in_strips(spec_, given);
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
  if (!can_count(spec_, rows, pass)) return false;
  passes_[count_++] = pass;
  return true;
}

Pass Passes::result() const {
  const Pass& first = passes_.front();
  if (form_ == Form::diagonal) return side_by_side(first);
  if (form_ == Form::plain || first.merged_groups > 1) return first;
  return with_taps_for_columns(form_ == Form::by_places ? with_places_for_groups(first) : first);
}

bool Passes::has_even_rows() const {
  const Pass whole = result();
  return count_ == 1 && strip_taps(spec_) == 1 && even_stride(whole.rows(), whole.c.strides);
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
  const loop::Geometry geometry = geometry_of(spec_.signature, spec_.algorithm);
  const gemm::Tiling tiling = loop::tiling(loop_spec(spec_), product, machine);

  Arguments<max_passes> arguments{};
  arguments.product.output =
      output_for(product, at_origins(first, operands), tiling, has_even_rows(), encoder);
  arguments.product.course = {tiling.schedule, tiling.division, {}, static_cast<int>(product.a.mn)};
  arguments.batch = form_ == Form::by_places
                        ? BatchSteps{.panels = static_cast<int>(panels_of(first)[3])}
                        : steps_between_groups(first);
  arguments.windows_are_b = has_windows_for_b();
  arguments.rows = row_arguments(result());

  const loop::Geometry one_tap = loop::geometry_of(loop_spec(spec_));
  Boxes boxes{first.summed == Summed::taps ? window_lines_of(geometry) : one_tap.a.lines(),
              one_tap.b.share_lines()};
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
  const Pass& last = all().back();
  const auto last_rows = static_cast<int>(count_of(last.rows()) % geometry.a.mn);
  if (last.summed == Summed::taps && last_rows != 0) {
    arguments.passes[count_ - 1].has_short_box = true;
    arguments.product.inputs.short_a = encode_windows(last, operands.a, last_rows, encoder);
  }
  // The tiles of joined passes differ in length, so their rounds say little.
  const Machine part = count_ == 1 ? loop::evened(machine, geometry, tiling.division) : machine;
  return loop::launch_persistent(geometry, tiling.division, part, arguments);
}

runtime::Launch Passes::launch(const gemm::Oriented& product, const gemm::Operands& operands,
                               const Machine& machine,
                               const runtime::TensorMapEncoder& encoder) const {
  return max_passes_in(spec_.signature.direction) == 1
             ? launch_of<1>(product, operands, machine, encoder)
             : launch_of<max_joined_passes>(product, operands, machine, encoder);
}

}  // namespace andesite::detail::conv::hopper
