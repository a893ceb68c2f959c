#include "checks/excuses.hpp"

#include <algorithm>
#include <cstdio>
#include <set>

namespace andesite::detail::sim::checks {
namespace {

/// Once in a process for each, so that a log shows which of them are still needed.
void mention(const KnownRace& race) {
  static std::mutex mutex;
  static auto& mentioned = *new std::set<std::string>;  // launches can run while statics die
  const std::string line = "andesite-sim: went past a known race: " +
                           std::string(finding_names.at(static_cast<unsigned>(race.finding))) +
                           ": " + race.place + '\n';
  const std::scoped_lock lock(mutex);
  if (mentioned.insert(line).second) static_cast<void>(std::fputs(line.c_str(), stderr));
}

}  // namespace

bool Excuses::cover(Finding finding, const Instruction& instruction) {
  const std::scoped_lock lock(mutex_);
  const auto [answer, is_new] = answers_.try_emplace({finding, instruction.number}, false);
  if (!is_new) return answer->second;
  const KnownRace* const race = find(finding, instruction);
  if (race != nullptr) mention(*race);
  return answer->second = race != nullptr;
}

const KnownRace* Excuses::find(Finding finding, const Instruction& instruction) const {
  std::vector<std::string> places = program_->source_of(instruction.address);
  places.push_back(program_->kernel().name);
  const auto found = std::ranges::find_if(known_, [&](const KnownRace& race) {
    return race.finding == finding && std::ranges::any_of(places, [&](const std::string& place) {
             return place.find(race.place) != std::string::npos;
           });
  });
  return found == known_.end() ? nullptr : &*found;
}

}  // namespace andesite::detail::sim::checks
