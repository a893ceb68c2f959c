#include "survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "andesite/files/writing.hpp"
#include "andesite/precompiled/build_id.hpp"
#include "andesite/targets/error.hpp"
#include "andesite/targets/target_id.hpp"
#include "andesite/tuning/record.hpp"
#include "privacy.hpp"
#include "steps.hpp"
#include "summary.hpp"
#include "worker.hpp"

namespace andesite::detail::survey {
namespace {

using cli::Json;

constexpr int format_version = 1;

void show(const std::string& line) { static_cast<void>(std::fputs((line + "\n").c_str(), stderr)); }

void hide_paths(Json& json, const PathHider& hider) {
  if (json.is_string()) json = hider.hide(json.get_ref<const std::string&>());
  if (!json.is_structured()) return;
  for (Json& part : json) hide_paths(part, hider);
}

class Survey {
 public:
  explicit Survey(const Request& request)
      : request_(request), limit_(request.time_limit), hider_(request.peer.value_or("")) {}

  cli::Rendered run() && {
    if (identify()) {
      if (wants("verify")) verify();
      if (wants("bench")) bench();
      if (wants("tune")) tune();
    }
    cli::Complaint error;
    if (!failures_.empty()) {
      error =
          failures_.size() == 1 ? "" : fmt::format("{} failures. The first: ", failures_.size());
      *error += failures_.front();
    }
    cli::Rendered report = save(error);
    report.text = summary_of(findings_) + "The file to send back is " + request_.out + "\n";
    return report;
  }

 private:
  [[nodiscard]] bool wants(const char* step) const {
    return std::ranges::count(request_.steps, step) != 0;
  }

  cli::Rendered save(const cli::Complaint& error) {
    findings_["seconds"] = std::chrono::duration<double>(Clock::now() - start_).count();
    Json hidden = findings_;
    hide_paths(hidden, hider_);
    cli::Rendered report{.json = cli::dump(hidden)};
    if (error) report.error = hider_.hide(*error);
    files::write_atomically(request_.out, cli::to_json(report));
    return report;
  }

  // A card can take the whole machine down. The file then says what it was doing.
  Json ask(Worker& worker, const std::string& doing, std::size_t index = 0) {
    save("the survey was cut short while " + doing);
    return worker.run(index);
  }

  bool passed(const Json& step, const std::string& doing) {
    const Json error = step.value("error", Json());
    if (!error.is_null()) failures_.push_back(doing + ": " + error.get<std::string>());
    return error.is_null();
  }

  void keep(const char* list, const std::string& name, const Json& step, const std::string& doing) {
    passed(step, doing);
    Json entry{{"name", name}, {"error", nullptr}};
    entry.update(step);
    findings_[list].push_back(std::move(entry));
  }

  [[nodiscard]] cli::Gpu gpu() const { return cli::use_gpu(request_.device); }

  bool identify() {
    Worker worker(
        [&](std::size_t index) -> Json {
          if (index == 0) return {{"device", cli::gpu_json(gpu())}};
          const cli::ListReport list = cli::list(std::nullopt, request_.device);
          if (list.names.empty()) throw Error(ErrorKind::no_pack, "it has no kernel");
          return {{"pack", cli::pack_json(list.pack)}, {"names", list.names}};
        },
        limit_);
    const Json card = ask(worker, "opening the GPU", 0);
    if (!passed(card, "opening the GPU")) return false;
    const Json& device = card.at("device");
    findings_.update({{"origin", device.at("origin")}, {"device", device}});

    const Json listing = ask(worker, "opening the pack", 1);
    if (!passed(listing, "opening the pack")) return false;
    const Json& pack = findings_["pack"] = listing.at("pack");
    kernels_ = listing.at("names");
    machine_ = {parse_target_id(pack.at("target").get<std::string>()).processor,
                device.at("compute_units")};
    cases_ = cases_for(*machine_.processor, device.at("origin") == "simulated");
    return true;
  }

  void verify() {
    show(fmt::format("verifying {} kernels", kernels_.size()));
    Worker worker(
        [&](std::size_t index) {
          set_current_device(request_.device).throw_if_failed();
          return cli::kernel_json(cli::verify_kernel(kernels_[index], machine_));
        },
        limit_);
    for (std::size_t index = 0; index < kernels_.size(); ++index) {
      const std::string doing = "verifying " + kernels_[index];
      keep("verify", kernels_[index], ask(worker, doing, index), doing);
    }
  }

