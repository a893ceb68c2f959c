// Scalar loads.
#include <cstring>

#include "core/memory_port.hpp"
#include "semantics/buffer_descriptor.hpp"
#include "semantics/numbers.hpp"
#include "semantics/operands.hpp"
#include "semantics/table.hpp"

namespace andesite::detail::sim {
namespace {

/// The base is an address, or for `s_buffer_load` a descriptor.
class ScalarLoad {
 public:
  ScalarLoad(Assembly& assembly, unsigned bytes, bool is_signed)
      : bytes_(bytes),
        is_signed_(is_signed),
        to_(assembly.scalar_destination(0)),
        base_(assembly.scalar(1)),
        // The third operand is a register, or else the signed offset itself.
        index_(assembly.operand(2).is_constant() ? ScalarSource{} : scalar_source(assembly, 2)),
        offset_(assembly.operand(2).integer +
                static_cast<u64>(assembly.number("offset").value_or(0))),
        scale_(assembly.flag("scale_offset") ? bytes : 1) {
    assembly.ignore_cache_policy();
    if (to_ + (bytes / 4) > slot::count) unsupported("these operands");
    if (assembly.mnemonic().starts_with("s_buffer_")) buffer_ = assembly.isa().generation;
  }

  void operator()(Wave& wave) const {
    const u64 offset = (index_.read32(wave) * scale_) + offset_;
    const u64 unit = std::min(bytes_, 4U);
    u64 base = wave.read64(base_);
    unsigned bytes = bytes_;
    if (buffer_) {
      // Each dword is checked by itself, and those outside are zero.
      const auto [start, size] = BufferDescriptor::scalar_range(wave, base_, *buffer_);
      base = start;
      bytes = low_word(
          std::min<u64>(bytes, (size - std::min(size, offset & ~(unit - 1))) & ~(unit - 1)));
    }
    LaneAddresses addresses;
    addresses[0] = (base + offset) & ~(unit - 1);
    if (bytes != 0)
      wave.memory->resolve(wave, {Space::global, AccessKind::load, bytes, 1}, addresses);
    if (bytes != bytes_ || bytes < 4) std::fill_n(&wave.sgpr[to_], (bytes_ + 3) / 4, 0);
    if (bytes != 0) std::memcpy(&wave.sgpr[to_], host_pointer(addresses[0]), bytes);
    if (is_signed_) wave.sgpr[to_] = static_cast<u32>(sign_extend(wave.sgpr[to_], 8 * bytes_));
  }

 private:
  unsigned bytes_;
  bool is_signed_;
  unsigned to_;
  unsigned base_;
  ScalarSource index_;
  u64 offset_;
  u64 scale_;
  std::optional<Generation> buffer_;
};

}  // namespace

void add_scalar_memory(Table& table) {
  const auto add = [&](std::string_view widths, unsigned bytes, bool is_signed = false) {
    for_each_name(widths, [&](const std::string& width) {
      table.add(concat({"s_load_", width, " s_buffer_load_", width}),
                [=](Assembly& a) { return instruction(ScalarLoad(a, bytes, is_signed)); });
    });
  };
  add("u8", 1);
  add("i8", 1, true);
  add("u16", 2);
  add("i16", 2, true);
  add("dword b32", 4);
  add("dwordx2 b64", 8);
  add("b96", 12);
  add("dwordx4 b128", 16);
  add("dwordx8 b256", 32);
  add("dwordx16 b512", 64);
}

}  // namespace andesite::detail::sim
