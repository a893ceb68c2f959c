#include "contest.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "interruption.hpp"

namespace andesite::detail::tuning {
namespace {

constexpr std::size_t leaders = 4;
constexpr std::array parts_to_try{1, 2, 3, 4, 6, 8, 12, 16, 24, 32};
constexpr double hopeless = 2;             // times the best so far
constexpr double seconds_of_finals = 0.1;  // for each finalist
// A smaller gain may be noise, and would make two runs disagree.
constexpr double least_gain = 1.02;

class Referee {
 public:
  Referee(Bench& bench, Faults barred, const Effort& effort)
      : bench_(bench), barred_(std::move(barred)), effort_(effort) {}

  Contest run(const std::vector<Contender>& guests) && {
    const std::vector<Contender> ranking = bench_.ranking();
    bench_.set_up();
    for (const Contender& contender : ranking) enter(contender);
    for (const Contender& contender : guests) enter(contender);
    enter_other_splits();

    std::optional<std::size_t> winner;
    while (!winner && !fastest().empty()) {
      const std::size_t best = run_finals();
      Standing& standing = standings_[best];
      try {
        standing.fault = bench_.check_thoroughly(standing.contender);
      } catch (const Refused& refused) {
        standing.refusal = refused.what();
      }
      if (may_win(best)) winner = best;
    }
    return {std::move(standings_), winner};
  }

  Contest rematch(const Contender& champion) && {
    const Contender untuned = bench_.ranking().front();
    const Contender resolved = bench_.resolve(champion);
    if (resolved == untuned) return {{{untuned}}, 0};
    bench_.set_up();
    enter(untuned);
    enter(resolved);
    if (!may_win(0) || !may_win(1)) return {std::move(standings_), std::nullopt};
    run_finals();
    const bool holds = *standings_[1].seconds <= least_gain * *standings_[0].seconds;
    return {std::move(standings_), holds ? 1 : 0};
  }

 private:
  // Nothing is timed before its result is known to be right.
  void enter(const Contender& contender) {
    if (std::ranges::count(standings_, contender, &Standing::contender) != 0) return;
    stop_if_interrupted();
    Standing& standing = standings_.emplace_back(Standing{contender});
    try {
      const auto barred = barred_.find(contender.kernel);
      standing.fault = barred != barred_.end() ? barred->second : bench_.check(contender);
    } catch (const Refused& refused) {
      standing.refusal = refused.what();
    }
    if (standing.fault || standing.refusal) return;

    double least = time(contender);
    // One launch may have been held up by chance, but hardly two.
    for (int run = 1; run < effort_.heat && (run == 1 || least < hopeless * best_so_far_); ++run) {
      least = std::min(least, time(contender));
    }
    standing.seconds = least;
    best_so_far_ = std::min(best_so_far_, least);
  }

  void enter_other_splits() {
    std::vector<Contender> wishes;
    for (const std::size_t index : fastest()) {
      const auto& [kernel, estimated, streams] = standings_[index].contender;
      for (const int parts : parts_to_try) wishes.push_back({kernel, parts});
      // A weight's gradient has few tiles and long sums, and may want hundreds of parts.
      for (const int parts : {estimated / 2, estimated * 3 / 4, estimated * 3 / 2, estimated * 2}) {
        if (parts > parts_to_try.back()) wishes.push_back({kernel, parts});
      }
      wishes.push_back({.kernel = kernel, .stream_k = true});
    }
    for (const Contender& wish : wishes) {
      if (const std::optional<Contender> contender = try_to_resolve(wish)) enter(*contender);
    }
  }

  std::optional<Contender> try_to_resolve(const Contender& wish) {
    try {
      return bench_.resolve(wish);
    } catch (const Refused&) {
      return std::nullopt;
    }
  }

  // The finalists take turns, so that a GPU whose clock drifts treats them alike.
  std::size_t run_finals() {
    std::vector<std::size_t> finalists = fastest();
    const double affordable = seconds_of_finals / *standings_[finalists.front()].seconds;
    const auto rounds = static_cast<std::size_t>(
        std::clamp<double>(affordable, effort_.least_finals, effort_.most_finals));
    if (may_win(0) && std::ranges::count(finalists, 0) == 0) finalists.push_back(0);

    std::vector<std::vector<double>> times(standings_.size());
    for (std::size_t round = 0; round < rounds; ++round) {
      for (const std::size_t index : finalists) {
        times[index].push_back(time(standings_[index].contender));
      }
    }
    for (const std::size_t index : finalists) {
      std::ranges::sort(times[index]);
      standings_[index].seconds = times[index][rounds / 2];
    }
    return std::ranges::min(finalists, {}, [&](std::size_t index) {
      return *standings_[index].seconds * (index == 0 ? 1 : least_gain);
    });
  }

  // A kernel that is wrong with one split is trusted with none.
  [[nodiscard]] bool may_win(std::size_t index) const {
    const Standing& standing = standings_[index];
    return standing.seconds && !standing.refusal &&
           std::ranges::none_of(standings_, [&](const Standing& other) {
             return other.fault && other.contender.kernel == standing.contender.kernel;
           });
  }

  [[nodiscard]] std::vector<std::size_t> fastest() const {
    std::vector<std::size_t> indices;
    for (std::size_t index = 0; index < standings_.size(); ++index) {
      if (may_win(index)) indices.push_back(index);
    }
    std::ranges::sort(indices, {}, [&](std::size_t index) {
      return std::pair(*standings_[index].seconds, index);
    });
    indices.resize(std::min(indices.size(), leaders));
    return indices;
  }

  double time(const Contender& contender) {
    stop_if_interrupted();
    return bench_.time(contender);
  }

  Bench& bench_;
  Faults barred_;
  Effort effort_;
  std::vector<Standing> standings_;
  double best_so_far_ = std::numeric_limits<double>::infinity();
};

}  // namespace

Contest hold_contest(Bench& bench, const std::vector<Contender>& guests, const Faults& barred,
                     const Effort& effort) {
  return Referee(bench, barred, effort).run(guests);
}

Contest hold_rematch(Bench& bench, const Contender& champion, const Effort& effort) {
  return Referee(bench, {}, effort).rematch(champion);
}

}  // namespace andesite::detail::tuning
