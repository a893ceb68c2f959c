// Attention on any target's matrix atom. A workgroup does one work of the schedule, for one head of
// the cache.
#pragma once

#include <cstdint>
#include <type_traits>

#include "andesite/attention/portable/copies.hpp"
#include "andesite/attention/portable/results.hpp"
#include "andesite/attention/portable/rules.hpp"
#include "andesite/device/early_start.hpp"

namespace andesite::detail::attention::portable {

template <Spec spec>
ANDESITE_DEVICE void attend(const Job& job) {
  using Table = KeyTable<spec>;
  using Copy = std::conditional_t<spec.algorithm.transfer == Transfer::runs, RunCopy<spec>,
                                  ElementCopy<spec>>;
  constexpr bool keeps_queries = geometry_for<spec>.keeps_queries();
  const Work& work = job.work;

  std::uint32_t page = Table::find_page(job, work.first_step);
  copy_queries<spec>(job);
  if constexpr (keeps_queries) device::barrier();
  const Products<spec> products(job);
  Rows<spec> rows(job);
  Sums<spec> sums;
  Copy copy{};

  // The copies run a step ahead of the products, so the first turn has only those to start.
  const bool has_rows = first_wave_row<spec>() < work.rows;
#pragma unroll 1
  for (std::uint32_t next = work.first_step; next <= work.end_step; ++next) {
    const std::uint32_t step = next - 1;
    const bool has_step = next != work.first_step;
    device::barrier();
    Table(job, next).fill(job, next, page);
    if (has_step) copy.deposit(job, step);
    device::barrier();
    page = Table::find_page(job, next + 1);
    copy.fetch(job, next);

    if (has_step && has_rows && rows.meet(work.first_key(step, spec.algorithm.tile.n))) {
      Scores<spec> scores = products.score();
      rows.weigh(job, step, scores, sums);
      products.add_values(scores, sums);
    }
  }
  device::barrier();
  if (has_rows) Results<spec>::write(job, rows, sums);
}

template <Spec spec>
struct Kernel {
  using Arguments = attention::Arguments;

  static constexpr bool refused = spec_breaks_rule<check(spec, device::this_processor).first()>();
  static constexpr int threads = refused ? 1 : spec.algorithm.waves * device::wave_size;

  ANDESITE_DEVICE static void run(const Arguments& arguments) {
    if constexpr (!refused) {
      constexpr int lds_bytes = geometry_for<spec>.lds_bytes();
      device::wait_for_earlier_kernel();
      const Divisor& heads = arguments.cache.heads;
      const std::uint32_t number = heads.quotient(device::workgroup_x());
      if (number >= device::constant(arguments.schedule.counts).works) return;
      const Work work = device::constant(arguments.schedule.works + number);
      attend<spec>({arguments, work, device::workgroup_x() - number * heads.value,
                    device::lds<lds_bytes>()});
    }
  }
};

}  // namespace andesite::detail::attention::portable
