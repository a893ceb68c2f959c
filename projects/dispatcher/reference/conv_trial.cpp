#include "andesite/reference/conv_trial.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <utility>

#include "conv_sums.hpp"
#include "gemm_judging.hpp"
#include "host_memory.hpp"
#include "trial_data.hpp"

namespace andesite::detail::reference {
namespace {

using conv::Role;

Coordinates extents_of(const ConvShape& shape) {
  Coordinates extents{1, 1, 1, 1, 1};
  std::copy_n(shape.sizes.begin(), shape.rank, extents.begin());
  return extents;
}

MirroredTensor operand(const ConvProblem& problem, Role role, int offset) {
  const ConvTensor& tensor = conv::member_for(role, problem);
  const Coordinates extents = extents_of(shape_of(problem, role));
  return role == result_of(problem) ? output_tensor(tensor.type, extents, tensor.strides, offset)
                                    : input_tensor(tensor.type, extents, tensor.strides, offset);
}

bool is_read(const ConvEpilogueOp& op) {
  return op.kind == EpilogueKind::multiply || (op.kind == EpilogueKind::add && op.factor != 0);
}

// The result counts twice, because the search for stray writes copies it.
ConvProblem with_host_memory(const ConvProblem& problem) {
  const auto bytes_of = [&](const ConvTensor& tensor, Role shaped_as) {
    return MirroredTensor::host_bytes(tensor.type, extents_of(shape_of(problem, shaped_as)),
                                      tensor.strides);
  };
  double bytes = 0;
  for (const Role role : {Role::x, Role::w, Role::y, result_of(problem)}) {
    bytes += bytes_of(conv::member_for(role, problem), role);
  }
  for (const ConvEpilogueOp& op : problem.epilogue) {
    if (is_read(op)) bytes += bytes_of(op.tensor, result_of(problem));
  }
  expect_host_memory(bytes, "elements");
  return problem;
}

Coordinates draw_index(Coordinates extents, Random& random) {
  for (std::int64_t& each : extents) each = draw_favoring_edges(each, random);
  return extents;
}

}  // namespace

ConvTrial::ConvTrial(const ConvProblem& problem, const ConvTrialOptions& options)
    : problem_(with_host_memory(problem)),
      in_place_(options.in_place),
      x_(operand(problem, Role::x, options.x_offset)),
      w_(operand(problem, Role::w, options.w_offset)),
      y_(operand(problem, Role::y, options.y_offset)) {
  Random random(options.seed);
  for (MirroredTensor* each : {&x_, &w_, &y_}) {
    if (each != &result()) randomize(*each, draw_element, options.values, random);
  }
  for (std::size_t index = 0; index < tensors_.size(); ++index) {
    const ConvEpilogueOp& op = problem.epilogue[index];
    if (!is_read(op) && in_place_ != index) continue;
    tensors_[index] =
        input_tensor(op.tensor.type, result().extents(), op.tensor.strides, options.tensor_offset);
    if (is_read(op)) randomize(tensors_[index], draw_element, options.values, random);
  }
}

MirroredTensor& ConvTrial::result() {
  const Role role = result_of(problem_);
  return role == Role::x ? x_ : role == Role::w ? w_ : y_;
}

ConvOperands ConvTrial::operands() const {
  struct {
    void *x, *w, *y;
  } pointers{x_.device_pointer(), w_.device_pointer(), y_.device_pointer()};
  void* const result = std::exchange(conv::member_for(result_of(problem_), pointers), nullptr);
  ConvOperands operands{pointers.x, pointers.w, pointers.y, result};
  std::ranges::transform(tensors_, operands.tensors.begin(), &MirroredTensor::device_pointer);
  if (in_place_) operands.tensors.at(*in_place_) = result;
  return operands;
}

void ConvTrial::upload_result() {
  MirroredTensor& output = result();
  output.reset_to_filler();
  if (in_place_) {
    const MirroredTensor& before = tensors_[*in_place_];
    output.for_each_index([&](const Coordinates& at) { output.set_bits(at, before.bits(at)); });
  }
  output.upload();
}

void ConvTrial::upload() {
  for (const MirroredTensor* each : {&x_, &w_, &y_}) {
    if (each != &result()) each->upload();
  }
  for (const MirroredTensor& tensor : tensors_) tensor.upload();
  upload_result();
  is_uploaded_ = true;
  sample_.clear();
}

void ConvTrial::compute_sample() {
  ConvSums sums(problem_, x_, w_, y_);
  const auto compute = [&](const Coordinates& index) {
    TensorElements elements{};
    for (std::size_t op = 0; op < elements.size(); ++op) {
      if (!tensors_[op].empty()) elements[op] = tensors_[op].get(index);
    }
    sample_.push_back({index, sums.element(index, elements)});
  };

  const std::int64_t cost = longest_sum(problem_) + multiplications_per_element;
  const std::int64_t all = shape_of(problem_, result_of(problem_)).elements();
  const std::int64_t count = sample_size(all, cost);
  if (count == all) return result().for_each_index(compute);
  Random random(all);
  while (std::ssize(sample_) < count) compute(draw_index(result().extents(), random));
}

std::string ConvTrial::name_of(const Coordinates& index) const {
  const Role role = result_of(problem_);
  return fmt::format("{}[{}]", enumerator_names(role)[static_cast<std::size_t>(role)],
                     fmt::join(std::span(index).first(2 + problem_.dimensions), ", "));
}

Fault ConvTrial::judge(andesite_stream stream) {
  MirroredTensor& output = result();
  if (output.empty()) return std::nullopt;
  output.download(stream);
  if (const auto offset = output.find_stray_write()) {
    return fmt::format("memory outside the result was written, {} elements from its pointer",
                       *offset);
  }

  // Any byte is a sound result. Of an i32, one value in 2^32 is taken for a blank.
  Fault fault;
  if (output.format().bytes() > 1) {
    output.for_each_index([&](const Coordinates& index) {
      if (!fault && output.is_filler(index)) fault = name_of(index) + " was not written";
    });
  }
  if (fault) return fault;

  if (sample_.empty()) compute_sample();
  for (const auto& [index, expected] : sample_) {
    const double found = output.get(index);
    if (expected.admits(found, output.format())) continue;
    return words_for_miss(name_of(index), found, expected);
  }
  return std::nullopt;
}

Fault ConvTrial::run(const ConvPlan& plan, andesite_stream stream) {
  const Buffer workspace = Buffer::allocate(plan.workspace_size()).value();
  is_uploaded_ = false;
  return run(plan, workspace.as_workspace(), stream);
}

Fault ConvTrial::run(const ConvPlan& plan, Workspace workspace, andesite_stream stream) {
  if (is_uploaded_) {
    upload_result();
  } else {
    upload();
  }
  fill_memory(workspace.data, 0xff, plan.workspace_size(), stream).throw_if_failed();
  plan.launch(operands(), workspace, stream).throw_if_failed();
  return judge(stream);
}

Fault run_probe(const ConvPlan& plan, const ConvProblem& probe, int turn) {
  return ConvTrial(probe, {.values = turn % 2 == 0 ? Values::integers : Values::reals}).run(plan);
}

}  // namespace andesite::detail::reference
