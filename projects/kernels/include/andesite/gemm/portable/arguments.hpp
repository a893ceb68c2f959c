// What the host passes to a kernel of the portable loop. Strides are in bytes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/gemm/division.hpp"
#include "andesite/gemm/epilogue/arguments.hpp"
#include "andesite/gemm/groups.hpp"
#include "andesite/gemm/schedule.hpp"
#include "andesite/targets/data_type.hpp"

namespace andesite::detail::gemm::portable {

struct InputArguments {
  const std::byte* data = nullptr;
  std::int64_t mn = 0;
  std::int64_t mn_stride = 0;
  std::int64_t k_stride = 0;
  std::int64_t batch_stride = 0;
  DataType type = DataType::f16;  // in memory
  BlockScaleArguments scale{};
};

// `count` steps along K, from number `first` on. All are whole but the last, which has `last_depth`
// values.
struct Steps {
  std::uint32_t count = 0;
  std::uint32_t last_depth = 0;
  std::uint32_t first = 0;
};

// One product.
struct Job {
  InputArguments a;
  InputArguments b;
  Steps steps;
  Schedule schedule;
  std::uint32_t first_workgroup = 0;  // in a table, how many the jobs before it take
  OutputArguments output;
};

// The products of an array, in the workspace.
struct Table {
  const Job* jobs = nullptr;
  std::uint32_t count = 0;
};

// At most one of the table, the groups and a division with shared tiles is in use.
struct Arguments {
  Job job{};  // unless there is a table
  Table table{};
  Groups groups{};
  Division division{};
  Partials partials{};
  std::uint32_t workgroups = 0;  // the grid's last row may have more
};

static_assert(offsetof(Arguments, job) == 0, "device::constant_or looks for it there");

}  // namespace andesite::detail::gemm::portable
