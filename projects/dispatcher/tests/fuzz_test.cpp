// Mutates valid target ids, kernel names and manifests. Each must be refused with a reason, or mean
// something that survives being written and read again.
//
// The seed is fixed. For a long run with others, add --gtest_shuffle --gtest_repeat=N.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "andesite/attention/operation.hpp"
#include "andesite/conv/operation.hpp"
#include "andesite/gemm/operation.hpp"
#include "andesite/jit/operations.hpp"
#include "andesite/runtime/manifest.hpp"
#include "andesite/targets/error.hpp"

namespace andesite::detail {
namespace {

using Texts = std::vector<std::string>;

class Fuzz : public ::testing::Test {
 protected:
  std::size_t below(std::size_t count) { return random_() % count; }
  const auto& one_of(const auto& items) { return items[below(items.size())]; }

  // A sample with up to three changes, which draw on the other samples and on `words`.
  std::string mutant(const Texts& samples, const Texts& words) {
    std::string text = one_of(samples);
    for (std::size_t changes = 1 + below(3); changes != 0; --changes) {
      const std::size_t place = below(text.size() + 1);
      const std::string& other = one_of(samples);
      switch (below(8)) {
        case 0: text.replace(place, below(2), 1, static_cast<char>(below(256))); break;
        case 1: text.erase(place, 1 + below(below(4) == 0 ? text.size() + 1 : 4)); break;
        case 2: text.insert(place, other, below(other.size()), below(24)); break;
        case 3: text.replace(place, below(3), one_of(words)); break;
        case 4: cross(text, other, place); break;
        default: change_number(text, place);
      }
    }
    return text;
  }

  // Gives `check` many mutants. It may throw an Error of these kinds, and must do so for some only.
  void run(int rounds, const Texts& samples, const Texts& words,
           std::initializer_list<ErrorKind> kinds, auto check) {
    int refused = 0;
    for (int round = 0; round < rounds && !HasFailure(); ++round) {
      const std::string text = mutant(samples, words);
      try {
        check(text);
      } catch (const Error& error) {
        ++refused;
        EXPECT_EQ(std::ranges::count(kinds, error.kind()), 1) << error.what();
        EXPECT_STRNE(error.what(), "");
      } catch (const std::exception& error) {
        ADD_FAILURE() << error.what();
      }
      if (HasFailure()) FAIL() << "The text was " << ::testing::PrintToString(text);
    }
    EXPECT_GT(refused, rounds / 10);
    EXPECT_GT(rounds - refused, rounds / 200);
  }

 private:
  // Goes on as `other` does, from the first word that the two share.
  static void cross(std::string& text, const std::string& other, std::size_t place) {
    const std::size_t start = text.find_first_of(".:\"", place);
    if (start == std::string::npos) return;
    const std::size_t found = other.find(text.substr(start, 3));
    if (found != std::string::npos) text.replace(start, text.size(), other, found);
  }

  void change_number(std::string& text, std::size_t place) {
    constexpr std::string_view digits = "0123456789";
    constexpr std::array edges{"0",          "3",          "1023",       "1025",
                               "2147483647", "2147483648", "4294967297", "18446744073709551616",
                               "-1",         "016",        "1e3",        "1.5"};
    const std::size_t start = text.find_first_of(digits, place);
    if (start == std::string::npos) return;
    text.replace(start, text.find_first_not_of(digits, start) - start,
                 below(3) == 0 ? one_of(edges) : std::to_string(1 << below(11)));
  }

