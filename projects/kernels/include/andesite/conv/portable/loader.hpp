// Brings an input of a pass to LDS, for either of GEMM's portable pipelines. A thread works out the
// places of its rows once, and those of its terms at each step.
//
// Rows past the end read the last row again. Padding, and terms past the end, are zeros.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "andesite/gemm/portable/loader.hpp"

namespace andesite::detail::conv::portable {

template <gemm::portable::Copy plan, class Source>
class GatherLoader {
  using Steps = gemm::portable::Steps;

 public:
  ANDESITE_DEVICE GatherLoader(Source source, const gemm::portable::InputArguments& input,
                               std::uint32_t terms, std::int64_t first_row, std::int64_t group)
      : source_(source), data_(input.data + group * input.batch_stride), terms_(terms) {
    constexpr gemm::portable::Copy copy = plan;
    corner_ = copy.corner(device::thread_index());
    term_ = corner_.k;
    const auto last_row = static_cast<std::uint32_t>(input.mn - (transposes ? chunk_inputs : 1));
#pragma unroll
    for (int pass = 0; pass < passes; ++pass) {
      const auto row = static_cast<std::uint32_t>(first_row) + corner_.mn + pass * pass_rows;
      rows_[pass] = source_.row(row < last_row ? row : last_row);
    }
  }

  ANDESITE_DEVICE void advance(unsigned steps) { term_ += steps * depth; }

  ANDESITE_DEVICE void load_last(Steps steps) { load(last_term(steps)); }
  ANDESITE_DEVICE void load_whole() { load(term_); }

  ANDESITE_DEVICE void stash(std::byte* lds) const {
#pragma unroll
    for (int pass = 0; pass < passes; ++pass) {
      if constexpr (transposes) {
        gemm::portable::stash_block<plan>(lds, corner_, pass, loaded_[pass]);
      } else {
        device::store(place_in(lds, pass), loaded_[pass][0]);
      }
    }
  }

  ANDESITE_DEVICE void copy_last(std::byte* lds, Steps steps) const {
    copy_to(lds, last_term(steps));
  }
  ANDESITE_DEVICE void copy_whole(std::byte* lds) const { copy_to(lds, term_); }

 private:
  using Place = typename Source::Place;

  static constexpr bool transposes = plan.transposes();
  static constexpr int input_bytes = plan.input_bytes;
  static constexpr int chunk_inputs = plan.chunk_inputs();
  static constexpr int depth = plan.depth();
  static constexpr int run = plan.run();
  static constexpr int passes = plan.passes();
  static constexpr int pass_rows = plan.pass_rows();

  using Bits =
      std::conditional_t<input_bytes == 1, std::uint8_t,
                         std::conditional_t<input_bytes == 2, std::uint16_t, std::uint32_t>>;
  static_assert(sizeof(Bits) == input_bytes && !plan.widens);

  [[nodiscard]] ANDESITE_DEVICE std::uint32_t last_term(Steps steps) const {
    return term_ + (steps.count - 1) * depth;
  }

  [[nodiscard]] ANDESITE_DEVICE std::byte* place_in(std::byte* lds, int pass) const {
    constexpr gemm::portable::Copy copy = plan;
    return lds + copy.lds_offset(corner_, pass, 0);
  }

  // Calls `take(pass, address, is_element)` for each of this thread's rows.
  template <class Take>
  ANDESITE_DEVICE void for_each_row(std::uint32_t number, const Place& term, Take take) const {
#pragma unroll
    for (int pass = 0; pass < passes; ++pass) {
      bool is_element = number < terms_;
      is_element &= source_.holds(rows_[pass], term);
      take(pass, data_ + static_cast<std::int64_t>(rows_[pass].offset + term.offset), is_element);
    }
  }

  ANDESITE_DEVICE void load(std::uint32_t first) {
    if constexpr (plan.layout == gemm::Layout::strided) {
      gather(first);
    } else {
#pragma unroll
      for (int k = 0; k < run; ++k) {
        for_each_row(first + k, source_.term(first + k),
                     [&](int pass, const std::byte* address, bool is_element) {
                       loaded_[pass][k] =
                           is_element ? device::load<device::Chunk>(address) : device::Chunk{};
                     });
      }
    }
  }

  // Where the terms leave their line, each needs its own digits, and a few at a time spare
  // registers.
  ANDESITE_DEVICE void gather(std::uint32_t first) {
#pragma unroll
    for (int pass = 0; pass < passes; ++pass) loaded_[pass][0] = device::Chunk{};
    if (source_.are_in_line(first, chunk_inputs)) {
      Place term = source_.term(first);
#pragma unroll
      for (int k = 0; k < chunk_inputs; ++k, term = source_.next(term)) insert(k, first + k, term);
      return;
    }
    constexpr int word_inputs = 4 / input_bytes;
#pragma unroll 1
    for (std::uint32_t number = first; number != first + chunk_inputs; number += word_inputs) {
#pragma unroll
      for (auto& chunks : loaded_)
        chunks[0] = device::Chunk{chunks[0][1], chunks[0][2], chunks[0][3], 0};
#pragma unroll
      for (int k = 0; k < word_inputs; ++k) {
        insert(chunk_inputs - word_inputs + k, number + k, source_.term(number + k));
      }
    }
  }

  // As element `k` of each row's chunk. So that there is no branch, padding reads the group's first
  // element and drops it.
  ANDESITE_DEVICE void insert(int k, std::uint32_t number, const Place& term) {
    for_each_row(number, term, [&](int pass, const std::byte* address, bool is_element) {
      const std::uint32_t bits = device::load<Bits>(is_element ? address : data_);
      loaded_[pass][0][k * input_bytes / 4] |= (is_element ? bits : 0) << k * input_bytes % 4 * 8;
    });
  }

  ANDESITE_DEVICE void copy_to(std::byte* lds, std::uint32_t term) const {
    for_each_row(term, source_.term(term),
                 [&](int pass, const std::byte* address, bool is_element) {
                   if (is_element) {
                     device::direct::copy_chunk(place_in(lds, pass), address);
                   } else {
                     device::store(place_in(lds, pass), device::Chunk{});
                   }
                 });
  }

  Source source_;
  const std::byte* data_;
  std::uint32_t terms_;
  std::uint32_t term_ = 0;  // this thread's first of the current step
  gemm::portable::Corner corner_;
  Place rows_[passes];
  device::Chunk loaded_[passes][run];
};

}  // namespace andesite::detail::conv::portable
