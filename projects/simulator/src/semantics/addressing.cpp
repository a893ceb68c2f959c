#include "semantics/addressing.hpp"

#include <utility>

#include "semantics/buffer_descriptor.hpp"
#include "semantics/numbers.hpp"

namespace andesite::detail::sim {

Addressing::Addressing(Assembly& assembly, std::optional<unsigned> vector, unsigned scalar,
                       unsigned bytes)
    : generation_(assembly.isa().generation),
      bytes_(bytes),
      offset_(static_cast<u64>(assembly.number("offset").value_or(0))),
      scale_(assembly.flag("scale_offset") ? bytes : 1) {
  assembly.ignore_cache_policy();
  const std::string& name = assembly.mnemonic();
  if (name.starts_with("flat_")) space_ = Space::flat;
  if (name.starts_with("scratch_")) space_ = Space::scratch;
  if (name.starts_with("buffer_")) {
    descriptor_ = assembly.scalar(scalar++);
  }
  if (scalar < assembly.operand_count()) base_ = scalar_source(assembly, scalar);
  if (vector && assembly.operand(*vector).is_vector()) {
    const bool is_pair = assembly.operand(*vector).count == 2;
    is_wide_ = is_pair && !descriptor_;
    row_ = assembly.row(*vector, Bank::source0, is_pair ? 2 : 1);
    if (assembly.flag("idxen")) index_row_ = std::exchange(row_, *row_ + 1);
    if (descriptor_ && !assembly.flag("offen")) row_.reset();
  }
}

void Addressing::locate(const Wave& wave, Targets& targets) const {
  targets.space = space_;
  targets.whole = wave.exec();
  if (descriptor_) return locate_in_buffer(wave, targets);

  static constexpr Row zeros{};
  const Row& low = row_ ? wave.vgpr[*row_] : zeros;
  LaneAddresses& addresses = targets.addresses;
  const u64 base = base_.read64(wave) + offset_;
  const u64 scale = scale_;
  if (is_wide_) {
    const Row& high = wave.vgpr[*row_ + 1];
    for_all_lanes(wave.lanes,
                  [&](std::size_t lane) { addresses[lane] = base + join(low[lane], high[lane]); });
  } else if (space_ == Space::scratch) {
    for_all_lanes(wave.lanes, [&](std::size_t lane) {
      addresses[lane] = low_word(base) + (low[lane] * low_word(scale));
    });
  } else {
    // gfx1250 alone takes the offset as signed.
    const u64 extension = generation_ == Generation::gfx1250 ? ~u64{0} : low_bits(32);
    for_all_lanes(wave.lanes, [&](std::size_t lane) {
      addresses[lane] = base + ((static_cast<u64>(sign_extend(low[lane], 32)) & extension) * scale);
    });
  }
}

void Addressing::locate_in_buffer(const Wave& wave, Targets& targets) const {
  const BufferDescriptor buffer(wave, *descriptor_, generation_, index_row_.has_value());
  const u64 scalar_offset = base_.read32(wave);
  const auto lane_offset = [&](unsigned lane) {
    const u64 sum = (row_ ? wave.vgpr[*row_][lane] : 0) + offset_;
    return generation_ == Generation::gfx9 || buffer.is_scratch ? low_word(sum) : sum;
  };
  if (buffer.is_scratch) {
    // Lanes are interleaved there, so the wave's offsets count the bytes of all lanes.
    const u64 frame = low_word(buffer.base + scalar_offset) / wave.lanes;
    targets.space = Space::scratch;
    for_each_lane(wave.exec(), [&](unsigned lane) {
      targets.addresses[lane] = low_word(frame + lane_offset(lane));
    });
    return;
  }
  for_each_lane(wave.exec(), [&](unsigned lane) {
    const u64 index = index_row_ ? wave.vgpr[*index_row_][lane] : 0;
    const u64 offset = lane_offset(lane);
    targets.addresses[lane] = buffer.base + scalar_offset + (index * buffer.stride) + offset;
    const u64 room = buffer.room(index, offset, scalar_offset);
    if (room >= bytes_) return;
    targets.whole &= ~(u64{1} << lane);
    // Each dword is checked by itself. On gfx1250 a load that straddles the end loses one more.
    const u64 lost = generation_ == Generation::gfx1250 ? 1 : 0;
    const u64 inside = room / 4;
    if (inside > lost) targets.partial[inside - lost - 1] |= u64{1} << lane;
  });
}

}  // namespace andesite::detail::sim
