// A problem with its kernels chosen and loaded. It never changes, so threads may share it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "andesite/andesite.h"
#include "boundary.hpp"
#include "device.hpp"
#include "wishes.hpp"

// What the plans of all operations have in common.
struct andesite_plan {
  virtual ~andesite_plan() = default;

  std::size_t workspace_bytes = 0;
  const char* kernel_name = "";
};

namespace andesite::detail::dispatch {

void check_workspace(const andesite_plan& plan, const void* workspace, std::size_t bytes);

// For operands that none of the plan's kernels accepts. `ending` continues the message.
[[noreturn]] inline void refuse_alignment(const andesite_plan& plan,
                                          const std::string& ending = "") {
  throw Error(ErrorKind::unsupported, "the operands are not as aligned as " +
                                          std::string(plan.kernel_name) +
                                          " needs, and the plan has no other kernel" + ending);
}

// Throws Error(invalid_argument) for a plan of another operation.
template <class Typed>
const Typed& plan_as(const andesite_plan* plan, std::string_view operation) {
  if (const auto* typed = dynamic_cast<const Typed*>(require(plan, "plan"))) return *typed;
  throw Error(ErrorKind::invalid_argument, "`plan` is not a plan for " + std::string(operation));
}

template <class Operation>
class Plan final : public andesite_plan {
 public:
  using Problem = typename Operation::Problem;
  using Operands = typename Operation::Operands;

  Plan(Problem problem, const Wishes& wishes) {
    // A wrong call is told so even where there is no GPU.
    problem.split = wishes.split;
    Operation::validate(problem);

    device_ = &Device::current();
    kernels_ = device_->template planner<Operation>().plan(problem, wishes);
    problem_ = std::make_shared<const Problem>(problem);
    workspace_bytes = kernels_->workspace_bytes;
    kernel_name = kernels_->name.c_str();
  }

  void launch(const Operands& given, void* workspace, std::size_t bytes,
              andesite_stream stream) const {
    device_->expect_current();
    check_workspace(*this, workspace, bytes);
    Operation::validate(*problem_, given);
    if (Operation::is_empty(*problem_)) return;
    if (workspace_bytes != 0) {
      Operation::validate_workspace(*problem_, given, workspace, workspace_bytes);
    }

    for (const std::optional<Kernel>& kernel : kernels_->by_preference) {
      if (kernel &&
          try_launch(*kernel, given, static_cast<std::byte*>(workspace), handle_of(stream)))
        return;
    }
    if constexpr (Repacks<Operation>) {
      refuse_alignment(
          *this,
          std::string(problem_->flags.batch_invariant ? " that sums in the same order" : "") +
              "; ANDESITE_GEMM_UNALIGNED_A and ANDESITE_GEMM_UNALIGNED_B provide for copies");
    }
    refuse_alignment(*this);
  }

 private:
  using Kernel = typename ReadyKernels<Operation>::Kernel;

  // False if the kernel does not accept the operands, and then nothing is enqueued.
  bool try_launch(const Kernel& kernel, const Operands& given, std::byte* workspace,
                  runtime::StreamHandle stream) const {
    const runtime::Driver& driver = device_->driver();
    Problem problem = *problem_;
    Operands operands = given;
    if constexpr (Repacks<Operation>) {
      if (kernel.reads_copies) {
        const auto& repacking = *kernels_->repacking;
        problem = repacking.problem();
        problem.epilogue = problem_->epilogue;
        operands = repacking.operands(given, workspace);
        if (!Operation::accepts(kernel.spec, operands)) return false;
        driver.launch(kernels_->repack, repacking.launch(given, workspace), stream);
      }
    }
    if (!Operation::accepts(kernel.spec, operands)) return false;

    problem.split = kernel.split;
    if (kernel.slots_offset) operands.partials = workspace + *kernel.slots_offset;
    Operation::enqueue(kernel.spec, problem, operands, device_->machine(),
                       {driver, stream, kernel.loaded.function, kernel.helpers});
    return true;
  }

  std::shared_ptr<const Problem> problem_;  // so that a copy of the plan is cheap
  Device* device_ = nullptr;
  std::shared_ptr<const ReadyKernels<Operation>> kernels_;
};

}  // namespace andesite::detail::dispatch
