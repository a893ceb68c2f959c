// Choosing and keeping winners, on a GPU that is a script.
#include "session.hpp"

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <map>
#include <set>

#include "andesite/files/text.hpp"
#include "andesite/targets/error.hpp"
#include "andesite/tuning/lookup.hpp"
#include "andesite/tuning/record.hpp"
#include "report.hpp"

namespace andesite::detail::tuning {
namespace {

namespace fs = std::filesystem;
using Kind = Outcome::Kind;
using Fault = std::optional<std::string>;

// Its pack has the kernels a, b and c, and the estimate prefers them in that order.
struct Script {
  std::vector<Contender> ranking{{"a", 1}, {"b", 1}, {"c", 1}};
  std::map<Contender, double> microseconds{{{"a", 1}, 30}, {{"b", 1}, 20}, {{"c", 1}, 25}};
  std::set<Contender> wrong;
  std::set<std::string> wrong_elsewhere;
  std::set<std::string> fail_to_compile;
  std::function<void(std::int64_t m)> on_set_up = [](std::int64_t) {};
  std::function<double(const Contender&, int call)> slowdown = [](const Contender&, int) {
    return 1;
  };
  std::function<double(const Contender&, std::int64_t m)> at_m =
      [](const Contender&, std::int64_t) { return 1; };  // or 0 for a wrong result
  std::vector<std::int64_t> set_up;                      // the M of each problem
  std::map<Contender, int> timings;
};

class ScriptedBench : public Bench {
 public:
  ScriptedBench(Script& script, std::int64_t m) : script_(script), m_(m) {}

  std::vector<Contender> ranking() override { return script_.ranking; }

  Contender resolve(const Contender& wish) override {
    Contender contender = wish;
    if (wish.split_k == 0 && !wish.stream_k) contender.split_k = 1;
    if (!script_.microseconds.contains(contender)) throw Refused(wish.kernel + " refuses");
    return contender;
  }

  void set_up() override {
    script_.on_set_up(m_);
    script_.set_up.push_back(m_);
  }

  Fault check(const Contender& contender) override {
    if (script_.fail_to_compile.contains(contender.kernel)) throw Refused("it spills");
    if (script_.wrong.contains(contender) || script_.at_m(contender, m_) == 0) return "C is off";
    right_.insert(contender);
    return std::nullopt;
  }

  Fault check_thoroughly(const Contender& contender) override {
    return script_.wrong_elsewhere.contains(contender.kernel) ? Fault("an edge is off") : Fault();
  }

  double time(const Contender& contender) override {
    EXPECT_TRUE(right_.contains(contender)) << contender.kernel << " was timed unchecked";
    return 1e-6 * script_.microseconds.at(contender) * script_.at_m(contender, m_) *
           script_.slowdown(contender, script_.timings[contender]++);
  }

 private:
  Script& script_;
  std::int64_t m_;
  std::set<Contender> right_;
};

Job job(std::int64_t m) {
  return {gemm::Problem{},
          {m, GemmForm{.n = 256, .k = 512, .layout = "rcr"}},
          "row " + std::to_string(m)};
}

Job conv_job(std::int64_t batch) {
  conv::Problem problem{.direction = conv::Direction::backward_weight,
                        .dimensions = 1,
                        .batch = batch,
                        .in_channels = 8,
                        .out_channels = 16,
                        .x = {DataType::f16, {84, 1, 0, 0, 8}},
                        .w = {DataType::f32, {24, 3, 0, 0, 1}},
                        .y = {DataType::f16, {80, 1, 0, 0, 16}}};
  problem.axes.back() = {.input = 10, .filter = 3, .stride = 2, .padding_after = 1};
  return {problem, shape_of(problem), "batch " + std::to_string(batch)};
}

class Tuning : public testing::Test {
 protected:
  Tuning() { fs::remove_all(folder_); }
  ~Tuning() override { fs::remove_all(folder_); }

