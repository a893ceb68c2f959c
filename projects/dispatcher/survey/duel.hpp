// Times our GEMM and the peer's in turn, on the same operands, once both results are right.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "commands.hpp"
#include "peer.hpp"

namespace andesite::detail::survey {

struct Duel {
  cli::BenchReport ours;
  std::size_t proposals = 0;
  std::vector<std::string> faults{};  // of the proposals that were passed over
  std::optional<int> rank{};          // of the fastest that is right
  std::vector<double> seconds{};      // its times, sorted
};

[[nodiscard]] Duel hold_duel(const cli::BenchRequest& request, const Peer& peer,
                             const cli::Gpu& gpu);

}  // namespace andesite::detail::survey
