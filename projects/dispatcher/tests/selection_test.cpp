// Selection, with an operation that has nothing to do with matrices.
#include "selection.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace andesite::detail::dispatch {
namespace {

// Copies `count` items, `width` at a time.
struct CopySpec {
  static constexpr std::string_view operation = "copy";
  int width = 1;

  friend bool operator==(const CopySpec&, const CopySpec&) = default;
};

void visit_fields(CopySpec& spec, auto visit) { visit(Field{"w", "width", "width"}, spec.width); }

enum class CopyRule : std::uint8_t { none, too_wide };
std::string_view explain(CopyRule /*rule*/) { return "it is wider than a wave"; }

struct Copy {
  using Spec = CopySpec;
  using Problem = int;
  static constexpr std::string_view name = Spec::operation;

  static CopyRule check(Spec spec, const Processor& processor) {
    return spec.width > processor.wave_size ? CopyRule::too_wide : CopyRule::none;
  }
  // Negative counts stand for a type that only the widest kernel is for.
  static bool takes_types(Spec spec, int count) { return count < 0 && spec.width == 8; }
  static Refusal supports(Spec spec, int count) {
    if (count % spec.width == 0) return std::nullopt;
    return "the count is no multiple of " + std::to_string(spec.width);
  }
  static bool accepts_any_operands(Spec spec) { return spec.width <= 2; }
  static bool is_preferred(Spec spec) { return spec.width == 3; }
  static double estimate(Spec spec, int count, const Machine& machine) {
    return std::ceil(1.0 * count / spec.width / machine.compute_units);
  }
};

class Selection : public ::testing::Test {
 protected:
  static std::string failure_of(auto action) {
    try {
      static_cast<void>(action());
    } catch (const Error& error) {
      return (error.kind() == ErrorKind::unsupported ? "" : "invalid: ") +
             std::string(error.what());
    }
    return "none";
  }

  [[nodiscard]] std::pair<int, int> widths_for(int count, int compute_units = 1) const {
    const auto [best, general] = catalog.select(count, {manifest.target.processor, compute_units});
    return {best->spec.width, general ? general->spec.width : 0};
  }

  runtime::Manifest manifest{
      .target = parse_target_id("gfx942"),
      .kernels = {{"copy.v1.w-2"}, {"sort.v9.unknown"}, {"copy.v1.w-8"}, {"copy.v1.w-3"}}};
  Catalog<Copy> catalog{manifest};
};

TEST_F(Selection, TakesTheCheapestThatSupportsTheProblemAndAFallback) {
  EXPECT_EQ(widths_for(16), std::pair(8, 2));
  EXPECT_EQ(widths_for(6), std::pair(3, 2));
  EXPECT_EQ(widths_for(4), std::pair(2, 2));
  EXPECT_EQ(widths_for(9), std::pair(3, 0));
}

TEST_F(Selection, DependsOnTheMachineAndPrefersTheFirstOfEquals) {
  EXPECT_EQ(widths_for(16, 100), std::pair(2, 2));
}

TEST_F(Selection, TakesAPreferredKernelWhateverItsEstimate) {
  EXPECT_EQ(widths_for(24), std::pair(3, 2));
}

TEST_F(Selection, AmongSomeSpecsKeepsTheFallbackToThemToo) {
  const Machine machine{manifest.target.processor, 1};
  const auto is_odd = [](CopySpec spec) { return spec.width % 2 == 1; };
  const auto [best, general] = catalog.cheapest(24, machine, is_odd);
  EXPECT_EQ(best->spec.width, 3);
  EXPECT_EQ(general, nullptr);
  EXPECT_EQ(catalog.cheapest(8, machine, is_odd).best, nullptr);
}

TEST_F(Selection, OfNothingGivesEveryReason) {
  EXPECT_EQ(failure_of([&] { return widths_for(7); }),
            "none of the 3 copy kernels in the pack for gfx942 supports the problem\n"
            "  the count is no multiple of 2\n  the count is no multiple of 8\n"
            "  the count is no multiple of 3");
}

TEST_F(Selection, OfNothingGivesOnlyTheReasonsOfKernelsForItsTypesIfThereAreAny) {
  EXPECT_EQ(failure_of([&] { return widths_for(-7); }),
            "none of the 3 copy kernels in the pack for gfx942 supports the problem\n"
            "  the count is no multiple of 8");
}

TEST_F(Selection, ByNameGivesAnyKernelThatTheTargetCanRun) {
  EXPECT_EQ(catalog.named("copy.v1.w-03").record, &manifest.kernels[3]);
  const Candidate<Copy> unbuilt = catalog.named("copy.v1.w-04");
  EXPECT_EQ(unbuilt.record, nullptr);
  EXPECT_EQ(unbuilt.name(), "copy.v1.w-4");

  const auto refusal = [&](const char* name) {
    return failure_of([&] { Catalog<Copy>::refuse(catalog.named(name), 4); });
  };
  EXPECT_EQ(refusal("copy.v1.w-3"),
            "copy.v1.w-3 refuses the problem: the count is no multiple of 3");
  EXPECT_EQ(refusal("copy.v1.w-128"),
            "copy.v1.w-128 cannot run on gfx942: it is wider than a wave");
  EXPECT_TRUE(refusal("sort.v9.unknown").starts_with("invalid: "));
}

}  // namespace
}  // namespace andesite::detail::dispatch