  Results tune(const std::vector<std::int64_t>& sizes) {
    std::vector<Job> jobs(sizes.size());
    std::ranges::transform(sizes, jobs.begin(), job);
    script_.set_up.clear();
    return run(session_, jobs);
  }

  // Empty if there is none.
  Contender recorded(std::int64_t m, const GpuKind& gpu = {"gfx942", 304}) const {
    const Record record = Record::read(path_);
    EXPECT_FALSE(record.complaint());
    const Entry* entry = record.find(gpu, job(m).shape);
    return entry != nullptr ? Contender{entry->kernel, entry->split_k, entry->stream_k}
                            : Contender{};
  }

  std::string text() const { return files::read_text(path_, max_record_bytes); }
  void write(const std::string& text) const {
    fs::create_directories(path_.parent_path());
    std::ofstream(path_) << text;
  }

  static pid_t in_child(const std::function<bool()>& body) {
    const pid_t child = fork();
    if (child == 0) _exit(body() ? 0 : 1);
    return child;
  }
  static int status_of(pid_t child) {
    int status = -1;
    waitpid(child, &status, 0);
    return status;
  }

  const fs::path folder_ = testing::TempDir() + "andesite-tuning-" + std::to_string(getpid());
  const fs::path path_ = folder_ / "new folder/tuning.json";
  Script script_;
  Session session_{.device = {.name = "Card",
                              .target = "gfx942:xnack-",
                              .runtime = "HIP 6.3",
                              .runtime_path = ""},
                   .gpu = {"gfx942", 304},
                   .record = path_,
                   .bench_for = [this](const Job& each) {
                     return std::make_unique<ScriptedBench>(script_, each.shape.size);
                   }};
};

bool says(const std::optional<std::string>& message, std::string_view part) {
  return message && message->find(part) != std::string::npos;
}

using Sizes = std::vector<std::int64_t>;
const Contender a{"a", 1};
const Contender b{"b", 1};
const Contender c{"c", 1};
const Contender as_estimated{"a"};
const Contender nothing;

// The queries of each request, and then its keys.
Sizes listed(const Lengths& lengths, std::int64_t tokens) {
  Sizes sizes;
  for_each_request(lengths, tokens, [&](std::int64_t queries, std::int64_t keys) {
    sizes.insert(sizes.end(), {queries, keys});
  });
  return sizes;
}

TEST(Lengths, FewerTokensCutTheQueriesInProportionAndKeepTheKeys) {
  const Lengths lengths{{12, 50, 1}, {1, 70, 4}};
  EXPECT_TRUE((listed(lengths, 16) == Sizes{12, 50, 1, 70, 1, 70, 1, 70, 1, 70}));
  EXPECT_TRUE((listed(lengths, 8) == Sizes{6, 50, 0, 70, 1, 70, 0, 70, 1, 70}));
}

TEST(Lengths, ThoseOfALoggedCallFitItsTableAndNeedLittleOfItsPool) {
  attention::Problem problem{.batch = 3,
                             .tokens = 47,
                             .cache = {.pages = 1'000'000, .page_size = 16},
                             .table = {.entries = 8192}};
  EXPECT_TRUE((listed(make_up_lengths(problem), 47) == Sizes{15, 2064, 16, 2064, 16, 2064}));
  EXPECT_EQ(problem.cache.pages, 3 * 129);
  problem.table = {attention::TableKind::indptr, 8};
  EXPECT_EQ(make_up_lengths(problem).front().keys, 32);
  problem.bias = attention::Tensor{};
  problem.bias_keys = 20;
  EXPECT_EQ(make_up_lengths(problem).front().keys, 20);
}

TEST_F(Tuning, AGrowingPageTableAddsNoLinesToTheLog) {
  write("");
  const pid_t server = in_child([&] {
    setenv("ANDESITE_CALL_LOG", path_.c_str(), 1);
    attention::Problem problem{.batch = 3,
                               .tokens = 3,
                               .cache = {.pages = 1000, .page_size = 1},
                               .table = {attention::TableKind::indptr, 3}};
    for (; problem.table.entries < 100; problem.table.entries += 3) log_call(problem);
    problem.tokens = 40;
    log_call(problem);
    return true;
  });
  EXPECT_EQ(status_of(server), 0);
  EXPECT_EQ(std::ranges::count(text(), '\n'), 2);
}

TEST_F(Tuning, TheFastestIsKeptInTheDocumentedForm) {
  EXPECT_FALSE(tune({64}).error);
  EXPECT_EQ(
      text(),
      R"({
  "format": "andesite-tuning",
  "version": 1,
  "entries": [
    {"target": "gfx942", "compute_units": 304, "operation": "gemm", )"
      R"("problem": {"m": 64, "n": 256, "k": 512, "dtype": "f16", "out_dtype": "f16", "layout": "rcr"}, )"
      R"("kernel": "b", "split_k": 1, "least_m": 48, "measured": {"seconds": 2e-05, "untuned_seconds": 3e-05, )"
      R"("device": "Card", "runtime": "HIP 6.3", "andesite": ")" +
          std::string(version()) + "\"}}\n  ]\n}\n");
}

TEST_F(Tuning, AConvolutionIsKeptInTheDocumentedFormAndServesSmallerBatches) {
  script_.at_m = [](const Contender& who, std::int64_t n) { return who == b && n < 24 ? 2 : 1; };
  EXPECT_FALSE(run(session_, {conv_job(32), job(32)}).error);
  EXPECT_TRUE((script_.set_up == Sizes{32, 31, 28, 24, 20, 32}));
  EXPECT_TRUE(says(
      text(),
      R"("operation": "conv", "problem": {"direction": "backward_weight", "batch": 32, )"
      R"("in_channels": 8, "out_channels": 16, "input": [10], "filter": [3], "stride": [2], )"
      R"("padding_after": [1], "dtype": "f16", "out_dtype": "f32", )"
      R"("layout": ["channels_last", "channels_first", "channels_last"], "misaligned": ["x"]}, )"
      R"("kernel": "b", "split_k": 1, "least_batch": 24, "measured": )"))
      << text();

  const Record record = Record::read(path_);
  const auto serves = [&](std::int64_t batch) {
    return record.find_nearest(session_.gpu, conv_job(batch).shape) != nullptr;
  };
  EXPECT_TRUE(serves(32) && serves(24) && !serves(23) && !serves(33) && recorded(32) == b);
  EXPECT_TRUE(run(session_, {conv_job(32)}).outcomes[0].kind == Kind::known);
}

TEST_F(Tuning, ANamedKernelMeetsOnlyTheShapesOfItsOperation) {
  session_.kernels = {"conv.new"};
  script_.microseconds[{"conv.new", 1}] = 10;
  const Results results = run(session_, {job(1), conv_job(1)});
  EXPECT_TRUE(!results.error && results.outcomes[0].winner == b &&
              (results.outcomes[1].winner == Contender{"conv.new", 1}));
}

TEST_F(Tuning, SplitsAroundAnEstimateOfManyPartsCompete) {
  script_.ranking.push_back({"d", 100});
  script_.microseconds.insert({{{"d", 100}, 15}, {{"d", 150}, 10}, {{"d", 200}, 12}});
  tune({1});
  EXPECT_TRUE((recorded(1) == Contender{"d", 150}));
}

TEST_F(Tuning, ProgressAndTheReportTellWhatHappened) {
  tune({1});
  script_.microseconds[{"c", 6}] = 10;
  const Workload workload{{job(1), job(2)}, {}};
  Progress progress(workload.jobs, /*simulated=*/false);
  session_.on_start = [&](std::size_t index) { progress.start(index); };
  session_.on_end = [&](std::size_t index, const Outcome& end) { progress.end(index, end); };
  testing::internal::CaptureStderr();
  const Results results = tune({1, 2});
  EXPECT_EQ(
      testing::internal::GetCapturedStderr(),
      "[1/2] 1x256x512 f16->f16 rcr: in the record already\n"
      "[2/2] 2x256x512 f16->f16 rcr: 10.0 us, 3.00x as fast as untuned (4 checked, all right)\n");

  const cli::Rendered report = render(workload, {0, session_.device}, results, /*is_in_use=*/false);
  EXPECT_TRUE(says(report.text, "2x256x512 f16->f16 rcr\n  c, K in 6 parts\nTuned 1 of 2 shapes"));
  EXPECT_TRUE(says(report.text, "set ANDESITE_TUNING_RECORD=" + path_.string()));
  const files::JsonValue json = files::parse_json(report.json, "the report");
  EXPECT_TRUE(json.at("origin").text() == "hardware" && json.at("record").text() == path_);
  EXPECT_EQ(json.at("shapes").items()[1].at("winner").at("seconds").number(), 1e-5);
}

TEST_F(Tuning, OtherSplitsOfTheLeadersCompete) {
  script_.microseconds[{"c", 6}] = 10;
  tune({64});
  EXPECT_TRUE((recorded(64) == Contender{"c", 6}));
  script_.microseconds[{"a", 0, true}] = 5;
  tune({128});
  EXPECT_TRUE((recorded(128) == Contender{"a", 0, true}));
}

TEST_F(Tuning, TheEstimatesChoiceStaysUnlessItIsClearlyBeaten) {
  script_.microseconds[a] = 20.3;
  tune({64});
  script_.microseconds[a] = 20.5;
  tune({128});
  EXPECT_TRUE(recorded(64) == as_estimated && recorded(128) == b);
}

TEST_F(Tuning, NeitherLuckNorAWarmingGpuPicksTheWinner) {
  script_.slowdown = [](const Contender& who, int call) {
    return who == c && call % 7 == 0 ? 0.1 : who == b && call % 7 == 0 ? 50 : 1;
  };
  tune({64});
  double clock = 1;
  script_.slowdown = [&](const Contender&, int) { return clock *= 1.05; };
  tune({128});
  EXPECT_TRUE(recorded(64) == b && recorded(128) == b);
}

TEST_F(Tuning, AWrongResultIsNeverTimedAndFailsTheCommand) {
  script_.wrong = {b};
  const Results results = tune({64});
  EXPECT_EQ(results.error, "row 64: b gives a wrong result: C is off");
  EXPECT_TRUE(!script_.timings.contains(b) && recorded(64) == c);
}

TEST_F(Tuning, AKernelThatIsWrongAnywhereCannotWin) {
  script_.microseconds[{"b", 2}] = 40;
  script_.wrong = {{"b", 2}};
  script_.wrong_elsewhere = {"c"};
  EXPECT_TRUE(tune({64}).error);
  EXPECT_TRUE(recorded(64) == as_estimated);

  script_.wrong_elsewhere = {"a", "c"};
  EXPECT_TRUE(tune({128}).outcomes[0].kind == Kind::failed && recorded(128) == nothing);
}

TEST_F(Tuning, AWinnerServesOnlyTheSmallerSizesThatItDoesNotSlowDown) {
  const auto serves = [&](std::int64_t m) {
    return Record::read(path_).find_nearest(session_.gpu, job(m).shape) != nullptr;
  };
  tune({4096});
  EXPECT_TRUE((script_.set_up == Sizes{4096, 3968, 3584, 3072, 2560, 2064}));
  EXPECT_TRUE(serves(2064) && !serves(2063) && !serves(4097));

  // At 112 rows it ties with the estimate's choice, and at 96 it loses, whatever it does at 80.
  script_.at_m = [](const Contender& who, std::int64_t m) {
    return who != b ? 1 : m == 112 ? 1.5 : m == 96 ? 1.6 : 1;
  };
  tune({128});
  EXPECT_TRUE(serves(112) && !serves(111) && !serves(80));
}

TEST_F(Tuning, AWinnerThatIsWrongWithFewerRowsLosesItsEntryToTheNextBest) {
  tune({128});
  session_.retune = true;
  script_.at_m = [](const Contender& who, std::int64_t m) { return who == b && m == 96 ? 0 : 1; };
  EXPECT_EQ(tune({128}).error, "row 128: b gives a wrong result: C is off, with M = 96");
  EXPECT_TRUE(recorded(128) == c);

  script_.at_m = [](const Contender& who, std::int64_t m) { return who == a && m == 96 ? 0 : 1; };
  EXPECT_EQ(tune({128}).error, "row 128: a gives a wrong result: C is off, with M = 96");
  EXPECT_TRUE(recorded(128) == b);

  script_.at_m = [](const Contender&, std::int64_t m) { return m == 240 ? 0 : 1; };
  EXPECT_TRUE(tune({256}).outcomes[0].kind == Kind::failed && recorded(256) == nothing);
}

TEST_F(Tuning, TheSimulatorsTimesAreNeverKept) {
  session_.device.simulated = true;
  const Results results = tune({64});
  EXPECT_TRUE(results.outcomes[0].winner == b && !results.error && !results.record);
  EXPECT_FALSE(fs::exists(folder_));
  // A rehearsal still finds what would stop the real run.
  write("{");
  EXPECT_THROW(tune({64}), Error);
}

TEST_F(Tuning, EachKindOfGpuHasItsOwnEntries) {
  tune({64});
  script_.microseconds[c] = 1;
  session_.gpu.compute_units = 80;
  tune({64});
  script_.microseconds[a] = 0.5;
  session_.gpu.target = "gfx950";
  tune({64});
  EXPECT_TRUE(recorded(64) == b && recorded(64, {"gfx942", 80}) == c &&
              recorded(64, {"gfx950", 80}) == as_estimated);
}

TEST_F(Tuning, OnlyRetuningTimesAShapeAgain) {
  tune({64});
  script_.microseconds[c] = 1;
  EXPECT_TRUE(tune({64, 63}).outcomes[0].kind == Kind::known);
  EXPECT_TRUE((script_.set_up == Sizes{63, 47}) && recorded(64) == b);
  session_.retune = true;
  tune({64});
  EXPECT_TRUE(recorded(64) == c);
  EXPECT_EQ(text().find(R"("kernel": "b")"), std::string::npos);
}

TEST_F(Tuning, ANamedKernelIsTriedOnceAndDefendsItsTitle) {
  tune({64});
  script_.microseconds[{"gemm.new", 1}] = 10;
  script_.microseconds[{"gemm.newer", 1}] = 15;
  for (const char* kernel : {"gemm.new", "gemm.newer"}) {
    session_.kernels = {kernel};
    EXPECT_TRUE(!tune({64}).error && (script_.set_up == Sizes{64, 48}));
    EXPECT_TRUE(!tune({64}).error && script_.set_up.empty());
    EXPECT_EQ(recorded(64).kernel, "gemm.new");
  }
  // As when the compiler has gone.
  script_.microseconds.erase({"gemm.new", 1});
  tune({64});
  EXPECT_EQ(recorded(64).kernel, "gemm.newer");
  script_.microseconds[{"gemm.new", 1}] = 10;
  session_.kernels = {"gemm.new"};
  tune({64});
  EXPECT_EQ(recorded(64).kernel, "gemm.new");
}

TEST_F(Tuning, ANamedKernelThatNeverRunsIsAnErrorAndIsTriedAgain) {
  session_.kernels = {"gemm.new"};
  EXPECT_TRUE(says(tune({64}).error, "ran for no shape: gemm.new refuses"));
  script_.microseconds[{"gemm.new", 1}] = 10;
  script_.fail_to_compile = {"gemm.new"};
  EXPECT_TRUE(says(tune({64}).error, "ran for no shape: it spills"));
  EXPECT_TRUE(recorded(64) == b);
  script_.fail_to_compile.clear();
  EXPECT_TRUE(!tune({64}).error && recorded(64).kernel == "gemm.new");
}

TEST_F(Tuning, AShapeThatCannotRunStopsNoOtherButAFailingGpuDoes) {
  script_.on_set_up = [](std::int64_t m) {
    if (m == 2) throw Refused("out of memory");
    if (m == 4) throw std::runtime_error("the GPU hangs");
  };
  EXPECT_EQ(tune({1, 2, 3}).error, "row 2: out of memory");
  EXPECT_EQ(tune({4, 5}).error, "row 4: the GPU hangs");
  EXPECT_TRUE(recorded(1) == b && recorded(2) == nothing && recorded(3) == b &&
              recorded(5) == nothing);
}

TEST_F(Tuning, AfterAnySignalTheSameCommandGoesOn) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGKILL}) {
    fs::remove_all(folder_);
    const int status = status_of(in_child([&] {
      static_cast<void>(std::signal(signal, SIG_DFL));
      script_.slowdown = [&](const Contender&, int) {
        if (script_.set_up.back() == 3) static_cast<void>(std::raise(signal));
        return 1;
      };
      return says(tune({1, 2, 3, 4}).error, "interrupted after 2 of 4 shapes");
    }));
    EXPECT_EQ(status, signal == SIGKILL ? SIGKILL : 0);
    EXPECT_TRUE(!tune({1, 2, 3, 4}).error && (script_.set_up == Sizes{3, 4}));
  }
}

