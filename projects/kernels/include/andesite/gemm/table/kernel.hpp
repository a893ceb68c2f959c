// Writes jobs from its own arguments into the workspace. A copy from the host would need memory
// that lasts as long as any graph which captured it. A workgroup has one job, and a thread one
// word.
#pragma once

#include <cstdint>

#include "andesite/device/entry.hpp"
#include "andesite/device/workgroup.hpp"
#include "andesite/gemm/table/arguments.hpp"
#include "andesite/gemm/table/spec.hpp"

namespace andesite::detail::gemm::table {

template <Spec spec>
struct Kernel {
  using Arguments = table::Arguments;

  static constexpr int threads = workgroup_threads;

  ANDESITE_DEVICE static void run(const Arguments& arguments) {
    const unsigned job = device::workgroup_x();
    const unsigned place = device::thread_index();
    if (place >= job_words) return;
    std::uint32_t word = arguments.model[place];
#pragma unroll 1
    for (unsigned patch = arguments.starts[job]; patch < arguments.starts[job + 1]; ++patch) {
      if (arguments.places[patch] == place) word = arguments.words[patch];
    }
    arguments.first_job[job * job_words + place] = word;
  }
};

}  // namespace andesite::detail::gemm::table
