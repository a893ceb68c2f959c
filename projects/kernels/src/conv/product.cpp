#include "product.hpp"

#include <algorithm>
#include <numeric>

#include "../gemm/narrow.hpp"

namespace andesite::detail::conv {
namespace {

gemm::Matrix matrix_of(const View& view, const PerDigit& rows) {
  std::int64_t divisor = 0;
  for (const std::int64_t stride : view.strides) divisor = std::gcd(divisor, stride);
  return {view.type, even_stride(rows, view.strides).value_or(divisor), view.column_stride,
          view.group_stride};
}

// Windows that overlap show an element many times.
double distinct_share(const Pass& pass) {
  double share = 1;
  for (int index = 0; index < spatial_rank; ++index) {
    const double shown =
        static_cast<double>(pass.positions[1 + index]) * static_cast<double>(pass.taps[index]);
    share *= std::min(1.0, static_cast<double>(pass.a.axes[index].extent) / shown);
  }
  return share;
}

const std::byte* at_origin(const void* data, const View& view) {
  return static_cast<const std::byte*>(data) + view.origin * size_of(view.type);
}

}  // namespace

std::optional<std::int64_t> even_stride(const PerDigit& extents, const PerDigit& strides) {
  std::int64_t unit = 0;
  std::int64_t count = 1;
  for (int digit = digit_count - 1; digit >= 0; --digit) {
    if (extents[digit] <= 1) continue;
    if (count == 1) unit = strides[digit];
    if (strides[digit] != unit * count) return std::nullopt;
    count *= extents[digit];
  }
  return unit;
}

gemm::Oriented product_of(const Pass& pass) {
  gemm::Oriented product{.k = count_of(pass.terms()),
                         .batch = pass.groups,
                         .a = {.name = "A",
                               .mn = count_of(pass.rows()),
                               .batch_stride = pass.a.group_stride,
                               .type = pass.a.type,
                               .distinct_share = distinct_share(pass)},
                         .b = {.name = "B",
                               .mn = pass.columns,
                               .mn_stride = pass.b.column_stride,
                               .batch_stride = pass.b.group_stride,
                               .type = pass.b.type},
                         .c = matrix_of(pass.c, pass.rows()),
                         .epilogue = pass.epilogue};
  for (std::size_t index = 0; index < pass.tensors.size(); ++index) {
    product.epilogue[index].tensor = matrix_of(pass.tensors[index], pass.rows());
  }
  return product;
}

gemm::Operands at_origins(const Pass& pass, gemm::Operands operands) {
  operands.b = at_origin(operands.b, pass.b);
  operands.c = const_cast<std::byte*>(at_origin(operands.c, pass.c));
  for (std::size_t index = 0; index < pass.tensors.size(); ++index) {
    operands.tensors[index] = at_origin(operands.tensors[index], pass.tensors[index]);
  }
  return operands;
}

Radix radix_of(const PerDigit& extents) {
  Radix radix;
  for (int digit = 1; digit < digit_count; ++digit) {
    radix.lower[digit - 1] = Divisor::of(std::max(gemm::narrow(extents[digit]), 1U));
  }
  return radix;
}

DigitStrides byte_strides(const PerDigit& strides, DataType type) {
  DigitStrides bytes{};
  for (int digit = 0; digit < digit_count; ++digit) {
    bytes.at[digit] = static_cast<std::uint64_t>(strides[digit]) * size_of(type);
  }
  return bytes;
}

RowArguments row_arguments(const Pass& pass) {
  RowArguments rows{.radix = radix_of(pass.rows()),
                    .strides = {byte_strides(pass.c.strides, pass.c.type)}};
  int count = 1;
  for (std::size_t index = 0; index < pass.tensors.size(); ++index) {
    if (pass.epilogue[index].does_nothing()) continue;
    rows.strides[count++] = byte_strides(pass.tensors[index].strides, pass.tensors[index].type);
  }
  return rows;
}

}  // namespace andesite::detail::conv
