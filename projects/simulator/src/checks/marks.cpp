#include "checks/marks.hpp"

#include <algorithm>

namespace andesite::detail::sim::checks {
namespace {

bool has_any(std::string_view name, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return name.find(part) != name.npos; });
}

bool is_scalar(const RegisterRange& range) { return range.first < RegisterRange::first_vector; }

/// Such as "and" or "or_not1", for a bitwise operation on whole masks. Empty for any other.
std::string_view logic_of(std::string_view name, unsigned lanes) {
  if (!name.starts_with("s_") || !name.ends_with(lanes == 64 ? "_b64" : "_b32")) return {};
  name = name.substr(2, std::min(name.find("_saveexec"), name.size() - 4) - 2);
  constexpr std::array<std::string_view, 12> operations = {"mov",   "not",  "and",      "or",
                                                           "xor",   "nand", "nor",      "xnor",
                                                           "andn2", "orn2", "and_not1", "or_not1"};
  return std::ranges::count(operations, name) != 0 ? name : "";
}

/// How many of an instruction's first operands it writes.
unsigned destinations_of(const Traits& traits, const Isa& isa) {
  const std::string& name = traits.mnemonic;
  if (name.starts_with("v_cmpx")) return isa.generation == Generation::gfx9 ? 1 : 0;
  if (name.starts_with("v_"))
    return has_any(name, {"_co_", "_div_scale", "_mad_u64", "_mad_i64"}) ? 2 : 1;
  if (traits.unit == Unit::scalar_alu) return has_any(name, {"s_cmp", "s_bitcmp", "s_set"}) ? 0 : 1;
  return has_any(name, {"s_swap", "s_call"}) ? 1 : 0;
}

}  // namespace

void Mark::merge(const Mark& from, u64 more_padding, u64 more_wrong) {
  if ((more_padding | more_wrong) == 0) return;
  if ((padding | wrong) == 0) {
    origins = from.origins;
  } else {
    for_each_lane((more_wrong | more_padding) & ~wrong,
                  [&](unsigned lane) { origins[lane] = from.origins[lane]; });
  }
  padding |= more_padding;
  wrong |= more_wrong;
}

std::optional<unsigned> MaskMarks::carries_of(const Traits& traits) {
  const bool carries = traits.mnemonic.starts_with("v_") &&
                       has_any(traits.mnemonic, {"_addc_", "_subb", "_co_ci_"}) &&
                       is_scalar(traits.operands.back());
  return carries ? std::optional(traits.operands.back().first / 2) : std::nullopt;
}

bool MaskMarks::only_compares(const Traits& traits) {
  return traits.mnemonic.starts_with("v_cmp_") && is_scalar(traits.operands.front());
}

Mark MaskMarks::of(const RegisterRange& range) const {
  Mark result;
  for (const auto& [first, mark] : masks_) {
    if (range.overlaps({first, width_})) result.merge(mark, 0, mark.wrong);
  }
  return result;
}

Mark MaskMarks::read(const Wave& wave, unsigned first) const {
  Mark mark = of({2 * first, width_});
  mark.wrong &= wave.exec();
  return mark;
}

void MaskMarks::write(const RegisterRange& range, const Mark& mark) {
  std::erase_if(masks_, [&](const auto& each) { return range.overlaps({each.first, width_}); });
  if (mark.wrong == 0) return;
  width_ = range.count;
  masks_[range.first] = mark;
}

// A bit of one source is dropped where the other's is unmarked and decides the result alone.
Mark MaskMarks::combine(const Wave& wave, std::string_view operation,
                        std::span<const RegisterRange> sources) const {
  const bool is_and = has_any(operation, {"and"});
  const bool can_drop = sources.size() == 2 && (is_and || !operation.starts_with("x"));
  Mark result;
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const Mark mark = of(sources[index]);
    u64 passes = ~u64{0};
    if (can_drop) {
      const RegisterRange& other = sources[1 - index];
      const bool is_negated = index == 0 && has_any(operation, {"n2", "_not1"});
      const u64 bits = wave.read_mask(other.first / 2);
      passes = (is_and != is_negated ? bits : ~bits) | of(other).wrong;
    }
    result.merge(mark, 0, mark.wrong & passes);
  }
  return result;
}

Mark MaskMarks::step_logic(const Wave& wave, const Traits& traits, std::string_view operation) {
  const RegisterRange to = traits.operands.front();
  const RegisterRange exec{2 * slot::exec, to.count};
  const bool saves_exec = has_any(traits.mnemonic, {"_saveexec"});
  std::vector<RegisterRange> sources(traits.operands.begin() + 1, traits.operands.end());
  if (saves_exec) sources.push_back(exec);
  const Mark result = combine(wave, operation, sources);
  const bool has_effect = saves_exec || to.overlaps(exec);
  write(to, has_effect ? Mark{} : result);
  if (operation != "mov") condition_ = has_effect ? Mark{} : result;
  return has_effect ? result : Mark{};
}

Mark MaskMarks::step(const Wave& wave, const Traits& traits, const Isa& isa) {
  const std::string& name = traits.mnemonic;
  const std::string_view operation = logic_of(name, wave.lanes);
  if (!operation.empty() && !traits.operands.empty()) return step_logic(wave, traits, operation);

  Mark used;
  if (name.starts_with("s_cbranch_vcc")) used = of({2 * slot::vcc, width_});
  if (name.starts_with("s_") &&
      has_any(name, {"_scc", "s_cselect", "s_cmov", "s_addc", "s_subb", "_co_ci_"})) {
    used = condition_;
  }
  if (traits.unit == Unit::scalar_alu && !has_any(name, {"s_mov", "s_mul_"})) condition_.wrong = 0;

  const std::span<const RegisterRange> operands = traits.operands;
  // A `null` for the carries out is no operand, and the carries in must not be taken for it.
  const std::size_t most = operands.size() - (carries_of(traits) ? 1 : 0);
  const std::size_t written = std::min<std::size_t>(destinations_of(traits, isa), most);
  const auto is_passed_on = [&](const RegisterRange& range) {
    return carries_of(traits) == range.first / 2 ||
           std::ranges::count(traits.flows, range.first / 2, &Flow::selector) != 0;
  };
  for (const RegisterRange& range : operands.subspan(written)) {
    const Mark mark = of(range);
    if (mark.wrong != 0 && !is_passed_on(range)) used = mark;
  }
  for (const RegisterRange& range : operands.first(written)) write(range, {});
  write(traits.result, {});
  return used;
}

}  // namespace andesite::detail::sim::checks
