// One row of the comparison with CUB, on random items of 32 bits.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "../stopwatch.hpp"
#include "andesite/andesite.hpp"
#include "primitives.hpp"

namespace andesite::detail::benchmarks {

struct Row {
  const char* algorithm;
  std::string_view type;                 // "i32" or "f32"
  std::optional<Algorithm> precompiled;  // the same work in the packs

  [[nodiscard]] bool of_floats() const { return type == "f32"; }
};

class Trial {
 public:
  Trial(const Row& row, std::size_t items);

  // Through the headers, by CUB, and then through libandesite if the row has that.
  [[nodiscard]] const std::vector<Contender>& contenders() const { return contenders_; }

  // Throws unless each of ours gives what CUB gives.
  void verify() const;

 private:
  [[nodiscard]] Contender through_headers(bool of_cub) const;
  [[nodiscard]] Contender through_library(Algorithm algorithm) const;
  [[nodiscard]] std::vector<std::uint32_t> outputs_of(const Contender& contender) const;

  Row row_;
  DeviceMemory items_;
  DeviceMemory more_;
  DeviceMemory outputs_;
  std::size_t output_words_;
  Arrays arrays_{};
  std::vector<Contender> contenders_;
};

}  // namespace andesite::detail::benchmarks
