#include "gpu_bench.hpp"

#include <limits>
#include <tuple>
#include <utility>

#include "abilities.hpp"
#include "andesite/attention/operation.hpp"
#include "andesite/conv/operation.hpp"
#include "andesite/files/json.hpp"
#include "andesite/gemm/operation.hpp"
#include "andesite/reference/attention_trial.hpp"
#include "andesite/reference/conv_trial.hpp"
#include "andesite/reference/gemm_trial.hpp"
#include "andesite/reference/sampled_trial.hpp"
#include "andesite/targets/error.hpp"

namespace andesite::detail::tuning {
namespace {

using files::JsonValue;
using reference::Fault;

// How the problems of an operation are explained, planned and checked.
template <class Problem>
struct Means;

template <>
struct Means<gemm::Problem> {
  using Operation = gemm::Operation;
  using Plan = GemmPlan;
  static constexpr auto explain = explain_gemm;
  static constexpr bool tunes_split = true;
  static auto trial_of(const GemmProblem& problem, const Lengths& /*none*/) {
    return reference::SampledTrial(problem);
  }
};

template <>
struct Means<conv::Problem> {
  using Operation = conv::Operation;
  using Plan = ConvPlan;
  static constexpr auto explain = explain_conv;
  static constexpr bool tunes_split = true;
  // A weight's gradient has sums so long that only exact ones show a lost term.
  static auto trial_of(const ConvProblem& problem, const Lengths& /*none*/) {
    return reference::ConvTrial(problem, {.values = reference::Values::integers});
  }
};

template <>
struct Means<attention::Problem> {
  using Operation = attention::Operation;
  using Plan = AttentionPlan;
  static constexpr auto explain = explain_attention;
  // An entry serves requests of any lengths, and only the plan's own split follows them.
  static constexpr bool tunes_split = false;
  static auto trial_of(const AttentionProblem& problem, const Lengths& lengths) {
    reference::AttentionTrialOptions options;
    for_each_request(lengths, problem.tokens, [&](std::int64_t queries, std::int64_t keys) {
      options.requests.push_back({queries, keys});
    });
    return reference::AttentionTrial(problem, std::move(options));
  }
};

}  // namespace

template <class Problem>
class GpuBench : public Bench {
  using Operation = typename Means<Problem>::Operation;
  using Spec = typename Operation::Spec;
  using Plan = typename Means<Problem>::Plan;
  using PublicProblem = decltype(reference::to_public(std::declval<Problem>()));
  using Trial = decltype(Means<Problem>::trial_of(std::declval<PublicProblem>(), {}));

 public:
  GpuBench(GpuBenches& shared, const Problem& problem, Lengths lengths)
      : shared_(shared), problem_(reference::to_public(problem)), lengths_(std::move(lengths)) {}

  std::vector<Contender> ranking() override {
    const JsonValue explanation = explain({.max_workspace_bytes = shared_.max_workspace_bytes_});
    std::vector<Contender> ranking;
    for (const JsonValue& route : explanation.at("ranking").items()) {
      ranking.push_back(contender_of(route));
    }
    return ranking;
  }

  Contender resolve(const Contender& wish) override {
    if (!Means<Problem>::tunes_split && wish != Contender{wish.kernel}) {
      throw Refused("the plan chooses the split");
    }
    const JsonValue explanation = explain(options_for(wish));
    Contender contender = contender_of(explanation.at("choice"));
    const auto failure = shared_.compile_failures_.find(code_name(contender.kernel));
    if (failure != shared_.compile_failures_.end()) throw Refused(failure->second);
    if constexpr (dispatch::KeepsOrder<Operation>) {
      if (problem_.batch_invariant &&
          !Operation::sums_alike(parse_name<Spec>(contender.kernel),
                                 parse_name<Spec>(ranking().front().kernel))) {
        throw Refused(contender.kernel + " sums in another order than batch invariance keeps to");
      }
    }
    const bool splits = (wish.split_k > 1 || wish.stream_k) && contender.split_k != 1;
    if (splits && workspace_of(explanation) > most_workspace(contender.kernel)) {
      throw Refused("the split takes more workspace than a plan ever chooses to");
    }
    return contender;
  }

