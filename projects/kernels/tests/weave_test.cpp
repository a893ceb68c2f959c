// The parts of the woven loop that the host can work out: its order, and where its inputs lie. Also
// the order of tiles on chiplets.
#include "andesite/gemm/portable/weave.hpp"

#include <set>
#include <vector>

#include "andesite/gemm/portable/chiplets.hpp"
#include "andesite/gemm/schedule.hpp"
#include "support.hpp"

namespace andesite::detail::gemm::portable {
namespace {

TEST(DirectCopies, FetchEachChunkOnceAndPutItWhereItIsRead) {
  int tiles = 0;
  for (const char* name : {"gfx950", "gfx1250"}) {
    const Processor& processor = *find_processor(name);
    for (const Spec& spec : Operation::instances(processor)) {
      const Geometry geometry = geometry_of(spec, processor);
      if (!geometry.is_direct) continue;
      for (const Copy& copy : {geometry.a, geometry.b}) {
        ++tiles;
        for (int place = 0; place < copy.tile.rows * copy.tile.row_chunks; ++place) {
          const Corner corner = copy.corner_at(place);
          ASSERT_LT(corner.mn, static_cast<unsigned>(copy.tile.rows)) << name_of(spec);
          ASSERT_LT(corner.k, static_cast<unsigned>(copy.depth())) << name_of(spec);
          const unsigned offset = copy.is_in_panels()
                                      ? copy.panels().offset(corner)
                                      : copy.tile.offset(corner.mn, corner.k / copy.chunk_inputs());
          ASSERT_EQ(offset, static_cast<unsigned>(place * chunk_bytes)) << name_of(spec);
        }
      }
    }
  }
  EXPECT_GT(tiles, 0);
}

TEST(DirectCopies, AreNotForAConvolutionOnAmdTargets) {
  const Spec spec{{}, {Loop::portable, {128, 128, 64}, {2, 2}, {MatrixKind::mfma, 16, 16, 32}, 2}};
  const Processor& processor = *find_processor("gfx950");
  EXPECT_TRUE(geometry_of(spec, processor).is_direct);
  const Geometry gathered = geometry_of(spec, processor, Inputs::gathered);
  EXPECT_FALSE(gathered.is_direct || gathered.is_woven);
}

TEST(Weave, ReadsInPlaceOnlyAfterTheLastUse) {
  constexpr Spec spec{{}, {Loop::portable, {256, 128, 32}, {4, 2}, {MatrixKind::wmma, 16, 16, 16}}};
  constexpr Geometry geometry = geometry_of(spec, *find_processor("gfx1100"));
  static_assert(geometry.reads_in_place);
  constexpr Weave<geometry> weave;
  std::vector<int> reads;
  for (int index = 0; index < weave.size(); ++index) {
    if (weave[index].move == Move::read) reads.push_back(weave[index].products);
  }
  // Four rows of four blocks. The second slice's reads wait for the barrier, after three rows.
  EXPECT_EQ(reads, (std::vector{4, 8, 12, 13, 14, 15, 16, 16, 28, 28, 28, 29, 30, 31, 32, 32}));
}

TEST(Chiplets, TakeEachTileOnce) {
  for (const std::uint32_t chiplets : {1, 6, 8}) {
    for (const std::uint32_t tiles : {1, 7, 8, 9, 255, 256, 257, 304, 1000}) {
      std::set<std::uint32_t> taken;
      for (std::uint32_t workgroup = 0; workgroup < tiles; ++workgroup) {
        taken.insert(tile_for_chiplet(workgroup, tiles, chiplets));
      }
      EXPECT_EQ(taken.size(), tiles);
      EXPECT_EQ(*taken.rbegin(), tiles - 1);
    }
  }
}

// The rows and columns of tiles whose inputs the dies read in all, for the first workgroups.
std::size_t panels_read(const Schedule& schedule, std::uint32_t workgroups,
                        std::uint32_t dealt_to) {
  const std::uint32_t chiplets = data_paths_of(*find_processor("gfx942")).chiplets;
  std::set<std::pair<std::uint32_t, std::uint32_t>> rows;
  std::set<std::pair<std::uint32_t, std::uint32_t>> columns;
  for (std::uint32_t workgroup = 0; workgroup < workgroups; ++workgroup) {
    const TilePlace place = schedule[tile_for_chiplet(workgroup, schedule.size(), dealt_to)];
    rows.emplace(workgroup % chiplets, place.row);
    columns.emplace(workgroup % chiplets, place.column);
  }
  return rows.size() + columns.size();
}

// docs/performance.md gives these figures.
TEST(Chiplets, ShareMoreInputs) {
  EXPECT_EQ(panels_read({16, 16, 1}, 256, 1), 8U * 18);
  EXPECT_EQ(panels_read({16, 16, 1}, 256, 8), 8U * 12);
  EXPECT_EQ(panels_read({32, 32, 1}, 256, 1), 8U * 33);
  EXPECT_EQ(panels_read({32, 32, 1}, 256, 8), 8U * 12);
}

}  // namespace
}  // namespace andesite::detail::gemm::portable