TEST_F(Tuning, AnInterruptedRetuningPromisesNoResumption) {
  session_.retune = true;
  script_.on_set_up = [](std::int64_t m) {
    if (m == 2) static_cast<void>(std::raise(SIGTERM));
  };
  EXPECT_TRUE(says(tune({1, 2}).error, "1 of 2 shapes, which are kept; --retune would start"));
}

TEST_F(Tuning, ASecondSignalEndsTheProcessUnlessItIsAnEcho) {
  for (const int pause : {0, 300'000}) {
    const pid_t child = in_child([&] {
      script_.on_set_up = [&](std::int64_t) {
        static_cast<void>(std::raise(SIGTERM));
        if (pause != 0) usleep(pause);
        static_cast<void>(std::raise(SIGTERM));
      };
      return says(tune({1}).error, "interrupted");
    });
    EXPECT_EQ(status_of(child), pause == 0 ? 0 : SIGTERM);
  }
}

TEST_F(Tuning, AnIgnoredSignalStaysIgnored) {
  EXPECT_EQ(0, status_of(in_child([&] {
              static_cast<void>(std::signal(SIGHUP, SIG_IGN));
              script_.on_set_up = [](std::int64_t) { static_cast<void>(std::raise(SIGHUP)); };
              return !tune({1, 2}).error;
            })));
}

// A limit on the size of files stops the writer halfway through, while it holds the lock.
TEST_F(Tuning, AWriterThatDiesOrRunsOutOfSpaceLosesNothingAndBlocksNobody) {
  tune({1, 2});
  const std::string before = text();
  for (const bool dies : {false, true}) {
    const int status = status_of(in_child([&] {
      static_cast<void>(std::signal(SIGXFSZ, dies ? +[](int) { _exit(7); } : SIG_IGN));
      const rlimit limit{before.size() / 2, before.size() / 2};
      setrlimit(RLIMIT_FSIZE, &limit);
      return says(tune({3}).error, "cannot write " + path_.string());
    }));
    EXPECT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) == (dies ? 7 : 0));
    EXPECT_EQ(text(), before);
  }
  EXPECT_TRUE(!tune({3}).error && recorded(1) == b && recorded(3) == b);
  EXPECT_EQ(std::distance(fs::directory_iterator(path_.parent_path()), {}), 2);  // with the lock
}

