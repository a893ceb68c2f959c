// Holds the lane maps to tables that were made without them: the output of AMD's matrix instruction
// calculator, in the folder ANDESITE_MATRIX_LAYOUTS.
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "andesite/device/lane_map.hpp"

namespace andesite::detail::device {
namespace {

using Row = std::map<std::string, std::string>;

std::vector<Row> read_table(const std::string& name) {
  const char* folder = std::getenv("ANDESITE_MATRIX_LAYOUTS");
  std::ifstream file(std::string(folder != nullptr ? folder : ".") + "/" + name);
  if (!file) throw std::runtime_error("ANDESITE_MATRIX_LAYOUTS has no " + name);

  std::vector<std::string> columns;
  std::vector<Row> rows;
  for (std::string line; std::getline(file, line);) {
    std::vector<std::string> cells;
    std::istringstream stream(line);
    for (std::string cell; std::getline(stream, cell, ',');) cells.push_back(cell);
    if (columns.empty()) {
      columns = cells;
      continue;
    }
    Row& row = rows.emplace_back();
    for (std::size_t index = 0; index < cells.size(); ++index)
      row[columns.at(index)] = cells[index];
  }
  return rows;
}

int number(const Row& row, const std::string& column) { return std::stoi(row.at(column)); }

// The index entry of an instruction, among the tables that apply to a processor.
Row find_entry(const std::set<std::string>& tables, const TypedInstruction& wanted) {
  const auto& [kind, m, n, k] = wanted.instruction;
  for (const Row& entry : read_table("instructions.csv")) {
    const auto mentions = [&](const char* part) {
      return entry.at("instruction").find(part) != std::string::npos;
    };
    if (tables.contains(entry.at("arch")) &&
        number(entry, "input_bits") == 8 * size_of(wanted.input) &&
        mentions("bf16") == (wanted.input == DataType::bf16) &&
        mentions("_i32_") == (wanted.input == DataType::i8) && number(entry, "m") == m &&
        number(entry, "n") == n && number(entry, "k") == k) {
      return entry;
    }
  }
  throw std::runtime_error("the tables lack an instruction that targets.json lists");
}

// A lane map may number K as it likes. But wherever the hardware pairs an element of A with one of
// B, the two must come from the same place along K, and each place must be used once.
void expect_map_matches(const LaneMap& map, const Row& entry) {
  const int per_instruction = map.instruction.k / map.k_groups();
  const int chunk_inputs = map.chunk_inputs();
  std::map<int, std::set<int>> ours_by_theirs;
  int elements = 0;

  for (const Row& row : read_table(entry.at("file"))) {
    if (row.at("instruction") != entry.at("rows_of")) continue;
    const int lane = number(row, "lane");
    if (row.at("operand") == "D") {
      const ResultPlace place = map.result(lane, 4 * number(row, "register") / map.sum_bytes());
      EXPECT_EQ(place.row, number(row, "row"));
      EXPECT_EQ(place.column, number(row, "col"));
      ++elements;
      continue;
    }
    const bool is_a = row.at("operand") == "A";
    for (int repeat = 0; repeat < map.instructions(); ++repeat) {
      const int slot = repeat * per_instruction +
                       (4 * number(row, "register") + number(row, "bit_lo") / 8) / map.input_bytes;
      const ChunkPlace place =
          map.source(is_a ? Operand::a : Operand::b, lane, slot / chunk_inputs, 0);
      EXPECT_EQ(place.row, number(row, is_a ? "row" : "col"));
      ours_by_theirs[repeat * map.instruction.k + number(row, is_a ? "col" : "row")].insert(
          static_cast<int>(place.chunk) * chunk_inputs + slot % chunk_inputs);
    }
  }

  EXPECT_EQ(elements, map.instruction.m * map.instruction.n);
  std::set<int> used;
  for (const auto& [theirs, ours] : ours_by_theirs) {
    EXPECT_EQ(ours.size(), 1U) << "at the hardware's k = " << theirs;
    used.insert(ours.begin(), ours.end());
  }
  EXPECT_EQ(std::ssize(used), map.depth());
}

TEST(VendorTables, AgreeWithEveryInstructionOfEveryArchitecture) {
  const std::map<Architecture, std::set<std::string>> tables{
      {Architecture::cdna1, {"cdna1"}},  {Architecture::cdna2, {"cdna2"}},
      {Architecture::cdna3, {"cdna3"}},  {Architecture::cdna4, {"cdna3", "gfx950"}},
      {Architecture::rdna3, {"rdna3"}},  {Architecture::rdna4, {"rdna4"}},
      {Architecture::cdna5, {"gfx1250"}}};

  std::set<Architecture> seen;
  for (const Processor& processor : processors) {
    if (processor.vendor != Vendor::amd || processor.matrix_layout == MatrixLayout::none) continue;
    if (!seen.insert(processor.architecture).second) continue;
    for (const TypedInstruction& listed : processor.matrix_instructions) {
      // The tables do not cover xf32.
      if (listed.instruction.kind == MatrixKind::fma || listed.is_reduced) continue;
      const Row entry = find_entry(tables.at(processor.architecture), listed);
      SCOPED_TRACE(std::string(processor.name) + " " + entry.at("instruction"));
      EXPECT_EQ(number(entry, "wave_size"), processor.wave_size);
      // gfx950 shares gfx942's rows, but has half its rate of f64.
      const int slowdown = processor.name == "gfx950" && listed.input == DataType::f64 ? 2 : 1;
      if (!entry.at("flops_per_cu_per_cycle").empty()) {
        EXPECT_EQ(number(entry, "flops_per_cu_per_cycle"), slowdown * listed.flops_per_cycle);
      }
      expect_map_matches(LaneMap::of(listed.instruction, listed.input, processor), entry);
    }
  }
  EXPECT_EQ(seen.size(), tables.size());
}

}  // namespace
}  // namespace andesite::detail::device
