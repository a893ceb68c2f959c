// Finds the copy of the peer that goes with this process's GPU runtime.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "peer.hpp"

namespace andesite::detail::survey {

struct PeerSearch {
  std::unique_ptr<Peer> peer{};
  std::string path{};
  std::vector<std::string> tried{};    // each place that gave none, and why
  std::optional<std::string> error{};  // if there is none, though a file was named or found
};

// A `file` that is given is the only place.
[[nodiscard]] PeerSearch find_peer(const PeerInterface& interface, const DeviceInfo& device,
                                   const std::optional<std::string>& file);

}  // namespace andesite::detail::survey
