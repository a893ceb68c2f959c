// Convolution's part of the C interface.
#include "andesite/conv/operation.hpp"
#include "conv_structs.hpp"
#include "plan.hpp"
#include "repeated_calls.hpp"

using namespace andesite::detail::dispatch;

using ConvolutionPlan = Plan<andesite::detail::conv::Operation>;

andesite_status andesite_conv_plan_create(const andesite_conv_problem* problem,
                                          const andesite_plan_options* options,
                                          andesite_plan** plan) {
  return guarded([&] {
    *require(plan, "plan") = nullptr;
    *plan =
        new_plan<ConvolutionPlan>(read_problem, problem, read_wishes(options, /*may_split=*/true));
  });
}

andesite_status andesite_conv_launch(const andesite_plan* plan,
                                     const andesite_conv_operands* operands, void* workspace,
                                     size_t workspace_bytes, andesite_stream stream) {
  return guarded([&] {
    const auto& typed = plan_as<ConvolutionPlan>(plan, "convolution");
    typed.launch(read_operands(operands), workspace, workspace_bytes, stream);
  });
}
