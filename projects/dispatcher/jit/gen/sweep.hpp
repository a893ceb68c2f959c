// The kernels that one argument of `andesite gen` asks for.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "andesite/files/json.hpp"
#include "andesite/jit/operations.hpp"

namespace andesite::detail::gen {

inline constexpr std::uint64_t max_file_bytes = std::uint64_t{4} << 20;
inline constexpr std::size_t max_combinations = 100'000;  // of one file

struct Wish {
  std::string place;                       // "FILE, line N"; empty for the command line
  std::string asked;                       // in the terms of its file
  std::string kernel;                      // the canonical name, unless it is refused already
  std::optional<jit::BrokenRule> refusal;  // of what cannot even be written as a spec
};

struct Sweep {
  std::vector<Wish> wishes;
  std::vector<std::string> notes;  // on what had no meaning here, or another

  void note(std::string text);  // once

  // Calls `visit` with an index into each list, for every combination; the last varies fastest.
  // Refuses `origin` at once if the sweep would pass its limit.
  void for_each_combination(std::span<const std::size_t> lengths, const files::JsonValue& origin,
                            const std::function<void(std::span<const std::size_t>)>& visit);
};

// Takes a kernel's name or a file of either format. Throws Error(invalid_argument).
[[nodiscard]] Sweep read_sweep(const std::string& argument, const Processor& processor);

// A list's items, or else the value alone. Refuses an empty list.
[[nodiscard]] std::span<const files::JsonValue> one_or_more(const files::JsonValue& value);

// As in a kernel's name: in lower case, without quotes or spaces around it.
[[nodiscard]] std::string word_of(const files::JsonValue& value);

[[nodiscard]] Sweep read_own_format(const files::JsonValue& root);
[[nodiscard]] Sweep read_ck_format(const files::JsonValue& root, const Processor& processor);

}  // namespace andesite::detail::gen