TEST_F(Tuning, EightWritersLoseNoEntryAndAReaderSeesOnlyWholeRecords) {
  constexpr int writers = 8;
  constexpr int each = 12;
  std::vector<pid_t> children;
  children.reserve(writers);
  for (int writer = 0; writer < writers; ++writer) {
    Sizes sizes{1000};  // which all of them want
    for (int m = 1; m <= each; ++m) sizes.push_back(writer * each + m);
    children.push_back(in_child([&] { return !tune(sizes).error; }));
  }
  for (const pid_t child : children) {
    int status = -1;
    bool has_seen = false;
    while (waitpid(child, &status, WNOHANG) == 0) {
      const bool sees = recorded(1000) == b;
      EXPECT_TRUE(sees || !has_seen);
      has_seen = sees;
      usleep(500);
    }
    EXPECT_EQ(status, 0);
  }
  for (int m = 1; m <= writers * each; ++m) EXPECT_TRUE(recorded(m) == b) << m;
  EXPECT_EQ(std::ranges::count(text(), '\n'), 6 + writers * each + 1);
}

TEST_F(Tuning, WhatThisVersionCannotReadIsKept) {
  const std::string others =
      R"(  "note": "rack 7",
  "entries": [
    {"operation": "pooling", "kernel": "x", "weight": 1.50},
    {"operation": "gemm", "target": 942},
    {"operation": "attention_backward", "problem": {"window": [-1, 0], "mask": null, "scale": 1e-2}},
    {"target": "gfx942", "compute_units": 304, "operation": "gemm", "problem": {"m": 64, )"
      R"("n": 256, "k": 512, "dtype": "f16", "out_dtype": "f16", "layout": "rcr", "sparse": true}})";
  write("{\"format\": \"andesite-tuning\", \"version\": 1,\n" + others + "]}");
  EXPECT_TRUE(says(tune({64}).complaint, "line 5: 'target' is '942', but must be a string"));
  EXPECT_TRUE(says(text(), others + ",\n") && says(text(), R"("kernel": "b")"));
}

TEST_F(Tuning, AFileThatIsNoRecordIsRefusedBeforeAnyWorkAndLeftAlone) {
  for (const char* contents :
       {"M,N,K\n1,2,3\n", R"({"format": "andesite-tuning", "version": 1, "entries": [{)",
        R"({"format": "andesite-tuning", "version": 2, "entries": []})", "{}"}) {
    write(contents);
    EXPECT_THROW(tune({64}), Error);
    EXPECT_TRUE(text() == contents && script_.set_up.empty());
  }
  for (const fs::path& path : {folder_, path_ / "under a file"}) {
    session_.record = path;
    EXPECT_THROW(tune({64}), Error);
  }
}

TEST_F(Tuning, ALinkToTheRecordAndItsOwnerAndPermissionsSurvive) {
  write("");
  const uid_t owner = geteuid() == 0 ? 1234 : geteuid();
  const gid_t group = geteuid() == 0 ? 5678 : getegid();
  // A container may know no other user.
  const bool is_given = chown(path_.c_str(), owner, group) == 0;
  fs::permissions(path_, fs::perms{0640});
  session_.record = folder_ / "link";
  fs::create_symlink("new folder/tuning.json", *session_.record);
  tune({64});
  EXPECT_TRUE(fs::is_symlink(*session_.record) && recorded(64) == b);
  EXPECT_TRUE(fs::status(path_).permissions() == fs::perms{0640});
  struct stat after{};
  ASSERT_EQ(stat(path_.c_str(), &after), 0);
  EXPECT_EQ(after.st_uid, is_given ? owner : geteuid());
  EXPECT_EQ(after.st_gid, is_given ? group : getegid());
}

}  // namespace
}  // namespace andesite::detail::tuning
