// What launch_gemm must know of its problems when it is compiled.
#pragma once

#include <cstdint>

#include "andesite/andesite.hpp"

namespace andesite {

enum class Order : std::uint8_t { any, row_major, column_major };

/// The types must be the problem's. The orders only say which layout gets a fast kernel: any other
/// works too, more slowly.
struct GemmForm {
  DataType a = DataType::none;
  DataType b = DataType::none;
  Order a_order = Order::any;
  Order b_order = Order::any;
  Order c_order = Order::any;
};

}  // namespace andesite
