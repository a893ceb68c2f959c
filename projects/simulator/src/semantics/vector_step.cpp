// Runs vector steps. `Plain` steps have no modifiers and the usual float mode, and skip the code
// for the others.
#include "semantics/vector_step.hpp"

#include <algorithm>

#include "semantics/numbers.hpp"
#include "semantics/operands.hpp"
#include "semantics/vector_rows.hpp"

namespace andesite::detail::sim {
namespace {

template <class Function>
void transform(Row& to, const Row& from, unsigned lanes, Function function) {
  for_all_lanes(lanes, [&](std::size_t lane) { to[lane] = function(from[lane]); });
}

const Row* fetch(const VectorSource& source, Wave& wave, Row* spare) {
  if (source.kind == VectorSource::Kind::vector) return &wave.vgpr[source.index];
  if (source.kind == VectorSource::Kind::constant) return source.constant;
  spread(source, wave, spare, wave.lanes);
  return spare;
}

void modify(const VectorSource source, Row* to, const Row* from, unsigned lanes) {
  const auto set_signs = [=](u32 value) { return (value & source.keep_bits) ^ source.flip_bits; };
  if (width_of(source.type) == 64) {
    to[0] = from[0];
    transform(to[1], from[1], lanes, set_signs);
    return;
  }
  const unsigned spare = 32 - source.field.bits;
  const u32 extension = source.sign_extend ? ~0U : ~0U >> spare;
  transform(*to, *from, lanes, [=](u32 value) {
    value =
        static_cast<u32>(sign_extend(value >> source.field.shift, source.field.bits)) & extension;
    return set_signs((value >> source.low_from & 0xffff) | value >> source.high_from << 16);
  });
  if (source.type == Type::f16) {
    transform(*to, *to, lanes, [](u32 value) { return bits_of(from_f16(value)); });
  } else if (source.type == Type::bf16) {
    transform(*to, *to, lanes, [](u32 value) { return bits_of(from_bf16(value)); });
  } else if (source.type == Type::int16) {
    transform(*to, *to, lanes, [](u32 value) { return static_cast<u32>(sign_extend(value, 16)); });
  } else if (source.type == Type::uint16) {
    transform(*to, *to, lanes, [](u32 value) { return value & 0xffff; });
  }
}

void flush(Type type, Row* to, const Row* from, unsigned lanes) {
  if (type == Type::f64) {
    for_all_lanes(lanes, [=](std::size_t lane) {
      lane_loop::store(to, lane, flush_subnormal(lane_loop::load<double>(from, lane)));
    });
    return;
  }
  const float least = type == Type::f16 ? least_normal_f16 : std::numeric_limits<float>::min();
  transform(*to, *from, lanes,
            [=](u32 value) { return bits_of(flush_subnormal(as_float(value), least)); });
}

bool has_unusual_mode(const VectorStep& step, const Wave& wave) {
  return FloatMode{wave.sgpr[slot::mode]}.is_unusual_in(step.heeded_mode);
}

/// The wave's mode, but the usual one in all that the step ignores.
FloatMode heeded_mode(const VectorStep& step, const Wave& wave) {
  const u32 heeded = step.heeded_mode | FloatMode::ieee | FloatMode::dx10_clamp;
  return {(wave.sgpr[slot::mode] & heeded) | (FloatMode::usual & ~heeded)};
}

/// Computes every lane into `result`, and returns the lanes that may keep theirs.
template <bool Plain>
u64 compute(const VectorStep& step, Wave& wave, Row* result, u64 exec) {
  std::array<const Row*, max_sources> rows{};
  const FloatMode mode = Plain ? FloatMode{} : heeded_mode(step, wave);
  for (unsigned i = 0; i < step.arity; ++i) {
    const VectorSource& source = step.sources[i];
    Row* const spare = &wave.temporary[2 * i];
    rows[i] = fetch(source, wave, spare);
    if constexpr (!Plain) {
      if (i == 0 && step.dpp) {
        Row* const permuted = &wave.temporary[permuted_rows];
        exec = step.dpp->apply(permuted, rows[0], width_of(source.type) == 64 ? 2 : 1, exec);
        rows[0] = permuted;
      }
      if (!source.is_plain()) {
        modify(source, spare, rows[i], wave.lanes);
        rows[i] = spare;
      }
      if (mode.flushes_input(source.type)) {
        flush(source.type, spare, rows[i], wave.lanes);
        rows[i] = spare;
      }
    }
  }
  const HostRounding rounding(mode.rounding(step.destination.type));
  step.loop(wave, result, rows[0], rows[1], rows[2], rows[3]);
  return exec;
}

/// A scale that takes effect also turns subnormals and negative zero into zero.
template <class Real>
void scale_and_clamp(const VectorDestination& destination, FloatMode mode, Row* result,
                     unsigned lanes) {
  const Type type = destination.type;
  const bool scales =
      destination.scale != 1 &&
      (destination.since_gfx12 || (mode.flushes_output(type) && !mode.has(FloatMode::ieee)));
  const Real scale = scales ? destination.scale : 1;
  const Real least_normal = type == Type::f16 ? least_normal_f16 : std::numeric_limits<Real>::min();
  const Real least = scales ? least_normal : 0;
  const bool clamp = destination.clamp;
  const bool keeps_nan = !destination.since_gfx12 && !mode.has(FloatMode::dx10_clamp);
  for_all_lanes(lanes, [=](std::size_t lane) {
    const Real scaled = lane_loop::load<Real>(result, lane) * scale;
    const Real value = std::fabs(scaled) < least ? 0 : scaled;
    const Real clamped = value > 0 ? std::min(value, Real{1}) : 0;
    lane_loop::store(result, lane, clamp && !(keeps_nan && std::isnan(value)) ? clamped : value);
  });
}

/// Turns a computed result into the register's new value.
void finish(const VectorDestination& destination, FloatMode mode, const Wave& wave, Row* result) {
  if (destination.scale != 1 || destination.clamp) {
    if (destination.type == Type::f64) {
      scale_and_clamp<double>(destination, mode, result, wave.lanes);
    } else {
      scale_and_clamp<float>(destination, mode, result, wave.lanes);
    }
  }
  if (destination.type != Type::f16 && mode.flushes_output(destination.type)) {
    flush(destination.type, result, result, wave.lanes);
  } else if (destination.type == Type::f16 &&
             mode.is_unusual_in(FloatMode::result_bits(Type::f16))) {
    for (u32& value : std::span(*result).first(wave.lanes)) value = to_f16(as_float(value), mode);
  } else if (destination.type == Type::f16) {
    transform(*result, *result, wave.lanes, [](u32 value) { return to_f16(as_float(value)); });
  } else if (destination.type == Type::bf16) {
    transform(*result, *result, wave.lanes, [](u32 value) { return to_bf16(as_float(value)); });
  }
  if (const Field field = destination.field; field.bits != 32) {
    using enum VectorDestination::Rest;
    const u32 inside = low_word(low_bits(field.bits)) << field.shift;
    const u32 written = destination.rest == sign ? ~0U : inside;
    const u32 kept = destination.rest == keep ? ~inside : 0;
    const Row& old = wave.vgpr[destination.row];
    for_all_lanes(wave.lanes, [&](std::size_t lane) {
      const u32 value = static_cast<u32>(sign_extend((*result)[lane], field.bits)) << field.shift;
      (*result)[lane] = (value & written) | (old[lane] & kept);
    });
  }
}

template <bool Plain>
void commit(const VectorStep& step, Wave& wave, Row* result, u64 writing) {
  const VectorDestination& destination = step.destination;
  if constexpr (!Plain) finish(destination, heeded_mode(step, wave), wave, result);
  const unsigned count = width_of(destination.type) == 64 ? 2 : 1;
  for (unsigned i = 0; i < count; ++i) {
    Row& row = wave.vgpr[destination.row + i];
    if (writing == wave.all_lanes) {
      transform(row, result[i], wave.lanes, [](u32 value) { return value; });
    } else {
      blend(row, result[i], writing, wave.lanes);
    }
  }
}

template <bool Plain>
void run(const VectorStep& step, Wave& wave) {
  const u64 exec = wave.exec();
  const bool compares = step.destination.type == Type::bit;
  const bool in_place = Plain && !compares && exec == wave.all_lanes;
  Row* const result = in_place ? &wave.vgpr[step.destination.row] : &wave.temporary[result_rows];
  const u64 writing = compute<Plain>(step, wave, result, exec);
  if (!in_place && !compares) commit<Plain>(step, wave, result, writing);
  if (step.mask_slot) {
    const Row& bits = compares ? *result : wave.temporary[carry_row];
    const u64 mask = compress_mask(bits, wave.lanes) & writing;
    wave.write_mask(*step.mask_slot, mask);
    if (step.writes_exec) wave.write_mask(slot::exec, mask);
  }
}

void run_both(const VectorStep& first, const VectorStep& second, Wave& wave) {
  const std::array steps = {&first, &second};
  const std::array results = {&wave.temporary[result_rows], &wave.temporary[second_result_rows]};
  std::array writing = {wave.exec(), wave.exec()};
  for (unsigned i = 0; i < 2; ++i) {
    writing[i] = compute<false>(*steps[i], wave, results[i], writing[i]);
  }
  for (unsigned i = 0; i < 2; ++i) commit<false>(*steps[i], wave, results[i], writing[i]);
}

// Called through a pointer, so that the largest code here has only one copy for each kind of CPU.
void run_modified(const VectorStep& step, Wave& wave) {
  static const auto best = Clones<run<false>>::best();
  best(step, wave);
}

void run_plain(const VectorStep& step, Wave& wave) {
  has_unusual_mode(step, wave) ? run_modified(step, wave) : run<true>(step, wave);
}

bool reads_result_of(const VectorStep& reader, const VectorStep& writer) {
  const auto end_of = [](unsigned row, Type type) { return row + (width_of(type) == 64 ? 2 : 1); };
  const VectorDestination& written = writer.destination;
  return std::ranges::any_of(std::span(reader.sources).first(reader.arity), [&](const auto& read) {
    return read.kind == VectorSource::Kind::vector &&
           read.index < end_of(written.row, written.type) &&
           written.row < end_of(read.index, read.type);
  });
}

bool is_plain(const VectorStep& step) {
  return !step.dpp && step.destination.is_plain() &&
         std::ranges::all_of(step.sources, &VectorSource::is_plain);
}

}  // namespace

InstructionPtr vector_instruction(const VectorStep& step) {
  if (is_plain(step)) {
    const auto in_general = Clones<run_plain>::best();
    if (InstructionPtr direct = direct_instruction(step, in_general)) return direct;
    return instruction([step, in_general](Wave& wave) { in_general(step, wave); });
  }
  return instruction([step](Wave& wave) { run_modified(step, wave); });
}

InstructionPtr vector_instruction(const VectorStep& first, const VectorStep& second) {
  if (!reads_result_of(second, first)) {
    return instruction([a = vector_instruction(first), b = vector_instruction(second)](Wave& wave) {
      a->execute(wave, *a);
      b->execute(wave, *b);
    });
  }
  return wide_instruction([first, second](Wave& wave) { run_both(first, second, wave); });
}

}  // namespace andesite::detail::sim
