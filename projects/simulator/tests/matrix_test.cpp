// Matrix instructions against a plain product, with the registers filled by a layout of the test's.
#include <algorithm>
#include <bit>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <map>
#include <random>
#include <set>
#include <sstream>

#include "support.hpp"

namespace andesite::detail::sim {
namespace {

struct Place {
  int row;
  int column;
  int register_number;
  int lane;
  int first_bit;
};

/// Of A, B, and C with D. An element may have two places.
using Layout = std::array<std::vector<Place>, 3>;
using Registers = std::vector<u32>;

int bits_of(const std::string& type) {
  if (type == "xf32") return 32;
  return type == "bf16" ? 16 : type.ends_with('8') ? 8 : std::stoi(type.substr(1));
}

struct Instruction {
  explicit Instruction(const std::string& mnemonic) : name(mnemonic) {
    std::istringstream text(mnemonic.substr(std::string_view("v_mfma_f32_").size()));
    char x = 0;
    std::string tail;
    text >> size >> x >> size >> x >> k >> tail;
    if (tail.starts_with('_')) tail.erase(0, 1);
    if (tail == "f8f6f4") tail = "fp8";
    const std::string a = tail.substr(0, tail.find('_'));
    types = {a, bits_of(a) == 8 ? tail.substr(tail.find('_') + 1) : a, mnemonic.substr(7, 3)};
  }

