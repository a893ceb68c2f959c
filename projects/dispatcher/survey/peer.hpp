// The vendor's GEMM library, opened at run time. Its failures are thrown as Error.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "andesite/andesite.hpp"
#include "peer_interface.hpp"

namespace andesite::detail::survey {

// On the current device. The library is never closed, since it starts threads of its own.
class Peer {
 public:
  // One way to compute one problem. It launches as a plan does, on the default stream.
  class Algorithm {
   public:
    [[nodiscard]] int rank() const { return rank_; }  // among the heuristic's results
    Status launch(const GemmOperands& operands, Workspace workspace) const;

   private:
    friend class Peer;
    struct Product;

    const Peer* peer_ = nullptr;
    std::shared_ptr<const Product> product_;
    std::vector<std::uint64_t> words_;
    int rank_ = 0;
  };

  // `library` is from dlopen().
  Peer(const PeerInterface& interface, void* library);
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  ~Peer();

  [[nodiscard]] const std::string& version() const { return version_; }

  // For a plain problem of bf16 with the layout rcr. There may be none. The peer must outlive them.
  [[nodiscard]] std::vector<Algorithm> propose(const GemmProblem& problem,
                                               std::uint64_t workspace_bytes) const;

 private:
  struct Functions;

  [[nodiscard]] int packed_version() const;

  const PeerInterface& interface_;
  std::unique_ptr<const Functions> api_;
  std::shared_ptr<void> handle_;
  std::string version_;
};

}  // namespace andesite::detail::survey
