// Holds the table "Not modelled" of docs/instructions.md to the simulator, in both directions.
#include <fnmatch.h>
#include <gtest/gtest.h>

#include <fstream>
#include <set>

#include "core/errors.hpp"
#include "core/program.hpp"
#include "machine_code.hpp"
#include "semantics/table.hpp"

namespace andesite::detail::sim {
namespace {

/// The words in backquotes, in the last column of the table.
std::vector<std::string> documented_patterns() {
  const char* const path = std::getenv("ANDESITE_TEST_PAGE");
  std::ifstream page(path == nullptr ? "" : path);
  std::string line;
  while (std::getline(page, line) && line != "## Not modelled") continue;
  std::vector<std::string> patterns;
  while (std::getline(page, line) && !line.starts_with('#')) {
    if (!line.starts_with('|')) continue;
    std::size_t end = line.rfind('|', line.size() - 2);
    for (std::size_t start = 0; (start = line.find('`', end + 1)) != std::string::npos;) {
      end = line.find('`', start + 1);
      patterns.push_back(line.substr(start + 1, end - start - 1));
    }
  }
  return patterns;
}

struct Census {
  /// Every mnemonic, with `_dpp` or `_sdwa` for those encodings, and why it is absent on some
  /// processor if it is.
  std::map<std::string, std::string> mnemonics;

  void add(const Processor& processor) {
    DecodeContext context{
        isa_of(processor), {static_cast<unsigned>(processor.wave_size), 256, 512}, {}};
    for (const auto& [text, bytes] : all_instructions(processor)) {
      // LLVM comments on operands that no assembler would accept.
      if (text.find("/*") != std::string::npos) continue;
      const std::string name = Assembly(text, bytes, {}, context).mnemonic();
      const auto has = [&](const char* part) { return text.find(part) != std::string::npos; };
      std::string& absence = mnemonics[name + (has("_dpp") ? "_dpp" : has("_sdwa") ? "_sdwa" : "")];
      try {
        bind_line(text, bytes, {}, context);
      } catch (const Trap& refusal) {
        // Other instructions may refuse the operand zero, as a hardware register or a message.
        const std::string cause = refusal.what();
        if (name.starts_with("v_") || cause.ends_with("implement " + name)) {
          absence = concat({processor.name, ": ", text, ": ", cause});
        }
      }
    }
  }
};

TEST(Census, FindsAbsentExactlyWhatThePageLists) {
  Census census;
  // Between them, these have every instruction of every target.
  for (const char* name : {"gfx900", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1012", "gfx1030",
                           "gfx1151", "gfx1201", "gfx1250"}) {
    census.add(*find_processor(name));
  }
  ASSERT_GT(census.mnemonics.size(), 2000U);

  const std::vector<std::string> patterns = documented_patterns();
  std::set<std::string> unused(patterns.begin(), patterns.end());
  for (const auto& [name, absence] : census.mnemonics) {
    bool is_listed = false;
    for (const std::string& pattern : patterns) {
      if (fnmatch(pattern.c_str(), name.c_str(), 0) != 0) continue;
      is_listed = true;
      unused.erase(pattern);
      EXPECT_NE(absence, "") << "The page lists " << pattern << ", but there is " << name;
    }
    EXPECT_TRUE(is_listed || absence.empty()) << "The page omits " << name << ", on " << absence;
  }
  EXPECT_EQ(unused, std::set<std::string>{}) << "These match no instruction";
}

}  // namespace
}  // namespace andesite::detail::sim