  std::string name;
  int size = 0;
  int k = 0;
  std::array<std::string, 3> types;
};

std::vector<std::string> instruction_names() {
  const Array<char> names(1024);
  run("matrix_instructions", {1, 1024}, names);
  std::istringstream text(names.read().data());
  return {std::istream_iterator<std::string>(text), {}};
}

/// The value must be exact in the type.
u64 encode(const std::string& type, int value) {
  if (type.starts_with('i')) return static_cast<u32>(value) & ~0U >> (32 - bits_of(type));
  if (type == "f64") return std::bit_cast<u64>(static_cast<double>(value));
  if (type.ends_with("f32")) return std::bit_cast<u32>(static_cast<float>(value));
  if (type == "bf16") return encode("f32", value) >> 16;
  if (type == "f16") return std::bit_cast<std::uint16_t>(static_cast<_Float16>(value));
  const int fnuz = static_cast<int>(processor().fp8 == Fp8Encoding::fnuz);
  u32 code = value < 0 ? 128 : 0;
  while (value != (type == "fp8" ? decode_float(code, 4, 3, 7 + fnuz)
                                 : decode_float(code, 5, 2, 15 + fnuz))) {
    ++code;
  }
  return code;
}

using Matrix = std::vector<std::vector<int>>;

Registers deal(const Matrix& matrix, const std::vector<Place>& places, const std::string& type) {
  Registers registers(16 * 64);
  std::map<int, u64> codes;
  for (const auto& [row, column, number, lane, first_bit] : places) {
    const int value = matrix.at(row).at(column);
    if (!codes.contains(value)) codes[value] = encode(type, value);
    const u64 bits = codes[value] << first_bit;
    registers.at((64 * number) + lane) |= static_cast<u32>(bits);
    if (type == "f64") registers.at((64 * (number + 1)) + lane) = bits >> 32;
  }
  return registers;
}

Registers execute(const std::string& name, const Registers& a, const Registers& b,
                  const Registers& c, unsigned lanes = wave_size()) {
  const Array sums(c);
  run(name, {1, lanes}, Array(a), Array(b), sums);
  return sums.read();
}

void expect_product(const Instruction& instruction, const Layout& layout) {
  const auto& [name, size, depth, types] = instruction;
  std::mt19937 random(depth);
  const auto random_matrix = [&](int rows, int columns) {
    Matrix matrix(rows, std::vector<int>(columns));
    for (auto& row : matrix) std::ranges::generate(row, [&] { return int(random() % 15) - 7; });
    return matrix;
  };
  const Matrix a = random_matrix(size, depth);
  const Matrix b = random_matrix(depth, size);
  const Matrix c = random_matrix(size, size);
  Matrix d = c;
  for (int m = 0; m < size; ++m) {
    for (int n = 0; n < size; ++n) {
      for (int k = 0; k < depth; ++k) d[m][n] += a[m][k] * b[k][n];
    }
  }
  ASSERT_EQ(std::ssize(layout[2]), size * size) << name;
  EXPECT_EQ(execute(name, deal(a, layout[0], types[0]), deal(b, layout[1], types[1]),
                    deal(c, layout[2], types[2])),
            deal(d, layout[2], types[2]))
      << name;
}

/// Seen from the registers. A product does not depend on how k is numbered, so each lane simply
/// has consecutive values.
Layout documented_layout(const Instruction& instruction) {
  const MatrixLayout family = processor().matrix_layout;
  const int size = instruction.size;
  const int groups = processor().wave_size / size;
  const int bits = bits_of(instruction.types[0]);
  const int per_lane = family == MatrixLayout::rdna3 ? instruction.k : instruction.k / groups;
  Layout layout;
  for (int lane = 0; lane < processor().wave_size; ++lane) {
    const int x = lane % size;
    const int group = lane / size;
    for (int slot = 0; slot < per_lane; ++slot) {
      const int k = ((group * per_lane) + slot) % instruction.k;
      layout[0].push_back({x, k, slot * bits / 32, lane, slot * bits % 32});
      layout[1].push_back({k, x, slot * bits / 32, lane, slot * bits % 32});
    }
    for (int slot = 0; slot < size / groups; ++slot) {
      int row = (8 * (slot / 4)) + (4 * group) + (slot % 4);
      if (bits == 64 || family == MatrixLayout::rdna3) row = (groups * slot) + group;
      if (family == MatrixLayout::rdna4) row = (8 * group) + slot;
      layout[2].push_back({row, x, bits == 64 ? 2 * slot : slot, lane, 0});
    }
  }
  return layout;
}

TEST(Matrix, EveryInstructionMultiplies) {
  const std::vector<std::string> names = instruction_names();
  ASSERT_FALSE(names.empty());
  for (const std::string& name : names) {
    const Instruction instruction(name);
    expect_product(instruction, documented_layout(instruction));
  }
}

std::string f16_instruction() {
  for (const std::string& name : instruction_names()) {
    const Instruction instruction(name);
    if (instruction.types[0] == "f16" && instruction.size == 16) return name;
  }
  throw std::runtime_error("there is no f16 instruction");
}

TEST(Matrix, OnlyCdna2FlushesSubnormalInputs) {
  const Instruction instruction(f16_instruction());
  const Registers smallest(16 * 64, 0x0001'0001);
  const Registers ones(16 * 64, 0x3c00'3c00);
  const float sum =
      std::bit_cast<float>(execute(instruction.name, smallest, ones, Registers(16 * 64)).front());
  const bool flushes = processor().architecture == Architecture::cdna2;
  EXPECT_EQ(sum, flushes ? 0 : std::ldexp(instruction.k, -24));
}

TEST(Matrix, OnlyXf32CutsTheFractionOfItsInputs) {
  const Registers ones(16 * 64, std::bit_cast<u32>(1.0F));
  const Registers longer(16 * 64, std::bit_cast<u32>(1 + 0x1p-10F + 0x3p-12F));
  int cutting = 0;
  for (const std::string& name : instruction_names()) {
    const Instruction instruction(name);
    if (bits_of(instruction.types[0]) != 32) continue;
    const bool cuts = instruction.types[0] == "xf32";
    const float kept = 1 + 0x1p-10F + (cuts ? 0 : 0x3p-12F);
    const u32 sum = execute(name, longer, ones, Registers(16 * 64)).front();
    EXPECT_EQ(std::bit_cast<float>(sum), kept * static_cast<float>(instruction.k)) << name;
    cutting += cuts ? 1 : 0;
  }
  EXPECT_EQ(cutting, processor().architecture == Architecture::cdna3 ? 2 : 0);
}

TEST(Wmma, NeedsEveryLane) {
  const Registers zeros(16 * 64);
  EXPECT_EXIT(execute(f16_instruction(), zeros, zeros, zeros, 31), testing::KilledBySignal(SIGABRT),
              "needs every lane to be active.*lane: +31 .*v_wmma");
}

TEST(Wmma, OnRdna3NeedsItsInputsInBothHalvesOfTheWave) {
  const Registers zeros(16 * 64);
  Registers uneven = zeros;
  uneven[20] = 0x3c00;
  if (processor().matrix_layout == MatrixLayout::rdna3) {
    EXPECT_EXIT(execute(f16_instruction(), uneven, zeros, zeros), testing::KilledBySignal(SIGABRT),
                "lanes 16 to 31 must repeat.*lane: +20 ");
  } else {
    EXPECT_EQ(execute(f16_instruction(), uneven, zeros, zeros), zeros);
  }
}

/// The rows with a first cell of `key`, in a table of ANDESITE_MATRIX_LAYOUTS. No cell is quoted.
std::vector<std::vector<std::string>> read_rows(const std::string& file, const std::string& key) {
  std::istringstream text(read_file(environment("ANDESITE_MATRIX_LAYOUTS") + "/" + file));
  std::vector<std::vector<std::string>> rows;
  for (std::string line; text >> line;) {
    if (!line.starts_with(key + ",")) continue;
    std::istringstream cells(line);
    rows.emplace_back();
    for (std::string cell; std::getline(cells, cell, ',');) rows.back().push_back(cell);
  }
  return rows;
}

Layout published_layout(const std::string& file, const std::string& name) {
  Layout layout;
  for (const auto& row : read_rows(file, name)) {
    const auto number = [&](int column) { return std::stoi(row.at(column)); };
    layout.at(std::string_view("ABD").find(row[1]))
        .push_back({number(2), number(3), number(4), number(5), number(6)});
  }
  return layout;
}

std::set<std::string> table_names(Architecture architecture) {
  switch (architecture) {
    case Architecture::cdna1: return {"cdna1"};
    case Architecture::cdna2: return {"cdna2"};
    case Architecture::cdna3: return {"cdna3"};
    case Architecture::cdna4: return {"cdna3", "gfx950"};
    case Architecture::cdna5: return {"gfx1250"};
    case Architecture::rdna3: return {"rdna3"};
    case Architecture::rdna4: return {"rdna4"};
    default: return {};
  }
}

TEST(PublishedTables, DescribeEveryInstructionAsItIsSimulated) {
  int checked = 0;
  for (const std::string& name : table_names(processor().architecture)) {
    for (const auto& row : read_rows("instructions.csv", name)) {
      expect_product(Instruction(row[1]), published_layout(row[row.size() - 2], row.back()));
      ++checked;
    }
  }
  EXPECT_GE(checked, 3);
}

}  // namespace
}  // namespace andesite::detail::sim
