#include "core/assembly.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "core/errors.hpp"

namespace andesite::detail::sim {
namespace {

bool strip_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  text.remove_prefix(found ? prefix.size() : 0);
  return found;
}

bool strip_suffix(std::string_view& text, std::string_view suffix) {
  const bool found = text.ends_with(suffix);
  text.remove_suffix(found ? suffix.size() : 0);
  return found;
}

bool unwrap(std::string_view& text, std::string_view open, std::string_view close) {
  return text.starts_with(open) && text.ends_with(close) && strip_prefix(text, open) &&
         strip_suffix(text, close);
}

/// Splits at the spaces and commas that no bracket encloses.
std::vector<std::string_view> split(std::string_view text) {
  std::vector<std::string_view> tokens;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    const char c = i < text.size() ? text[i] : ' ';
    depth += static_cast<int>(c == '(' || c == '[') - static_cast<int>(c == ')' || c == ']');
    if (depth == 0 && (c == ' ' || c == '\t' || c == ',')) {
      if (i > start) {
        tokens.push_back(text.substr(start, i - start));
      }
      start = i + 1;
    }
  }
  return tokens;
}

template <class T, class... Base>
std::optional<T> parse_whole(std::string_view text, Base... base) {
  T value{};
  const char* const first = std::to_address(text.begin());
  const char* const last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(first, last, value, base...);
  return error == std::errc{} && end == last ? std::optional(value) : std::nullopt;
}

std::optional<u64> parse_integer(std::string_view text) {
  const bool negative = strip_prefix(text, "-");
  const int base = strip_prefix(text, "0x") ? 16 : 10;
  const std::optional<u64> value = parse_whole<u64>(text, base);
  return value && negative ? std::optional(0 - *value) : value;
}

/// Reads the `7` of `v7`, or the `[4:7]` of `v[4:7]`.
bool parse_range(std::string_view text, Operand& operand) {
  const std::size_t colon = unwrap(text, "[", "]") ? text.find(':') : std::string_view::npos;
  const auto first = parse_whole<unsigned>(text.substr(0, colon));
  const auto last =
      colon == std::string_view::npos ? first : parse_whole<unsigned>(text.substr(colon + 1));
  if (!first || !last) {
    return false;
  }
  operand.index = *first;
  operand.count = *last - *first + 1;
  return true;
}

bool parse_register(std::string_view text, Operand& operand) {
  // Never destroyed, because a program may launch from the destructor of one of its statics.
  static const auto& named = *new std::map<std::string_view, unsigned>{
      {"vcc", slot::vcc},
      {"vcc_lo", slot::vcc},
      {"vcc_hi", slot::vcc + 1},
      {"exec", slot::exec},
      {"exec_lo", slot::exec},
      {"exec_hi", slot::exec + 1},
      {"m0", slot::m0},
      {"null", slot::zero},
      {"src_scc", slot::scc},
      {"flat_scratch", slot::flat_scratch},
      {"flat_scratch_lo", slot::flat_scratch},
      {"flat_scratch_hi", slot::flat_scratch + 1},
      {"src_shared_base", slot::shared_base},
      {"src_private_base", slot::private_base},
      {"src_flat_scratch_base_lo", slot::private_base},
      {"src_flat_scratch_base_hi", slot::private_base + 1},
  };
  operand.kind = Operand::Kind::scalar;
  if (const auto found = named.find(text); found != named.end()) {
    operand.index = found->second;
    return true;
  }
  if (strip_prefix(text, "ttmp")) {
    const bool valid = parse_range(text, operand);
    operand.index += slot::ttmp;
    return valid;
  }
  if (strip_prefix(text, "s")) {
    return parse_range(text, operand);
  }
  operand.kind = text.starts_with('a') ? Operand::Kind::accumulator : Operand::Kind::vector;
  if (strip_suffix(text, ".l")) operand.half = Operand::Half::low;
  if (strip_suffix(text, ".h")) operand.half = Operand::Half::high;
  return (strip_prefix(text, "v") || strip_prefix(text, "a")) && parse_range(text, operand);
}

bool parse_constant(std::string_view text, Operand& operand) {
  const bool wide = unwrap(text, "lit64(", ")");
  const bool literal = unwrap(text, "lit(", ")") || text.starts_with("0x");
  if (const auto integer = parse_integer(text)) {
    operand.kind = Operand::Kind::integer;
    operand.integer = *integer;
    if (literal) {
      operand.literal_bits = wide || high_word(*integer) != 0 ? 64 : 32;
    }
    return true;
  }
  const auto real = parse_whole<double>(text);
  operand.kind = Operand::Kind::real;
  operand.real = real.value_or(0);
  return real.has_value();
}

std::optional<Operand> parse_operand(std::string_view text) {
  Operand operand;
  if (text == "off") {
    return operand;
  }
  // The minus of a number belongs to the number, which is why LLVM writes neg(1.0).
  const bool is_number = text.find_first_of("0123456789") == 1;
  operand.negate = unwrap(text, "neg(", ")") || (!is_number && strip_prefix(text, "-"));
  operand.absolute = unwrap(text, "|", "|");
  operand.sign_extend = unwrap(text, "sext(", ")");
  if (parse_register(text, operand) || parse_constant(text, operand)) {
    return operand;
  }
  return std::nullopt;
}

}  // namespace

void unsupported(std::string_view what) {
  throw Trap(fmt::format("unknown instruction: the simulator does not implement {}", what));
}