  std::mt19937 random_{static_cast<std::uint32_t>(
      GTEST_FLAG_GET(shuffle) ? ::testing::UnitTest::GetInstance()->random_seed() : 1)};
};

TEST_F(Fuzz, TargetIds) {
  Texts samples{"gfx942:sramecc+:xnack-", "GFX90A:xnack+", "amdgcn-amd-amdhsa--gfx950:sramecc-",
                " gfx1250:xnack- "};
  for (const Processor& processor : processors) samples.emplace_back(processor.name);
  const Texts words{":", "+", "-", ":xnack+", ":xnack-", ":sramecc+", " ", "\t", "\xef\xbb\xbf"};

  run(4000, samples, words, {ErrorKind::invalid_argument}, [](const std::string& text) {
    const TargetId target = parse_target_id(text);
    EXPECT_NO_THROW({
      EXPECT_TRUE(parse_target_id(to_string(target)) == target);
      EXPECT_TRUE(runs_on(target, parse_device_name(text)));
    });
  });
  run(2000, samples, words, {ErrorKind::invalid_argument}, [](const std::string& text) {
    const TargetId device = parse_device_name(text);
    EXPECT_NO_THROW(EXPECT_TRUE(parse_device_name(to_string(device)) == device));
  });
}

// A caller may name any spec that breaks no rule, so all that a plan asks of one must be sound.
void expect_plannable(const gemm::Spec& spec, const Processor& processor) {
  const Machine machine{&processor, 80};
  for (gemm::Problem problem : gemm::Operation::probes(spec)) {
    problem.split = {};
    if (gemm::Operation::supports(spec, problem)) continue;
    problem.split = gemm::Operation::split_for(spec, problem, machine);
    EXPECT_LE(gemm::Operation::workspace_bytes(spec, problem, machine),
              gemm::Operation::max_slot_bytes);
    const double cycles = gemm::Operation::estimate(spec, problem, machine);
    EXPECT_TRUE(std::isfinite(cycles) && cycles > 0) << cycles << " on " << processor.name;
  }
}

// Channels-last, with a stride, and with an odd size that leaves a tile partly filled.
conv::Problem conv_problem(const conv::Signature& signature, std::int64_t groups) {
  conv::Problem problem{.direction = signature.direction,
                        .dimensions = 2,
                        .batch = 3,
                        .in_channels = 128,
                        .out_channels = 128,
                        .groups = groups,
                        .axes = {{{}, {9, 3, 2, 1, 1, 1}, {11, 3, 1, 1, 1, 1}}}};
  for (const conv::Role role : {conv::Role::x, conv::Role::w, conv::Role::y}) {
    const auto [count, channels, depth, height, width] = problem.shape(role);
    member_for(role, problem) = {role == problem.roles().result ? DataType::f32 : signature.type,
                                 {height * width * channels, 1, 0, width * channels, channels}};
  }
  return problem;
}

// Returns how many problems the spec takes.
int expect_plannable(const conv::Spec& spec, const Processor& processor) {
  using conv::Operation;
  const Machine machine{&processor, 80};
  int taken = 0;
  for (const std::int64_t groups : {1, 8, 128}) {
    conv::Problem problem = conv_problem(spec.signature, groups);
    Operation::validate(problem);
    if (Operation::supports(spec, problem)) continue;
    problem.split = Operation::split_for(spec, problem, machine);
    // A split that the name asks for has no such limit.
    const std::size_t bytes = Operation::workspace_bytes(spec, problem, machine);
    EXPECT_TRUE(bytes <= Operation::max_slot_bytes || spec.own != own_for(problem.direction))
        << bytes;
    const double cycles = Operation::estimate(spec, problem, machine);
    EXPECT_TRUE(std::isfinite(cycles) && cycles > 0) << cycles << " on " << processor.name;
    ++taken;
  }
  return taken;
}

// Three requests of 50 queries, with a table long enough to be split.
int expect_plannable(const attention::Spec& spec, const Processor& processor) {
  using attention::Operation;
  const auto [type, cache, k_dim, v_dim] = spec.signature;
  const auto tokens = [&](std::int64_t dim) {
    return attention::Tensor{spec.signature.type, {8 * dim, dim, 1}};
  };
  const DataType stored = cache == attention::CacheKind::fp8 ? DataType::f8_e4m3 : type;
  const auto pool = [&](std::int64_t dim) {
    return attention::Tensor{stored, {32 * dim, 2 * dim, dim, 1}};
  };
  attention::Problem problem{.batch = 3,
                             .tokens = 150,
                             .heads = 8,
                             .q = tokens(k_dim),
                             .out = tokens(v_dim),
                             .cache = {.pages = 900,
                                       .page_size = 16,
                                       .heads = 2,
                                       .k_dim = k_dim,
                                       .v_dim = v_dim,
                                       .k = pool(k_dim),
                                       .v = pool(v_dim)},
                             .table = {.entries = 300, .row_stride = 300}};
  Operation::validate(problem);
  if (Operation::supports(spec, problem)) return 0;
  const Machine machine{&processor, 80};
  problem.split = Operation::split_for(spec, problem, machine);
  EXPECT_LE(Operation::workspace_bytes(spec, problem, machine), Operation::max_slot_bytes);
  const double cycles = Operation::estimate(spec, problem, machine);
  EXPECT_TRUE(std::isfinite(cycles) && cycles > 0) << cycles << " on " << processor.name;
  return 1;
}

TEST_F(Fuzz, KernelNames) {
  const std::array targets{find_processor("gfx942"), find_processor("gfx1030"),
                           find_processor("gfx1250"), find_processor("sm_90a")};
  Texts samples;
  for (const Processor* processor : targets) {
    for (const jit::AnyOperation& operation : jit::operations()) {
      const Texts names = operation.instances(*processor);
      samples.insert(samples.end(), names.begin(), names.end());
    }
  }
  // No shipped name has these fields.
  for (const std::string& name : jit::operation_for("conv").instances(*targets.front())) {
    samples.push_back(name + ".dims-2.result-f32.epilogue-none");
    samples.push_back(name + ".epilogue-scale+add+relu");
    if (name.find("backward_weight") == std::string::npos) continue;
    for (const char* own : {".split-4", ".merge-2", ".split-2.merge-4"})
      samples.push_back(name + own);
  }
  const Texts words{".",         "-",     "x",  "_", "+", ".cluster-2x1", ".from-any_fp8",
                    ".stages-2", "+relu", "\"", "\n"};

  int gemms = 0;
  int convolutions = 0;
  int attentions = 0;
  run(30000, samples, words, {ErrorKind::invalid_argument}, [&](const std::string& text) {
    const jit::AnyOperation& operation = jit::operation_for(text);
    const std::string name = operation.canonical_name(text);
    EXPECT_NO_THROW({
      EXPECT_EQ(operation.canonical_name(name), name);
      // The text of a name must reach neither the compiler nor the JSON.
      EXPECT_EQ(operation.source(text).text, operation.source(name).text);
      EXPECT_EQ(operation.describe(text, text::Form::json),
                operation.describe(name, text::Form::json));
      for (const Processor* processor : targets) {
        if (operation.check(name, *processor)) continue;
        EXPECT_FALSE(operation.check(operation.code_name(name), *processor));
        EXPECT_LE(operation.dynamic_lds_bytes(name, *processor), processor->lds_bytes);
        if (operation.name == gemm::Operation::name) {
          expect_plannable(parse_name<gemm::Spec>(name), *processor);
          ++gemms;
        } else if (operation.name == conv::Operation::name) {
          convolutions += expect_plannable(parse_name<conv::Spec>(name), *processor);
        } else if (operation.name == attention::Operation::name) {
          attentions += expect_plannable(parse_name<attention::Spec>(name), *processor);
        }
      }
    });
  });
  EXPECT_GT(gemms, 200);
  EXPECT_GT(convolutions, 200);
  EXPECT_GT(attentions, 50);
}

runtime::Manifest sample_manifest() {
  return {.target = parse_target_id("gfx942:xnack+"),
          .build_id = "0123456789abcdef",
          .objects = {{"a.co", 4096, "11"}, {"b.co", 1, "22"}},
          .kernels = {{"table.v1", "first", "a.co", {128, 32, 65536, 0, 0}},
                      {"repack.v1.bits-8", "second", "b.co", {8, 16, 0, 4, 1}}},
          .sanitizer = runtime::Sanitizer::asan_simulator};
}

// No change of meaning gets past the checksum.
TEST_F(Fuzz, Manifests) {
  const runtime::Manifest manifest = sample_manifest();
  const Texts words{" ",    "\r\n", "\"",       "\\u0000", "\\ud800", "[",   "{",
                    "null", "[]",   "\"x\":1,", "-",       "1e999",   "\xff"};
  run(4000, {runtime::format_manifest(manifest)}, words,
      {ErrorKind::damaged_pack, ErrorKind::incompatible_pack},
      [&](const std::string& text) { EXPECT_TRUE(runtime::parse_manifest(text) == manifest); });
}

// With a right checksum, the reader's other checks are all that keeps a pack to its own files.
TEST_F(Fuzz, ManifestsWithRightChecksums) {
  const Texts files{"a.co", "b.co", "c.co", "../a.co", "/a.co", ""};
  int accepted = 0;
  for (int round = 0; round < 500; ++round) {
    runtime::Manifest manifest = sample_manifest();
    for (runtime::ObjectRecord& object : manifest.objects) object.file = one_of(files);
    for (runtime::KernelRecord& kernel : manifest.kernels) {
      kernel.object = below(4) == 0 ? one_of(files) : one_of(manifest.objects).file;
    }
    const std::string text = runtime::format_manifest(manifest);
    const std::array listed{manifest.objects[0].file, manifest.objects[1].file};
    const bool is_sound = listed[0] != listed[1] && text.find('/') == std::string::npos &&
                          std::ranges::all_of(manifest.kernels, [&](const auto& kernel) {
                            return std::ranges::count(listed, kernel.object) != 0;
                          });
    if (is_sound) {
      EXPECT_TRUE(runtime::parse_manifest(text) == manifest) << text;
      ++accepted;
    } else {
      EXPECT_THROW(static_cast<void>(runtime::parse_manifest(text)), Error) << text;
    }
  }
  EXPECT_GT(accepted, 50);
}

TEST_F(Fuzz, DeepManifestsDoNotOverflowTheStack) {
  constexpr std::size_t depth = 200'000;
  const std::string nest = std::string(depth, '[') + std::string(depth, ']');
  for (const std::string& text : {nest, R"({"format_version": 1, "target": )" + nest + "}"}) {
    EXPECT_THROW(static_cast<void>(runtime::parse_manifest(text)), Error);
  }
}

}  // namespace
}  // namespace andesite::detail
