// Everything that the C interface refuses before it looks for a GPU.
#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <cstring>
#include <limits>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "andesite/andesite.hpp"
#include "andesite/targets/processor.hpp"

namespace {

andesite_gemm_problem valid_problem() {
  andesite_gemm_problem problem = ANDESITE_GEMM_PROBLEM_INIT;
  problem.m = problem.n = problem.k = 4;
  problem.a = problem.b = problem.c = {ANDESITE_TYPE_F16, 0, 4, 1, 16};
  return problem;
}

andesite_status plan(const andesite_gemm_problem& problem,
                     const andesite_plan_options* options = nullptr) {
  auto* made = reinterpret_cast<andesite_plan*>(1);
  const andesite_status status = andesite_gemm_plan_create(&problem, options, &made);
  EXPECT_EQ(made, nullptr);
  return status;
}

void expect(andesite_status status, andesite_status expected, const std::string& words) {
  const std::string message = andesite_last_error();
  EXPECT_EQ(status, expected) << message;
  EXPECT_NE(message.find(words), std::string::npos) << "'" << words << "' is not in: " << message;
}

void expect_invalid(andesite_status status, const std::string& words) {
  expect(status, ANDESITE_ERROR_INVALID_ARGUMENT, words);
}

// These tests run with every GPU hidden, so a call that has passed its checks fails for that.
void expect_accepted(andesite_status status) {
  expect(status, status == ANDESITE_ERROR_NO_RUNTIME ? status : ANDESITE_ERROR_NO_DEVICE, "Tried:");
}

TEST(Statuses, KeepTheirNumbers) {
  const std::array names{"INVALID_ARGUMENT", "UNSUPPORTED",  "NO_RUNTIME",        "NO_DEVICE",
                         "NO_PACK",          "DAMAGED_PACK", "INCOMPATIBLE_PACK", "OUT_OF_MEMORY",
                         "RUNTIME",          "INTERNAL"};
  EXPECT_STREQ(andesite_status_name(andesite_status{}), "ANDESITE_SUCCESS");
  for (std::size_t index = 0; index < names.size(); ++index) {
    EXPECT_EQ(andesite_status_name(static_cast<andesite_status>(index + 1)),
              std::string("ANDESITE_ERROR_") + names[index]);
  }
  EXPECT_STREQ(andesite_status_name(static_cast<andesite_status>(1000)), "an unknown status");
}

TEST(Types, KeepTheirNumbersAndAreRefusedByName) {
  const std::array names{"f16",     "bf16",    "f32",          "f64",          "i8",  "i32",
                         "f8_e4m3", "f8_e5m2", "f8_e4m3_fnuz", "f8_e5m2_fnuz", "i16", "i64",
                         "u8",      "u16",     "u32",          "u64"};
  andesite_gemm_problem problem = valid_problem();
  problem.b.type = ANDESITE_TYPE_U64;
  for (std::size_t index = 0; index < names.size(); ++index) {
    problem.a.type = static_cast<andesite_data_type>(index + 1);
    expect(plan(problem), ANDESITE_ERROR_UNSUPPORTED, std::string("A is ") + names[index] + " and");
  }
  problem.a.type = static_cast<andesite_data_type>(1000);
  expect(plan(problem), ANDESITE_ERROR_UNSUPPORTED, "the type of A is 1000");
  problem.a.type = ANDESITE_TYPE_NONE;
  expect_invalid(plan(problem), "the type of A is not set");
}

TEST(Structs, OfALaterVersionAreTakenUnlessTheyUseWhatIsNew) {
  struct {
    andesite_gemm_problem known = valid_problem();
    std::array<char, 24> added{};
  } later;
  later.known.size = sizeof(later);
  expect_accepted(plan(later.known));
  later.added.back() = 1;
  expect(plan(later.known), ANDESITE_ERROR_UNSUPPORTED, "`problem` sets members that are newer");

  struct {
    andesite_plan_options known{sizeof(*this), nullptr};
    std::uint64_t added = 0;
  } options;
  expect_accepted(plan(valid_problem(), &options.known));
  options.added = 1;
  expect(plan(valid_problem(), &options.known), ANDESITE_ERROR_UNSUPPORTED,
         "`options` sets members");
}

// Whatever lies after such a caller's struct is not its own.
TEST(Structs, OfTheFirstReleaseAreReadNoFurtherThanTheirSize) {
  const andesite_gemm_problem valid = valid_problem();
  andesite_gemm_problem problem;
  std::memset(&problem, 0xff, sizeof(problem));
  std::memcpy(&problem, &valid, 136);
  problem.size = 136;
  const andesite_plan_options options{16, nullptr, -1, -1, UINT64_MAX, 1};
  expect_accepted(plan(problem, &options));
  problem.size = sizeof(problem);
  expect(plan(problem, &options), ANDESITE_ERROR_UNSUPPORTED, "`flags` sets bit 6");
}

TEST(Epilogues, KeepTheirNumbersAndRefuseMembersThatTheyDoNotUse) {
  struct Kind {
    std::string name;
    std::string members;
  };
  const std::vector<Kind> kinds{
      {"none", ""},           {"scale", "factor"},   {"add", "factor tensor"},
      {"multiply", "tensor"}, {"clamp", "low high"}, {"relu", ""},
      {"gelu", ""},           {"gelu_tanh", ""},     {"silu", ""}};
  andesite_gemm_problem problem = valid_problem();
  andesite_epilogue_op& op = problem.epilogue[5];
  for (std::size_t number = 0; number < kinds.size(); ++number) {
    const Kind& kind = kinds[number];
    const auto uses = [&](const std::string& member) {
      return kind.members.find(member) != std::string::npos;
    };
    const auto check = [&](const std::string& member, auto set) {
      op = {.kind = static_cast<andesite_epilogue_kind>(number)};
      if (uses("tensor")) op.tensor.type = ANDESITE_TYPE_F32;
      set();
      if (uses(member)) return expect_accepted(plan(problem));
      expect_invalid(plan(problem),
                     "`" + member + "` of epilogue[5] must be 0, as its kind is " + kind.name);
    };
    check("reserved", [&] { op.reserved = 1; });
    check("factor", [&] { op.factor = 2; });
    check("low", [&] { op.low = -1; });
    check("high", [&] { op.high = 1; });
    check("tensor", [&] { op.tensor.batch_stride = 1; });
  }
  op = {.kind = ANDESITE_EPILOGUE_MULTIPLY};
  expect_invalid(plan(problem), "the type of the tensor of epilogue[5] is not set");
  // 257 would pass for a scale if it were cut to a byte.
  for (const int number : {9, 257}) {
    op = {.kind = static_cast<andesite_epilogue_kind>(number)};
    expect(plan(problem), ANDESITE_ERROR_UNSUPPORTED,
           "the kind of epilogue[5] is " + std::to_string(number));
  }
}

TEST(Flags, OfALaterVersionAreRefused) {
  andesite_gemm_problem problem = valid_problem();
  problem.a.batch_stride = problem.c.batch_stride = 0;
  problem.flags = 0x3f;
  expect_accepted(plan(problem));
  problem.flags |= std::uint64_t{1} << 63;
  expect(plan(problem), ANDESITE_ERROR_UNSUPPORTED, "`flags` sets bit 63");
}

TEST(Structs, WithASizeThatWasNeverSetAreRefused) {
  for (const std::size_t size :
       {std::size_t{0}, std::size_t{135}, std::numeric_limits<std::size_t>::max()}) {
    andesite_gemm_problem problem = valid_problem();
    problem.size = size;
    expect_invalid(plan(problem), "`problem->size` is " + std::to_string(size));
  }
  const andesite_plan_options options{};
  expect_invalid(plan(valid_problem(), &options), "`options->size` is 0");
  andesite_device_info info{};
  expect_invalid(andesite_device_get_info(0, &info), "`info->size` is 0");
}

TEST(Options, ThatCannotSplitKAreRefused) {
  const auto splitting = [](std::int32_t split_k, std::int32_t stream_k) {
    return andesite_plan_options{sizeof(andesite_plan_options), nullptr, split_k, stream_k};
  };
  const auto status_of = [](const andesite_plan_options& options, std::uint64_t flags = 0) {
    andesite_gemm_problem problem = valid_problem();
    problem.flags = flags;
    return plan(problem, &options);
  };
  expect_invalid(status_of(splitting(-1, 0)), "`split_k` must not be negative");
  expect_invalid(status_of(splitting(0, 2)), "`stream_k` must be 0 or 1");
  expect_invalid(status_of(splitting(2, 1)), "only one of them may be set");
  expect_accepted(status_of(splitting(1, 0), ANDESITE_GEMM_BATCH_INVARIANT));

  for (const andesite_plan_options& options : {splitting(2, 0), splitting(0, 1)}) {
    expect_accepted(status_of(options));
    expect_invalid(status_of(options, ANDESITE_GEMM_BATCH_INVARIANT), "cannot be batch-invariant");
    andesite_plan* made = nullptr;
    expect_invalid(andesite_gemm_array_plan_create(nullptr, 0, &options, &made), "a single GEMM");
    const andesite_primitive_problem primitive = ANDESITE_PRIMITIVE_PROBLEM_INIT;
    expect_invalid(andesite_primitive_plan_create(&primitive, &options, &made), "a single GEMM");
  }
}

TEST(Options, TakeALimitOnlyWithItsFlagAndNoFlagOfALaterVersion) {
  andesite_plan_options options = ANDESITE_PLAN_OPTIONS_INIT;
  options.max_workspace_bytes = 4096;
  expect_invalid(plan(valid_problem(), &options), "lacks ANDESITE_PLAN_LIMIT_WORKSPACE");
  options.flags = ANDESITE_PLAN_LIMIT_WORKSPACE | ANDESITE_PLAN_NO_COMPILE;
  expect_accepted(plan(valid_problem(), &options));
  options.flags |= 4;
  expect(plan(valid_problem(), &options), ANDESITE_ERROR_UNSUPPORTED, "the options sets bit 2");
}

TEST(Reports, NeedAGpuOnlyWithoutATargetAndLeaveNoTextIfTheyFail) {
  andesite_gemm_problem problem = valid_problem();
  std::string text;
  const auto explain = [&](const char* target, std::int32_t compute_units = 0) {
    auto* json = reinterpret_cast<char*>(1);
    const andesite_status status =
        andesite_gemm_explain(&problem, nullptr, target, compute_units, &json);
    EXPECT_EQ(json != nullptr, status == ANDESITE_SUCCESS);
    text = json != nullptr ? json : "";
    andesite_string_free(json);
    return status;
  };
  expect_accepted(explain(nullptr));
  expect_invalid(explain("gfx9421"), "the nearest valid name is 'gfx942'");
  expect_invalid(explain("gfx942", -1), "`compute_units` is -1");
  expect_invalid(explain("gfx942", INT32_MAX), "must be from 0 to 65536");
  for (const auto& processor : andesite::detail::processors) {
    EXPECT_EQ(explain(std::string(processor.name).c_str()), ANDESITE_SUCCESS) << processor.name;
    EXPECT_NE(text.find(R"("basis":"estimate")"), std::string::npos) << text;
  }

  problem.m = 0;
  EXPECT_EQ(explain("gfx942"), ANDESITE_SUCCESS);
  EXPECT_NE(text.find(R"("basis":"empty","choice":null)"), std::string::npos) << text;
  problem.m = -1;
  expect_invalid(explain("gfx942"), "m = -1");

  char* json = nullptr;
  expect_accepted(andesite_registry_json(nullptr, &json));
  expect_invalid(andesite_registry_json("", &json), "names no GPU target");
  expect_invalid(andesite_registry_json("gfx942", nullptr), "`json` is null");
  expect_invalid(andesite_gemm_explain(&problem, nullptr, nullptr, 0, nullptr), "`json` is null");
  expect_invalid(andesite_gemm_explain(nullptr, nullptr, nullptr, 0, &json), "`problem` is null");
}

TEST(Problems, WithoutAMeaningAreRefused) {
  const auto changed = [](auto change) {
    andesite_gemm_problem problem = valid_problem();
    change(problem);
    return plan(problem);
  };
  expect_invalid(changed([](auto& problem) { problem.k = -1; }), "k = -1");
  expect_invalid(changed([](auto& problem) { problem.b.reserved = 1; }), "`reserved` of B");
  expect_invalid(changed([](auto& problem) { problem.c.row_stride = 3; }), "overlaps itself");
  expect_invalid(changed([](auto& problem) {
                   problem.a.row_stride = std::numeric_limits<std::int64_t>::min();
                 }),
                 "address space");
}

TEST(NullPointers, AreErrorsThatNameTheArgument) {
  const andesite_gemm_problem problem = valid_problem();
  const andesite_gemm_operands operands = ANDESITE_GEMM_OPERANDS_INIT;
  andesite_plan* made = nullptr;
  std::size_t bytes = 0;
  const char* name = nullptr;
  double seconds = 0;
  expect_invalid(andesite_gemm_plan_create(nullptr, nullptr, &made), "`problem` is null");
  expect_invalid(andesite_gemm_plan_create(&problem, nullptr, nullptr), "`plan` is null");
  expect_invalid(andesite_gemm_launch(nullptr, &operands, nullptr, 0, nullptr), "`plan` is null");
  expect_invalid(andesite_plan_workspace_size(nullptr, &bytes), "`plan` is null");
  expect_invalid(andesite_plan_kernel_name(nullptr, &name), "`plan` is null");
  expect_invalid(andesite_device_count(nullptr), "`count` is null");
  expect_invalid(andesite_device_get_info(0, nullptr), "`info` is null");
  expect_invalid(andesite_device_get_current(nullptr), "`device` is null");
  expect_invalid(andesite_stream_create(nullptr), "`stream` is null");
  expect_invalid(andesite_event_create(nullptr), "`event` is null");
  expect_invalid(andesite_event_record(nullptr, nullptr), "`event` is null");
  expect_invalid(andesite_event_elapsed(nullptr, nullptr, &seconds), "`start` is null");
  expect_invalid(andesite_memory_allocate(1, nullptr), "`memory` is null");
  expect_invalid(andesite_memory_fill(nullptr, 0, 1, nullptr), "`memory` is null");
  expect_invalid(andesite_copy_to_device(nullptr, &bytes, 1, nullptr), "`destination` is null");
  expect_invalid(andesite_copy_to_host(&bytes, nullptr, 1, nullptr), "`source` is null");
}

TEST(NullPointers, CanBeDestroyed) {
  andesite_plan_destroy(nullptr);
  EXPECT_EQ(andesite_stream_destroy(nullptr), ANDESITE_SUCCESS);
  EXPECT_EQ(andesite_event_destroy(nullptr), ANDESITE_SUCCESS);
  EXPECT_EQ(andesite_memory_free(nullptr), ANDESITE_SUCCESS);
}

TEST(Messages, BelongToTheirThreadAndOutlastSuccesses) {
  andesite_device_count(nullptr);
  std::thread([] {
    EXPECT_STREQ(andesite_last_error(), "");
    andesite_stream_create(nullptr);
  }).join();
  andesite_memory_free(nullptr);
  EXPECT_STREQ(andesite_last_error(), "`count` is null");
}

TEST(Results, CarryTheirFailureAndThrowItWhenUnwrapped) {
  int count = 7;
  expect_accepted(andesite_device_count(&count));
  EXPECT_EQ(count, 0);

  const andesite::Result<andesite::GemmPlan> result = andesite::GemmPlan::create({});
  andesite_device_count(nullptr);
  EXPECT_FALSE(result);
  try {
    static_cast<void>(result->kernel_name());
    ADD_FAILURE() << "nothing was thrown";
  } catch (const andesite::StatusError& error) {
    EXPECT_EQ(error.code(), ANDESITE_ERROR_INVALID_ARGUMENT);
    EXPECT_STREQ(error.what(), "the type of A is not set");
  }
}

TEST(ConvProblems, InCAreCheckedForWhatCppCannotGetWrong) {
  struct {
    andesite_conv_problem known = ANDESITE_CONV_PROBLEM_INIT;
    std::uint64_t added = 0;
  } later;
  andesite_conv_problem& problem = later.known;
  problem.dimensions = 1;
  problem.in_channels = problem.out_channels = problem.axes[0].input = problem.axes[0].filter = 1;
  problem.x.type = problem.w.type = problem.y.type = ANDESITE_TYPE_F16;
  andesite_plan* made = nullptr;
  const auto plan = [&] { return andesite_conv_plan_create(&problem, nullptr, &made); };
  expect_accepted(plan());
  problem.size = sizeof(later);
  expect_accepted(plan());

  problem.epilogue[7].reserved = 1;
  expect_invalid(plan(), "`reserved` of epilogue[7] must be 0");
  problem.y.reserved = 1;
  expect_invalid(plan(), "`reserved` of y");
  later.added = 1;
  expect(plan(), ANDESITE_ERROR_UNSUPPORTED, "`problem` sets members that are newer");
  problem.size = 975;
  expect_invalid(plan(), "`problem->size` is 975");

  char* json = nullptr;
  expect_invalid(andesite_conv_plan_create(nullptr, nullptr, &made), "`problem` is null");
  expect_invalid(andesite_conv_plan_create(&problem, nullptr, nullptr), "`plan` is null");
  expect_invalid(andesite_conv_launch(nullptr, nullptr, nullptr, 0, nullptr), "`plan` is null");
  expect_invalid(andesite_conv_explain(nullptr, nullptr, nullptr, 0, &json), "`problem` is null");
  expect_invalid(andesite_conv_explain(&problem, nullptr, nullptr, 0, nullptr), "`json` is null");
}

TEST(AttentionProblems, InCAreCheckedForWhatCppCannotGetWrong) {
  andesite_attention_problem problem = ANDESITE_ATTENTION_PROBLEM_INIT;
  problem.heads = problem.cache.heads = problem.cache.page_size = 1;
  problem.cache.k_dim = problem.cache.v_dim = 8;
  problem.q.type = problem.out.type = problem.cache.k.type = problem.cache.v.type =
      ANDESITE_TYPE_F16;
  andesite_plan* made = nullptr;
  const auto plan = [&] { return andesite_attention_plan_create(&problem, nullptr, &made); };
  expect_invalid(plan(), "`scale` is nan");
  problem.scale = 1;
  expect_accepted(plan());
  for (const auto& [reserved, owner] : {std::pair{&problem.q.reserved, "q"},
                                        {&problem.cache.v.reserved, "v"},
                                        {&problem.cache.reserved, "the cache"},
                                        {&problem.table.reserved, "the table"},
                                        {&problem.mask.reserved, "the mask"}}) {
    *reserved = 1;
    expect_invalid(plan(), std::string("`reserved` of ") + owner);
    *reserved = 0;
  }
  problem.size = 639;
  expect_invalid(plan(), "`problem->size` is 639");
  const andesite_append_kv_problem unsized{};
  expect_invalid(andesite_append_kv_plan_create(&unsized, nullptr, &made), "`problem->size` is 0");

  expect_invalid(andesite_attention_plan_create(nullptr, nullptr, &made), "`problem` is null");
  expect_invalid(andesite_attention_plan_create(&problem, nullptr, nullptr), "`plan` is null");
  expect_invalid(andesite_attention_launch(nullptr, nullptr, nullptr, 0, nullptr),
                 "`plan` is null");
  expect_invalid(andesite_attention_check(nullptr, nullptr, nullptr), "`problem` is null");
  expect_invalid(andesite_append_kv_plan_create(nullptr, nullptr, &made), "`problem` is null");
  expect_invalid(andesite_append_kv_launch(nullptr, nullptr, nullptr, 0, nullptr),
                 "`plan` is null");
}

TEST(Algorithms, KeepTheirNumbers) {
  std::istringstream names(
      "reduce arg_reduce inclusive_scan exclusive_scan sort segmented_reduce "
      "segmented_inclusive_scan segmented_exclusive_scan segmented_sort reduce_by_key "
      "inclusive_scan_by_key exclusive_scan_by_key select partition unique run_length_encode top_k "
      "histogram merge lower_bound upper_bound adjacent_difference");
  int number = 0;
  for (std::string name; names >> name;) {
    const auto status =
        andesite::PrimitivePlan::create({static_cast<andesite::Algorithm>(++number)});
    expect_invalid(status.status().code(), "is not set, and " + name + " needs it");
  }
  const auto status = andesite::PrimitivePlan::create({static_cast<andesite::Algorithm>(200)});
  expect(status.status().code(), ANDESITE_ERROR_UNSUPPORTED, "`algorithm` is 200");
}

TEST(PrimitiveProblems, AreRefusedWithTheMemberAtFault) {
  using andesite::PrimitiveProblem;
  using enum andesite::Algorithm;
  using Op = andesite::Operator;
  using Type = andesite::DataType;
  const auto plan = [](PrimitiveProblem problem, auto member, auto value) {
    problem.*member = value;
    return andesite::PrimitivePlan::create(problem).status().code();
  };
  const PrimitiveProblem sum{
      .algorithm = reduce, .op = Op::sum, .count = 9, .value_type = Type::i32};
  expect_accepted(plan(sum, &PrimitiveProblem::result_type, Type::u64));
  expect_invalid(plan(sum, &PrimitiveProblem::algorithm, none), "`algorithm` is not set");
  expect_invalid(plan(sum, &PrimitiveProblem::algorithm, arg_reduce), "must be min or max");
  expect_invalid(plan(sum, &PrimitiveProblem::algorithm, segmented_reduce), "`offset_type` is not");
  expect_invalid(plan(sum, &PrimitiveProblem::op, Op::none), "`op` is not set");
  expect_invalid(plan(sum, &PrimitiveProblem::count, -1), "`count` is -1");
  expect_invalid(plan(sum, &PrimitiveProblem::count, INT64_MAX), "`count` is 9223372036854775807");
  expect_invalid(plan(sum, &PrimitiveProblem::key_type, Type::i32), "but reduce takes none");
  expect_invalid(plan(sum, &PrimitiveProblem::segments, 2), "`segments` is set");
  expect_invalid(plan(sum, &PrimitiveProblem::descending, true), "`descending` is set");
  for (const Type type : {Type::i16, Type::f32}) {
    expect(plan(sum, &PrimitiveProblem::result_type, type), ANDESITE_ERROR_UNSUPPORTED,
           "no kernel gives the sum of i32 as");
  }
  expect(plan(sum, &PrimitiveProblem::value_type, Type::f8_e4m3), ANDESITE_ERROR_UNSUPPORTED,
         "`value_type` is f8_e4m3");
  expect(plan(sum, &PrimitiveProblem::op, static_cast<Op>(9)), ANDESITE_ERROR_UNSUPPORTED,
         "`op` is 9");

  const PrimitiveProblem bits{.algorithm = sort, .count = 9, .key_type = Type::u16, .end_bit = 8};
  expect_accepted(plan(bits, &PrimitiveProblem::begin_bit, 7));
  expect_invalid(plan(bits, &PrimitiveProblem::begin_bit, 8),
                 "`end_bit` is 8, but must be from 9 to 16");
  expect_invalid(plan(bits, &PrimitiveProblem::begin_bit, -1), "`begin_bit` is -1");
  expect_invalid(plan(bits, &PrimitiveProblem::end_bit, 17), "`end_bit` is 17");
  expect_invalid(
      plan({.algorithm = top_k, .count = 9, .key_type = Type::f32}, &PrimitiveProblem::k, 10),
      "`k` is 10, but must be from 0 to 9");
  expect_invalid(
      plan({.algorithm = histogram, .key_type = Type::f32}, &PrimitiveProblem::other_count, 1),
      "`other_count` is 1");
}

TEST(PrimitiveProblems, InCAreCheckedForWhatCppCannotGetWrong) {
  andesite_plan* made = nullptr;
  andesite_primitive_problem problem = ANDESITE_PRIMITIVE_PROBLEM_INIT;
  problem.descending = 2;
  expect_invalid(andesite_primitive_plan_create(&problem, nullptr, &made), "`descending` is 2");
  problem.reserved = 1;
  expect_invalid(andesite_primitive_plan_create(&problem, nullptr, &made), "`reserved` must be 0");
  problem.size = 79;
  expect_invalid(andesite_primitive_plan_create(&problem, nullptr, &made), "`problem->size` is 79");
  expect_invalid(andesite_primitive_plan_create(nullptr, nullptr, &made), "`problem` is null");
  expect_invalid(andesite_primitive_plan_create(&problem, nullptr, nullptr), "`plan` is null");
  expect_invalid(andesite_primitive_launch(nullptr, nullptr, nullptr, 0, nullptr),
                 "`plan` is null");
}

}  // namespace
