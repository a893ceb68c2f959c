// Seeded choices that are the same with every standard library.
#pragma once

#include <cstdint>
#include <random>

namespace andesite::conformance {

class Dice {
 public:
  explicit Dice(std::uint32_t seed) : random_(seed) {}

  int below(std::int64_t limit) { return static_cast<int>(random_() % limit); }
  int from(int least, int most) { return least + below(most - least + 1); }
  bool one_in(int count) { return below(count) == 0; }
  auto pick(const auto& items) { return items[below(std::ssize(items))]; }

 private:
  std::mt19937 random_;
};

}  // namespace andesite::conformance
