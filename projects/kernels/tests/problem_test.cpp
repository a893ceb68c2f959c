// Which problems are valid, and which of them the portable loop takes.
#include <limits>
#include <map>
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
std::string refusal(Change change, const Spec& spec = wide) {
  return Operation::supports(spec, changed(change)).value_or("");
}

const std::string accepted = "nothing was thrown";
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

std::string invalid(const Problem& problem) {
  return test::error_of(ErrorKind::invalid_argument, [&] { Operation::validate(problem); });
}

std::string unsupported(const Problem& problem) {
  return test::error_of(ErrorKind::unsupported, [&] { Operation::validate(problem); });
}

// 100 x 200 x 300, so there are 3 blocks along K and 2 along N.
Problem typed(DataType a, DataType b, DataType c) {
  Problem problem = test::dense_problem({a, b}, 100, 200, 300);
  problem.c.type = c;
  return problem;
}

Problem with_op(DataType input, DataType c, const EpilogueOp& op) {
  Problem problem = typed(input, input, c);
  problem.epilogue[7] = op;
  return problem;
}

Problem grouped(std::int64_t groups) {
  Problem problem = typed(f8_e4m3, f8_e5m2, f32);
  problem.batch = groups;
  problem.flags.grouped_rows = true;
  problem.a.batch_stride = problem.c.batch_stride = 0;
  return problem;
}

TEST(Problem, ThatHasNoMeaningIsRefusedByName) {
  EXPECT_PRED2(contains, invalid(changed([](Problem& p) { p.k = -1; })), "k = -1");
  EXPECT_PRED2(contains, invalid(changed([](Problem& p) { p.c.row_stride = 199; })),
               "overlaps itself");
  EXPECT_PRED2(contains, invalid(changed([](Problem& p) { p.b.row_stride = 1LL << 60; })),
               "B (1 x 48 x 200 f16");
  EXPECT_PRED2(contains, invalid(changed([](Problem& p) { p.a_scale = {100, 1, INT64_MIN}; })),
               "the scale of A (1 x 100 x 1 f32");
  EXPECT_PRED2(contains, invalid(with_op(f16, f32, {EpilogueKind::add, 1, 0, 0, {f16, INT64_MAX}})),
               "the tensor of epilogue[7] (1 x 100 x 200 f16");
}

TEST(Problem, TakesExactlyTheDocumentedTypes) {
  const std::set fp8{f8_e4m3, f8_e5m2, f8_e4m3_fnuz, f8_e5m2_fnuz};
  std::set floats = fp8;
  floats.insert({f32, f16, bf16});
  std::set floats_and_i32 = floats;
  floats_and_i32.insert(i32);
  std::map<std::pair<DataType, DataType>, std::set<DataType>> outputs{
      {{f16, f16}, floats}, {{bf16, bf16}, floats},     {{f32, f32}, floats},
      {{f64, f64}, {f64}},  {{i8, i8}, floats_and_i32}, {{i32, i32}, floats_and_i32}};
  for (const DataType a : fp8) {
    for (const DataType b : fp8) outputs[{a, b}] = floats;
  }

  constexpr std::size_t count = enumerator_names(DataType{}).size();
  for (std::size_t index = 0; index < count * count * count; ++index) {
    const auto a = static_cast<DataType>(index % count);
    const auto b = static_cast<DataType>(index / count % count);
    const auto c = static_cast<DataType>(index / count / count);
    const auto found = outputs.find({a, b});
    const std::string expected =
        found == outputs.end()
            ? "A is " + std::string(name_of(a)) + " and B is " + std::string(name_of(b)) + ","
        : found->second.contains(c) ? accepted
                                    : "C is " + std::string(name_of(c)) + ",";
    ASSERT_PRED2(contains, unsupported(typed(a, b, c)), expected);
  }
}