  // Gives its path.
  std::optional<std::string> look_for(const PeerInterface& interface) {
    if (request_.peer == no_peer) return std::nullopt;
    Worker worker(
        [&](std::size_t) { return peer_json(find_peer(interface, gpu().info, request_.peer)); },
        limit_);
    const std::string doing = fmt::format("opening {}", interface.name);
    Json peer{{"name", interface.name}, {"version", nullptr}, {"path", nullptr}};
    peer.update(ask(worker, doing));
    findings_["peer"] = peer;
    if (!passed(peer, doing) || peer["path"].is_null()) return std::nullopt;
    return peer["path"].get<std::string>();
  }

  void bench() {
    const PeerInterface& interface = peer_interface_of(machine_.processor->vendor);
    const std::optional<std::string> path = look_for(interface);
    PeerSearch opened;  // in the child
    Worker beside(
        [&](std::size_t index) {
          const cli::Gpu current = gpu();
          if (!opened.peer) opened = find_peer(interface, current.info, path);
          if (opened.error) throw Error(ErrorKind::unsupported, *opened.error);
          return time_case(cases_[index], opened.peer.get(), current);
        },
        limit_);
    Worker alone([&](std::size_t index) { return time_case(cases_[index], nullptr, gpu()); },
                 limit_);

    for_each_case("bench", "timing", [&](std::size_t index, const std::string& doing) {
      if (!path || !cases_[index].has_peer) return ask(alone, doing, index);
      const std::string doing_both = fmt::format("{} beside {}", doing, interface.name);
      Json step = ask(beside, doing_both, index);
      // Either side may be to blame for an error that leaves no findings.
      if (const Json error = step["error"]; !error.is_null() && !step.contains("problem")) {
        step = ask(alone, doing, index);
        if (step["error"].is_null()) step["peer"] = {{"error", error}};
      }
      if (step.contains("peer")) passed(step["peer"], doing_both);
      return step;
    });
  }

  void tune() {
    std::erase_if(cases_, [](const Case& each) { return !each.is_tuned; });
    Worker worker([&](std::size_t index) { return tune_case(cases_[index], gpu()); }, limit_);
    for_each_case("tune", "tuning", [&](std::size_t index, const std::string& doing) {
      return ask(worker, doing, index);
    });
  }

  void for_each_case(const char* list, const char* verb, auto step) {
    for (std::size_t index = 0; index < cases_.size(); ++index) {
      const Case& each = cases_[index];
      const std::string doing = fmt::format("{} {}", verb, each.name);
      show(fmt::format("[{}/{}] {}", index + 1, cases_.size(), doing));
      keep(list, each.name, each.skipped ? Json{{"skipped", *each.skipped}} : step(index, doing),
           doing);
    }
  }

  using Clock = std::chrono::steady_clock;

  const Request& request_;
  std::chrono::seconds limit_;
  PathHider hider_;
  Clock::time_point start_ = Clock::now();
  Json findings_{{"version", format_version},
                 {"andesite", andesite_version()},
                 {"build_id", pack_build_id()},
                 {"steps", request_.steps},
                 {"seconds", 0},
                 {"origin", nullptr},
                 {"device", nullptr},
                 {"pack", nullptr},
                 {"peer", nullptr},
                 {"verify", nullptr},
                 {"bench", nullptr},
                 {"tune", nullptr}};
  std::vector<std::string> failures_;
  std::vector<std::string> kernels_;
  Machine machine_;
  std::vector<Case> cases_;
};

}  // namespace

cli::Rendered survey(const Request& request) {
  // Mistakes come to light before any time is spent.
  files::expect_writable(request.out);
  if (std::error_code error; request.peer && request.peer != no_peer &&
                             !std::filesystem::is_regular_file(*request.peer, error)) {
    throw Error(ErrorKind::invalid_argument,
                "--peer names " + *request.peer + ", which is no file");
  }
  // It measures the default selection, and its calls are not the user's.
  setenv(tuning::record_variable, tuning::no_record, 1);
  unsetenv("ANDESITE_CALL_LOG");
  return Survey(request).run();
}

}  // namespace andesite::detail::survey
