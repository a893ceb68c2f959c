// The commonest vector steps need little but their loop: no modifier, the usual float mode, and a
// full wave. All that can be is settled when they are bound.
#include <algorithm>

#include "semantics/vector_rows.hpp"

namespace andesite::detail::sim {
namespace {

constexpr unsigned most_direct_sources = 3;

/// A row of the wave's registers, or a constant, without a branch to tell which.
struct RowAddress {
  u64 base_mask = 0;
  u64 offset = 0;

  [[nodiscard]] Row* in(const Wave& wave) const {
    return host_pointer<Row>((address_of(wave.vgpr.data()) & base_mask) + offset);
  }
};

RowAddress register_row(unsigned row) { return {~u64{0}, row * sizeof(Row)}; }

bool is_row(const VectorSource& source) {
  return source.kind == VectorSource::Kind::vector || source.kind == VectorSource::Kind::constant;
}

struct DirectInstruction final : Instruction {
  LaneLoop loop = nullptr;
  u32 heeded_mode = 0;
  u32 result_offset = 0;
  std::array<RowAddress, most_direct_sources> rows;
  VectorStep step;
  void (*in_general)(const VectorStep&, Wave&) = nullptr;
};

/// Bit n of `Spread` says that source n is a scalar or a mask.
template <unsigned Lanes, unsigned Spread, bool MakesMask>
void run_direct(Wave& wave, const Instruction& instruction) {
  const auto& self = static_cast<const DirectInstruction&>(instruction);
  const VectorStep& step = self.step;
  const bool is_full =
      Lanes == 64 ? wave.read64(slot::exec) == ~u64{0} : wave.sgpr[slot::exec] == ~0U;
  if (!is_full || FloatMode{wave.sgpr[slot::mode]}.is_unusual_in(self.heeded_mode)) [[unlikely]] {
    return self.in_general(step, wave);
  }
  const auto source = [&](unsigned i) {
    if (!has_bit(Spread, i)) return self.rows[i].in(wave);
    spread(step.sources[i], wave, &wave.temporary[2 * i], Lanes);
    return &wave.temporary[2 * i];
  };
  const bool compares = MakesMask && step.destination.type == Type::bit;
  Row* const result =
      compares ? &wave.temporary[carry_row] : RowAddress{~u64{0}, self.result_offset}.in(wave);
  self.loop(wave, result, source(0), source(1), source(2), nullptr);
  if constexpr (MakesMask) {
    const u64 mask = compress_mask(wave.temporary[carry_row], Lanes);
    wave.write_mask(step.mask_slot.value_or(slot::discard), mask);
    if (step.writes_exec) wave.write_mask(slot::exec, mask);
  }
}

template <unsigned Lanes, bool MakesMask>
auto direct_runner(unsigned spread_sources) -> decltype(Instruction::execute) {
  switch (spread_sources) {
    // Its loop is all that gains from wide vectors.
    case 0:
      return MakesMask ? Clones<run_direct<Lanes, 0, true>>::best() : run_direct<Lanes, 0, false>;
    case 1: return Clones<run_direct<Lanes, 1, MakesMask>>::best();
    case 2: return Clones<run_direct<Lanes, 2, MakesMask>>::best();
    case 4: return Clones<run_direct<Lanes, 4, MakesMask>>::best();
    default: return nullptr;
  }
}

}  // namespace

InstructionPtr direct_instruction(const VectorStep& step,
                                  void (*in_general)(const VectorStep&, Wave&)) {
  if (step.arity > most_direct_sources) return nullptr;
  auto direct = std::make_unique<DirectInstruction>();
  unsigned spread_sources = 0;
  for (unsigned i = 0; i < step.arity; ++i) {
    const VectorSource& source = step.sources[i];
    spread_sources |= is_row(source) ? 0 : 1U << i;
    direct->rows[i] = source.constant != nullptr ? RowAddress{0, address_of(source.constant)}
                                                 : register_row(source.index);
  }
  const auto runner = step.mask_slot
                          ? step.lanes == 64 ? direct_runner<64, true> : direct_runner<32, true>
                      : step.lanes == 64 ? direct_runner<64, false>
                                         : direct_runner<32, false>;
  direct->execute = runner(spread_sources);
  if (direct->execute == nullptr) return nullptr;
  direct->loop = step.loop;
  direct->heeded_mode = step.heeded_mode;
  direct->result_offset = low_word(register_row(step.destination.row).offset);
  direct->step = step;
  direct->in_general = in_general;
  return direct;
}

}  // namespace andesite::detail::sim
