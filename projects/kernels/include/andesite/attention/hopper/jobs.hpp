// How a workgroup comes by its jobs. One warp draws them from the schedule, and posts each in a
// ring of letters.
#pragma once

#include <cstdint>

#include "andesite/attention/hopper/arguments.hpp"
#include "andesite/attention/hopper/geometry.hpp"
#include "andesite/attention/hopper/letter.hpp"
#include "andesite/attention/hopper/ring.hpp"
#include "andesite/device/atomics.hpp"
#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/cluster.hpp"
#include "andesite/device/lanes.hpp"

namespace andesite::detail::attention::hopper {

template <std::uint32_t step_keys>
ANDESITE_DEVICE Job job_of(const Arguments& arguments, std::uint32_t number) {
  const std::uint32_t index = arguments.cache.heads.quotient(number);
  Job job{.work = arguments.schedule.works[index],
          .head = number - index * arguments.cache.heads.value};
  Work& work = job.work;
  if (work.first_step == work.end_step) {
    work.seen = {};
    ++work.end_step;
  } else if (only_scales(arguments)) {
    const KeyRange top = job.seen_by(arguments, job.query_at(arguments, 0));
    const KeyRange bottom = job.seen_by(arguments, job.query_at(arguments, work.rows - 1));
    const std::uint32_t first =
        greater((bottom.first + step_keys - 1) / step_keys, work.sink_steps + work.skipped_steps);
    job.first_plain_step = first - work.skipped_steps;
    job.plain_steps = greater(top.end / step_keys, first) - first;
  }
  return job;
}

// A workgroup starts with the job of its own number. It draws a ticket for each further one as late
// as it can, so the schedule's last and shortest jobs go to whoever is free.
template <Geometry geometry>
ANDESITE_DEVICE void post_jobs(const Arguments& arguments, Rings<geometry> rings) {
  Counts& counts = *arguments.schedule.counts;
  const std::uint32_t jobs = counts.works * arguments.cache.heads.value;
  std::uint32_t number = device::workgroup_x();
  for (std::uint32_t phase = 0;; phase ^= 1) {
    const Job job = number < jobs ? job_of<geometry.k.rows>(arguments, number)
                                  : Job{.work = {.end_step = 1}, .plain_steps = 1, .is_end = 1};
    rings.jobs.await_empty();
    if (hw::lane_index() == 0) Letter{rings.jobs.slot()}.post(job);
    rings.jobs.full().arrive();
    rings.jobs.advance();
    if (number >= jobs) return;

    rings.demand.wait(phase);
    if (hw::lane_index() == 0)
      number =
          hw::Cluster<1>::count() + device::atomic_add<device::Scope::agent>(&counts.tickets, 1U);
    number = device::read_lane(number, 0);
  }
}

// For a loader's warp.
template <RingLayout layout>
ANDESITE_DEVICE void for_each_job(Ring<layout> jobs, auto visit) {
  for (;; jobs.advance()) {
    jobs.await_full();
    const Letter letter{jobs.slot()};
    if (letter.job().is_end != 0) return;
    visit(letter);
    hw::sync_warp();
    jobs.release();
  }
}

}  // namespace andesite::detail::attention::hopper
