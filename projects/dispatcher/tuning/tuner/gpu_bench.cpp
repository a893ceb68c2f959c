#include "gpu_bench.hpp"

#include <limits>
#include <tuple>

#include "andesite/files/json.hpp"
#include "andesite/gemm/operation.hpp"
#include "andesite/reference/gemm_trial.hpp"
#include "andesite/reference/sampled_trial.hpp"

namespace andesite::detail::tuning {
namespace {

using files::JsonValue;
using reference::Fault;

auto unless_out_of_memory(auto action) {
  try {
    return action();
  } catch (const StatusError& error) {
    if (error.code() != ANDESITE_ERROR_OUT_OF_MEMORY) throw;
    throw Refused(error.what());
  }
}

// Those of `andesite verify`, which reach the kernel's edges.
Fault run_probes(const std::string& kernel) {
  int turn = 0;
  for (const gemm::Problem& probe : gemm::Operation::probes(parse_name<gemm::Spec>(kernel))) {
    const GemmProblem problem = reference::to_public(probe);
    const PlanOptions options = reference::options_for(probe, kernel);
    const GemmPlan plan = GemmPlan::create(problem, options).value();
    if (const Fault fault = reference::run_probe(plan, problem, turn++)) {
      return *fault + ", for " + reference::describe(problem, options);
    }
  }
  return std::nullopt;
}

}  // namespace

class GpuBench : public Bench {
 public:
  GpuBench(GpuBenches& shared, const GemmProblem& problem) : shared_(shared), problem_(problem) {}

  std::vector<Contender> ranking() override {
    const JsonValue explanation = explain({.max_workspace_bytes = shared_.max_workspace_bytes_});
    std::vector<Contender> ranking;
    for (const JsonValue& route : explanation.at("ranking").items()) {
      ranking.push_back(contender_of(route));
    }
    return ranking;
  }

  Contender resolve(const Contender& wish) override {
    const JsonValue explanation = explain(options_for(wish));
    Contender contender = contender_of(explanation.at("choice"));
    if (shared_.compile_failures_.contains(contender.kernel)) {
      throw Refused(shared_.compile_failures_.at(contender.kernel));
    }
    if (problem_.batch_invariant &&
        !gemm::Operation::sums_alike(parse_name<gemm::Spec>(contender.kernel),
                                     parse_name<gemm::Spec>(ranking().front().kernel))) {
      throw Refused(contender.kernel + " sums in another order than batch invariance keeps to");
    }
    if (contender.split_k != 1 && workspace_of(explanation) > most_workspace(contender.kernel)) {
      throw Refused("the split takes more workspace than a plan ever chooses to");
    }
    return contender;
  }

  void set_up() override {
    unless_out_of_memory([&] { trial_.emplace(problem_); });
  }

  Fault check(const Contender& contender) override {
    return unless_out_of_memory([&] {
      const GemmPlan& plan = plan_for(contender);
      if (workspace_.size() < plan.workspace_size()) {
        workspace_ = Buffer::allocate(plan.workspace_size()).value();
      }
      return trial_->run(plan, workspace_.as_workspace());
    });
  }

  Fault check_thoroughly(const Contender& contender) override {
    if (Fault fault = check(contender)) return fault;
    auto& faults = shared_.probe_faults_;
    if (!faults.contains(contender.kernel)) {
      faults.emplace(contender.kernel,
                     unless_out_of_memory([&] { return run_probes(contender.kernel); }));
    }
    return faults.at(contender.kernel);
  }

  double time(const Contender& contender) override {
    return shared_.stopwatch_.time(plans_.at(contender), trial_->operands(),
                                   workspace_.as_workspace());
  }

 private:
  using Costs = std::tuple<std::string, std::size_t, double>;  // kernel, workspace and cycles

  // Past the number of steps along K, more parts make the same launches. The first of those splits
  // then stands for the rest.
  Contender contender_of(const JsonValue& route) {
    const Contender contender{
        route.at("kernel").text(),
        static_cast<int>(route.at("split_k").integer(0, std::numeric_limits<int>::max())),
        route.at("stream_k").boolean()};
    const Costs costs{contender.kernel, workspace_of(route), route.at("cycles").number()};
    return by_costs_.try_emplace(costs, contender).first->second;
  }

  [[nodiscard]] PlanOptions options_for(const Contender& contender) const {
    return {contender.kernel, contender.split_k, contender.stream_k, shared_.max_workspace_bytes_};
  }

  [[nodiscard]] JsonValue explain(const PlanOptions& options) const {
    const Result<std::string> text = explain_gemm(problem_, options);
    if (text.status().code() == ANDESITE_ERROR_INVALID_ARGUMENT && options.kernel) {
      throw Refused(text.status().message());
    }
    JsonValue explanation = files::parse_json(text.value(), "the library's explanation");
    if (const JsonValue* refusal = explanation.find("refusal")) throw Refused(refusal->text());
    return explanation;
  }

  static std::size_t workspace_of(const JsonValue& json) {
    return json.at("workspace_bytes").integer(0, std::numeric_limits<std::int64_t>::max());
  }

  // Without a split, the workspace holds only copies of the inputs.
  std::size_t most_workspace(const std::string& kernel) {
    if (!copy_bytes_.contains(kernel)) {
      copy_bytes_.emplace(kernel, workspace_of(explain(options_for({kernel, 1}))));
    }
    return copy_bytes_.at(kernel) + gemm::Operation::max_slot_bytes;
  }

  const GemmPlan& plan_for(const Contender& contender) {
    if (const auto made = plans_.find(contender); made != plans_.end()) return made->second;
    Result<GemmPlan> plan = GemmPlan::create(problem_, options_for(contender));
    if (plan.status().code() == ANDESITE_ERROR_UNSUPPORTED) {
      // The explanation had no objection, and it foresees all but the compiler's.
      shared_.compile_failures_.emplace(contender.kernel, plan.status().message());
      throw Refused(plan.status().message());
    }
    return plans_.emplace(contender, std::move(plan).value()).first->second;
  }

  GpuBenches& shared_;
  GemmProblem problem_;
  std::optional<reference::SampledTrial> trial_;
  Buffer workspace_;
  std::map<Contender, GemmPlan> plans_;
  std::map<std::string, std::size_t> copy_bytes_;
  std::map<Costs, Contender> by_costs_;
};

std::unique_ptr<Bench> GpuBenches::bench_for(const GemmProblem& problem) {
  return std::make_unique<GpuBench>(*this, problem);
}

}  // namespace andesite::detail::tuning
