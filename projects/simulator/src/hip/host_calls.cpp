#include "hip/host_calls.hpp"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstring>

#include "core/errors.hpp"
#include "hip/blocks.hpp"
#include "hip/device_printf.hpp"

namespace andesite::detail::sim::hip {
namespace {

// A link to a packet is its index, under a tag that keeps it from being zero.
struct Exchange {
  u64 headers;
  u64 payloads;
  u64 doorbell;
  u64 free_stack;
  u64 ready_stack;
  u64 index_mask;
  /// The doorbell's signal. It has no mailbox, so that ringing it raises no interrupt.
  alignas(64) std::array<u64, 8> signal;
};

struct PacketHeader {
  u64 next;
  u64 lanes;
  u32 service;
  u32 is_unanswered;
};

constexpr u32 printf_service = 2;
constexpr u32 memory_service = 3;
constexpr u64 payload_bytes = u64{max_lanes} * 64;
constexpr u64 heap_bytes = 128 << 10;
/// `free` finds a slab by clearing the low bits of an address.
constexpr u64 slab_alignment = 2 << 20;

u64 payloads_offset(u64 packets) {
  return round_up(sizeof(Exchange) + (packets * sizeof(PacketHeader)), payload_bytes);
}

}  // namespace

Region HostCalls::begin(u64 waves) {
  freed_.clear();
  if (waves > packets_) {
    const u64 packets = std::bit_ceil(waves);
    buffer_ = std::make_unique<Allocation>(
        *space_, payloads_offset(packets) + (packets * payload_bytes), RegionKind::pinned_host);
    packets_ = packets;
    const u64 base = buffer_->address();
    *host_pointer<Exchange>(base) = {.headers = base + sizeof(Exchange),
                                     .payloads = base + payloads_offset(packets),
                                     .doorbell = base + offsetof(Exchange, signal),
                                     .free_stack = packets,
                                     .index_mask = packets - 1};
    auto* const headers = host_pointer<PacketHeader>(base + sizeof(Exchange));
    for (u64 index = 0; index < packets; ++index) {
      headers[index] = {.next = index + 1 < packets ? packets + index + 1 : 0};
    }
  }
  return buffer_->region();
}

void HostCalls::answer() {
  const u64 base = buffer_->address();
  const std::atomic_ref ready(host_pointer<Exchange>(base)->ready_stack);
  if (ready.load() == 0) return;
  const std::scoped_lock lock(mutex_);
  auto* const headers = host_pointer<PacketHeader>(base + sizeof(Exchange));
  std::vector<u64> indices;
  for (u64 link = ready.exchange(0); link != 0; link = headers[indices.back()].next) {
    if (indices.size() == packets_) throw Trap("invalid host call: its buffer is damaged");
    indices.push_back(link % packets_);
  }
  std::ranges::reverse(indices);
  for (const u64 index : indices) {
    PacketHeader& header = headers[index];
    if (header.service != printf_service && header.service != memory_service) {
      throw Trap("invalid host call: the simulator lacks service " +
                 std::to_string(header.service));
    }
    auto* const slots =
        host_pointer<Slot>(base + payloads_offset(packets_) + (index * payload_bytes));
    for_each_lane(header.lanes, [&](unsigned lane) {
      header.service == printf_service ? continue_message(slots[lane]) : serve_memory(slots[lane]);
    });
    std::atomic_ref(header.is_unanswered).store(0);
  }
}

// The first word has a bit each for the first and the last part of a message, the number of words
// that follow in bits 7:5, and above those the id that the first part was answered with.
void HostCalls::continue_message(Slot& slot) {
  const bool is_first = has_bit(slot[0], 0);
  const bool is_last = has_bit(slot[0], 1);
  const u64 id = is_first ? ++last_message_ : slot[0] >> 8;
  if (!is_first && !messages_.contains(id)) {
    throw Trap("invalid host call: a printf goes on that has not begun");
  }
  std::vector<u64>& words = messages_[id];
  words.insert(words.end(), &slot[1], &slot[1] + (slot[0] >> 5 & 7));
  slot[0] = id << 8;
  if (!is_last) return;
  // A message starts with the choice of standard error.
  if (!words.empty()) {
    std::FILE* const file = has_bit(words.front(), 0) ? stderr : stdout;
    const std::string text = format_message(std::span(words).subspan(1));
    slot[0] = std::fwrite(text.data(), 1, text.size(), file);
    std::fflush(file);
  }
  messages_.erase(id);
}

// The slot has an address to free, or else zero and a size.
void HostCalls::serve_memory(Slot& slot) {
  if (slot[0] != 0) {
    auto slab = slabs_.extract(slot[0]);
    if (!slab)
      throw Trap("invalid host call: a kernel frees what malloc did not give", {}, slot[0]);
    freed_.push_back(std::move(slab.mapped().pages));
  } else if (const u64 bytes = slot[1]; bytes != 0 && bytes <= memory_per_device) {
    auto pages = std::make_unique<Pages>(bytes + slab_alignment);
    slot[0] = round_up(pages->address(), slab_alignment);
    slabs_[slot[0]] = {std::move(pages),
                       std::make_unique<AddressSpace::Grant>(*space_, Region{slot[0], bytes})};
  }
}

u64 HostCalls::heap() {
  if (!heap_) {
    heap_ = std::make_unique<Allocation>(*space_, heap_bytes, RegionKind::device);
    std::memset(host_pointer(heap_->address()), 0, heap_bytes);
  }
  return heap_->address();
}

}  // namespace andesite::detail::sim::hip
