#include "session.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "andesite/spec/text.hpp"
#include "interruption.hpp"

namespace andesite::detail::tuning {
namespace {

std::string wrong_result(const std::string& kernel, const std::string& fault) {
  return kernel + " gives a wrong result: " + fault;
}

std::optional<std::string> error_of(const Contest& contest) {
  for (const Standing& standing : contest.standings) {
    if (standing.fault) return wrong_result(standing.contender.kernel, *standing.fault);
  }
  return contest.winner ? std::nullopt : contest.standings.front().refusal;
}

// Down to just over half, in whole steps, which leave the alignment as it is.
std::set<std::int64_t, std::greater<>> smaller_sizes(const Shape& shape) {
  std::set<std::int64_t, std::greater<>> sizes;
  const OperationTraits traits = shape.traits();
  const std::int64_t steps = traits.steps_of(shape.size);
  for (const int share : {1, 4, 8, 12, 16}) {
    sizes.insert(shape.size -
                 traits.step * std::min(gemm::ceil_div(steps * share, 32), (steps - 1) / 2));
  }
  sizes.erase(shape.size);
  return sizes;
}

class Runner {
 public:
  explicit Runner(const Session& session) : session_(session) {
    // The simulator's times say nothing about any GPU.
    if (!session.device.simulated) results_.record = session.record;
    if (results_.record) {
      record_ = Record::open_for_writing(*results_.record);
      results_.complaint = record_.complaint();
    } else if (session.record) {
      results_.complaint = Record::read(*session.record).complaint();
    }
  }

  Results run(const std::vector<Job>& jobs) && {
    results_.outcomes.resize(jobs.size());
    const Interruptions interruptions;
    for (std::size_t index = 0; index < jobs.size() && !results_.error; ++index) {
      Outcome& outcome = results_.outcomes[index];
      session_.on_start(index);
      try {
        tune(jobs[index], outcome);
      } catch (const Refused& refused) {
        outcome = {.kind = Outcome::Kind::failed, .error = refused.what()};
      } catch (const Interrupted&) {
        results_.error = "interrupted after " + std::to_string(index) + " of " +
                         std::to_string(jobs.size()) + " shapes";
        if (results_.record) {
          *results_.error += session_.retune
                                 ? ", which are kept; --retune would start again from the first"
                                 : "; the same command goes on from there";
        }
      } catch (const std::exception& error) {
        outcome.kind = Outcome::Kind::failed;
        outcome.error = error.what();
        results_.error = jobs[index].place + ": " + error.what();
      }
      session_.on_end(index, outcome);
    }
    if (!results_.error) results_.error = first_error(jobs);
    return std::move(results_);
  }

 private:
  void tune(const Job& job, Outcome& outcome) {
    stop_if_interrupted();
    std::unique_ptr<Bench> bench = session_.bench_for(job);
    const Entry* known = record_.find(session_.gpu, job.shape);
    Entry entry = known != nullptr ? *known : Entry{session_.gpu, job.shape};
    const Contender holder{entry.kernel, entry.split_k, entry.stream_k};

    std::vector<Contender> guests;
    bool is_settled = known != nullptr && !session_.retune;
    for (const std::string& kernel : session_.kernels) {
      if (operation_of(kernel) != job.shape.traits().operation) continue;
      if (!invite(*bench, {kernel}, guests)) continue;
      if (std::ranges::count(entry.also_tried, kernel) == 0) {
        is_settled = false;
      } else {
        have_run_.insert(kernel);
      }
    }
    // A kernel that this version cannot use is no reason to keep the entry.
    if (known != nullptr && invite(*bench, holder, guests) && is_settled) {
      outcome = {Outcome::Kind::known, holder};
      return;
    }

    for (Faults barred;; bench = session_.bench_for(job)) {
      outcome.contest = hold_contest(*bench, guests, barred, effort());
      bench.reset();  // which frees its memory
      outcome.error = error_of(outcome.contest);
      const std::optional<std::size_t> index = outcome.contest.winner;
      if (!index) break;
      const Contender& winner = outcome.contest.standings[*index].contender;
      // Where the estimate was right, it goes on choosing the split, which varies with the size.
      const Contender kept = *index == 0 ? Contender{winner.kernel} : winner;
      const auto [least_size, faults] = reach_of(kept, job);
      if (faults.contains(winner.kernel)) {
        barred.insert(faults.begin(), faults.end());
        continue;
      }
      for (const auto& [kernel, fault] : faults) outcome.error = wrong_result(kernel, fault);
      entry.kernel = kept.kernel;
      entry.split_k = kept.split_k;
      entry.stream_k = kept.stream_k;
      entry.least_size = least_size;
      outcome.winner = winner;
      break;
    }
    note_guests(outcome.contest, holder.kernel, entry);
    outcome.kind = outcome.winner ? Outcome::Kind::tuned : Outcome::Kind::failed;
    if (outcome.winner && results_.record) keep(entry, outcome.contest);
  }

