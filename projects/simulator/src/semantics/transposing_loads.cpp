// Loads that hand each lane's elements out to other lanes, as matrix instructions want them.
#include "core/errors.hpp"
#include "semantics/addressing.hpp"
#include "semantics/bit_fields.hpp"
#include "semantics/table.hpp"
#include "semantics/transfer.hpp"

namespace andesite::detail::sim {
namespace {

/// The lane that has loaded what goes to `slot` of `lane`.
using SourceLane = unsigned (*)(unsigned lane, unsigned slot);

/// A lane takes one element from each of its sources. Neighbours take neighbouring elements.
struct Transposition {
  unsigned bits;      ///< Of an element.
  unsigned elements;  ///< That a lane loads.
  SourceLane source;
};

/// On gfx950, 16 lanes load rows of 16 elements, and each gets a column.
template <unsigned Elements>
unsigned in_rows_of_16(unsigned lane, unsigned slot) {
  return (lane & ~15U) + (lane % 16 / Elements) + (slot * 16 / Elements);
}

/// In a wave of 64, the upper half gets the later elements, and its own addresses are not used.
unsigned in_eights(unsigned lane, unsigned slot) { return (lane & 24) + (lane / 32 * 4) + slot; }

unsigned in_pairs_of_fours(unsigned lane, unsigned slot) {
  return (lane & 16) + (lane / 8 % 2 * 4) + (slot / 4 * 8) + (slot % 4);
}

unsigned in_alternate_fours(unsigned lane, unsigned slot) {
  return (lane / 16 * 4) + (slot / 4 * 8) + (slot % 4);
}

unsigned in_alternate_eights(unsigned lane, unsigned slot) {
  return (lane / 16 * 8) + (slot / 8 * 16) + (slot % 8);
}

class TransposingLoad {
 public:
  TransposingLoad(Assembly& assembly, const Transposition& transposition)
      : bits_(transposition.bits),
        elements_(transposition.elements),
        format_{bits_ * elements_ / 8},
        loading_(low_bits(assembly.isa().generation == Generation::gfx9 ? 64 : 32)),
        slots_(elements_ * static_cast<unsigned>(std::popcount(loading_)) / assembly.lanes()),
        to_(assembly.row(0, Bank::destination, slots_ * bits_ / 32)) {
    if (slots_ != elements_ && bits_ == 8) unsupported("this load in a wave of 64");
    if (assembly.mnemonic().starts_with("ds_")) {
      lds_.emplace(assembly, 1);
      wakes_lanes_ = assembly.isa().generation == Generation::gfx1250;
    } else {
      global_.emplace(assembly, 1, 2, format_.bytes);
    }
    for (unsigned lane = 0; lane < assembly.lanes(); ++lane) {
      for (unsigned slot = 0; slot < slots_; ++slot) {
        sources_.push_back(static_cast<u8>(transposition.source(lane, slot)));
      }
    }
  }

  void operator()(Wave& wave) const {
    if (wave.exec() == 0) return;
    if (wave.exec() != wave.all_lanes && !wakes_lanes_) {
      throw Trap("invalid access: a transposing load needs every lane to be active",
                 static_cast<unsigned>(std::countr_one(wave.exec())));
    }
    Targets targets;
    if (global_) global_->locate(wave, targets);
    if (lds_) targets.addresses = lds_->locate(wave);
    const Row* const loaded = wave.temporary.data();
    load(wave, lds_ ? Space::lds : Space::global, loading_, targets.addresses, format_,
         wave.temporary.data());

    const u8* source = sources_.data();
    for (unsigned lane = 0; lane < wave.lanes; ++lane) {
      const unsigned first_bit = (lane & (elements_ - 1)) * bits_;
      for (unsigned slot = 0; slot < slots_; ++slot) {
        write_field(&wave.vgpr[to_], lane, slot * bits_, bits_,
                    read_field(loaded, *source++, first_bit, bits_));
      }
    }
  }

 private:
  unsigned bits_;
  unsigned elements_;
  Format format_;
  u64 loading_;     ///< The lanes whose addresses count.
  unsigned slots_;  ///< Elements that a lane gets.
  unsigned to_;
  bool wakes_lanes_ = false;  ///< One active lane makes all of them take part.
  std::optional<LdsAddress> lds_;
  std::optional<Addressing> global_;
  std::vector<u8> sources_;  ///< By lane, then by slot.
};

}  // namespace

// No source settles the lanes of gfx950's 6-bit load.
void add_transposing_loads(Table& table) {
  const auto add = [&](std::string_view names, const Transposition& transposition) {
    table.add(names, [=](Assembly& a) { return instruction(TransposingLoad(a, transposition)); });
  };
  add("ds_read_b64_tr_b16", {16, 4, in_rows_of_16<4>});
  add("ds_read_b64_tr_b8", {8, 8, in_rows_of_16<8>});
  add("ds_read_b64_tr_b4", {4, 16, in_rows_of_16<16>});
  add("ds_load_tr16_b128 global_load_tr16_b128 global_load_tr_b128", {16, 8, in_eights});
  add("ds_load_tr8_b64 global_load_tr8_b64 global_load_tr_b64", {8, 8, in_pairs_of_fours});
  add("ds_load_tr6_b96 global_load_tr6_b96", {6, 16, in_alternate_fours});
  add("ds_load_tr4_b64 global_load_tr4_b64", {4, 16, in_alternate_eights});
}

}  // namespace andesite::detail::sim
