// A problem with its kernels chosen and loaded. It never changes, so threads may share it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "andesite/andesite.h"
#include "boundary.hpp"
#include "device.hpp"

// What the plans of all operations have in common.
struct andesite_plan {
  virtual ~andesite_plan() = default;

  std::size_t workspace_bytes = 0;
  const char* kernel_name = "";
};

namespace andesite::detail::dispatch {

void check_workspace(const andesite_plan& plan, const void* workspace, std::size_t bytes);

template <class Operation>
class Plan final : public andesite_plan {
 public:
  using Problem = typename Operation::Problem;

  Plan(const Problem& problem, const andesite_plan_options* given_options) : problem_(problem) {
    // A wrong call is told so even where there is no GPU.
    const auto options =
        given_options ? read_struct(given_options, "options") : andesite_plan_options{};
    Operation::validate(problem);

    device_ = &Device::current();
    Planner<Operation>& planner = device_->template planner<Operation>();
    kernels_ = options.kernel ? planner.force(options.kernel, problem) : planner.select(problem);
    workspace_bytes = kernels_.workspace_bytes;
    if (const auto* best = kernels_.by_preference.front().candidate) {
      kernel_name = best->record->name.c_str();
    }
  }

  static const Plan& from(const andesite_plan* plan) {
    if (const auto* typed = dynamic_cast<const Plan*>(require(plan, "plan"))) return *typed;
    throw Error(ErrorKind::invalid_argument,
                "`plan` is not a plan for " + std::string(Operation::name));
  }

  void launch(const typename Operation::Operands& operands, void* workspace, std::size_t bytes,
              andesite_stream stream) const {
    device_->expect_current();
    check_workspace(*this, workspace, bytes);
    Operation::validate(problem_, operands);
    if (Operation::is_empty(problem_)) return;

    const runtime::Driver& driver = device_->driver();
    for (const auto& [candidate, function] : kernels_.by_preference) {
      if (candidate == nullptr || !Operation::accepts(candidate->spec, operands)) continue;
      driver.launch(
          function,
          Operation::launch(candidate->spec, problem_, operands, device_->machine(), driver),
          handle_of(stream));
      return;
    }
    throw Error(ErrorKind::unsupported, "the operands are not as aligned as " +
                                            std::string(kernel_name) +
                                            " needs, and the plan has no other kernel");
  }

 private:
  Problem problem_;
  Device* device_ = nullptr;
  ReadyKernels<Operation> kernels_;
};

}  // namespace andesite::detail::dispatch
