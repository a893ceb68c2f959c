// The parts of a survey that use the GPU, and so run in a worker. Each gives its part of the file.
#pragma once

#include <optional>
#include <string>

#include "cases.hpp"
#include "json.hpp"
#include "peer_search.hpp"

namespace andesite::detail::survey {

[[nodiscard]] cli::Json peer_json(const PeerSearch& search);

// These two skip a case that does not fit in memory. `peer` may be null.
[[nodiscard]] cli::Json time_case(const Case& wanted, const Peer* peer, const cli::Gpu& gpu);
[[nodiscard]] cli::Json tune_case(const Case& wanted, const cli::Gpu& gpu);

}  // namespace andesite::detail::survey
