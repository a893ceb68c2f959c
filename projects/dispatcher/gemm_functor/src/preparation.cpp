#include "andesite/gemm_functor/detail/preparation.hpp"

#include <cstring>
#include <stdexcept>
#include <string>

#include "andesite/gemm/operation.hpp"
#include "andesite/targets/error.hpp"
#include "boundary.hpp"
#include "gemm_structs.hpp"

namespace andesite::detail::gemm_functor {
namespace {

using gemm::Operation;

struct NoTensorMaps : runtime::TensorMapEncoder {
  [[nodiscard]] runtime::TensorMap encode(
      const runtime::TensorMapLayout& /*layout*/) const override {
    throw std::logic_error("the portable loop has no use for a tensor map");
  }
};

std::string pair_of(DataType a, DataType b) {
  return std::string(name_of(a)) + " by " + std::string(name_of(b));
}

Preparation prepare(const Kernels& kernels, const Processor* processor, gemm::Problem problem,
                    const gemm::Operands& operands) {
  problem.split = {gemm::Split::Kind::none};
  Operation::validate(problem);
  if (problem.a.type != kernels.a || problem.b.type != kernels.b) {
    throw Error(ErrorKind::invalid_argument, "the problem multiplies " +
                                                 pair_of(problem.a.type, problem.b.type) +
                                                 ", but the form " + pair_of(kernels.a, kernels.b));
  }
  Operation::validate(problem, operands);
  if (Operation::is_empty(problem)) return {};

  const Machine machine{.processor = processor != nullptr ? processor : &processors.front()};
  const gemm::Spec fast = spec_for(kernels.fast, *machine.processor);
  const gemm::Spec general = spec_for(kernels.general, *machine.processor);
  const bool keeps_order = !problem.flags.batch_invariant || Operation::sums_alike(fast, general);
  const bool is_fast = processor != nullptr && keeps_order && runs_on(kernels.fast, *processor) &&
                       Operation::accepts(fast, operands) && !Operation::supports(fast, problem);
  const gemm::Spec spec = is_fast ? fast : general;
  if (const Refusal refusal = Operation::supports(spec, problem)) {
    throw Error(ErrorKind::unsupported, "the kernel refuses the problem: " + *refusal);
  }

  const runtime::Launch launch =
      Operation::launch(spec, problem, operands, machine, NoTensorMaps());
  Preparation prepared{.is_empty = false,
                       .is_fast = is_fast,
                       .is_transposed = orient(problem).transposed,
                       .grid = launch.shape.grid};
  std::memcpy(static_cast<void*>(&prepared.arguments), launch.arguments.data(),
              sizeof(prepared.arguments));
  return prepared;
}

}  // namespace

const Processor* current_processor(Vendor vendor) {
  int device = 0;
  andesite_device_info info = ANDESITE_DEVICE_INFO_INIT;
  if (andesite_device_get_current(&device) != ANDESITE_SUCCESS ||
      andesite_device_get_info(device, &info) != ANDESITE_SUCCESS) {
    return nullptr;
  }
  const std::string_view target = info.target;
  const Processor* processor = find_processor(target.substr(0, target.find(':')));
  return processor != nullptr && processor->vendor == vendor ? processor : nullptr;
}

Result<Preparation> prepare(const Kernels& kernels, const Processor* processor,
                            const GemmProblem& problem, const GemmOperands& operands) {
  const andesite_gemm_problem c_problem = to_c(problem);
  const andesite_gemm_operands c_operands = to_c(operands);
  Preparation prepared;
  const andesite_status code = dispatch::guarded([&] {
    prepared = prepare(kernels, processor, dispatch::read_problem(&c_problem),
                       dispatch::read_operands(&c_operands));
  });
  return {code == ANDESITE_SUCCESS ? Status() : Status(code, dispatch::last_message()), prepared};
}

}  // namespace andesite::detail::gemm_functor
