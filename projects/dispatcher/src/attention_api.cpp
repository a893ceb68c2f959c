// Attention's part of the C interface.
#include "andesite/attention/append/operation.hpp"
#include "andesite/attention/operation.hpp"
#include "attention_structs.hpp"
#include "plan.hpp"
#include "repeated_calls.hpp"

namespace andesite::detail::dispatch {
namespace {

namespace append = attention::append;

using PrefillPlan = Plan<attention::Operation>;

// There is one kernel, and it needs no workspace.
class AppendPlan final : public andesite_plan {
 public:
  AppendPlan(const append::Problem& problem, const Wishes& wishes) : problem_(problem) {
    // A wrong call is told so even where there is no GPU.
    append::Operation::validate(problem);
    if (wishes.kernel) static_cast<void>(parse_name<append::Spec>(*wishes.kernel));

    device_ = &Device::current();
    if (append::Operation::is_empty(problem)) return;
    // Like the devices, it outlives any plan that is made while the process ends.
    static auto& known = *new Memo<const Device*, LoadedKernel>;
    const LoadedKernel kernel =
        known.get(device_, [&] { return device_->kernels().packed(name_of(append::Spec{})); });
    function_ = kernel.function;
    kernel_name = kernel.name;
  }

  void launch(const append::Operands& operands, void* workspace, std::size_t bytes,
              andesite_stream stream) const {
    device_->expect_current();
    check_workspace(*this, workspace, bytes);
    if (append::Operation::is_empty(problem_)) return;
    append::Operation::validate(problem_, operands);
    device_->driver().launch(function_, append::Operation::launch(problem_, operands),
                             handle_of(stream));
  }

 private:
  append::Problem problem_;
  Device* device_ = nullptr;
  runtime::FunctionHandle function_{};
};

}  // namespace
}  // namespace andesite::detail::dispatch

using namespace andesite::detail::dispatch;

andesite_status andesite_attention_plan_create(const andesite_attention_problem* problem,
                                               const andesite_plan_options* options,
                                               andesite_plan** plan) {
  return guarded([&] {
    *require(plan, "plan") = nullptr;
    *plan = new_plan<PrefillPlan>(read_problem, problem, read_wishes(options, /*may_split=*/true));
  });
}

andesite_status andesite_attention_launch(const andesite_plan* plan,
                                          const andesite_attention_operands* operands,
                                          void* workspace, size_t workspace_bytes,
                                          andesite_stream stream) {
  return guarded([&] {
    const auto& typed = plan_as<PrefillPlan>(plan, "attention");
    typed.launch(read_operands(operands), workspace, workspace_bytes, stream);
  });
}

andesite_status andesite_attention_check(const andesite_attention_problem* problem,
                                         const andesite_attention_operands* operands,
                                         andesite_stream stream) {
  return guarded([&] {
    using andesite::detail::attention::Operation;
    const auto given = read_problem(problem);
    const auto pointers = read_operands(operands);
    Operation::validate(given);
    Operation::validate(given, pointers);
    Operation::validate_tables(given, pointers, andesite::detail::runtime::driver(),
                               handle_of(stream));
  });
}

andesite_status andesite_append_kv_plan_create(const andesite_append_kv_problem* problem,
                                               const andesite_plan_options* options,
                                               andesite_plan** plan) {
  return guarded([&] {
    *require(plan, "plan") = nullptr;
    const auto given = read_problem(problem);
    *plan = new AppendPlan(given, read_wishes(options));
  });
}

andesite_status andesite_append_kv_launch(const andesite_plan* plan,
                                          const andesite_append_kv_operands* operands,
                                          void* workspace, size_t workspace_bytes,
                                          andesite_stream stream) {
  return guarded([&] {
    const auto& typed = plan_as<AppendPlan>(plan, "appending to a cache");
    typed.launch(read_operands(operands), workspace, workspace_bytes, stream);
  });
}
