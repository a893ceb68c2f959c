// The record and the call log of this process. Neither is ever destroyed, so that the destructors
// of a program's own globals can still make plans.
#include "andesite/tuning/lookup.hpp"

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <type_traits>
#include <unordered_set>

#include "andesite/files/text.hpp"
#include "andesite/files/writing.hpp"
#include "andesite/targets/error.hpp"
#include "andesite/tuning/call_log.hpp"
#include "andesite/tuning/record.hpp"

namespace andesite::detail::tuning {
namespace {

namespace fs = std::filesystem;

void warn(const std::string& message) {
  static_cast<void>(std::fprintf(stderr, "andesite: warning: %s\n", message.c_str()));
}

struct Loaded {
  Record record;
  std::optional<std::string> complaint;
};

Loaded load() {
  Loaded loaded;
  const std::optional<RecordLocation> location = record_location();
  if (!location) return loaded;
  try {
    // A service often has a home folder that it may not enter, and never had a record there.
    if (std::error_code error; !fs::exists(location->path, error)) {
      if (!location->is_named) return loaded;
      files::refuse(location->path.string(), error ? error.message() : "there is no such file");
    }
    loaded.record = Record::read(location->path);
    loaded.complaint = loaded.record.complaint();
  } catch (const Error& error) {
    loaded.complaint = std::string("the tuning record is not used: ") + error.what();
  }
  if (loaded.complaint) warn(*loaded.complaint);
  return loaded;
}

const Loaded& loaded() {
  static const Loaded& once = *new Loaded(load());
  return once;
}

gemm::Split split_of(const Entry& entry) {
  using enum gemm::Split::Kind;
  if (entry.stream_k) return {stream};
  if (entry.split_k > 1) return {even, static_cast<std::uint32_t>(entry.split_k)};
  return {entry.split_k == 1 ? none : automatic};
}

class CallLog {
 public:
  CallLog() {
    // The program may change its working directory later.
    std::error_code error;
    if (const char* path = secure_getenv("ANDESITE_CALL_LOG")) path_ = fs::absolute(path, error);
  }

  [[nodiscard]] bool is_wanted() const { return !path_.empty(); }

  // Only the first line with each key is written.
  void add(const std::string& key, const std::string& line) {
    const std::scoped_lock lock(mutex_);
    if (has_failed_ || !written_.insert(key).second) return;
    try {
      files::append(path_, line);
    } catch (const Error& error) {
      has_failed_ = true;
      warn(std::string("ANDESITE_CALL_LOG gets no more calls: ") + error.what());
    }
  }

 private:
  fs::path path_;
  std::mutex mutex_;
  std::unordered_set<std::string> written_;
  bool has_failed_ = false;
};

CallLog& call_log() {
  static CallLog& once = *new CallLog;
  return once;
}

template <class Form>
void log_as(const typename Form::Problem& problem) {
  if (!call_log().is_wanted() || !Form::has_sums(problem)) return;
  const std::string line = log_line(Form::traits.operation, Form::write_call(problem));
  // A server's page table grows with nearly every step, and no record tells such calls apart.
  constexpr bool goes_by_shape = std::is_same_v<Form, AttentionForm>;
  call_log().add(goes_by_shape ? to_json(shape_of(problem)).dump() : line, line);
}

std::optional<Tuned> find_entry(const auto& problem, const Machine& machine) {
  if (loaded().record.empty()) return std::nullopt;
  const GpuKind gpu{std::string(machine.processor->name), machine.compute_units};
  const Entry* entry = loaded().record.find_nearest(gpu, shape_of(problem));
  if (entry == nullptr) return std::nullopt;
  return Tuned{entry->kernel, split_of(*entry),
               entry->place + " (" + entry->shape.size_text() + ")"};
}

}  // namespace

std::optional<Tuned> find_tuned(const gemm::Problem& problem, const Machine& machine) {
  return find_entry(problem, machine);
}

std::optional<Tuned> find_tuned(const conv::Problem& problem, const Machine& machine) {
  return find_entry(problem, machine);
}

std::optional<Tuned> find_tuned(const attention::Problem& problem, const Machine& machine) {
  return find_entry(problem, machine);
}

void log_call(const gemm::Problem& problem) { log_as<GemmForm>(problem); }
void log_call(const conv::Problem& problem) { log_as<ConvForm>(problem); }
void log_call(const attention::Problem& problem) { log_as<AttentionForm>(problem); }

std::optional<std::string> record_complaint() { return loaded().complaint; }

}  // namespace andesite::detail::tuning
