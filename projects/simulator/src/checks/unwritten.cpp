#include "checks/unwritten.hpp"

#include <algorithm>
#include <utility>

#include "checks/findings.hpp"

namespace andesite::detail::sim::checks {
namespace {

void merge(Unwritten::Mark& into, const Unwritten::Mark& from, u64 padding, u64 wrong) {
  if ((padding | wrong) == 0) return;
  if ((into.padding | into.wrong) == 0) {
    into.origins = from.origins;
  } else {
    for_each_lane((wrong | padding) & ~into.wrong,
                  [&](unsigned lane) { into.origins[lane] = from.origins[lane]; });
  }
  into.padding |= padding;
  into.wrong |= wrong;
}

/// Those of `lanes` that still hold what LDS starts with. A permute may have dropped it.
u64 poisoned(const Wave& wave, unsigned half, u64 lanes) {
  const Row& row = wave.vgpr[(half - RegisterRange::first_vector) / 2];
  u64 found = 0;
  for_each_lane(lanes, [&](unsigned lane) { found |= u64{row[lane] == poison} << lane; });
  return found;
}

}  // namespace

void Unwritten::add(const Wave& wave, RegisterRange range, u64 padding, u64 wrong,
                    const LaneAddresses& addresses, unsigned offset) {
  Mark loaded;
  for_each_lane(padding | wrong, [&](unsigned lane) {
    loaded.origins[lane] = {wave.pc->number, low_word(addresses[lane]) + offset};
  });
  for (unsigned half = range.first; half < range.first + range.count; ++half) {
    merge(marks_[half], loaded, padding, wrong);
  }
}

Unwritten::Mark Unwritten::gather(const Wave& wave, const Flow& flow, unsigned offset) const {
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
      merge(result, mark, flow.computes ? 0 : padding, (mark.wrong & lanes) | spoilt);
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
    if (hit != 0) merge(marks_[half], source, is_wrong ? 0 : hit, is_wrong ? hit : 0);
  }
}

void Unwritten::follow(const Wave& wave, const Traits& traits) {
  if (shuffled_) finish_shuffle(wave);
  const auto is_marked = [&](const RegisterRange& range) {
    return marks_.lower_bound(range.first) != marks_.lower_bound(range.first + range.count);
  };
  // Both operations of a dual instruction read before either writes.
  std::vector<std::pair<unsigned, Mark>> results;
  for (const Flow& flow : traits.flows) {
    if (std::ranges::none_of(flow.from, is_marked)) continue;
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
  for (const Flow& flow : traits.flows) clear(flow.to, wave.exec());
  for (const auto& [half, mark] : results) merge(marks_[half], mark, mark.padding, mark.wrong);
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
