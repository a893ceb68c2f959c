// <andesite/builder.hpp>, without a GPU. The distribution's test_builder.py launches its kernels,
// and has those that must not compile.
#include <andesite/builder.hpp>
#include <gtest/gtest.h>

#include <algorithm>
#include <type_traits>

#include "andesite/jit/operations.hpp"

namespace andesite {
namespace {

using enum ConvDirection;
using enum ConvLayout;

constexpr ConvSignature signature_for(ConvDirection direction, DataType type = DataType::f16,
                                      ConvLayout layout = channels_last) {
  return {
      .direction = direction, .dimensions = 2, .type = type, .x = layout, .w = layout, .y = layout};
}

constexpr ConvSignature gradient{.direction = backward_weight,
                                 .dimensions = 3,
                                 .type = DataType::bf16,
                                 .result_type = DataType::f32,
                                 .x = channels_last,
                                 .y = channels_first,
                                 .epilogue = {EpilogueKind::scale, EpilogueKind::add}};
constexpr ConvAlgorithm by_hand{.tile = {64, 32, 64},
                                .waves = {2, 1},
                                .instruction = {MatrixKind::mfma, 32, 32, 8},
                                .stages = 2,
                                .a = ConvTransfer::chunks};
using Gradient = ConvKernel<"gfx942", gradient, by_hand, ConvBackwardWeight{4, 2}>;
using Forward = ConvKernel<"gfx1100", signature_for(forward)>;
using Backward = ConvKernel<"sm_90a", signature_for(backward_data)>;

static_assert(std::is_same_v<Forward::Spec, ConvSpec<ConvForward>>);
static_assert(std::is_same_v<Backward::Spec, ConvSpec<ConvBackwardData>>);
static_assert(std::is_same_v<Gradient::Spec, ConvSpec<ConvBackwardWeight>>);
static_assert(std::is_same_v<Forward, ConvKernel<"gfx1101", Forward::spec.signature,
                                                 Forward::spec.algorithm, ConvForward{}>>);

// All of a description is a constant.
static_assert(Forward::spec.algorithm.instruction.kind == MatrixKind::wmma);
static_assert(Backward::describe().brief().starts_with("2D backward data convolution of f16"));
static_assert(Backward::describe().brief().ends_with("wgmma"));
static_assert(Gradient::describe().conv_traits() ==
              ConvTraits{gradient, by_hand, ConvBackwardWeight{4, 2}});
static_assert(std::holds_alternative<ConvForward>(Forward::describe().conv_traits()->own));
static_assert(Forward::describe().conv_traits() ==
              ConvTraits{Forward::spec.signature, Forward::spec.algorithm});

// g++ 12 is fragile where a template's argument depends on another's.
template <DataType type>
constexpr std::string_view brief_for() {
  return ConvKernel<"gfx1030", ConvSignature{.type = type}>::describe().brief();
}
static_assert(brief_for<DataType::i8>() == "forward convolution of i8, in 64x64x64 tiles on fma");

TEST(Builder, DescribesAKernelInFourWays) {
  constexpr ConstantDescription description = Gradient::describe();
  const std::string brief = "3D backward weight convolution of bf16, in 64x32x64 tiles on mfma";
  const std::string name =
      "conv.v1.dir-backward_weight.dims-3.type-bf16.result-f32.x-channels_last.y-channels_first"
      ".epilogue-scale+add.loop-portable.tile-64x32x64.waves-2x1.op-mfma_32x32x8.stages-2"
      ".ta-chunks.tb-elements.split-4.merge-2";
  EXPECT_EQ(description.brief(), brief);
  EXPECT_EQ(description.instance_string(), name);
  EXPECT_EQ(description.detailed(), brief + R"(
├─ signature
│  ├─ direction: backward_weight
│  ├─ dimensions (0 is any): 3
│  ├─ type of the inputs: bf16
│  ├─ type of the result: f32
│  ├─ layout of x: channels_last
│  ├─ layout of w: any
│  ├─ layout of y: channels_first
│  └─ epilogue: scale+add
├─ algorithm
│  ├─ main loop: portable
│  ├─ tile, MxNxK: 64x32x64
│  ├─ waves, MxN: 2x1
│  ├─ matrix instruction: mfma_32x32x8
│  ├─ LDS stages: 2
│  ├─ cluster, MxN: 1x1
│  ├─ transfer of A: chunks
│  └─ transfer of B: elements
└─ own
   ├─ parts of each sum (0 is automatic): 4
   └─ merged groups (0 is automatic): 2)");
  EXPECT_EQ(
      description.json(),
      R"({"name":")" + name + R"(","operation":"conv","brief":")" + brief +
          R"(","fields":{"dir":"backward_weight","dims":"3","type":"bf16","result":"f32",)"
          R"("x":"channels_last","w":"any","y":"channels_first","epilogue":"scale+add",)"
          R"("loop":"portable","tile":"64x32x64","waves":"2x1","op":"mfma_32x32x8","stages":"2",)"
          R"("cluster":"1x1","ta":"chunks","tb":"elements","split":"4","merge":"2"},)"
          R"("spec":{"signature":{"direction":"backward_weight","dimensions":3,"type":"bf16",)"
          R"("result_type":"f32","x":"channels_last","w":"any","y":"channels_first",)"
          R"("epilogue":["scale","add"]},"algorithm":{"loop":"portable",)"
          R"("tile":{"m":64,"n":32,"k":64},"waves":{"m":2,"n":1},)"
          R"("instruction":{"kind":"mfma","m":32,"n":32,"k":8},"stages":2,"cluster":{"m":1,"n":1},)"
          R"("a":"chunks","b":"elements"},"own":{"split":4,"merged_groups":2}}})");
}

TEST(Builder, ATypeAndTheLibrarySayTheSame) {
  using Gemm = NamedKernel<
      "gemm.v1.stages-1.a-f16.b-bf16.la-k_major.lb-mn_major.loop-portable.tile-256x128x64"
      ".waves-4x2.op-mfma_32x32x8">;
  using Scan = NamedKernel<"primitive.v1.step-scan.values-i32.op-sum">;
  using Attention = NamedKernel<
      "attention.v1.type-f16.cache-fp8.kdim-128.vdim-64.loop-portable.tile-64x32.waves-4"
      ".op-wmma_16x16x16.stages-1.transfer-runs">;
  static_assert(Attention::describe().brief() ==
                "paged attention of f16 over an fp8 cache, with heads up to 128 and for V 64, in "
                "64x32 tiles on wmma");
  static_assert(Gemm::describe().brief() == "GEMM of f16 by bf16, in 256x128x64 tiles on mfma");
  static_assert(Gemm::describe().instance_string().ends_with("stages-1"));
  static_assert(!Gemm::describe().conv_traits());
  static_assert(Scan::describe().brief() == "primitive kernel: step scan, values i32, op sum");

  for (const ConstantDescription& constant :
       {Forward::describe(), Backward::describe(), Gradient::describe(), Gemm::describe(),
        Scan::describe(), Attention::describe(), NamedKernel<"table.v1">::describe()}) {
    const Description asked = describe(std::string(constant.instance_string())).value();
    EXPECT_EQ(asked.brief(), constant.brief());
    EXPECT_EQ(asked.detailed(), constant.detailed());
    EXPECT_EQ(asked.instance_string(), constant.instance_string());
    EXPECT_EQ(asked.json(), constant.json());
    EXPECT_TRUE(asked.conv_traits() == constant.conv_traits());
  }
}

// The name of the kernel that has the spec's code.
std::string code_of(const ConvSignature& signature, const ConvAlgorithm& algorithm) {
  return detail::name_of(detail::conv::code_of(spec_of(detail::internal_of(signature), algorithm)));
}

TEST(Builder, EveryDefaultIsValidAndInThePack) {
  for (const detail::Processor& processor : detail::processors) {
    const std::vector<std::string> pack = detail::jit::operation_for("conv").instances(processor);
    for (const ConvDirection direction : {forward, backward_data, backward_weight}) {
      for (const DataType type : {DataType::f16, DataType::bf16, DataType::f32, DataType::i8}) {
        if (type == DataType::i8 && direction != forward) continue;
        for (const ConvLayout layout : {any, channels_last, channels_first}) {
          const ConvSignature signature = signature_for(direction, type, layout);
          for (const auto choose : {default_conv_algorithm, direct_conv_algorithm}) {
            const ConvAlgorithm algorithm = choose(processor.name, signature);
            const std::string code = code_of(signature, algorithm);
            EXPECT_EQ(conv_refusal(processor.name, signature, algorithm), "") << code;
            EXPECT_EQ(std::ranges::count(pack, code), 1) << code << " on " << processor.name;
          }
        }
      }
    }
  }
}

TEST(Builder, ARefusalIsTheSentenceThatTheLibraryGives) {
  constexpr std::string_view refusal = conv_refusal("gfx1100", gradient, by_hand);
  static_assert(refusal == "the target must have the matrix instruction, for these input types");
  const std::string name(Gradient::describe().instance_string());
  const Status status = describe(name, "gfx1100").status();
  EXPECT_EQ(status.code(), ANDESITE_ERROR_UNSUPPORTED);
  EXPECT_EQ(status.message(), "gfx1100 cannot run it: " + std::string(refusal));
  EXPECT_TRUE(describe(name, "gfx942:xnack+").ok());

  static_assert(conv_refusal("gfx94", gradient, by_hand).starts_with("the target must be"));
  static_assert(
      !conv_refusal("gfx942", gradient, default_conv_algorithm("gfx94", gradient)).empty());
  static_assert(!conv_refusal("gfx942", gradient, by_hand, ConvForward{}).empty());
}

TEST(Builder, APlanRunsNoOtherKernel) {
  const Status status = Forward::plan({}, {.kernel = "table.v1"}).status();
  EXPECT_EQ(status.code(), ANDESITE_ERROR_INVALID_ARGUMENT);
  EXPECT_TRUE(status.message().starts_with("the options name the kernel table.v1, but"));
}

TEST(Describe, RefusesWithTheCause) {
  const auto expect = [](const Status& status, andesite_status code, const char* cause) {
    EXPECT_EQ(status.code(), code) << status.message();
    EXPECT_NE(status.message().find(cause), std::string::npos) << status.message();
  };
  constexpr auto invalid = ANDESITE_ERROR_INVALID_ARGUMENT;
  expect(describe("").status(), invalid, "names no kernel");
  expect(describe("conv.v1").status(), invalid, "lacks the field 'dir'");
  expect(describe(std::string("table.v1\0.x", 11)).status(), invalid, "null character");
  expect(describe("table.v1", "gfx9421").status(), invalid, "gfx9421");
  expect(describe_pack("gfx9421").status(), invalid, "gfx9421");
  expect(Status(andesite_describe("table.v1", nullptr, ANDESITE_DESCRIPTION_JSON, nullptr)),
         invalid, "`text` is null");

  char letter = 0;
  char* text = &letter;
  expect(Status(andesite_describe("table.v1", nullptr, ANDESITE_DESCRIPTION_FORM_FORCE_32_BITS,
                                  &text)),
         ANDESITE_ERROR_UNSUPPORTED, "no andesite_description_form");
  EXPECT_EQ(text, nullptr);
}

}  // namespace
}  // namespace andesite
