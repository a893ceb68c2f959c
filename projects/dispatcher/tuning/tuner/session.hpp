// Tunes problems one after another, and keeps each winner as soon as it is known.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "andesite/andesite.hpp"
#include "andesite/tuning/record.hpp"
#include "contest.hpp"
#include "lengths.hpp"

namespace andesite::detail::tuning {

struct Job {
  AnyProblem problem;
  Shape shape;
  std::string place;  // where it was asked for
  Lengths lengths{};  // of attention, unless it is from a log
};

// On the same strides, for a `size` that is less than the job's.
[[nodiscard]] Job with_size(Job job, std::int64_t size);

struct Workload {
  std::vector<Job> jobs;           // each shape once, in the order of the files
  std::vector<std::string> notes;  // on what was passed over
};

struct Outcome {
  enum class Kind : std::uint8_t { pending, tuned, known, failed };

  Kind kind = Kind::pending;
  std::optional<Contender> winner{};  // of the contest, or in the record already
  Contest contest{};
  std::optional<std::string> error{};  // a tuned job has one if some other kernel was wrong
};

struct Session {
  DeviceInfo device;
  GpuKind gpu;
  std::optional<std::filesystem::path> record{};
  std::vector<std::string> kernels{};  // to try besides the pack's, by their canonical names
  bool retune = false;
  std::function<std::unique_ptr<Bench>(const Job&)> bench_for{};
  std::function<void(std::size_t job)> on_start = [](std::size_t) {};
  std::function<void(std::size_t job, const Outcome&)> on_end = [](std::size_t, const Outcome&) {};
};

struct Results {
  std::vector<Outcome> outcomes;                  // one for each job
  std::optional<std::filesystem::path> record{};  // none on the simulator
  std::optional<std::string> complaint{};         // about entries that the record had
  std::optional<std::string> error{};
};

// Throws only before the first job, for a record that cannot be read or written.
[[nodiscard]] Results run(const Session& session, const std::vector<Job>& jobs);

}  // namespace andesite::detail::tuning