TEST(Problem, ScalesHaveOneOfThreeShapes) {
  const auto scaled = [](Scale a, Scale b, DataType input = f8_e4m3, DataType c = bf16) {
    Problem problem = typed(input, input, c);
    problem.a_scale = a;
    problem.b_scale = b;
    return problem;
  };
  for (const Scale a : {Scale{}, {1, 1}, {100, 1}, {100, 3}}) {
    for (const Scale b : {Scale{}, {1, 1}, {1, 200}, {3, 2}}) {
      EXPECT_EQ(invalid(scaled(a, b)), accepted);
    }
  }
  EXPECT_EQ(invalid(scaled({99, 1}, {})),
            "the scale of A is 99 x 1, but with m = 100, n = 200, k = 300 it must be 1 x 1 for the "
            "tensor, 100 x 1 for its rows, or 100 x 3 for blocks");
  for (const Scale a : {Scale{1, 100}, {100, 2}, {1, 3}, {100, 0}, {0, 1}, {-1, -1}}) {
    EXPECT_PRED2(contains, invalid(scaled(a, {})), "the scale of A is");
  }
  for (const Scale b : {Scale{200, 1}, {2, 3}, {3, 200}, {3, 1}}) {
    EXPECT_PRED2(contains, invalid(scaled({}, b)), "1 x 200 for its columns, or 3 x 2 for blocks");
  }
  for (const Scale shapeless : {Scale{0, 0, 1}, {0, 0, 0, 1}, {0, 0, 0, 0, 1}}) {
    EXPECT_PRED2(contains, invalid(scaled(shapeless, {})), "the scale of A is 0 x 0, which means");
    EXPECT_PRED2(contains, invalid(scaled({}, shapeless)), "the scale of B is 0 x 0, which means");
    Problem empty = scaled(shapeless, shapeless);
    empty.m = empty.n = empty.k = 0;
    EXPECT_EQ(invalid(empty), accepted);
  }
  EXPECT_EQ(invalid(scaled({100, 1}, {1, 200}, i8)), accepted);
  EXPECT_PRED2(contains, unsupported(scaled({}, {3, 2}, i8)), "for fp8 inputs and not i8");
  EXPECT_PRED2(contains, unsupported(scaled({1, 1}, {}, i8, i32)), "A has a scale");
  EXPECT_PRED2(contains, unsupported(scaled({}, {1, 1}, f64, f64)), "a C of f64 does not take");
}

TEST(Problem, OperationsNeedNumbersOfTheEpiloguesType) {
  using enum EpilogueKind;
  EXPECT_EQ(invalid(with_op(f16, f16, {scale, -infinity})), accepted);
  EXPECT_EQ(invalid(with_op(f64, f64, {scale, 1e300})), accepted);
  EXPECT_EQ(invalid(with_op(f16, f16, {clamp, 0, 0.5, 0.5})), accepted);
  EXPECT_EQ(invalid(with_op(f16, f16, {scale, nan})), "`factor` of epilogue[7] is NaN");
  EXPECT_EQ(invalid(with_op(f16, f16, {add, nan})), "`factor` of epilogue[7] is NaN");
  EXPECT_EQ(invalid(with_op(f16, f16, {clamp, 0, nan, 1})), "`low` of epilogue[7] is NaN");
  EXPECT_EQ(invalid(with_op(f16, f16, {clamp, 0, 1, nan})), "`high` of epilogue[7] is NaN");
  EXPECT_PRED2(contains, invalid(with_op(f16, f16, {clamp, 0, 2, 1})), "low = 2 and high = 1");
  EXPECT_PRED2(contains, invalid(with_op(f16, f16, {scale, 1e300})), "out of the range of f32");
  for (const EpilogueKind kind : {scale, add}) {
    EXPECT_PRED2(contains, invalid(with_op(f16, f16, {kind, -0x1p-150})), "rounds to zero in f32");
    EXPECT_EQ(invalid(with_op(f16, f16, {kind, 0x1.01p-150})), accepted);
    EXPECT_EQ(invalid(with_op(f16, f16, {kind, 0})), accepted);
  }
  EXPECT_EQ(invalid(with_op(f64, f64, {scale, 1e-300})), accepted);

  EXPECT_EQ(invalid(with_op(i8, f32, {scale, 0.5})), accepted);
  EXPECT_EQ(invalid(with_op(i8, i32, {scale, INT32_MIN})), accepted);
  EXPECT_EQ(invalid(with_op(i8, i32, {clamp, 0, -3, infinity})), accepted);
  EXPECT_PRED2(contains, invalid(with_op(i8, i32, {scale, 0.5})), "is 0.5, but a C of i32");
  EXPECT_PRED2(contains, invalid(with_op(i8, i32, {clamp, 0, 0, 1.5})), "`high` of epilogue[7]");
  for (const double factor : {INT32_MAX + 1.0, INT32_MIN - 1.0, infinity}) {
    EXPECT_PRED2(contains, invalid(with_op(i8, i32, {scale, factor})), "out of the range of i32");
  }
  EXPECT_EQ(unsupported(with_op(i8, i32, {relu})), accepted);
  for (const EpilogueKind kind : {gelu, gelu_tanh, silu}) {
    EXPECT_EQ(unsupported(with_op(f64, f64, {kind})), accepted);
    EXPECT_PRED2(contains, unsupported(with_op(i8, i32, {kind})), std::string(name_of(kind)));
  }
}

