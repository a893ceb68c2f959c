// A problem with its kernels chosen and loaded. It never changes, so threads may share it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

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
    const Catalog<Operation>& catalog = device_->template catalog<Operation>();
    if (Operation::is_empty(problem)) {
      if (options.kernel) static_cast<void>(catalog.find(options.kernel));
      return;
    }
    const auto choice = options.kernel ? catalog.force(options.kernel, problem)
                                       : catalog.select(problem, device_->machine());
    kernel_name = choice.best->record->name.c_str();
    add(*choice.best);
    if (choice.for_any_operands && choice.for_any_operands != choice.best) {
      add(*choice.for_any_operands);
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
    if (kernels_.empty()) return;

    const auto kernel = std::ranges::find_if(
        kernels_, [&](const Kernel& each) { return Operation::accepts(each.spec, operands); });
    if (kernel == kernels_.end()) {
      throw Error(ErrorKind::unsupported, "the operands are not as aligned as " +
                                              std::string(kernel_name) +
                                              " needs, and the plan has no other kernel");
    }
    const runtime::Driver& driver = device_->driver();
    driver.launch(kernel->function,
                  Operation::launch(kernel->spec, problem_, operands, device_->machine(), driver),
                  handle_of(stream));
  }

 private:
  struct Kernel {
    typename Operation::Spec spec;
    runtime::FunctionHandle function;
  };

  void add(const Candidate<Operation>& candidate) {
    kernels_.push_back({candidate.spec, device_->load(*candidate.record)});
    workspace_bytes = std::max(
        workspace_bytes, Operation::workspace_bytes(candidate.spec, problem_, device_->machine()));
  }

  Problem problem_;
  Device* device_ = nullptr;
  std::vector<Kernel> kernels_;  // in order of preference
};

}  // namespace andesite::detail::dispatch
