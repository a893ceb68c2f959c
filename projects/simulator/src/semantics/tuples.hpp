// Vector operands of any number of registers, which hold small elements from the lowest bit up.
#pragma once

#include <optional>
#include <vector>

#include "semantics/operands.hpp"

namespace andesite::detail::sim {

/// One lane's value.
class Tuple {
 public:
  static constexpr unsigned longest = 32;

  [[nodiscard]] u32 get(unsigned offset, unsigned bits) const {
    return low_word(pair_at(offset) >> offset % 32 & low_bits(bits));
  }

  void set(unsigned offset, unsigned bits, u32 value) {
    const u64 mask = low_bits(bits) << offset % 32;
    const u64 pair = (pair_at(offset) & ~mask) | (u64{value} << offset % 32 & mask);
    words_[offset / 32] = low_word(pair);
    words_[(offset / 32) + 1] = high_word(pair);
  }

 private:
  [[nodiscard]] u64 pair_at(unsigned offset) const {
    return join(words_[offset / 32], words_[(offset / 32) + 1]);
  }

  std::array<u32, longest + 1> words_{};
};

class TupleOperand {
 public:
  /// Position 0 is the destination. `type` is that of a constant.
  TupleOperand(const Assembly& assembly, unsigned position, Type type = Type::b32) {
    const Operand& operand = assembly.operand(position);
    count_ = operand.is_constant() ? 2 : operand.count;
    if (operand.is_vector()) {
      const Bank bank = position == 0 ? Bank::destination : static_cast<Bank>(position - 1);
      row_ = assembly.row(position, bank, count_);
    } else {
      scalar_ = scalar_source(assembly, position, type);
    }
  }

  [[nodiscard]] Tuple read(const Wave& wave, unsigned lane) const {
    Tuple value;
    for (unsigned i = 0; i < count_; ++i) {
      value.set(32 * i, 32, row_ ? wave.vgpr[*row_ + i][lane] : scalar_word(wave, i));
    }
    return value;
  }

  /// Has `change(value, lane)` work on each of these lanes, and writes them after the last.
  template <class Change>
  void update(Wave& wave, u64 lanes, Change change) const {
    std::vector<Tuple> values(wave.lanes);
    for_each_lane(lanes, [&](unsigned lane) { change(values[lane] = read(wave, lane), lane); });
    for_each_lane(lanes, [&](unsigned lane) {
      for (unsigned i = 0; i < count_; ++i) {
        wave.vgpr[*row_ + i][lane] = values[lane].get(32 * i, 32);
      }
    });
  }

 private:
  [[nodiscard]] u32 scalar_word(const Wave& wave, unsigned i) const {
    return scalar_.first == slot::zero ? low_word(scalar_.constant >> (i % 2 * 32))
                                       : wave.sgpr[scalar_.first + i];
  }

  unsigned count_ = 0;
  std::optional<unsigned> row_;
  ScalarSource scalar_;
};

}  // namespace andesite::detail::sim
