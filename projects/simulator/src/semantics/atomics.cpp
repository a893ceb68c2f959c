#include "semantics/atomics.hpp"

#include <atomic>

#include "semantics/numbers.hpp"

namespace andesite::detail::sim {
namespace {

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 8, u64, u32>;

template <class T, class Function>
AtomicOperation atomic(Function /*function*/) {
  const auto update = [](u64 old, u64 data, u64 /*compare*/) -> u64 {
    const auto value = [](u64 bits) { return std::bit_cast<T>(static_cast<BitsOf<T>>(bits)); };
    return std::bit_cast<BitsOf<T>>(T{Function{}(value(old), value(data))});
  };
  return {update, sizeof(T) / 4};
}

template <float (*Widen)(u32), u32 (*Narrow)(float)>
AtomicOperation packed_sum() {
  return atomic<u32>([](u32 a, u32 b) {
    return Narrow(Widen(a) + Widen(b)) | Narrow(Widen(a >> 16) + Widen(b >> 16)) << 16;
  });
}

template <class Word>
u64 update_word(u64 address, const AtomicOperation& operation, u64 data, u64 compare, Wave& wave) {
  const std::atomic_ref word(*host_pointer<Word>(address));
  Word old = word.load();
  Word updated = 0;
  do {
    updated = static_cast<Word>(operation.update(old, data, compare));
  } while (updated != old && !word.compare_exchange_weak(old, updated));
  wave.effects += static_cast<u64>(updated != old);
  return old;
}

}  // namespace

std::vector<NamedAtomic> atomic_operations() {
  const auto swap = [](auto /*old*/, auto data) { return data; };
  const auto sum = [](auto old, auto data) { return old + data; };
  const auto difference = [](auto old, auto data) { return old - data; };
  const auto least = [](auto old, auto data) { return std::min(old, data); };
  const auto greatest = [](auto old, auto data) { return std::max(old, data); };
  const auto both = [](auto old, auto data) { return old & data; };
  const auto either = [](auto old, auto data) { return old | data; };
  const auto differing = [](auto old, auto data) { return old ^ data; };
  const auto increment = [](auto old, auto limit) { return old >= limit ? 0 : old + 1; };
  const auto decrement = [](auto old, auto limit) {
    return old == 0 || old > limit ? limit : old - 1;
  };
  const auto difference_or_zero = [](u32 old, u32 data) { return old >= data ? old - data : 0; };
  const auto difference_or_old = [](u32 old, u32 data) { return old >= data ? old - data : old; };
  const auto least_number = [](auto old, auto data) { return min_number(old, data); };
  const auto greatest_number = [](auto old, auto data) { return max_number(old, data); };
  const auto exchange_if = [](u64 old, u64 data, u64 compare) {
    return old == compare ? data : old;
  };
  return {
      {"swap swap_b32", "wrxchg_b32 storexchg_b32", atomic<u32>(swap)},
      {"swap_x2 swap_b64", "wrxchg_b64 storexchg_b64", atomic<u64>(swap)},
      {"cmpswap cmpswap_b32", "cmpst_b32 cmpstore_b32", {exchange_if, 1, true}},
      {"cmpswap_x2 cmpswap_b64", "cmpst_b64 cmpstore_b64", {exchange_if, 2, true}},
      {"add add_u32", "add_u32", atomic<u32>(sum)},
      {"add_x2 add_u64", "add_u64", atomic<u64>(sum)},
      {"sub sub_u32", "sub_u32", atomic<u32>(difference)},
      {"sub_x2 sub_u64", "sub_u64", atomic<u64>(difference)},
      {"csub csub_u32 sub_clamp_u32", "sub_clamp_u32", atomic<u32>(difference_or_zero)},
      {"cond_sub_u32", "cond_sub_u32", atomic<u32>(difference_or_old)},
      {"smin min_i32", "min_i32", atomic<i32>(least)},
      {"smin_x2 min_i64", "min_i64", atomic<i64>(least)},
      {"umin min_u32", "min_u32", atomic<u32>(least)},
      {"umin_x2 min_u64", "min_u64", atomic<u64>(least)},
      {"smax max_i32", "max_i32", atomic<i32>(greatest)},
      {"smax_x2 max_i64", "max_i64", atomic<i64>(greatest)},
      {"umax max_u32", "max_u32", atomic<u32>(greatest)},
      {"umax_x2 max_u64", "max_u64", atomic<u64>(greatest)},
      {"and and_b32", "and_b32", atomic<u32>(both)},
      {"and_x2 and_b64", "and_b64", atomic<u64>(both)},
      {"or or_b32", "or_b32", atomic<u32>(either)},
      {"or_x2 or_b64", "or_b64", atomic<u64>(either)},
      {"xor xor_b32", "xor_b32", atomic<u32>(differing)},
      {"xor_x2 xor_b64", "xor_b64", atomic<u64>(differing)},
      {"inc inc_u32", "inc_u32", atomic<u32>(increment)},
      {"inc_x2 inc_u64", "inc_u64", atomic<u64>(increment)},
      {"dec dec_u32", "dec_u32", atomic<u32>(decrement)},
      {"dec_x2 dec_u64", "dec_u64", atomic<u64>(decrement)},
      {"add_f32", "add_f32", atomic<float>(sum)},
      {"add_f64", "add_f64", atomic<double>(sum)},
      {"fmin min_f32 min_num_f32", "min_f32 min_num_f32", atomic<float>(least_number)},
      {"fmax max_f32 max_num_f32", "max_f32 max_num_f32", atomic<float>(greatest_number)},
      {"fmin_x2 min_f64 min_num_f64", "min_f64 min_num_f64", atomic<double>(least_number)},
      {"fmax_x2 max_f64 max_num_f64", "max_f64 max_num_f64", atomic<double>(greatest_number)},
      {"pk_add_f16", "pk_add_f16", packed_sum<from_f16, to_f16>()},
      {"pk_add_bf16", "pk_add_bf16", packed_sum<from_bf16, to_bf16>()},
  };
}

void apply_atomic(Wave& wave, Space space, u64 lanes, LaneAddresses& addresses,
                  const AtomicOperation& operation, const AtomicRows& rows) {
  wave.memory->resolve(wave, {space, AccessKind::atomic, 4 * operation.rows, lanes}, addresses);
  const bool wide = operation.rows == 2;
  for_each_lane(lanes, [&](unsigned lane) {
    const auto value = [&](unsigned row) {
      return join(wave.vgpr[row][lane], wide ? wave.vgpr[row + 1][lane] : 0);
    };
    const u64 compare = operation.compares ? value(rows.compare) : 0;
    const u64 old = (wide ? update_word<u64> : update_word<u32>)(addresses[lane], operation,
                                                                 value(rows.data), compare, wave);
    if (rows.result) wave.vgpr[*rows.result][lane] = low_word(old);
    if (rows.result && wide) wave.vgpr[*rows.result + 1][lane] = high_word(old);
  });
}

}  // namespace andesite::detail::sim
