// Which problems are valid, and which of them the portable loop takes.
#include <set>

#include "andesite/gemm/schedule.hpp"
#include "support.hpp"

namespace andesite::detail::gemm {
namespace {

using enum DataType;
using enum Layout;
using test::contains;

constexpr Spec wide{{f16, f16, k_major, mn_major},
                    {Loop::portable, {64, 64, 64}, {2, 2}, {MatrixKind::mfma, 16, 16, 16}}};
constexpr Spec general{{f16, f16, strided, strided}, wide.algorithm};

template <class Change>
Problem changed(Change change) {
  Problem problem = test::dense_problem(wide.signature, 100, 200, 48);
  change(problem);
  return problem;
}

template <class Change>
std::string objection(Change change, ErrorKind kind = ErrorKind::invalid_argument) {
  return test::error_of(kind, [&] { Operation::validate(changed(change)); });
}

template <class Change>
std::string refusal(Change change, const Spec& spec = wide) {
  return Operation::supports(spec, changed(change)).value_or("");
}

TEST(Problem, ThatHasNoMeaningIsRefusedByName) {
  EXPECT_PRED2(contains, objection([](Problem& p) { p.k = -1; }), "k = -1");
  EXPECT_PRED2(contains, objection([](Problem& p) { p.c.row_stride = 199; }), "overlaps itself");
  EXPECT_PRED2(contains, objection([](Problem& p) { p.b.row_stride = 1LL << 60; }),
               "B (1 x 48 x 200 f16");
  EXPECT_PRED2(contains, objection([](Problem& p) { p.b.type = bf16; }, ErrorKind::unsupported),
               "A is f16 and B is bf16");
  EXPECT_PRED2(contains, objection([](Problem& p) { p.c.type = i8; }, ErrorKind::unsupported),
               "C is i8");
}

TEST(Problem, OperandsMustExistAndKeepClearOfTheOutput) {
  const auto objection = [](std::uintptr_t a, std::uintptr_t b, std::uintptr_t c, int k = 48) {
    return test::error_of(ErrorKind::invalid_argument, [&] {
      Operation::validate(
          test::dense_problem(wide.signature, 100, 200, k),
          {reinterpret_cast<void*>(a), reinterpret_cast<void*>(b), reinterpret_cast<void*>(c)});
    });
  };
  constexpr std::uintptr_t end_of_a = 0x10000 + 100 * 48 * 2;
  EXPECT_EQ(objection(0x10000, 0x10000 - 0x8000, end_of_a), "nothing was thrown");
  EXPECT_EQ(objection(0, 0, end_of_a, /*k=*/0), "nothing was thrown");
  EXPECT_PRED2(contains, objection(0x10000, 0x8000, end_of_a - 4), "overlaps the input A");
  EXPECT_PRED2(contains, objection(0x10000, 0, end_of_a), "the pointer to B");
  EXPECT_PRED2(contains, objection(0x10000, 0x8000, end_of_a + 2), "not a multiple of 4");
}

TEST(PortableLoop, GivesTheReasonForEachRefusal) {
  EXPECT_EQ(refusal([](Problem&) {}), "");
  EXPECT_PRED2(contains, refusal([](Problem& p) { p.a.type = p.b.type = bf16; }), "not bf16");
  EXPECT_PRED2(contains, refusal([](Problem& p) { p.k = 47; }), "K = 47");
  EXPECT_PRED2(contains, refusal([](Problem& p) { p.n = 199; }), "N = 199");
  EXPECT_PRED2(contains, refusal([](Problem& p) { p.a.column_stride = 8; }),
               "A is not contiguous along K");
  EXPECT_PRED2(contains, refusal([](Problem& p) { p.b.row_stride = 204; }), "stride of 204");
  EXPECT_PRED2(contains, refusal([](Problem& p) { p.a.row_stride = -48; }), "stride of -48");
  EXPECT_PRED2(contains, refusal([](Problem& p) { p.a.row_stride = 1 << 24; }), "within a tile");
  EXPECT_PRED2(contains, refusal([](Problem& p) { p.k = 1LL << 40; }, general), "steps along K");
}

TEST(PortableLoop, IgnoresTheStrideOfAnAxisOfOne) {
  EXPECT_EQ(refusal([](Problem& p) {
              p.m = 1;
              p.a.row_stride = p.a.batch_stride = 7;
            }),
            "");
}

TEST(PortableLoop, TakesAColumnMajorOutputAsItsTranspose) {
  Problem problem = test::dense_problem({f16, f16, mn_major, k_major}, 104, 200, 48);
  EXPECT_TRUE(Operation::supports(wide, problem));
  problem.c = {f32, 1, problem.m};
  EXPECT_FALSE(Operation::supports(wide, problem));
}

struct NoTensorMaps : runtime::TensorMapEncoder {
  runtime::TensorMap encode(const runtime::TensorMapLayout& /*layout*/) const override {
    throw std::logic_error("the portable loop has no use for a tensor map");
  }
};

TEST(PortableLoop, FoldsTilesThatOverflowAGridAxis) {
  Problem problem = test::dense_problem(general.signature, 1, 1, 1);
  problem.batch = (1LL << 31) - 1;
  ASSERT_FALSE(Operation::supports(general, problem));
  const auto [grid, block, lds] =
      Operation::launch(general, problem, {}, {find_processor("gfx942"), 304}, NoTensorMaps())
          .shape;
  EXPECT_LT(std::int64_t{grid.x} * block, 1LL << 32);
  EXPECT_LE(grid.y, 65535U);
  EXPECT_GE(std::int64_t{grid.x} * grid.y, problem.batch);
}

TEST(Schedule, VisitsEachTileOnce) {
  for (const Schedule schedule : {Schedule{1, 1, 1}, Schedule{8, 3, 2}, Schedule{19, 5, 3}}) {
    std::set<std::array<std::uint32_t, 3>> visited;
    for (std::uint32_t index = 0; index < schedule.size(); ++index) {
      const auto [row, column, batch] = schedule[index];
      EXPECT_TRUE(row < schedule.rows && column < schedule.columns && batch < schedule.batches);
      EXPECT_TRUE(visited.insert({row, column, batch}).second);
    }
  }
}

}  // namespace
}  // namespace andesite::detail::gemm
