// What each of attention's main loops gives the operation. The schedule, the split and the merge
// are the same for both.
#pragma once

#include <cstdint>
#include <vector>

#include "andesite/attention/arguments.hpp"
#include "andesite/attention/operation.hpp"
#include "andesite/runtime/launch.hpp"

namespace andesite::detail::attention {

// How a kernel takes a problem.
struct Pace {
  std::uint32_t tile_rows = 0;  // the spec's, or fewer
  std::uint32_t resident = 1;   // workgroups that one compute unit holds at once
  // Of one workgroup, while all of those run.
  double step_cycles = 0;
  double start_cycles = 0;  // for each work, beside its steps
  // Writing and merging a split tile takes as long as this many keys, for each of its rows.
  std::uint32_t merging_keys = 0;
};

struct MainLoop {
  KernelRecipe recipe;
  std::vector<Spec> (*instances)(const Processor& processor);
  // It starts from check_basics().
  Verdict<Rule> (*check)(const Spec& spec, const Processor& processor);
  int (*dynamic_lds_bytes)(const Spec& spec, const Processor& processor);
  // The types, the head sizes and the strides are known to suit the signature and the transfer.
  Refusal (*supports)(const Spec& spec, const Problem& problem);
  Pace (*pace)(const Spec& spec, const Problem& problem, const Processor& processor);
  // The schedule lists at most `max_jobs`, which is less than 2^31.
  runtime::Launch (*launch)(const Spec& spec, const Problem& problem, const Arguments& arguments,
                            std::uint32_t max_jobs, const Machine& machine,
                            const runtime::TensorMapEncoder& encoder);
};

extern const MainLoop portable_loop;
extern const MainLoop hopper_loop;

}  // namespace andesite::detail::attention
