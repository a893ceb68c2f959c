// Scalar loads.
#include <cstring>

#include "core/memory_port.hpp"
#include "semantics/numbers.hpp"
#include "semantics/operands.hpp"
#include "semantics/table.hpp"

namespace andesite::detail::sim {
namespace {

Binder scalar_load(unsigned bytes, bool is_signed = false) {
  return [=](Assembly& assembly) {
    assembly.ignore_cache_policy();
    const unsigned to = assembly.scalar_destination(0);
    const unsigned base = assembly.scalar(1);
    if (to + (bytes / 4) > slot::count) unsupported("these operands");
    // The third operand is a register, or else the signed offset itself.
    const Operand& third = assembly.operand(2);
    const ScalarSource index = third.is_constant() ? ScalarSource{} : scalar_source(assembly, 2);
    const u64 offset = third.integer + static_cast<u64>(assembly.number("offset").value_or(0));
    const u64 scale = assembly.flag("scale_offset") ? bytes : 1;
    const u64 ignored_bits = std::min(bytes, 4U) - 1;
    return instruction([=](Wave& wave) {
      LaneAddresses addresses;
      addresses[0] = (wave.read64(base) + (index.read32(wave) * scale) + offset) & ~ignored_bits;
      wave.memory->resolve(wave, {Space::global, AccessKind::load, bytes, 1}, addresses);
      wave.sgpr[to] = 0;
      std::memcpy(&wave.sgpr[to], host_pointer(addresses[0]), bytes);
      if (is_signed) wave.sgpr[to] = static_cast<u32>(sign_extend(wave.sgpr[to], 8 * bytes));
    });
  };
}

}  // namespace

void add_scalar_memory(Table& table) {
  table.add("s_load_u8", scalar_load(1));
  table.add("s_load_i8", scalar_load(1, true));
  table.add("s_load_u16", scalar_load(2));
  table.add("s_load_i16", scalar_load(2, true));
  table.add("s_load_dword s_load_b32", scalar_load(4));
  table.add("s_load_dwordx2 s_load_b64", scalar_load(8));
  table.add("s_load_b96", scalar_load(12));
  table.add("s_load_dwordx4 s_load_b128", scalar_load(16));
  table.add("s_load_dwordx8 s_load_b256", scalar_load(32));
  table.add("s_load_dwordx16 s_load_b512", scalar_load(64));
}

}  // namespace andesite::detail::sim
