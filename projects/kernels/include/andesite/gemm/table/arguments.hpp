// What the host passes to the kernel that writes a table of jobs: the jobs themselves.
//
// The jobs of an array differ in few of their words. So a launch takes the first in full, as a
// *model*, and of each later one only *patches*: the words that are not the model's.
#pragma once

#include <cstdint>

#include "andesite/gemm/portable/arguments.hpp"

namespace andesite::detail::gemm::table {

inline constexpr int job_words = sizeof(portable::Job) / sizeof(std::uint32_t);
inline constexpr int workgroup_threads = 256;

struct Arguments {
  static constexpr int max_jobs = 80;
  static constexpr int max_patches = 512;

  std::uint32_t* first_job = nullptr;  // where it goes
  std::uint32_t model[job_words] = {};
  std::uint16_t starts[max_jobs + 1] = {};  // of each job's patches, and the end of the last's
  std::uint32_t words[max_patches] = {};
  std::uint8_t places[max_patches] = {};
};

static_assert(job_words <= workgroup_threads, "a word has a thread, and its place fits a byte");

}  // namespace andesite::detail::gemm::table
