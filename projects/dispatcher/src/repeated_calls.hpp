// A caller who plans each call anew passes the same bytes again and again. Those need no second
// reading, validation or look-up among the planner's problems.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <unordered_map>

#include "device.hpp"
#include "memo.hpp"
#include "wishes.hpp"

namespace andesite::detail::dispatch {

template <class Struct>
struct Call {
  const Device* device;
  std::array<std::uint64_t, sizeof(Struct) / sizeof(std::uint64_t)> words;

  friend bool operator==(const Call&, const Call&) = default;

  struct Hash {
    // Independent products, since a chain of them would take longer than all the rest of a call.
    std::size_t operator()(const Call& call) const {
      std::uint64_t sum = 0;
      std::uint64_t factor = 1;
      for (const std::uint64_t word : call.words) sum += word * (factor += 0x9e37'79b9'7f4a'7c16);
      return sum;
    }
  };
};

template <class Plan, class Struct>
Plan* new_plan(typename Plan::Problem (&read)(const Struct*), const Struct* given,
               const Wishes& wishes) {
  const Device* device = Device::latest_if_current();
  if (device == nullptr || given == nullptr || given->size != sizeof(Struct) ||
      wishes != Wishes{}) {
    return new Plan(read(given), wishes);
  }
  using Key = Call<Struct>;
  static auto& known = *new Memo<Key, Plan, std::unordered_map<Key, Plan, typename Key::Hash>>;
  return new Plan(known.get({device, std::bit_cast<decltype(Key::words)>(*given)},
                            [&] { return Plan(read(given), wishes); }));
}

}  // namespace andesite::detail::dispatch
