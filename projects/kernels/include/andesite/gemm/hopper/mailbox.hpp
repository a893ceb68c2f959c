// How consumers learn of their work, so that they spend neither registers nor time on a scheduler.
// The producer posts each Work in shared memory, and the barrier of its first stage delivers it.
#pragma once

#include "andesite/device/entry.hpp"
#include "andesite/device/hopper/shared_memory.hpp"
#include "andesite/gemm/hopper/geometry.hpp"
#include "andesite/gemm/hopper/scheduler.hpp"

namespace andesite::detail::gemm::hopper {

namespace hw = device::hopper;

// Each thread has its own copy, which is its place in a ring of letters.
template <Geometry geometry>
class Mailbox {
 public:
  ANDESITE_DEVICE explicit Mailbox(hw::SharedAddress shared) : first_(shared + offset) {}

  ANDESITE_DEVICE void post(const Work& work) const { hw::store_shared(first_ + place_, work); }

  ANDESITE_DEVICE Work read() const { return hw::load_shared<Work>(first_ + place_); }

  ANDESITE_DEVICE void advance() { place_ = place_ == last_place ? 0 : place_ + letter_bytes; }

 private:
  static_assert(sizeof(Work) == letter_bytes);
  static constexpr int offset = geometry.mailbox_offset();
  static constexpr int last_place = (geometry.letters() - 1) * letter_bytes;

  hw::SharedAddress first_;
  int place_ = 0;
};

}  // namespace andesite::detail::gemm::hopper
