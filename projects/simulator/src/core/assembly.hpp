// One line of LLVM's disassembly, taken apart.
//
// The simulator reads LLVM's text, not its MCInst: the text names every operand and modifier in
// one documented syntax for all generations, while the tables that name an MCInst's operands are
// private to LLVM.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/instruction.hpp"
#include "core/isa.hpp"

namespace andesite::detail::sim {

struct Operand {
  enum class Kind : u8 { off, vector, accumulator, scalar, integer, real };
  enum class Half : u8 { both, low, high };

  Kind kind = Kind::off;
  unsigned index = 0;  ///< A register's number, or its slot in `Wave::sgpr`.
  unsigned count = 1;  ///< Registers in the tuple.
  Half half = Half::both;
  bool negate = false;
  bool absolute = false;
  bool sign_extend = false;
  unsigned literal_bits = 0;  ///< 32 or 64 for a literal, and 0 for an inline constant.
  u64 integer = 0;
  double real = 0;

  [[nodiscard]] bool is_vector() const { return kind == Kind::vector || kind == Kind::accumulator; }
  [[nodiscard]] bool is_constant() const { return kind == Kind::integer || kind == Kind::real; }
  [[nodiscard]] bool is_high_half() const { return half == Half::high; }
};

/// The field of `s_set_vgpr_msb` that extends an operand's register number.
enum class Bank : u8 { source0, source1, source2, destination, none };

/// What the instructions of one kernel share while they are decoded.
struct DecodeContext {
  Isa isa;
  RegisterFile registers;
  /// Constants, spread over all lanes once. Two rows hold the halves of a 64-bit value.
  std::map<u64, std::array<Row, 2>> constants;
};

/// Asking for a modifier consumes it. One that nothing asked for makes the instruction
/// unsupported, so none is ever ignored by accident. All failures are thrown as `Trap`.
class Assembly {
 public:
  Assembly(std::string_view text, std::span<const u8> encoding, Location location,
           DecodeContext& context);

  /// Without the suffix that names the encoding, such as `_e32` or `_dpp`.
  [[nodiscard]] const std::string& mnemonic() const { return mnemonic_; }
  [[nodiscard]] const Isa& isa() const { return context_->isa; }
  [[nodiscard]] unsigned lanes() const { return context_->registers.lanes; }
  [[nodiscard]] u64 next_address() const { return location_.address + encoding_.size(); }
  /// The low 16 bits of the encoding, for immediates that LLVM prints symbolically.
  [[nodiscard]] u16 immediate16() const;

  [[nodiscard]] unsigned operand_count() const { return static_cast<unsigned>(operands_.size()); }
  [[nodiscard]] const Operand& operand(unsigned position) const;
  /// The first row in `Wave::vgpr` of an operand that must span `count` vector registers.
  [[nodiscard]] unsigned row(unsigned position, Bank bank, unsigned count = 1) const;
  /// What `row` gave for an operand, if it was asked.
  [[nodiscard]] std::optional<unsigned> bound_row(unsigned position) const;
  /// The first slot in `Wave::sgpr` of a scalar register that is read, or written.
  [[nodiscard]] unsigned scalar(unsigned position) const;
  [[nodiscard]] unsigned scalar_destination(unsigned position) const;
  [[nodiscard]] const Row* constant_rows(u64 value) const;

  std::optional<std::string> take(std::string_view name);
  bool flag(std::string_view name) { return take(name).has_value(); }
  std::optional<i64> number(std::string_view name);
  /// A modifier such as `op_sel:[0,1]`; empty if it is absent.
  std::vector<unsigned> list(std::string_view name);
  /// The same as a mask, with the first entry in bit 0.
  unsigned mask(std::string_view name, unsigned if_absent = 0);
  /// A modifier as the line has it, consumed or not.
  [[nodiscard]] std::optional<std::string> written(std::string_view name) const;
  /// For an atomic in global memory.
  [[nodiscard]] bool returns_old_value() const;
  /// Consumes the modifiers that only steer caches.
  void ignore_cache_policy();
  void ignore_modifiers() { modifiers_.clear(); }
  void require_all_consumed() const;

  [[nodiscard]] RegisterMode mode() const { return location_.mode; }
  void set_next_mode(RegisterMode mode) { next_mode_ = mode; }
  [[nodiscard]] Location next_location() const { return {next_address(), next_mode_}; }

 private:
  void add_token(std::string_view token);

  std::string mnemonic_;
  std::vector<Operand> operands_;
  mutable std::map<unsigned, unsigned> bound_rows_;
  std::vector<std::pair<std::string, std::string>> modifiers_;
  std::map<std::string, std::string, std::less<>> written_;
  std::span<const u8> encoding_;
  Location location_;
  RegisterMode next_mode_;
  DecodeContext* context_;
};

/// Refuses a form of an instruction that the simulator does not model.
[[noreturn]] void unsupported(std::string_view what);

}  // namespace andesite::detail::sim
