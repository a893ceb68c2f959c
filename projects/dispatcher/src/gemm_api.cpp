// GEMM's part of the C interface.
#include "andesite/gemm/operation.hpp"
#include "gemm_structs.hpp"
#include "plan.hpp"
#include "repeated_calls.hpp"

using namespace andesite::detail::dispatch;

using GemmPlan = Plan<andesite::detail::gemm::Operation>;

andesite_status andesite_gemm_plan_create(const andesite_gemm_problem* problem,
                                          const andesite_plan_options* options,
                                          andesite_plan** plan) {
  return guarded([&] {
    *require(plan, "plan") = nullptr;
    *plan = new_plan<GemmPlan>(read_problem, problem, read_wishes(options, /*may_split=*/true));
  });
}

andesite_status andesite_gemm_launch(const andesite_plan* plan,
                                     const andesite_gemm_operands* operands, void* workspace,
                                     size_t workspace_bytes, andesite_stream stream) {
  return guarded([&] {
    const auto& typed = plan_as<GemmPlan>(plan, "gemm");
    typed.launch(read_operands(operands), workspace, workspace_bytes, stream);
  });
}
