#include "semantics/dpp.hpp"

#include <functional>

namespace andesite::detail::sim {
namespace {

constexpr int none = -1;

/// The lane at `position` in the row of 16 that holds `lane`.
int in_row(int lane, int position) {
  return position >= 0 && position < 16 ? (lane & ~15) + position : none;
}

int broadcast_source(int lane, int last) {
  if (last == 15) return lane < 16 ? none : (lane & ~15) - 1;
  return lane < 32 ? none : 31;
}

struct Control {
  std::string_view name;
  int (*source)(int lane, int amount);
};

constexpr auto controls = std::to_array<Control>({
    {"row_shl", [](int lane, int n) { return in_row(lane, (lane % 16) + n); }},
    {"row_shr", [](int lane, int n) { return in_row(lane, (lane % 16) - n); }},
    {"row_ror", [](int lane, int n) { return in_row(lane, (lane + 16 - n) % 16); }},
    {"row_share", in_row},
    {"row_newbcast", in_row},
    {"row_xmask", [](int lane, int n) { return lane ^ n; }},
    {"row_bcast", broadcast_source},
    {"wave_shl", [](int lane, int n) { return lane + n < 64 ? lane + n : none; }},
    {"wave_shr", [](int lane, int n) { return lane >= n ? lane - n : none; }},
    {"wave_rol", [](int lane, int n) { return (lane + n) % 64; }},
    {"wave_ror", [](int lane, int n) { return (lane + 64 - n) % 64; }},
});

std::function<int(int)> source_function(Assembly& assembly) {
  for (const std::string_view name : {"quad_perm", "dpp8"}) {
    if (const std::vector<unsigned> pattern = assembly.list(name); !pattern.empty()) {
      return [pattern](int lane) {
        const int position = lane % static_cast<int>(pattern.size());
        return lane - position + static_cast<int>(pattern[static_cast<unsigned>(position)]);
      };
    }
  }
  if (assembly.flag("row_mirror")) return [](int lane) { return lane ^ 15; };
  if (assembly.flag("row_half_mirror")) return [](int lane) { return lane ^ 7; };
  for (const Control& control : controls) {
    if (const std::optional<i64> amount = assembly.number(control.name)) {
      return
          [&control, n = static_cast<int>(*amount)](int lane) { return control.source(lane, n); };
    }
  }
  return nullptr;
}

}  // namespace

std::optional<Dpp> bind_dpp(Assembly& assembly) {
  const std::function<int(int)> source = source_function(assembly);
  if (!source) return std::nullopt;
  // DPP8 has no masks, and reads zero from an inactive lane.
  const std::optional<i64> row_mask = assembly.number("row_mask");
  const auto rows = static_cast<u64>(row_mask.value_or(15));
  const auto banks = static_cast<u64>(assembly.number("bank_mask").value_or(15));
  Dpp dpp{.missing_reads_zero = assembly.flag("bound_ctrl") || !row_mask,
          .reads_inactive = assembly.flag("fi")};
  for (unsigned lane = 0; lane < assembly.lanes(); ++lane) {
    if (const int from = source(static_cast<int>(lane)); from != none) {
      dpp.source_lane[lane] = static_cast<u8>(from);
      dpp.has_source |= u64{1} << lane;
    }
    if (has_bit(rows, lane / 16) && has_bit(banks, lane / 4 % 4)) dpp.enabled |= u64{1} << lane;
  }
  return dpp;
}

u64 Dpp::apply(Row* to, const Row* from, unsigned count, u64 exec) const {
  u64 writing = exec & enabled;
  for_each_lane(writing, [&](unsigned lane) {
    const unsigned source = source_lane[lane];
    const bool valid = has_bit(has_source, lane) && (reads_inactive || has_bit(exec, source));
    for (unsigned row = 0; row < count; ++row) to[row][lane] = valid ? from[row][source] : 0;
    if (!valid && !missing_reads_zero) writing &= ~(u64{1} << lane);
  });
  return writing;
}

}  // namespace andesite::detail::sim
