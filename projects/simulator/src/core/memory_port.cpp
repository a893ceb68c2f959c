#include "core/memory_port.hpp"

#include <fmt/core.h>

#include "core/errors.hpp"
#include "core/monitor.hpp"

namespace andesite::detail::sim {
namespace {

[[noreturn]] void refuse(const Access& access, unsigned lane, u64 address, std::string_view why) {
  constexpr std::array kinds = {"load", "store", "atomic"};
  constexpr std::array spaces = {"global", "LDS", "scratch", "flat"};
  throw Trap(fmt::format("invalid access: a {}-byte {} {} {}", access.bytes,
                         spaces.at(static_cast<unsigned>(access.space)),
                         kinds.at(static_cast<unsigned>(access.kind)), why),
             lane, address);
}

/// A quick test that suits host vectors. It also looks at idle lanes, so it is for full waves.
bool all_inside(const Region& region, const Access& access, const LaneAddresses& addresses,
                const Wave& wave) {
  if (access.lanes != wave.all_lanes || region.size < access.bytes) return false;
  const u64 last = region.size - access.bytes;
  u64 signs = 0;
  for (const u64 address : std::span(addresses).first(wave.lanes)) {
    signs |= (address - region.begin) | (last - (address - region.begin));
  }
  return !has_bit(signs, 63);
}

void check_window(const Access& access, const LaneAddresses& addresses, u64 size) {
  for_each_lane(access.lanes, [&](unsigned lane) {
    if (addresses[lane] + access.bytes > size) {
      const bool before = has_bit(addresses[lane], 31);
      const u64 distance =
          before ? join(0, 1) - addresses[lane] : addresses[lane] + access.bytes - size;
      refuse(access, lane, addresses[lane],
             fmt::format("{} {} byte{} {} the {} bytes that the launch provides",
                         before ? "starts" : "ends", distance, distance == 1 ? "" : "s",
                         before ? "before" : "past", size));
    }
  });
}

/// A card gives zeros for a load beyond the workgroup's LDS. Returns the lanes that get them.
u64 lead_to_zeros(const Access& access, LaneAddresses& addresses, u64 size) {
  static constexpr std::array<u32, 4> zeros{};
  u64 outside = 0;
  for_each_lane(access.lanes, [&](unsigned lane) {
    if (addresses[lane] + access.bytes <= size) return;
    addresses[lane] = address_of(zeros.data());
    outside |= u64{1} << lane;
  });
  return outside;
}

void check_alignment(const Access& access, const LaneAddresses& addresses) {
  for_each_lane(access.lanes, [&](unsigned lane) {
    if (addresses[lane] % access.bytes != 0) {
      refuse(access, lane, addresses[lane], "is misaligned");
    }
  });
}

/// gfx1250 keeps the lane number in bits 56:52 of a private address.
bool in_aperture(u64 address, u64 aperture) { return address >> 58 == aperture >> 58; }

}  // namespace

void MemoryPort::resolve(Wave& wave, const Access& access, LaneAddresses& addresses) {
  if (access.space == Space::flat) {
    resolve_flat(wave, access, addresses);
  } else {
    resolve_in_space(wave, access, addresses);
  }
}

void MemoryPort::resolve_flat(Wave& wave, const Access& access, LaneAddresses& addresses) {
  std::array<u64, 3> lanes_of_space{};
  for_each_lane(access.lanes, [&](unsigned lane) {
    Space space = Space::global;
    if (high_word(addresses[lane]) == high_word(shared_aperture)) {
      space = Space::lds;
    } else if (in_aperture(addresses[lane], private_aperture)) {
      space = Space::scratch;
    }
    if (space != Space::global) {
      addresses[lane] = low_word(addresses[lane]);
    }
    lanes_of_space.at(static_cast<unsigned>(space)) |= u64{1} << lane;
  });
  for (const Space space : {Space::global, Space::lds, Space::scratch}) {
    const u64 lanes = lanes_of_space.at(static_cast<unsigned>(space));
    resolve_in_space(wave, {space, access.kind, access.bytes, lanes}, addresses);
  }
}

void MemoryPort::resolve_in_space(Wave& wave, const Access& access, LaneAddresses& addresses) {
  if (access.lanes == 0) {
    return;
  }
  if (shadow_ && access.space == Space::global && access.kind == AccessKind::load &&
      shadow_->serve(access.lanes, access.bytes, addresses)) {
    return;
  }
  const u64 scratch_per_lane =
      access.space == Space::scratch ? wave.scratch.size() * sizeof(u32) / wave.lanes : 0;
  if (access.space == Space::global) {
    check_global(wave, access, addresses);
  } else if (const u64 size = access.space == Space::lds ? lds_.size() : scratch_per_lane;
             !all_inside({0, size}, access, addresses, wave)) {
    if (access.space == Space::lds && access.kind == AccessKind::load &&
        !global_->checks_bounds()) {
      if (const u64 outside = lead_to_zeros(access, addresses, size)) {
        return resolve_in_space(
            wave, {access.space, access.kind, access.bytes, access.lanes & ~outside}, addresses);
      }
    }
    check_window(access, addresses, size);
  }
  if (access.kind == AccessKind::atomic) {
    check_alignment(access, addresses);
  }
  for (Watcher* const watcher : watchers_) watcher->access(wave, access, addresses);
  // An atomic counts its own effect, because one that fails is how a lock waits.
  wave.effects +=
      static_cast<u64>(access.kind == AccessKind::store && access.space != Space::scratch);
  if (access.space == Space::lds && access.lanes == wave.all_lanes) {
    for_all_lanes(wave.lanes, [&, base = address_of(lds_.data())](std::size_t lane) {
      addresses[lane] += base;
    });
  } else if (access.space != Space::global) {
    const u64 base =
        access.space == Space::lds ? address_of(lds_.data()) : address_of(wave.scratch.data());
    for_each_lane(access.lanes,
                  [&](unsigned lane) { addresses[lane] += base + (lane * scratch_per_lane); });
  }
}

void MemoryPort::check_global(Wave& wave, const Access& access, const LaneAddresses& addresses) {
  Region region;
  for (u64 lanes = access.lanes; lanes != 0; lanes &= lanes - 1) {
    const auto lane = static_cast<unsigned>(std::countr_zero(lanes));
    if (region.contains(addresses[lane], access.bytes)) continue;
    region = region_of(access, lane, addresses[lane]);
    if (region.kind == RegionKind::constant && access.kind != AccessKind::load) {
      refuse(access, lane, addresses[lane], "goes to read-only memory");
    }
    wave.effects += static_cast<u64>(region.is_shared_with_host());
    if (lane == 0 && all_inside(region, access, addresses, wave)) return;
  }
}

const Region& MemoryPort::region_of(const Access& access, unsigned lane, u64 address) {
  for (const Region& region : recent_) {
    if (region.contains(address, access.bytes)) {
      return region;
    }
  }
  const std::optional<Region> found = global_->find_for_kernel(address);
  if (!found || !found->contains(address, access.bytes)) {
    refuse(access, lane, address, global_->describe(address, access.bytes));
  }
  return recent_.at(next_recent_++ % recent_.size()) = *found;
}

}  // namespace andesite::detail::sim
