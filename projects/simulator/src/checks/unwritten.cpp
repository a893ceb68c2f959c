#include "checks/unwritten.hpp"

#include <algorithm>
#include <utility>

#include "checks/findings.hpp"

namespace andesite::detail::sim::checks {
namespace {

/// Those of `lanes` that still hold what LDS starts with. A permute may have dropped it.
u64 poisoned(const Wave& wave, unsigned half, u64 lanes) {
  const Row& row = wave.vgpr[(half - RegisterRange::first_vector) / 2];
  u64 found = 0;
  for_each_lane(lanes, [&](unsigned lane) { found |= u64{row[lane] == poison} << lane; });
  return found;
}

/// Whether its operands are an address in LDS and then data.
bool is_lds_store(std::string_view name) {
  return (name.starts_with("ds_write") || name.starts_with("ds_store")) &&
         name.find("addtid") == name.npos && name.find("_rtn") == name.npos;
}

}  // namespace

void Unwritten::add(const Wave& wave, RegisterRange range, u64 padding, u64 wrong,
                    const LaneAddresses& addresses, unsigned offset) {
  Mark loaded;
  for_each_lane(padding | wrong, [&](unsigned lane) {
    loaded.origins[lane] = {wave.pc->number, low_word(addresses[lane]) + offset};
  });
  for (unsigned half = range.first; half < range.first + range.count; ++half) {
    marks_[half].merge(loaded, padding, wrong);
  }
}

Mark Unwritten::gather(const Wave& wave, const Flow& flow, unsigned offset) const {
  Mark result;
  for (std::size_t index = 0; index < flow.from.size(); ++index) {
    RegisterRange from = flow.from[index];
    if (!flow.computes && from.count == flow.to.count) from = {from.first + offset, 1};
    u64 lanes = wave.exec();
    if (flow.selector) lanes &= wave.read_mask(*flow.selector) ^ (index == 0 ? ~u64{0} : 0);
    const auto end = marks_.lower_bound(from.first + from.count);
    for (auto found = marks_.lower_bound(from.first); found != end; ++found) {
      const auto& [half, mark] = *found;
      const u64 padding = mark.padding & lanes;
      const u64 spoilt = flow.computes ? poisoned(wave, half, padding) : 0;
      result.merge(mark, flow.computes ? 0 : padding, (mark.wrong & lanes) | spoilt);
    }
  }
  return result;
}

// Where a shuffle takes an unwritten word shows afterwards, by its poison. What has been computed
// from one has no such sign, so it must stay in its lane.
void Unwritten::start_shuffle(const Wave& wave, const Flow& flow) {
  for (const RegisterRange& from : flow.from) {
    const auto found = marks_.lower_bound(from.first);
    if (found == marks_.lower_bound(from.first + from.count)) continue;
    Mark mark = found->second;
    const u64 intact = poisoned(wave, found->first, mark.padding | mark.wrong);
    const u64 wrong = mark.wrong & intact;
    mark.wrong &= wave.exec() & ~intact;
    if (mark.wrong != 0) refuse(wave, mark);
    if (intact == 0) continue;
    shuffled_ = {flow.to, wave.exec(), wrong != 0,
                 mark.origins[std::countr_zero(wrong != 0 ? wrong : intact)]};
  }
}

void Unwritten::finish_shuffle(const Wave& wave) {
  const auto [to, lanes, is_wrong, origin] = *std::exchange(shuffled_, std::nullopt);
  Mark source;
  source.origins.fill(origin);
  for (unsigned half = to.first; half < to.first + to.count; ++half) {
    const u64 hit = poisoned(wave, half, lanes);
    if (hit != 0) marks_[half].merge(source, is_wrong ? 0 : hit, is_wrong ? hit : 0);
  }
}

// Sorts and transposes move whole tiles through LDS, however little of the last one is filled.
void Unwritten::store_in_lds(const Wave& wave, const Flow& flow) {
  const auto mark_of = [&](RegisterRange range) {
    return gather(wave, {.to = {}, .from = {range}, .selector = {}}, 0);
  };
  refuse(wave, mark_of(flow.from.front()));
  for (const RegisterRange& data : std::span(flow.from).subspan(1)) {
    for (unsigned half = 0; half < data.count; half += 2) {
      stored_.push_back(mark_of({data.first + half, std::min(data.count, 2U)}).wrong);
    }
  }
}

void Unwritten::follow(const Wave& wave, const Traits& traits) {
  if (shuffled_) finish_shuffle(wave);
  const auto is_marked = [&](const RegisterRange& range) {
    return marks_.lower_bound(range.first) != marks_.lower_bound(range.first + range.count);
  };
  // Both operations of a dual instruction read before either writes.
  std::vector<std::pair<unsigned, Mark>> results;
  Mark compared;
  for (const Flow& flow : traits.flows) {
    if (!masks_.empty()) {
      const std::optional<unsigned> mask =
          flow.selector ? flow.selector : MaskMarks::carries_of(traits);
      const Mark chosen = mask ? masks_.read(wave, *mask) : Mark{};
      if (flow.leaves_lane) refuse(wave, chosen);
      for (unsigned offset = 0; chosen.wrong != 0 && offset < flow.to.count; ++offset) {
        results.emplace_back(flow.to.first + offset, chosen);
      }
    }
    if (std::ranges::none_of(flow.from, is_marked)) continue;
    if (MaskMarks::only_compares(traits)) {
      compared = gather(wave, flow, 0);
      continue;
    }
    if (is_lds_store(traits.mnemonic)) return store_in_lds(wave, flow);
    if (flow.shuffles) {
      start_shuffle(wave, flow);
      continue;
    }
    Mark mark;
    for (unsigned offset = 0; offset < std::max(flow.to.count, 1U); ++offset) {
      if (offset == 0 || !flow.computes) mark = gather(wave, flow, offset);
      if (flow.leaves_lane && mark.wrong != 0) refuse(wave, mark);
      if (!flow.leaves_lane && (mark.padding | mark.wrong) != 0) {
        results.emplace_back(flow.to.first + offset, mark);
      }
    }
  }
  if (!masks_.empty()) refuse(wave, masks_.step(wave, traits, program_->isa()));
  if (compared.wrong != 0) masks_.write(traits.operands.front(), compared);
  for (const Flow& flow : traits.flows) clear(flow.to, wave.exec());
  for (const auto& [half, mark] : results) marks_[half].merge(mark, mark.padding, mark.wrong);
}

void Unwritten::clear(RegisterRange range, u64 lanes) {
  auto found = marks_.lower_bound(range.first);
  while (found != marks_.end() && found->first < range.first + range.count) {
    Mark& mark = found->second;
    mark.padding &= ~lanes;
    mark.wrong &= ~lanes;
    found = (mark.padding | mark.wrong) == 0 ? marks_.erase(found) : std::next(found);
  }
}

void Unwritten::refuse(const Wave& wave, const Mark& mark) const {
  for_each_lane(mark.wrong, [&](unsigned lane) {
    const auto [number, address] = mark.origins[lane];
    const Instruction& load = program_->numbered(number);
    if (excuses_->cover(Finding::unwritten_lds, *wave.pc, load)) return;
    throw Trap("unwritten LDS: an operand comes from a load of what nothing had written", lane,
               address, earlier("the load", load, *program_));
  });
}

}  // namespace andesite::detail::sim::checks
