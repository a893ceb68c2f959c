// Works out, from the geometry alone, every LDS address that the main loop of a shipped portable
// kernel reads or writes, and looks for two that would meet on a bank.
#include <functional>
#include <map>

#include "andesite/gemm/portable/geometry.hpp"
#include "support.hpp"

namespace andesite::detail::gemm::portable {
namespace {

using device::Operand;

// LDS serves a wave in phases, and only lanes of one phase can conflict. A phase is as many
// consecutive lanes as fill the banks, except for the 16-byte reads of CDNA and RDNA3: those groups
// are the ones that nod-ai/amd-shark-ai measured on gfx942, gfx950 and gfx1100.
int phase_of(int lane, int bytes, bool is_read, const Processor& processor) {
  const bool is_scrambled =
      processor.wave_size == 64 || processor.matrix_layout == MatrixLayout::rdna3;
  if (!is_read || bytes != 16 || !is_scrambled) return lane / (processor.lds_banks * 4 / bytes);
  constexpr std::array with_32_banks{0, 1, 2, 3, 1, 0, 3, 2};
  constexpr std::array with_64_banks{0, 1, 1, 0, 1, 0, 0, 1};
  return lane / 32 * 4 + (processor.lds_banks == 64 ? with_64_banks : with_32_banks)[lane % 32 / 4];
}

int conflicts(const std::function<unsigned(int)>& address_of, int bytes, bool is_read,
              const Processor& processor) {
  std::map<std::pair<int, unsigned>, unsigned> served;
  int count = 0;
  for (int lane = 0; lane < processor.wave_size; ++lane) {
    const unsigned address = address_of(lane);
    const std::pair bank{phase_of(lane, bytes, is_read, processor),
                         address % (processor.lds_banks * 4)};
    if (served.emplace(bank, address).first->second != address) ++count;
  }
  return count;
}

int read_conflicts(const Geometry& geometry, Operand operand, const Processor& processor) {
  const device::LdsTile tile = (operand == Operand::a ? geometry.a : geometry.b).tile;
  int count = 0;
  for (int row = 0; row < tile.rows; row += geometry.lanes.instruction.m) {
    for (int slice = 0; slice < geometry.slices(); ++slice) {
      for (int piece = 0; piece < geometry.lanes.pieces(operand); ++piece) {
        const auto address_of = [&](int lane) {
          const auto place = geometry.lanes.source(operand, lane, piece, slice);
          return tile.offset(row + place.row, place.chunk);
        };
        count += conflicts(address_of, chunk_bytes, true, processor);
      }
    }
  }
  return count;
}

int write_conflicts(const Copy& copy, const Processor& processor) {
  int count = 0;
  for (int first = 0; first < copy.threads; first += processor.wave_size) {
    for (int pass = 0; pass < copy.passes(); ++pass) {
      for (int mn = 0; mn < (copy.transposes() ? chunk_inputs : 1); ++mn) {
        const auto address_of = [&](int lane) {
          return copy.lds_offset(copy.corner(first + lane), pass, mn);
        };
        const int bytes = copy.transposes() ? copy.run() * input_bytes : chunk_bytes;
        count += conflicts(address_of, bytes, false, processor);
      }
    }
  }
  return count;
}

TEST(BankConflicts, AreFoundInATileThatIsNotSwizzled) {
  const auto plain = [](int lane) { return lane % 16 * 128U + lane / 16 * 16; };
  EXPECT_EQ(conflicts(plain, 16, true, *find_processor("gfx942")), 48);
  EXPECT_EQ(conflicts(plain, 16, true, *find_processor("gfx1201")), 28);
}

TEST(BankConflicts, AreAbsentFromEveryShippedMainLoop) {
  for (const Processor& processor : processors) {
    for (const Spec& spec : Operation::instances(processor)) {
      if (spec.algorithm.loop != Loop::portable) continue;
      SCOPED_TRACE(std::string(processor.name) + " " + name_of(spec));
      const Geometry geometry = geometry_of(spec, processor);
      EXPECT_EQ(read_conflicts(geometry, Operand::a, processor), 0);
      EXPECT_EQ(read_conflicts(geometry, Operand::b, processor), 0);
      EXPECT_EQ(write_conflicts(geometry.a, processor), 0);
      EXPECT_EQ(write_conflicts(geometry.b, processor), 0);
    }
  }
}

}  // namespace
}  // namespace andesite::detail::gemm::portable
