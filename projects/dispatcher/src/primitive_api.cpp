// The primitives' part of the C interface.
#include <optional>
#include <string>
#include <vector>

#include "andesite/precompiled/operation.hpp"
#include "andesite/precompiled/route.hpp"
#include "plan.hpp"
#include "public_types.hpp"

namespace andesite::detail::dispatch {
namespace {

using precompiled::Spec;

class StreamQueue final : public precompiled::Queue {
 public:
  StreamQueue(const runtime::Driver& driver, std::span<const runtime::FunctionHandle> functions,
              runtime::StreamHandle stream)
      : driver_(driver), functions_(functions), stream_(stream) {}

  void launch(std::size_t kernel, const runtime::Launch& launch) override {
    driver_.launch(functions_[kernel], launch, stream_);
  }
  void zero(void* memory, std::size_t bytes) override { driver_.fill(memory, 0, bytes, stream_); }

 private:
  const runtime::Driver& driver_;
  std::span<const runtime::FunctionHandle> functions_;
  runtime::StreamHandle stream_;
};

class PrimitivePlan final : public andesite_plan {
 public:
  PrimitivePlan(const PrimitiveProblem& problem, const andesite_plan_options* given_options)
      : problem_(problem) {
    // A wrong call is told so even where there is no GPU.
    const Wishes wishes = read_wishes(given_options);
    precompiled::validate(problem);
    const auto wanted =
        wishes.kernel ? std::optional(parse_name<Spec>(*wishes.kernel)) : std::nullopt;

    device_ = &Device::current();
    if (wanted) static_cast<void>(record_of(*wanted));
    if (precompiled::is_empty(problem)) return;

    const Vendor vendor = device_->machine().processor->vendor;
    const std::size_t limit = wishes.max_workspace_bytes;
    const auto course = find_course(problem, vendor, wanted ? &*wanted : nullptr, limit);
    if (!course) {
      throw Error(ErrorKind::unsupported,
                  (wanted ? name_of(*wanted) + " has no part in " : "no kernel serves ") +
                      precompiled::describe(problem));
    }
    if (course->workspace_bytes > limit) {
      refuse_workspace(precompiled::describe(problem), course->workspace_bytes, limit);
    }
    run_ = course->route->on(vendor);
    workspace_bytes = course->workspace_bytes;
    for (const Spec& spec : course->route->kernels) {
      functions_.push_back(device_->kernels().packed(record_of(spec)).function);
    }
    if (!course->launched.empty()) kernel_name = record_of(course->launched.front()).name.c_str();
  }

  void launch(const PrimitiveOperands& operands, void* workspace, std::size_t bytes,
              andesite_stream stream) const {
    device_->expect_current();
    check_workspace(*this, workspace, bytes);
    precompiled::validate(problem_, operands, {workspace, workspace_bytes});
    if (run_ == nullptr) return;
    StreamQueue queue(device_->driver(), functions_, handle_of(stream));
    run_(queue, problem_, operands, workspace, bytes);
  }

 private:
  [[nodiscard]] const runtime::KernelRecord& record_of(const Spec& spec) const {
    const runtime::Manifest& manifest = device_->kernels().manifest();
    if (const runtime::KernelRecord* record = find_kernel(manifest, name_of(spec))) return *record;
    throw Error(ErrorKind::unsupported, not_in_pack(name_of(spec), manifest.target));
  }

  PrimitiveProblem problem_;
  Device* device_ = nullptr;
  precompiled::Route::Run run_ = nullptr;           // null if there is nothing to write
  std::vector<runtime::FunctionHandle> functions_;  // of the route's kernels
};

andesite::DataType read_optional_type(andesite_data_type type, std::string_view name) {
  return type == ANDESITE_TYPE_NONE ? andesite::DataType::none : to_public(read_type(type, name));
}

template <class Enum>
Enum read_enumerator(std::uint32_t number, std::size_t last, const std::string& member,
                     const std::string& type) {
  if (number <= last) return static_cast<Enum>(number);
  throw Error(ErrorKind::unsupported, "`" + member + "` is " + std::to_string(number) +
                                          ", which is no " + type + " of this version");
}

PrimitiveProblem read_problem(const andesite_primitive_problem* given) {
  const andesite_primitive_problem problem = read_struct(given, "problem");
  if (problem.reserved != 0) throw Error(ErrorKind::invalid_argument, "`reserved` must be 0");
  if (problem.descending != 0 && problem.descending != 1) {
    throw Error(ErrorKind::invalid_argument,
                "`descending` is " + std::to_string(problem.descending) + ", but must be 0 or 1");
  }
  return {
      .algorithm = read_enumerator<Algorithm>(problem.algorithm, precompiled::algorithms().size(),
                                              "algorithm", "andesite_algorithm"),
      .op = read_enumerator<Operator>(problem.op, precompiled::operator_names.size() - 1, "op",
                                      "andesite_operator"),
      .count = problem.count,
      .key_type = read_optional_type(problem.key_type, "`key_type`"),
      .value_type = read_optional_type(problem.value_type, "`value_type`"),
      .result_type = read_optional_type(problem.result_type, "`result_type`"),
      .offset_type = read_optional_type(problem.offset_type, "`offset_type`"),
      .segments = problem.segments,
      .other_count = problem.other_count,
      .k = problem.k,
      .descending = problem.descending == 1,
      .begin_bit = problem.begin_bit,
      .end_bit = problem.end_bit};
}

}  // namespace
}  // namespace andesite::detail::dispatch

using namespace andesite::detail::dispatch;

andesite_status andesite_primitive_plan_create(const andesite_primitive_problem* problem,
                                               const andesite_plan_options* options,
                                               andesite_plan** plan) {
  return guarded([&] {
    *require(plan, "plan") = nullptr;
    *plan = new PrimitivePlan(read_problem(problem), options);
  });
}

andesite_status andesite_primitive_launch(const andesite_plan* plan,
                                          const andesite_primitive_operands* operands,
                                          void* workspace, size_t workspace_bytes,
                                          andesite_stream stream) {
  return guarded([&] {
    const auto& typed = plan_as<PrimitivePlan>(plan, "a primitive");
    const andesite_primitive_operands given = read_struct(operands, "operands");
    typed.launch(
        {given.keys, given.values, given.flags, given.offsets, given.other_keys, given.other_values,
         given.keys_out, given.values_out, given.indices_out, given.totals_out, given.count_out},
        workspace, workspace_bytes, stream);
  });
}
