#include "andesite/runtime/pack.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <random>

#include "andesite/runtime/code_object.hpp"
#include "andesite/runtime/file.hpp"

namespace andesite::detail::runtime {
namespace {

namespace fs = std::filesystem;

// A manifest as version 1 wrote it. It must always be read as it is here.
constexpr std::string_view sample = R"({
  "build_id": "b1",
  "checksum": "82d84148e3bb90645bcbe0acb95b2772",
  "format_version": 1,
  "kernels": [
    {
      "lds_bytes": 1024,
      "name": "op.one",
      "object": "a.co",
      "scalar_registers": 20,
      "scratch_bytes": 0,
      "spills": 0,
      "symbol": "one",
      "vector_registers": 10
    }
  ],
  "objects": [
    {
      "bytes": 4,
      "checksum": "4145168ab183af894858943a23cfca1e",
      "file": "a.co"
    }
  ],
  "target": "gfx942:xnack+"
}
)";

Manifest manifest_for(std::string_view target) {
  return {.target = parse_target_id(target),
          .build_id = "b1",
          .objects = {{"a.co", 4, checksum_of("code")}},
          .kernels = {{"op.one", "one", "a.co", {10, 20, 1024, 0, 0}}}};
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  return std::string(text).replace(text.find(from), from.size(), to);
}

void expect_error(auto action, ErrorKind kind, std::initializer_list<std::string> phrases) {
  try {
    static_cast<void>(action());
    ADD_FAILURE() << "no error, instead of one about " << *phrases.begin();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), kind) << error.what();
    for (const std::string& phrase : phrases) {
      EXPECT_NE(std::string_view(error.what()).find(phrase), std::string::npos)
          << "'" << phrase << "' is not in: " << error.what();
    }
  }
}

// Every cut and many one-byte changes, the same ones each time.
void for_each_mutation(const std::string& original, auto visit) {
  for (std::size_t size = 0; size + 1 < original.size(); ++size) visit(original.substr(0, size));
  std::mt19937 random(original.size());
  for (int trial = 0; trial < 5000; ++trial) {
    std::string changed = original;
    changed[random() % changed.size()] = static_cast<char>(random());
    visit(changed);
  }
}

TEST(Checksum, IsXxh3With128Bits) {
  EXPECT_EQ(checksum_of(""), "99aa06d3014798d86001c324468d497f");
}

TEST(Manifest, OfVersionOneIsReadAndWrittenAsItWasReleased) {
  EXPECT_EQ(parse_manifest(sample), manifest_for("gfx942:xnack+"));
  EXPECT_EQ(format_manifest(manifest_for("gfx942:xnack+")), sample);
}

TEST(Manifest, SurvivesBeingSavedByAnEditor) {
  std::string saved = "\xef\xbb\xbf";
  for (const char letter : sample) saved += letter == '\n' ? "\r\n\t" : std::string(1, letter);
  EXPECT_EQ(parse_manifest(saved), parse_manifest(sample));
}

TEST(Manifest, IsNeverMisread) {
  const Manifest original = parse_manifest(sample);
  for_each_mutation(std::string(sample), [&](const std::string& text) {
    try {
      ASSERT_EQ(parse_manifest(text), original) << text;
    } catch (const Error& error) {
      ASSERT_TRUE(error.kind() == ErrorKind::damaged_pack ||
                  error.kind() == ErrorKind::incompatible_pack);
    }
  });
}

