// What a code object's symbol table and line tables say. Addresses are those of the file.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/basics.hpp"

namespace andesite::detail::sim {

class DebugInfo {
 public:
  /// Running needs none of this, so what is missing or damaged is left out.
  explicit DebugInfo(std::span<const u8> file);

  /// The names of the `__asan_report_*` functions, by address. Only instrumented code has any.
  [[nodiscard]] const std::map<u64, std::string>& asan_reports() const { return asan_reports_; }

  /// "FILE:LINE:COLUMN in FUNCTION" for an instruction, then for each call that was inlined on the
  /// way to it.
  [[nodiscard]] std::vector<std::string> source_of(u64 address) const;

 private:
  std::map<u64, std::string> asan_reports_;
  std::string file_;  ///< Empty unless it has line tables.
};

}  // namespace andesite::detail::sim