Assembly::Assembly(std::string_view text, std::span<const u8> encoding, Location location,
                   DecodeContext& context)
    : encoding_(encoding), location_(location), next_mode_(location.mode), context_(&context) {
  const std::vector<std::string_view> tokens = split(text);
  std::string_view name = tokens.empty() ? "" : tokens.front();
  for (const std::string_view suffix : {"_dpp", "_sdwa", "_e32", "_e64"}) {
    strip_suffix(name, suffix);
  }
  mnemonic_ = name;
  for (std::size_t i = 1; i < tokens.size(); ++i) {
    add_token(tokens[i]);
  }
  written_.insert(modifiers_.begin(), modifiers_.end());
}

void Assembly::add_token(std::string_view token) {
  if (std::optional<Operand> operand = parse_operand(token)) {
    // LLVM may print only the upper half of an f64, so take a 64-bit literal from the encoding.
    if (token.find("lit64(") != std::string_view::npos) {
      std::memcpy(&operand->integer, encoding_.last(sizeof(u64)).data(), sizeof(u64));
    }
    operands_.push_back(*operand);
    return;
  }
  const std::size_t end = std::min(token.find_first_of(":("), token.size());
  modifiers_.emplace_back(token.substr(0, end), token.substr(std::min(end + 1, token.size())));
}

u16 Assembly::immediate16() const { return static_cast<u16>(encoding_[0] | encoding_[1] << 8); }

const Operand& Assembly::operand(unsigned position) const {
  if (position >= operands_.size()) {
    unsupported("these operands");
  }
  return operands_[position];
}

unsigned Assembly::row(unsigned position, Bank bank, unsigned count) const {
  const Operand& tuple = operand(position);
  if (!tuple.is_vector() || tuple.count != count) {
    unsupported("these operands");
  }
  const RegisterFile& file = context_->registers;
  const bool accumulator = tuple.kind == Operand::Kind::accumulator;
  const unsigned upper = location_.mode.banks >> (2 * static_cast<unsigned>(bank)) & 3U;
  const unsigned first = tuple.index + (256 * upper);
  const unsigned available = accumulator ? file.rows - file.vector_rows : file.vector_rows;
  if (first + count > available) {
    throw Trap(fmt::format("register {}{} is beyond the {} that the kernel descriptor allocates",
                           accumulator ? 'a' : 'v', first + count - 1, available));
  }
  return bound_rows_[position] = accumulator ? file.vector_rows + first : first;
}

std::optional<unsigned> Assembly::bound_row(unsigned position) const {
  const auto found = bound_rows_.find(position);
  return found == bound_rows_.end() ? std::nullopt : std::optional(found->second);
}

unsigned Assembly::scalar(unsigned position) const {
  const Operand& tuple = operand(position);
  if (tuple.kind != Operand::Kind::scalar || tuple.index + tuple.count > slot::count) {
    unsupported("these operands");
  }
  return tuple.index;
}

unsigned Assembly::scalar_destination(unsigned position) const {
  const unsigned first = scalar(position);
  return first >= slot::shared_base ? slot::discard : first;
}

const Row* Assembly::constant_rows(u64 value) const {
  const auto [entry, added] = context_->constants.try_emplace(value);
  if (added) {
    entry->second[0].fill(low_word(value));
    entry->second[1].fill(high_word(value));
  }
  return entry->second.data();
}

std::optional<std::string> Assembly::take(std::string_view name) {
  const auto found = std::ranges::find(modifiers_, name, &decltype(modifiers_)::value_type::first);
  if (found == modifiers_.end()) {
    return std::nullopt;
  }
  std::string value = std::move(found->second);
  modifiers_.erase(found);
  return value;
}

std::optional<i64> Assembly::number(std::string_view name) {
  const std::optional<std::string> text = take(name);
  if (!text) {
    return std::nullopt;
  }
  const std::optional<u64> value = parse_integer(*text);
  if (!value) {
    unsupported(fmt::format("the modifier {}:{}", name, *text));
  }
  return static_cast<i64>(*value);
}

std::vector<unsigned> Assembly::list(std::string_view name) {
  std::vector<unsigned> entries;
  for (const char c : take(name).value_or("")) {
    if (c >= '0' && c <= '9') {
      entries.push_back(static_cast<unsigned>(c - '0'));
    }
  }
  return entries;
}

unsigned Assembly::mask(std::string_view name, unsigned if_absent) {
  const std::vector<unsigned> entries = list(name);
  unsigned bits = 0;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    bits |= entries[i] << i;
  }
  return entries.empty() ? if_absent : bits;
}

std::optional<std::string> Assembly::written(std::string_view name) const {
  const auto found = written_.find(name);
  return found == written_.end() ? std::nullopt : std::optional(found->second);
}

bool Assembly::returns_old_value() const {
  return written("glc") || written("sc0") || written("th").value_or("").ends_with("RETURN");
}

void Assembly::ignore_cache_policy() {
  for (const auto* name : {"glc", "slc", "dlc", "scc", "sc0", "sc1", "nt", "nv", "th", "scope"}) {
    take(name);
  }
}

void Assembly::require_all_consumed() const {
  if (!modifiers_.empty()) {
    unsupported(fmt::format("'{}' on {}", modifiers_.front().first, mnemonic_));
  }
}

}  // namespace andesite::detail::sim