TEST(Manifest, SaysWhatIsWrongWithIt) {
  const auto expect_damaged = [](const std::string& text, const std::string& phrase) {
    expect_error([&] { return parse_manifest(text); }, ErrorKind::damaged_pack, {phrase});
  };
  expect_damaged("", "is not JSON");
  expect_damaged(replaced(sample, "1024,", "1024"), "line 8");
  expect_damaged("[]", "lacks the whole number \"format_version\"");
  expect_damaged(std::string(200'000, '[') + std::string(200'000, ']'), "format_version");
  expect_damaged(replaced(sample, "1024", "-1"), "lacks the whole number \"lds_bytes\"");
  expect_damaged(replaced(sample, "\"one\"", "1"), "lacks the string \"symbol\"");
  expect_damaged(replaced(sample, "gfx942", "gfx9421"), "gfx9421");
  expect_damaged(replaced(sample, "op.one", "op.two"), "does not match its own checksum");

  Manifest manifest = manifest_for("gfx942");
  manifest.kernels.push_back(manifest.kernels[0]);
  expect_damaged(format_manifest(manifest), "lists op.one twice");
  manifest.kernels[0].object = "b.co";
  expect_damaged(format_manifest(manifest), "b.co, which it does not list");
  manifest.objects[0].file = "../a.co";
  expect_damaged(format_manifest(manifest), "outside the pack");
}

TEST(CodeObject, ThatIsDamagedIsRefusedWithoutACrash) {
  const std::string original =
      read_file(fs::read_symlink("/proc/self/exe").replace_filename("runtime_kernels/gfx942.co"));
  EXPECT_EQ(inspect_code_object(original).kernels.size(), 2U);
  for_each_mutation(original, [&](const std::string& bytes) {
    try {
      static_cast<void>(inspect_code_object(bytes));
      ASSERT_EQ(bytes.size(), original.size());
    } catch (const Error& error) {
      ASSERT_EQ(error.kind(), ErrorKind::invalid_argument);
    }
  });
}

class Packs : public ::testing::Test {
 protected:
  ~Packs() override { fs::remove_all(root); }

  static fs::path make_root() {
    std::string name = ::testing::TempDir() + "andesite packs XXXXXX";
    return mkdtemp(name.data());
  }

  static void write(const fs::path& path, std::string_view text) { std::ofstream(path) << text; }

  fs::path install(std::string_view target) {
    fs::path folder = root / slug(parse_target_id(target));
    fs::create_directories(folder);
    write(folder / "manifest.json", format_manifest(manifest_for(target)));
    write(folder / "a.co", "code");
    return folder;
  }

  std::string chosen_for(std::string_view device) {
    return to_string(find_pack({&root, 1}, device).target);
  }

  std::string load(std::string_view build_id = "b1") {
    const Pack pack(find_pack({&root, 1}, "gfx942:sramecc+:xnack-"), build_id);
    return pack.read_object(*pack.find_kernel("op.one"));
  }

  void expect_unloadable(ErrorKind kind, const std::string& phrase) {
    expect_error([&] { return load(); }, kind,
                 {phrase, root / "gfx942", "andesite-install.py --targets gfx942"});
  }

  fs::path root = make_root();
};

TEST_F(Packs, TheMostSpecificOneWins) {
  for (const char* target : {"gfx9-4-generic", "gfx942", "gfx942:xnack+", "gfx1250"})
    install(target);
  EXPECT_EQ(chosen_for("gfx942:sramecc+:xnack+"), "gfx942:xnack+");
  EXPECT_EQ(chosen_for("gfx942:sramecc+:xnack-"), "gfx942");
  EXPECT_EQ(chosen_for("gfx950:sramecc+:xnack-"), "gfx9-4-generic");
  EXPECT_EQ(chosen_for("gfx1250:xnack-"), "gfx1250");
}

TEST_F(Packs, ComeFromEveryRootAndTheFirstWins) {
  const fs::path first = install("gfx942");
  const std::vector roots{root / "absent", root, root / "second"};
  fs::create_directory(roots[2]);
  fs::copy(first, roots[2] / "gfx942");
  fs::rename(install("sm_90a"), roots[2] / "sm_90a");
  EXPECT_EQ(find_pack(roots, "gfx942").folder, first);
  EXPECT_EQ(find_pack(roots, "sm_90a").folder, roots[2] / "sm_90a");
}

TEST_F(Packs, NoneSaysWhatWasFoundWhereAndWhatToInstall) {
  const auto choose = [&] { return chosen_for("gfx942:sramecc+:xnack-"); };
  expect_error(choose, ErrorKind::no_pack, {"found none", root});
  install("gfx942:xnack+");
  install("gfx1201");
  fs::create_directory(root / "gfx942");
  expect_error(choose, ErrorKind::no_pack,
               {"runs on gfx942:sramecc+:xnack-", root, "only gfx942:xnack+, gfx1201",
                "andesite-install.py --targets gfx942 --prefix DIR)"});
}

TEST_F(Packs, ServeNoGpuThatTheTableLacks) {
  install("gfx942");
  for (const std::string device : {"gfx9421", "sm_80"}) {
    expect_error([&] { return chosen_for(device); }, ErrorKind::no_pack, {device, "does not know"});
  }
}

TEST_F(Packs, AreUnharmedByADamagedNeighbour) {
  install("gfx942");
  write(install("gfx950") / "manifest.json", "{");
  EXPECT_EQ(load(), "code");
}

TEST_F(Packs, ThatAreDamagedAreRefusedAndNotPassedOver) {
  install("gfx9-4-generic");
  const fs::path folder = install("gfx942");
  write(folder / "a.co", "cod");
  expect_unloadable(ErrorKind::damaged_pack, "a.co has 3 bytes instead of 4");
  write(folder / "a.co", "coda");
  expect_unloadable(ErrorKind::damaged_pack, "a.co has the checksum " + checksum_of("coda"));
  fs::remove(folder / "a.co");
  expect_unloadable(ErrorKind::damaged_pack, "a.co: No such file");

  write(folder / "a.co", "code");
  write(folder / "manifest.json", format_manifest(manifest_for("gfx950")));
  expect_unloadable(ErrorKind::damaged_pack, "it holds the kernels of gfx950");
  fs::resize_file(folder / "manifest.json", std::uint64_t{1} << 32);
  expect_unloadable(ErrorKind::damaged_pack, "the limit is 8388608");
  fs::remove(folder / "manifest.json");
  expect_unloadable(ErrorKind::damaged_pack, "manifest.json: No such file");
}

TEST_F(Packs, OfAnotherBuildOrVersionSaySo) {
  const fs::path folder = install("gfx942");
  expect_error([&] { return load("b2"); }, ErrorKind::incompatible_pack,
               {"belongs to build b1, and this library is build b2", folder});
  write(folder / "manifest.json", R"({"format_version": 2, "all else": "is new"})");
  expect_unloadable(ErrorKind::incompatible_pack,
                    "format version 2, and this library reads version 1");
}

}  // namespace
}  // namespace andesite::detail::runtime
