// The numbers below a limit in a random order, drawn one at a time, so that it may be vast.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_set>

#include "trial_data.hpp"

namespace andesite::detail::reference {

class Shuffled {
 public:
  Shuffled(std::int64_t limit, std::uint64_t seed) : limit_(limit), random_(seed) {}

  void exclude(std::int64_t number) {
    if (number >= 0 && number < limit_) taken_.insert(number);
  }

  // Nothing once all have been drawn.
  std::optional<std::int64_t> next() {
    while (std::ssize(taken_) < limit_) {
      const auto number = static_cast<std::int64_t>(random_() % limit_);
      if (taken_.insert(number).second) return number;
    }
    return std::nullopt;
  }

 private:
  std::int64_t limit_;
  Random random_;
  std::unordered_set<std::int64_t> taken_;
};

}  // namespace andesite::detail::reference
