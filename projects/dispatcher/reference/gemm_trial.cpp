// A trial's operands, and its launch.
#include "andesite/reference/gemm_trial.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "gemm_judging.hpp"
#include "trial_data.hpp"

namespace andesite::detail::reference {
namespace {

MirroredMatrix input(Index extents, const andesite::Matrix& layout, int offset) {
  const auto distinct = [](std::int64_t extent, std::int64_t stride) {
    return stride == 0 ? std::min<std::int64_t>(extent, 1) : extent;
  };
  return {{distinct(extents.batch, layout.batch_stride), distinct(extents.row, layout.row_stride),
           distinct(extents.column, layout.column_stride)},
          layout,
          {NumberFormat::of(layout.type).poison_byte(), offset, 0}};
}

MirroredMatrix input(std::int64_t batch, const andesite::Scale& scale, int offset) {
  return input({batch, scale.rows, scale.columns},
               {andesite::DataType::f32, scale.row_stride, scale.column_stride, scale.batch_stride},
               offset);
}

// Grouped rows have one A and one C, even if there are no groups.
std::int64_t matrices_of_c(const GemmProblem& problem) {
  return problem.grouped_rows ? 1 : problem.batch;
}

std::uint64_t first_blank(const NumberFormat& format) {
  return format.bytes() == 1 ? format.poison_byte() : repeated(guard_byte, format);
}

}  // namespace

GemmTrial::GemmTrial(const GemmProblem& problem, const TrialOptions& options)
    : problem_(problem),
      bounds_(problem, current_architecture()),
      in_place_(options.in_place),
      a_(input({matrices_of_c(problem), problem.m, problem.k}, problem.a, options.a_offset)),
      b_(input({problem.batch, problem.k, problem.n}, problem.b, options.b_offset)),
      c_({matrices_of_c(problem), problem.m, problem.n}, problem.c,
         {guard_byte, guard_elements + options.c_offset, guard_elements}),
      a_scale_(input(std::max(problem.batch, matrices_of_c(problem)), problem.a_scale,
                     options.scale_offset)),
      b_scale_(input(problem.batch, problem.b_scale, options.scale_offset)),
      offsets_(input({1, 1, problem.grouped_rows ? problem.batch : 0},
                     row_major(andesite::DataType::i32, 0), options.scale_offset)),
      blank_(first_blank(c_.format())) {
  Random random(options.seed);
  randomize(a_, draw_element, options.values, random);
  randomize(b_, draw_element, options.values, random);
  randomize(a_scale_, draw_factor, options.values, random);
  randomize(b_scale_, draw_factor, options.values, random);

  const Index extents{std::max(problem.batch, matrices_of_c(problem)), problem.m, problem.n};
  for (const EpilogueOp& op : problem.epilogue) {
    const bool is_read = op.kind == andesite::EpilogueKind::multiply ||
                         (op.kind == andesite::EpilogueKind::add && op.factor != 0);
    const bool exists = is_read || in_place_ == tensors_.size();
    tensors_.push_back(exists ? input(extents, op.tensor, options.tensor_offset)
                              : input({}, problem.c, 0));
    if (is_read) randomize(tensors_.back(), draw_element, options.values, random);
  }

  const std::vector<std::int32_t>& ends = options.group_ends;
  if (!ends.empty() && std::ssize(ends) != problem.batch) {
    throw std::invalid_argument("a trial takes one offset for each group");
  }
  offsets_.for_each_index([&](const Index& index) {
    const std::int64_t even_end = problem.m * (index.column + 1) / problem.batch;
    offsets_.set(index, static_cast<double>(ends.empty() ? even_end : ends[index.column]));
  });
}

GemmOperands GemmTrial::operands() const {
  GemmOperands operands{.a = a_.device_pointer(),
                        .b = b_.device_pointer(),
                        .c = c_.device_pointer(),
                        .a_scale = a_scale_.device_pointer(),
                        .b_scale = b_scale_.device_pointer(),
                        .offsets = offsets_.device_pointer()};
  std::ranges::transform(tensors_, operands.tensors.begin(), &MirroredMatrix::device_pointer);
  if (in_place_) operands.tensors.at(*in_place_) = operands.c;
  return operands;
}

void GemmTrial::upload() {
  c_.reset_to_filler();
  c_.for_each_index([&](const Index& index) {
    c_.set_bits(index, in_place_ ? tensors_[*in_place_].bits(index) : blank_);
  });
  for (const MirroredMatrix* matrix : {&a_, &b_, &c_, &a_scale_, &b_scale_, &offsets_}) {
    matrix->upload();
  }
  for (const MirroredMatrix& tensor : tensors_) tensor.upload();
}

Fault GemmTrial::run(const GemmPlan& plan, andesite_stream stream) {
  const Buffer workspace = Buffer::allocate(plan.workspace_size()).value();
  const auto launch_and_judge = [&] {
    upload();
    fill_memory(workspace.data(), 0xff, workspace.size(), stream).throw_if_failed();
    plan.launch(operands(), workspace.as_workspace(), stream).throw_if_failed();
    return judge(stream);
  };
  Fault fault = launch_and_judge();
  if (fault || !right_result_looks_blank_) return fault;

  // No element may be both the first blank, a NaN or an exact integer, and this one.
  blank_ = 1;
  fault = launch_and_judge();
  blank_ = first_blank(c_.format());
  return fault;
}

Fault run_probe(const GemmPlan& plan, const GemmProblem& probe, int turn) {
  TrialOptions options{.values = turn % 2 == 0 ? Values::integers : Values::reals};
  for (std::int64_t group = 0; probe.grouped_rows && group < probe.batch; ++group) {
    const std::int64_t shares = std::max<std::int64_t>(group, 1);
    options.group_ends.push_back(static_cast<std::int32_t>(probe.m * shares / probe.batch));
  }
  return GemmTrial(probe, options).run(plan);
}

}  // namespace andesite::detail::reference
