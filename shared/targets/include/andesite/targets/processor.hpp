// The table of GPUs, as constants that host and device code can both ask about capabilities.
// Its rows are generated from targets.json.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "andesite/targets/data_type.hpp"

namespace andesite::detail {

enum class Vendor : std::uint8_t { amd, nvidia };

// Processors of one architecture have the same instruction set, give or take a few instructions.
enum class Architecture : std::uint8_t {
  gcn5,
  cdna1,
  cdna2,
  cdna3,
  cdna4,
  cdna5,
  rdna1,
  rdna2,
  rdna3,
  rdna4,
  hopper,
};

enum class Fp8Encoding : std::uint8_t { none, fnuz, ocp };

// How the matrix instructions deal a tile out to lanes, named for the first architecture to do so.
enum class MatrixLayout : std::uint8_t { none, cdna, rdna3, rdna4, hopper };

// `fma` is a tile of ordinary fused multiply-adds, which every processor has. `mma` is a pair of
// Hopper's mma.sync. A `wgmma` is listed with its smallest N, and takes multiples up to 256.
enum class MatrixKind : std::uint8_t { fma, mfma, wmma, mma, wgmma };

constexpr auto enumerator_names(MatrixKind /*tag*/) {
  return std::to_array<std::string_view>({"fma", "mfma", "wmma", "mma", "wgmma"});
}

struct MatrixInstruction {
  MatrixKind kind = MatrixKind::fma;
  int m = 0;
  int n = 0;
  int k = 0;

  friend constexpr bool operator==(const MatrixInstruction&, const MatrixInstruction&) = default;
};

// An instruction for one fp8 type also multiplies it by the other type of that encoding.
struct TypedInstruction {
  MatrixInstruction instruction;
  DataType input = DataType::f16;
  int flops_per_cycle = 0;  // of one compute unit; an estimate for gfx1250, mma.sync and FMAs
  bool is_reduced = false;  // keeps only 10 bits of the fraction of each f32 input: tf32 or xf32
};

struct RuntimeVersion {
  int major = 0;
  int minor = 0;

  friend constexpr auto operator<=>(const RuntimeVersion&, const RuntimeVersion&) = default;
};

// A compute unit (on RDNA, a workgroup processor) of any target has this many SIMDs.
inline constexpr int simds_per_unit = 4;
inline constexpr int max_workgroup_size = 1024;

struct Processor {
  std::string_view name;
  Architecture architecture{};
  Vendor vendor{};
  std::uint32_t elf_machine = 0;  // EF_AMDGPU_MACH in a code object's flags
  std::string_view generic;       // the generic target whose code runs here too, if any
  bool is_generic = false;
  RuntimeVersion min_runtime;  // the oldest ROCm, or CUDA driver, that can load its code

  bool has_sramecc = false;
  bool has_xnack = false;
  bool drops_xnack_off = false;  // devices write "xnack-", which the compiler rejects

  int wave_size = 0;
  int lds_bytes = 0;         // for one workgroup
  int static_lds_bytes = 0;  // a kernel that needs more must be given it at launch
  int lds_banks = 0;         // of four bytes each
  // The 32-bit registers that a lane may use, accumulators included. gfx1250 can name 1024, but
  // clang 22 miscompiles code that passes 256: see docs/kernels.md.
  int lane_registers = 0;
  int register_file = 0;  // per lane of a SIMD, shared by its resident waves
  Fp8Encoding fp8{};
  bool has_tensor_copies = false;  // Hopper's TMA

  MatrixLayout matrix_layout{};
  // The best come first: on gfx908, 16x16 loops compile to many register copies. Entries past the
  // last have a shape of zeros.
  std::array<TypedInstruction, 24> matrix_instructions{};

  // Zero for an instruction that this processor lacks.
  [[nodiscard]] constexpr int flops_per_cycle(MatrixInstruction wanted, DataType input) const {
    if (wanted.kind == MatrixKind::wgmma && wanted.n % 8 == 0 && wanted.n <= 256) wanted.n = 8;
    for (const TypedInstruction& entry : matrix_instructions) {
      if (entry.instruction == wanted && entry.input == input) return entry.flops_per_cycle;
    }
    return 0;
  }

  [[nodiscard]] constexpr bool has(MatrixInstruction wanted, DataType input) const {
    return flops_per_cycle(wanted, input) != 0;
  }

  [[nodiscard]] constexpr bool reduces(MatrixInstruction wanted, DataType input) const {
    for (const TypedInstruction& entry : matrix_instructions) {
      if (entry.instruction == wanted && entry.input == input) return entry.is_reduced;
    }
    return false;
  }
};

inline constexpr std::array processors{
#include "andesite/targets/processor_table.inc"
};

// Names are compared whole, as the table spells them. Null if there is none.
constexpr const Processor* find_processor(std::string_view name) {
  for (const Processor& processor : processors) {
    if (processor.name == name) return &processor;
  }
  return nullptr;
}

}  // namespace andesite::detail