  [[nodiscard]] Effort effort() const {
    return session_.device.simulated ? Effort{1, 1, 1} : Effort{};
  }

  struct Reach {
    std::int64_t least_size = 0;
    Faults faults{};  // on the way down, of the winner and the estimate's choice
  };

  // At a smaller size, the estimate's choice may well be the faster again.
  [[nodiscard]] Reach reach_of(const Contender& winner, const Job& job) const {
    Reach reach{job.shape.size};
    for (const std::int64_t size : smaller_sizes(job.shape)) {
      const Job smaller = with_size(job, size);
      Contest rematch;
      try {
        rematch = hold_rematch(*session_.bench_for(smaller), winner, effort());
      } catch (const Refused&) {
        break;
      }
      for (const Standing& standing : rematch.standings) {
        if (!standing.fault) continue;
        reach.faults.emplace(standing.contender.kernel,
                             *standing.fault + ", with " + smaller.shape.size_text());
      }
      if (rematch.winner != rematch.standings.size() - 1) break;
      reach.least_size = size;
    }
    return reach;
  }

  bool invite(Bench& bench, const Contender& wish, std::vector<Contender>& guests) {
    try {
      guests.push_back(bench.resolve(wish));
      return true;
    } catch (const Refused& refused) {
      refusals_.try_emplace(wish.kernel, refused.what());
      return false;
    }
  }

  void note_guests(const Contest& contest, const std::string& holder, Entry& entry) {
    if (session_.retune) entry.also_tried.clear();
    // A holder that could not defend its entry has not lost, and may be named again.
    if (std::ranges::none_of(contest.standings, [&](const Standing& standing) {
          return standing.contender.kernel == holder && !standing.refusal;
        })) {
      std::erase(entry.also_tried, holder);
    }
    for (const Standing& standing : contest.standings) {
      const std::string& kernel = standing.contender.kernel;
      if (std::ranges::count(session_.kernels, kernel) == 0) continue;
      if (standing.refusal) {
        refusals_[kernel] = *standing.refusal;
        continue;
      }
      have_run_.insert(kernel);
      if (std::ranges::count(entry.also_tried, kernel) == 0) entry.also_tried.push_back(kernel);
    }
  }

  // What it reads back includes the work of other processes, which then need not be repeated.
  void keep(const Entry& entry, const Contest& contest) {
    const Standing& winner = contest.standings[*contest.winner];
    files::JsonObject evidence;
    evidence.add("seconds", winner.seconds)
        .add("untuned_seconds", contest.standings.front().seconds)
        .add("device", session_.device.name)
        .add("runtime", session_.device.runtime)
        .add("andesite", andesite::version());
    record_ = Record::keep(*results_.record, entry, evidence);
  }

  [[nodiscard]] std::optional<std::string> first_error(const std::vector<Job>& jobs) const {
    const std::vector<Outcome>& outcomes = results_.outcomes;
    const auto has_error = [](const Outcome& outcome) { return outcome.error.has_value(); };
    if (const auto first = std::ranges::find_if(outcomes, has_error); first != outcomes.end()) {
      const std::ptrdiff_t count = std::ranges::count_if(outcomes, has_error);
      return (count > 1 ? std::to_string(count) + " shapes had errors. The first: " : "") +
             jobs[first - outcomes.begin()].place + ": " + *first->error;
    }
    for (const std::string& kernel : session_.kernels) {
      if (!have_run_.contains(kernel) && refusals_.contains(kernel)) {
        return "a kernel that was named ran for no shape: " + refusals_.at(kernel);
      }
    }
    return std::nullopt;
  }

  const Session& session_;
  Record record_;
  Results results_;
  std::set<std::string> have_run_;
  std::map<std::string, std::string> refusals_;
};

}  // namespace

Job with_size(Job job, std::int64_t size) {
  job.shape.size = size;
  std::visit(
      [&]<class Form>(const Form& /*form*/) {
        Form::shrink(std::get<typename Form::Problem>(job.problem), size);
      },
      job.shape.form);
  return job;
}

Results run(const Session& session, const std::vector<Job>& jobs) {
  return Runner(session).run(jobs);
}

}  // namespace andesite::detail::tuning
