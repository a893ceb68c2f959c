#include "workload.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "andesite/attention/operation.hpp"
#include "andesite/conv/operation.hpp"
#include "andesite/files/table.hpp"
#include "andesite/files/text.hpp"
#include "andesite/gemm/operation.hpp"
#include "andesite/targets/error.hpp"
#include "andesite/tuning/call_log.hpp"

namespace andesite::detail::tuning {
namespace {

void validate(const gemm::Problem& problem) { gemm::Operation::validate(problem); }
void validate(const conv::Problem& problem) { conv::Operation::validate(problem); }
void validate(const attention::Problem& problem) { attention::Operation::validate(problem); }

// Only one operation's options can have been given.
Job job_of_options(const Request& request, const std::string& place) {
  if (request.operation == ConvForm::traits.operation) return job_of(request.conv, place);
  if (request.operation == AttentionForm::traits.operation) return job_of(request.attention, place);
  return job_of(request.gemm, place);
}

std::string_view take_line(std::string_view& rest) {
  const std::string_view line = rest.substr(0, rest.find('\n'));
  rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  return files::trimmed(line);
}

// What stands above its first line is a title, and so must not be a table.
bool is_call_log(std::string_view text, const std::string& file) {
  std::string_view rest = text;
  for (std::size_t line = 0; line <= files::max_title_lines; ++line) {
    const std::string_view above = text.substr(0, text.size() - rest.size());
    if (take_line(rest).starts_with('{')) return !has_shape_header(above, file);
  }
  return false;
}

// A server's log has a call for nearly every size. The winner for one mostly serves those just
// under it.
std::size_t thin_out(std::vector<Job>& jobs) {
  std::set<Shape> kept;
  std::set<Shape, std::greater<>> all;
  for (const Job& job : jobs) all.insert(job.shape);
  std::map<Shape, std::int64_t> least_kept;  // by all but the size
  for (const Shape& shape : all) {
    const auto [least, is_first] =
        least_kept.try_emplace({0, shape.form, shape.epilogue}, shape.size);
    if (!is_first && shape.size >= least->second - least->second / 8) continue;
    least->second = shape.size;
    kept.insert(shape);
  }
  std::erase_if(jobs, [&](const Job& job) { return !kept.contains(job.shape); });
  return all.size() - kept.size();
}

Workload read_call_log(std::string_view rest, const std::string& file,
                       const std::optional<std::string>& only) {
  Workload log;
  std::set<std::string_view> seen;  // Each process that shares the log repeats the others.
  std::size_t others = 0;
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = take_line(rest);
    const bool is_title = seen.empty() && !line.starts_with('{');
    if (is_title || line.empty() || line.starts_with('#') || !seen.insert(line).second) continue;
    const std::string place = files::place(file, number);
    if (line == "{") {
      files::refuse(place, "this JSON is not a call log, which has a whole object on each line");
    }
    expect_room_for_row(log.jobs, place);
    const std::optional<AnyProblem> problem =
        read_log_line(files::parse_json(line, file, files::Comments::refused, number));
    if (problem) {
      Job job = validated(place, [&] { return *problem; });
      if (!only || *only == job.shape.traits().operation) {
        log.jobs.push_back(std::move(job));
        continue;
      }
    }
    ++others;
  }
  if (others != 0) {
    log.notes.push_back(
        file + ": calls of other operations, which are not tuned: " + std::to_string(others));
  }
  if (const std::size_t count = thin_out(log.jobs); count != 0) {
    log.notes.push_back(
        file + ": shapes left to the winner for a slightly larger one: " + std::to_string(count));
  }
  return log;
}

}  // namespace

Job validated(const std::string& place, const std::function<AnyProblem()>& make) {
  try {
    const AnyProblem problem = make();
    std::visit([](const auto& own) { validate(own); }, problem);
    return {problem, std::visit([](const auto& own) { return shape_of(own); }, problem), place};
  } catch (const Error& error) {
    files::refuse(place, error.what());
  }
}

void expect_room_for_row(const std::vector<Job>& rows, const std::string& place) {
  if (rows.size() < max_shape_rows) return;
  files::refuse(place, "there are more than " + std::to_string(max_shape_rows) +
                           " shapes, which is the limit");
}

Workload read_workload(const Request& request) {
  const std::string command_line = "the command line";
  if (request.files.empty()) return {{job_of_options(request, command_line)}, {}};
  for (const auto& type : {request.gemm.type, request.gemm.b_type, request.gemm.out_type,
                           request.conv.type, request.conv.out_type, request.attention.type,
                           request.attention.cache.type, request.attention.out_type}) {
    if (type) static_cast<void>(type_named(*type, command_line));
  }

  Workload all;
  std::map<Shape, std::size_t> seen;  // the place of each among the jobs
  for (const std::string& file : request.files) {
    const std::string text = files::read_text(file, max_shape_file_bytes);
    if (files::trimmed(text).empty()) files::refuse(file, "it is empty");
    Workload part = is_call_log(text, file) ? read_call_log(text, file, request.operation)
                                            : read_shape_table(text, file, request);
    if (part.jobs.empty()) files::refuse(file, "it has nothing to tune");
    for (Job& job : part.jobs) {
      const auto [first, is_new] = seen.try_emplace(job.shape, all.jobs.size());
      if (is_new) {
        all.jobs.push_back(std::move(job));
      } else if (!job.lengths.empty() && job.lengths != all.jobs[first->second].lengths) {
        part.notes.push_back(job.place + ": a plan cannot tell these lengths from those of " +
                             all.jobs[first->second].place + ", so only those are timed");
      }
    }
    all.notes.insert(all.notes.end(), part.notes.begin(), part.notes.end());
  }
  return all;
}

}  // namespace andesite::detail::tuning
