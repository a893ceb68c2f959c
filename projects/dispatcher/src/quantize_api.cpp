// Quantizing's part of the C interface.
#include <string>
#include <utility>

#include "andesite/quantize/operation.hpp"
#include "gemm_structs.hpp"
#include "plan.hpp"

namespace andesite::detail::dispatch {
namespace {

using quantize::Operation;

// Each problem has one kernel, so there is nothing to select, and nothing to remember but where
// that kernel is. It needs no workspace, and so keeps to any limit.
class QuantizePlan final : public andesite_plan {
 public:
  QuantizePlan(const quantize::Problem& problem, const andesite_plan_options* given_options)
      : problem_(problem) {
    // A wrong call is told so even where there is no GPU.
    const Wishes wishes = read_wishes(given_options);
    Operation::validate(problem);
    const quantize::Spec spec = Operation::spec_for(problem);
    if (wishes.kernel && parse_name<quantize::Spec>(*wishes.kernel) != spec) {
      throw Error(ErrorKind::unsupported, *wishes.kernel + " refuses the problem: the input is " +
                                              std::string(name_of(spec.input)));
    }

    device_ = &Device::current();
    if (Operation::is_empty(problem)) return;
    const LoadedKernel kernel = kernel_for(spec);
    function_ = kernel.function;
    kernel_name = kernel.name;
  }

  void launch(const quantize::Operands& operands, void* workspace, std::size_t bytes,
              andesite_stream stream) const {
    device_->expect_current();
    check_workspace(*this, workspace, bytes);
    if (Operation::is_empty(problem_)) return;
    Operation::validate(problem_, operands);
    device_->driver().launch(function_, Operation::launch(problem_, operands), handle_of(stream));
  }

 private:
  [[nodiscard]] LoadedKernel kernel_for(const quantize::Spec& spec) const {
    // Like the devices, it outlives any plan that is made while the process ends.
    static auto& known = *new Memo<std::pair<const Device*, DataType>, LoadedKernel>;
    return known.get({device_, spec.input},
                     [&] { return device_->kernels().packed(name_of(spec)); });
  }

  quantize::Problem problem_;
  Device* device_ = nullptr;
  runtime::FunctionHandle function_{};
};

}  // namespace
}  // namespace andesite::detail::dispatch

using namespace andesite::detail::dispatch;

andesite_status andesite_quantize_plan_create(const andesite_quantize_problem* problem,
                                              const andesite_plan_options* options,
                                              andesite_plan** plan) {
  return guarded([&] {
    *require(plan, "plan") = nullptr;
    const andesite_quantize_problem given = read_struct(problem, "problem");
    *plan = new QuantizePlan(
        {given.rows, given.columns, given.batch, read_matrix(given.input, "the input"),
         read_matrix(given.output, "the output"), read_scale(given.scale)},
        options);
  });
}

andesite_status andesite_quantize_launch(const andesite_plan* plan,
                                         const andesite_quantize_operands* operands,
                                         void* workspace, size_t workspace_bytes,
                                         andesite_stream stream) {
  return guarded([&] {
    const auto& typed = plan_as<QuantizePlan>(plan, "quantizing");
    const andesite_quantize_operands given = read_struct(operands, "operands");
    typed.launch({given.input, given.output, given.scale}, workspace, workspace_bytes, stream);
  });
}