TEST(Problem, TensorsHaveTheEpiloguesType) {
  const auto times = [](DataType input, DataType c, DataType tensor) {
    return unsupported(with_op(input, c, {.kind = EpilogueKind::multiply, .tensor = {tensor}}));
  };
  for (const DataType tensor : {f32, f16, bf16}) EXPECT_EQ(times(i8, f8_e4m3, tensor), accepted);
  EXPECT_EQ(times(f64, f64, f64), accepted);
  EXPECT_EQ(times(i8, i32, i32), accepted);
  EXPECT_EQ(times(i8, f16, i32),
            "the tensor of epilogue[7] is i32, but with a C of f16 it must be f32, f16 or bf16");
  EXPECT_PRED2(contains, times(f16, f8_e4m3, f8_e4m3), "is f8_e4m3, but");
  EXPECT_PRED2(contains, times(f64, f64, f32), "it must be f64");
  EXPECT_PRED2(contains, times(i8, i32, f32), "it must be i32");
}

TEST(Problem, GroupsShareOneAAndOneC) {
  EXPECT_EQ(invalid(grouped(1000)), accepted);
  Problem problem = grouped(3);
  problem.c.batch_stride = 20000;
  EXPECT_PRED2(contains, invalid(problem), "one C, so its batch stride must be 0, but it is 20000");
  problem.a.batch_stride = 1;
  EXPECT_PRED2(contains, invalid(problem), "one A");

  EXPECT_PRED2(contains, unsupported(grouped(1LL << 31)), "batch = 2147483648");
  problem = grouped(3);
  problem.m = 1LL << 31;
  EXPECT_PRED2(contains, unsupported(problem), "m = 2147483648");
}

TEST(Problem, WithoutGroupsStillHasACToClear) {
  Problem problem = grouped(0);
  EXPECT_FALSE(Operation::is_empty(problem));
  EXPECT_EQ(orient(problem).c.row_stride, 200);
  problem.c.row_stride = 1;
  EXPECT_PRED2(contains, invalid(problem), "C (1 x 100 x 200 f32");
  problem.flags.grouped_rows = false;
  EXPECT_TRUE(Operation::is_empty(problem));
}

TEST(Problem, IsNotSplitAgainstItsFlags) {
  Problem problem = grouped(3);
  problem.split = {Split::Kind::even, 2};
  EXPECT_PRED2(contains, unsupported(problem), "`split_k` is set");
  problem.split = {Split::Kind::stream};
  EXPECT_PRED2(contains, unsupported(problem), "`stream_k` is set");
  problem = typed(f16, f16, f16);
  problem.flags.batch_invariant = true;
  problem.split = {Split::Kind::stream};
  EXPECT_PRED2(contains, invalid(problem), "cannot be batch-invariant");
}

// A problem with every kind of operand, each in a megabyte of its own.
class Pointers : public testing::Test {
 protected:
  Pointers() {
    problem.a_scale = {100, 3, 3, 1, 0};
    problem.b_scale = {1, 200, 0, 1, 200};
    problem.epilogue[1] = {.kind = EpilogueKind::add, .factor = 2, .tensor = problem.c};
  }

  static void* at(std::uintptr_t megabyte, std::intptr_t bytes = 0) {
    return reinterpret_cast<void*>((megabyte << 20) + bytes);
  }

  [[nodiscard]] std::string objection() const {
    return test::error_of(ErrorKind::invalid_argument,
                          [&] { Operation::validate(problem, operands); });
  }

  [[nodiscard]] std::string objection_to_workspace(const void* data, std::size_t bytes) const {
    return test::error_of(ErrorKind::invalid_argument,
                          [&] { Operation::validate_workspace(problem, operands, data, bytes); });
  }

