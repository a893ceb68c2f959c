// The part of the C interface for arrays of GEMMs.
#include <array>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "andesite/gemm/array.hpp"
#include "gemm_structs.hpp"
#include "plan.hpp"

namespace andesite::detail::dispatch {
namespace {

using gemm::ArrayOperation;

// The caller's structs may be of any version, so the first one's size gives the distance between
// them. Reading that one has shown its size to be sound.
template <class Struct>
const Struct* element(const Struct* first, std::size_t index) {
  const auto* found = reinterpret_cast<const Struct*>(reinterpret_cast<const std::byte*>(first) +
                                                      index * first->size);
  if (found->size == first->size) return found;
  throw Error(ErrorKind::invalid_argument, "its `size` is " + std::to_string(found->size) +
                                               ", but the first one's is " +
                                               std::to_string(first->size));
}

gemm::Array read_array(const andesite_gemm_problem* given, std::size_t count) {
  if (count != 0) require(given, "problems");
  std::vector<gemm::Problem> problems;
  for (std::size_t index = 0; index < count; ++index) {
    gemm::for_problem(index, [&] { problems.push_back(read_problem(element(given, index))); });
  }
  return gemm::Array(std::move(problems));
}

class ArrayPlan final : public andesite_plan {
 public:
  ArrayPlan(gemm::Array array, const Wishes& wishes)
      : array_(std::move(array)),
        device_(Device::current()),
        operands_(array_.problems().size()),
        validator_(operands_.size()) {
    KernelStore& kernels = device_.kernels();
    const Catalog<ArrayOperation> catalog(kernels.manifest());
    const auto forced = wishes.kernel ? std::optional(catalog.named(*wishes.kernel)) : std::nullopt;
    if (array_.is_empty()) return;

    if (forced && array_.supports(forced->spec)) Catalog<ArrayOperation>::refuse(*forced, array_);
    const auto choice = forced ? Catalog<ArrayOperation>::Choice{&*forced} : select(catalog);
    workspace_bytes = array_.workspace_bytes();
    if (workspace_bytes > wishes.max_workspace_bytes) {
      refuse_workspace("the table of an array of " + std::to_string(operands_.size()) + " problems",
                       workspace_bytes, wishes.max_workspace_bytes);
    }
    for (const auto* kernel : {choice.best, choice.for_any_operands}) {
      if (kernel == nullptr) continue;
      by_preference_.push_back({kernel->spec, kernels.load(*kernel, wishes.compiling)});
    }
    table_ = kernels.packed(gemm::Array::table_kernel()).function;
    kernel_name = by_preference_.front().loaded.name;
  }

  void launch(const andesite_gemm_operands* given, std::size_t count, void* workspace,
              std::size_t bytes, andesite_stream stream) const {
    device_.expect_current();
    check_workspace(*this, workspace, bytes);
    const std::scoped_lock lock(mutex_);
    read(given, count);
    validator_.validate(array_.problems(), operands_, workspace, workspace_bytes);
    if (array_.is_empty()) return;

    const runtime::Driver& driver = device_.driver();
    for (const auto& [spec, loaded] : by_preference_) {
      if (!array_.accepts(spec, operands_)) continue;
      gemm::Array::Progress progress;
      while (!array_.is_written(progress)) {
        driver.launch(table_, array_.table_launch(spec, operands_, workspace, progress),
                      handle_of(stream));
      }
      return driver.launch(loaded.function,
                           gemm::Array::launch(spec, workspace, progress, device_.machine()),
                           handle_of(stream));
    }
    refuse_alignment(*this);
  }

 private:
  struct Kernel {
    gemm::Spec spec;
    LoadedKernel loaded;
  };

  // Nothing is repacked here, so a batch-invariant array sums as the kernel that takes everything.
  [[nodiscard]] Catalog<ArrayOperation>::Choice select(
      const Catalog<ArrayOperation>& catalog) const {
    const Machine& machine = device_.machine();
    if (!array_.problems().front().flags.batch_invariant) return catalog.select(array_, machine);

    const auto* model = catalog.select_shipped(array_.typical(), machine).for_any_operands;
    const auto choice = catalog.cheapest(array_, machine, [&](const gemm::Spec& spec) {
      return model != nullptr && gemm::Operation::sums_alike(spec, model->spec);
    });
    if (choice.best == nullptr) catalog.refuse(array_);
    return choice;
  }

  void read(const andesite_gemm_operands* given, std::size_t count) const {
    if (count != operands_.size()) {
      throw Error(ErrorKind::invalid_argument, "`count` is " + std::to_string(count) +
                                                   ", but the plan has " +
                                                   std::to_string(operands_.size()) + " problems");
    }
    if (count != 0) require(given, "operands");
    for (std::size_t index = 0; index < count; ++index) {
      gemm::for_problem(index, [&] { operands_[index] = read_operands(element(given, index)); });
    }
  }

  gemm::Array array_;
  Device& device_;
  std::vector<Kernel> by_preference_;
  runtime::FunctionHandle table_{};

  // A launch must not allocate, so threads that share the plan take turns with these.
  mutable std::mutex mutex_;
  mutable std::vector<gemm::Operands> operands_;
  mutable gemm::ArrayValidator validator_;
};

}  // namespace
}  // namespace andesite::detail::dispatch

using namespace andesite::detail::dispatch;

andesite_status andesite_gemm_array_plan_create(const andesite_gemm_problem* problems, size_t count,
                                                const andesite_plan_options* options,
                                                andesite_plan** plan) {
  return guarded([&] {
    *require(plan, "plan") = nullptr;
    *plan = new ArrayPlan(read_array(problems, count), read_wishes(options));
  });
}

andesite_status andesite_gemm_array_launch(const andesite_plan* plan,
                                           const andesite_gemm_operands* operands, size_t count,
                                           void* workspace, size_t workspace_bytes,
                                           andesite_stream stream) {
  return guarded([&] {
    plan_as<ArrayPlan>(plan, "an array of GEMMs")
        .launch(operands, count, workspace, workspace_bytes, stream);
  });
}