  void set_up() override {
    unless_out_of_memory([&] { trial_.emplace(Means<Problem>::trial_of(problem_, lengths_)); });
  }

  Fault check(const Contender& contender) override {
    return unless_out_of_memory([&] {
      const Plan& plan = plan_for(contender);
      if (workspace_.size() < plan.workspace_size()) {
        workspace_ = Buffer::allocate(plan.workspace_size()).value();
      }
      return trial_->run(plan, workspace_.as_workspace());
    });
  }

  Fault check_thoroughly(const Contender& contender) override {
    if (Fault fault = check(contender)) return fault;
    auto& faults = shared_.probe_faults_;
    const std::string code = code_name(contender.kernel);
    if (!faults.contains(code)) {
      faults.emplace(code, unless_out_of_memory([&] { return run_probes(code); }));
    }
    return faults.at(code);
  }

  double time(const Contender& contender) override {
    return shared_.stopwatch_.time(plans_.at(contender), trial_->operands(),
                                   workspace_.as_workspace());
  }

 private:
  using Costs = std::tuple<std::string, std::size_t, double>;  // kernel, workspace and cycles

  static std::string code_name(const std::string& kernel) {
    return name_of(dispatch::code_of<Operation>(parse_name<Spec>(kernel)));
  }

  // Those of `andesite verify`, which reach the kernel's edges.
  static Fault run_probes(const std::string& kernel) {
    int turn = 0;
    for (const Problem& probe : Operation::probes(parse_name<Spec>(kernel))) {
      const PublicProblem problem = reference::to_public(probe);
      const PlanOptions options = reference::options_for(probe, kernel);
      const Plan plan = Plan::create(problem, options).value();
      if (const Fault fault = reference::run_probe(plan, problem, turn++)) {
        return *fault + ", for " + reference::describe(problem, options);
      }
    }
    return std::nullopt;
  }

  // Past the number of steps along K, more parts make the same launches. The first of those splits
  // then stands for the rest.
  Contender contender_of(const JsonValue& route) {
    if (!Means<Problem>::tunes_split) return {route.at("kernel").text()};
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
    const Result<std::string> text = Means<Problem>::explain(problem_, options, std::nullopt, 0);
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
    if (!dispatch::Repacks<Operation>) return Operation::max_slot_bytes;
    if (!copy_bytes_.contains(kernel)) {
      copy_bytes_.emplace(kernel, workspace_of(explain(options_for({kernel, 1}))));
    }
    return copy_bytes_.at(kernel) + Operation::max_slot_bytes;
  }

  const Plan& plan_for(const Contender& contender) {
    if (const auto made = plans_.find(contender); made != plans_.end()) return made->second;
    Result<Plan> plan = Plan::create(problem_, options_for(contender));
    if (plan.status().code() == ANDESITE_ERROR_UNSUPPORTED) {
      // The explanation had no objection, and it foresees all but the compiler's.
      shared_.compile_failures_.emplace(code_name(contender.kernel), plan.status().message());
      throw Refused(plan.status().message());
    }
    return plans_.emplace(contender, std::move(plan).value()).first->second;
  }

  GpuBenches& shared_;
  PublicProblem problem_;
  Lengths lengths_;
  std::optional<Trial> trial_;
  Buffer workspace_;
  std::map<Contender, Plan> plans_;
  std::map<std::string, std::size_t> copy_bytes_;
  std::map<Costs, Contender> by_costs_;
};

std::unique_ptr<Bench> GpuBenches::bench_for(AnyProblem problem, Lengths lengths) {
  auto* ragged = std::get_if<attention::Problem>(&problem);
  if (ragged != nullptr && lengths.empty()) lengths = make_up_lengths(*ragged);
  return std::visit(
      [&]<class Problem>(const Problem& own) -> std::unique_ptr<Bench> {
        return std::make_unique<GpuBench<Problem>>(*this, own, std::move(lengths));
      },
      problem);
}

}  // namespace andesite::detail::tuning
