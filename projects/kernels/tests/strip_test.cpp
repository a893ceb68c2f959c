// The epilogue's layout of LDS, for every processor, Hopper included. The simulator counts the bank
// conflicts of the shipped kernels, in the dispatcher's tests.
#include <algorithm>
#include <set>
#include <utility>

#include "andesite/gemm/portable/geometry.hpp"
#include "support.hpp"
#include "unusual_specs.hpp"

namespace andesite::detail::gemm::portable {
namespace {

void check_places(const Strip& strip) {
  std::set<unsigned> offsets;
  for (int run = 0; run < strip.runs(); ++run) {
    for (int element = 0; element < run_length; ++element) {
      offsets.insert(strip.offset(run / strip.row_runs, run % strip.row_runs, element));
    }
  }
  EXPECT_EQ(std::ssize(offsets), strip.runs() * run_length);
  EXPECT_LE(*offsets.rbegin() + strip.sum_bytes, strip.factors_offset());
}

void check_writes_meet_reads(const Strip& strip) {
  const device::LaneMap& lanes = strip.lanes;
  for (int top = 0; top < strip.rows; top += lanes.instruction.m) {
    for (int lane = 0; lane < lanes.wave_size; ++lane) {
      for (int slot = 0; slot < lanes.results(); ++slot) {
        const unsigned run = lane % strip.row_runs;
        ASSERT_EQ(strip.offset(top + lanes.result(lane, 0).row, run, 5, lanes.result(0, slot).row),
                  strip.offset(top + lanes.result(lane, slot).row, run, 5));
      }
    }
  }
}

// LDS serves as many neighbouring lanes in a cycle as could fill its banks.
void check_writes_use_every_bank(const Geometry& geometry) {
  const Strip strip = geometry.strip();
  const device::LaneMap& lanes = strip.lanes;
  const int together = std::min(lanes.wave_size, strip.banks * 4 / strip.sum_bytes);
  for (int left = 0; left < geometry.b.tile.rows; left += lanes.instruction.n) {
    for (int first = 0; first < lanes.wave_size; first += together) {
      std::set<unsigned> banks;
      for (int lane = first; lane < first + together; ++lane) {
        const device::ResultPlace place = lanes.result(lane, 1 % lanes.results());
        const unsigned column = geometry.b.operand_row(left + place.column);
        banks.insert(strip.offset(place.row, column / run_length, column % run_length) / 4 %
                     strip.banks);
      }
      ASSERT_EQ(std::ssize(banks), together);
    }
  }
}

TEST(Strip, SuitsEveryInstructionWidthAndLayoutOfB) {
  for (const char* name :
       {"gfx900", "gfx908", "gfx942", "gfx950", "gfx1100", "gfx1201", "gfx1250"}) {
    const Processor& processor = *find_processor(name);
    for (const TypedInstruction& entry : processor.matrix_instructions) {
      const MatrixInstruction instruction = entry.instruction;
      if (instruction.m == 0) continue;
      for (const auto& [layout, width] :
           {std::pair(Layout::k_major, 3 * instruction.n), std::pair(Layout::k_major, 128),
            std::pair(Layout::mn_major, 256)}) {
        const Spec spec{{entry.input, entry.input, Layout::k_major, layout},
                        {Loop::portable, {instruction.m, width, 128}, {1, 1}, instruction}};
        SCOPED_TRACE(name + (" " + name_of(spec)));
        const Geometry geometry = geometry_of(spec, processor);
        check_places(geometry.strip());
        check_writes_meet_reads(geometry.strip());
        check_writes_use_every_bank(geometry);
      }
    }
  }
}

TEST(Strip, GivesEachResultAPlaceOfItsOwn) {
  for (const Processor& processor : processors) {
    std::vector<Spec> specs = Operation::instances(processor);
    for (int index = 0; index < test::unusual_spec_count(processor); ++index) {
      specs.push_back(test::unusual_spec(index, processor));
    }
    for (const Spec& spec : specs) {
      if (spec.algorithm.loop != Loop::portable) continue;
      SCOPED_TRACE(std::string(processor.name) + " " + name_of(spec));
      const Strip strip = geometry_of(spec, processor).strip();
      check_places(strip);
      check_writes_meet_reads(strip);
    }
  }
}

}  // namespace
}  // namespace andesite::detail::gemm::portable
