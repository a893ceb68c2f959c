// The host side of arrays of problems.
#include "andesite/gemm/array.hpp"

#include <cstring>

#include "andesite/gemm/table/arguments.hpp"
#include "support.hpp"

namespace andesite::detail::gemm {
namespace {

using test::contains;
using test::error_of;

constexpr auto invalid = ErrorKind::invalid_argument;
const Spec fast{{}, {Loop::portable, {64, 64, 64}, {2, 2}, {MatrixKind::mfma, 16, 16, 16}, 2}};

Problem dense(std::int64_t m, std::int64_t n = 8, std::int64_t k = 8) {
  return test::dense_problem({}, m, n, k);
}

// Never dereferenced.
void* at(std::uintptr_t address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

// All read one A and one B.
std::vector<Operands> operands_for(std::size_t count) {
  std::vector<Operands> operands;
  operands.reserve(count);
  for (std::size_t index = 0; index < count; ++index) {
    operands.push_back({at(0x100000), at(0x200000), at(0x1000000 + index * 0x10000)});
  }
  return operands;
}

TEST(Arrays, NameTheProblemThatIsWrongOrDoesNotFit) {
  const auto refusal = [](auto change) {
    std::vector problems(3, dense(8));
    change(problems[2]);
    return error_of(invalid, [&] { static_cast<void>(Array(problems)); });
  };
  EXPECT_PRED2(contains, refusal([](Problem& p) { p.k = -1; }), "problem 2: a size is negative");
  EXPECT_PRED2(contains, refusal([](Problem& p) { p.a.type = p.b.type = DataType::bf16; }),
               "problem 2: it multiplies bf16 by bf16, and problem 0 f16 by f16");
  EXPECT_PRED2(contains, refusal([](Problem& p) { p.flags.batch_invariant = true; }),
               "problem 2: its flags");
  EXPECT_PRED2(contains, refusal([](Problem& p) { p.flags.grouped_rows = true; }),
               "problem 2: a problem of an array cannot have grouped rows");
  EXPECT_PRED2(contains, Array({dense(8), dense(8, 8, 7)}).supports(fast).value_or(""),
               "problem 1: K = 7");
}

TEST(Arrays, LeaveOutEmptyProblemsAndCountTheTilesOfAll) {
  EXPECT_TRUE(Array({}).is_empty());
  EXPECT_TRUE(Array({dense(0), dense(3, 0)}).is_empty());
  EXPECT_EQ(Array({dense(0, 8, 7), dense(8)}).workspace_bytes(), sizeof(portable::Job));

  Problem many = dense(1);
  many.batch = 1 << 30;
  EXPECT_FALSE(Array({many}).supports(fast));
  EXPECT_PRED2(contains, Array({many, many}).supports(fast).value_or(""), "tiles");
}

TEST(Arrays, PassAThousandJobsInAFewLaunches) {
  std::vector<Problem> problems;
  problems.reserve(1000);
  for (int index = 0; index < 1000; ++index) problems.push_back(dense(1 + index % 200));
  const Array array(problems);
  const std::vector<Operands> operands = operands_for(problems.size());

  // Does what the table's kernel does.
  std::vector<std::uint32_t> words(array.workspace_bytes() / 4, 0xdeadbeef);
  Array::Progress progress;
  int launches = 0;
  for (; !array.is_written(progress); ++launches) {
    const runtime::Launch launch = array.table_launch(fast, operands, words.data(), progress);
    table::Arguments arguments;
    std::memcpy(&arguments, launch.arguments.data(), sizeof(arguments));
    for (std::size_t job = 0; job < launch.shape.grid.x; ++job) {
      std::uint32_t* to = arguments.first_job + job * table::job_words;
      std::memcpy(to, arguments.model, sizeof(arguments.model));
      for (int patch = arguments.starts[job]; patch < arguments.starts[job + 1]; ++patch) {
        to[arguments.places[patch]] = arguments.words[patch];
      }
    }
  }
  EXPECT_LE(launches, 25);

  std::uint32_t workgroups = 0;
  for (std::size_t index = 0; index < problems.size(); ++index) {
    portable::Job job;
    std::memcpy(static_cast<void*>(&job), &words[index * table::job_words], sizeof(job));
    ASSERT_EQ(job.first_workgroup, workgroups);
    ASSERT_EQ(job.output.rows, problems[index].m);
    ASSERT_EQ(job.output.c.data, operands[index].c);
    workgroups += ceil_div(problems[index].m, 64);
  }
  EXPECT_EQ(progress.workgroups, workgroups);
}

TEST(Arrays, RefuseAnOutputThatOverlapsAnyOtherOperand) {
  std::vector problems(1000, dense(8));
  const auto refusal = [&](auto change) {
    std::vector<Operands> operands = operands_for(problems.size());
    change(operands);
    return error_of(invalid, [&] {
      ArrayValidator(problems.size()).validate(problems, operands, at(0x300000), 4096);
    });
  };
  const auto past = [](const void* data, int bytes) {
    return at(reinterpret_cast<std::uintptr_t>(data) + bytes);
  };
  using All = std::vector<Operands>;
  EXPECT_EQ(refusal([](All& /*all*/) {}), "nothing was thrown");
  EXPECT_EQ(refusal([&](All& all) { all[7].b = past(all[900].c, 256); }), "nothing was thrown");
  EXPECT_EQ(refusal([&](All& all) { all[7].b = past(all[900].c, -128); }), "nothing was thrown");
  for (const int bytes : {254, -126}) {
    const std::string message = refusal([&](All& all) { all[7].b = past(all[900].c, bytes); });
    EXPECT_TRUE(message.starts_with("problem 900: the output C")) << message;
    EXPECT_PRED2(contains, message, "overlaps B");
    EXPECT_PRED2(contains, message, "of problem 7");
  }
  EXPECT_PRED2(contains, refusal([](All& all) { all[999].c = all[0].c; }), "overlaps C");
  EXPECT_PRED2(contains, refusal([](All& all) { all[5].a = at(0x300100); }), "problem 5: A");
  EXPECT_PRED2(contains, refusal([](All& all) { all[5].a = nullptr; }), "problem 5: the pointer");

  // This output runs backwards over the gaps between many others, and its last row meets one.
  problems[500].c.row_stride = -0x10000 / 4;
  EXPECT_EQ(refusal([&](All& all) { all[500].c = past(all[500].c, 256); }), "nothing was thrown");
  EXPECT_PRED2(contains, refusal([&](All& all) {
                 all[500].c = past(all[500].c, 256);
                 all[3].a = past(all[493].c, 256);
               }),
               "of problem 3");
}

TEST(TypicalArray, HasBlockScalesForAnyFp8AndForNothingElse) {
  const auto has_blocks = [](const Problem& problem) {
    return orient(Array({problem}).typical().problems().front()).has_block_scales();
  };
  Problem problem = dense(3);
  EXPECT_FALSE(has_blocks(problem));
  problem.a.type = problem.b.type = DataType::f8_e5m2;
  EXPECT_TRUE(has_blocks(problem));
}

}  // namespace
}  // namespace andesite::detail::gemm