  struct Input {
    std::string name;
    const void** pointer;
    std::intptr_t bytes;
  };

  Problem problem = grouped(3);
  Operands operands{at(1), at(2), at(9), at(3), at(4), {nullptr, at(5)}, at(6)};
  const std::vector<Input> inputs{{"A (", &operands.a, 100L * 300},
                                  {"B (", &operands.b, 3L * 300 * 200},
                                  {"the scale of A (", &operands.a_scale, 100L * 3 * 4},
                                  {"the scale of B (", &operands.b_scale, 3L * 200 * 4},
                                  {"the tensor of epilogue[1]", &operands.tensors[1], 80000},
                                  {"`offsets`", &operands.offsets, 3L * 4}};
};

TEST_F(Pointers, MustExistAndKeepClearOfTheOutput) {
  for (const auto& [name, pointer, bytes] : inputs) {
    const void* own = *pointer;
    *pointer = nullptr;
    EXPECT_PRED2(contains, objection(), "the pointer to " + name);
    for (const std::intptr_t touching : {-bytes, std::intptr_t{80000}}) {
      *pointer = at(9, touching);
      EXPECT_EQ(objection(), accepted);
      *pointer = at(9, touching + (touching < 0 ? 4 : -4));
      EXPECT_PRED2(contains, objection(), "overlaps the input " + name);
    }
    *pointer = own;
  }
}

TEST_F(Pointers, MustKeepClearOfTheWorkspace) {
  for (const auto& [name, pointer, bytes] : inputs) {
    const auto* end = static_cast<const char*>(*pointer) + bytes;
    EXPECT_EQ(objection_to_workspace(end, 256), accepted);
    EXPECT_TRUE(objection_to_workspace(end - 1, 256).starts_with(name)) << name;
  }
  EXPECT_EQ(objection_to_workspace(at(9, -256), 256), accepted);
  EXPECT_PRED2(contains, objection_to_workspace(at(9, -256), 257), "C (1 x 100 x 200 f32");
}

TEST_F(Pointers, MustBeAlignedToTheirElementAndNoFurther) {
  operands.a = at(1, 1);
  operands.b_scale = at(4, 4);
  EXPECT_EQ(objection(), accepted);
  operands.offsets = at(6, 2);
  EXPECT_PRED2(contains, objection(), "is 0x600002, which is not a multiple of 4");
  operands.c = at(9, 1);
  EXPECT_PRED2(contains, objection(), "the pointer to C");
}

TEST_F(Pointers, MayBeNullWhereNothingIsRead) {
  problem.k = 0;
  problem.a_scale.columns = 0;
  problem.epilogue[1].factor = 0;
  operands.a = operands.b = operands.a_scale = operands.tensors[1] = nullptr;
  EXPECT_EQ(objection(), accepted);
  problem.batch = 0;
  operands = {.c = at(9)};
  EXPECT_EQ(objection(), accepted);
  operands = {};
  EXPECT_PRED2(contains, objection(), "the pointer to C");
}

TEST_F(Pointers, MustBeNullForWhatTheProblemLacks) {
  problem.flags.grouped_rows = false;
  EXPECT_EQ(objection(),
            "the pointer to `offsets` is 0x600000, but must be null: the problem has none");
  operands.tensors[0] = at(7);
  EXPECT_PRED2(contains, objection(), "the tensor of epilogue[0] is 0x700000");
  problem.b_scale = {};
  EXPECT_PRED2(contains, objection(), "the scale of B is 0x400000");
  problem.a_scale = {};
  EXPECT_PRED2(contains, objection(), "the scale of A is 0x300000");
}

TEST_F(Pointers, LetATensorBeTheOutputItself) {
  operands.tensors[1] = operands.c;
  EXPECT_EQ(objection(), accepted);
  for (const Matrix other :
       {Matrix{f16, 200, 1, 0}, {f32, 1, 100, 0}, {f32, 200, 0, 0}, {f32, 200, 1, 20000}}) {
    problem.epilogue[1].tensor = other;
    EXPECT_PRED2(contains, objection(), "the same pointer, type and strides");
  }
  problem.batch = problem.m = problem.a_scale.rows = 1;
  problem.epilogue[1].tensor = {f32, 7, 1, 9};
  EXPECT_EQ(objection(), accepted);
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
