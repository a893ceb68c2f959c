// A consumer warp group, which has 64 rows of each job.
//
// A round issues the scores of one step and the sums of the step before, and starts on the softmax
// of the first while the tensor cores work on the second. The steps of all jobs form one sequence,
// so that overlap goes on from one job into the next. The groups take turns to issue, which keeps
// the tensor cores on one group's products while the others' lanes are busy.
#pragma once

#include <cstdint>

#include "andesite/attention/hopper/epilogue.hpp"
#include "andesite/attention/hopper/geometry.hpp"
#include "andesite/attention/hopper/letter.hpp"
#include "andesite/attention/hopper/logits.hpp"
#include "andesite/attention/hopper/products.hpp"
#include "andesite/attention/hopper/ring.hpp"
#include "andesite/attention/hopper/running_softmax.hpp"
#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/lane_copy.hpp"
#include "andesite/device/hopper/named_barrier.hpp"
#include "andesite/device/lanes.hpp"

namespace andesite::detail::attention::hopper {

template <Geometry geometry>
class Consumer {
 public:
  // `warp` counts consumer warps.
  ANDESITE_DEVICE Consumer(const Arguments& arguments, Rings<geometry> rings,
                           hw::SharedAddress shared, int warp)
      : arguments_(arguments), rings_(rings), shared_(shared), warp_(warp) {}

  ANDESITE_DEVICE void run() {
    if (group() == groups - 1) turn_of(0).arrive();
    // The first round has no step before it, and the last no step of its own.
    for (bool has_sums = false;; has_sums = true) {
      begin_job();
      const RunningSoftmax finished = softmax_;
      softmax_ = {};
      run_round();
      if (has_sums) end_job(finished);
      if (letter().job().is_end != 0) return;
      sums_ = {};
#pragma unroll 1
      while (step_ != end_step_) decay_sums(run_round());
      rings_.jobs.advance();
      rings_.q.advance();
    }
  }

 private:
  using Product = Products<geometry>;

  static constexpr int groups = geometry.consumer_groups();
  static constexpr int output_offset = geometry.output_offset();

  ANDESITE_DEVICE int group() const { return warp_ / group_warps; }
  ANDESITE_DEVICE Letter letter() const { return {rings_.jobs.slot()}; }

  ANDESITE_DEVICE static hw::NamedBarrier<2 * group_threads> turn_of(int group) {
    return {1 + group};
  }

  ANDESITE_DEVICE void begin_job() {
    rings_.jobs.await_full();
    // The shuffles tell the compiler that all lanes agree.
    const Job next = letter().job();
    step_ = device::read_lane(next.work.first_step, 0);
    end_step_ = device::read_lane(next.work.end_step, 0);
    first_plain_step_ = device::read_lane(next.first_plain_step, 0);
    plain_steps_ = device::read_lane(next.plain_steps, 0);
    rings_.q.await_full();
  }

  // Of the job before the present one.
  ANDESITE_DEVICE void end_job(const RunningSoftmax& softmax) {
    const auto jobs = rings_.jobs.previous();
    const Epilogue<geometry.type, geometry.v.dim> epilogue(
        arguments_, {jobs.slot()}, shared_ + output_offset + warp_ * output_panel_bytes,
        warp_ * warp_rows);
    epilogue.write(sums_, softmax);
    hw::sync_warp();
    jobs.release();
  }

  ANDESITE_DEVICE RunningSoftmax::Decay run_round() {
    typename Product::Scores scores;
    issue(scores);

    hw::wgmma::wait<1>();
    hw::wgmma::pin(scores);
    rings_.k.release();
    rings_.k.advance();
    if (step_ + 1 == end_step_) rings_.q.release();
    if (step_ - first_plain_step_ >= plain_steps_) {
      shape_scores(scores, arguments_, letter(), step_, warp_ * warp_rows + hw::lane_index() / 4);
    }
    const auto decay = softmax_.weigh(scores, only_scales(arguments_) ? arguments_.scale : 1);
    hw::wgmma::pin(scores);
    ++step_;

    hw::wgmma::wait<0>();
    hw::wgmma::pin(sums_);
    hw::wgmma::pin(weights_);
    rings_.v.release();
    rings_.v.advance();
#pragma unroll
    for (int word = 0; word < geometry.k.rows / 4; ++word) {
      weights_.words[word] =
          device::round_pair<geometry.type>(scores.values[2 * word], scores.values[2 * word + 1]);
    }
    return decay;
  }

  ANDESITE_DEVICE void issue(typename Product::Scores& scores) {
    hw::wgmma::pin(sums_);
    hw::wgmma::pin(weights_);
    rings_.k.await_full();
    hw::lane_copy::show_to_wgmma();
    turn_of(group()).arrive_and_wait();
    Product::issue_scores(scores, rings_.q.slot() + group() * wgmma_rows * line_bytes,
                          rings_.k.slot());
    rings_.v.await_full();
    hw::lane_copy::show_to_wgmma();
    Product::issue_sums(sums_, weights_, rings_.v.slot());
    turn_of((group() + 1) % groups).arrive();
  }

  ANDESITE_DEVICE void decay_sums(const RunningSoftmax::Decay& decay) {
    if (device::ballot(decay.factors[0] != 1 || decay.factors[1] != 1) == 0) return;
#pragma unroll
    for (int index = 0; index < geometry.v.dim / 2; ++index) {
      sums_.values[index] *= decay.factors[index / 2 % 2];
    }
  }

  const Arguments& arguments_;
  Rings<geometry> rings_;
  hw::SharedAddress shared_;
  int warp_;

  std::uint32_t step_ = 0;
  std::uint32_t end_step_ = 0;
  std::uint32_t first_plain_step_ = 0;
  std::uint32_t plain_steps_ = 0;

  RunningSoftmax softmax_;
  typename Product::Weights weights_ = {};
  typename Product::Sums sums_ = {};
};

}  // namespace andesite::detail::attention::hopper
