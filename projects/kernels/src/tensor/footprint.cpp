#include "andesite/tensor/footprint.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace andesite::detail {
namespace {

constexpr std::int64_t max_span = std::int64_t{1} << 60;

// Asks whether multiples of some strides, each within its bounds, can add up to a target.
class Sum {
 public:
  explicit Sum(std::int64_t target) : target_(target) {}

  void add(std::int64_t stride, std::int64_t least, std::int64_t most) {
    if (least == most || stride == 0) {
      target_ -= stride * least;
      return;
    }
    // Restate it as a positive stride that is taken from zero to `count` times.
    target_ -= stride * (stride > 0 ? least : most);
    const Term added{.stride = std::abs(stride), .count = most - least};

    // Keep the terms in descending order, with equal strides merged.
    int place = 0;
    while (place < size_ && terms_[place].stride > added.stride) ++place;
    if (place < size_ && terms_[place].stride == added.stride) {
      terms_[place].count += added.count;
      return;
    }
    for (int index = size_++; index > place; --index) terms_[index] = terms_[index - 1];
    terms_[place] = added;
  }

  bool is_reachable() {
    if (target_ < 0) return false;
    for (int index = size_ - 1; index >= 0; --index) {
      terms_[index].reach = terms_[index + 1].reach + terms_[index].stride * terms_[index].count;
    }
    // Tensors in separate allocations end here, before the slow divisors.
    if (target_ > terms_[0].reach) return false;
    for (int index = size_ - 1; index >= 0; --index) {
      terms_[index].divisor = std::gcd(terms_[index + 1].divisor, terms_[index].stride);
    }
    return search(0, target_);
  }

 private:
  struct Term {
    std::int64_t stride = 0;
    std::int64_t count = 0;
    // Of this term and all after it: their largest sum, and what divides every sum.
    std::int64_t reach = 0;
    std::int64_t divisor = 0;
  };

  bool search(int index, std::int64_t rest) {
    if (rest == 0) return true;
    const Term& term = terms_[index];
    if (rest > term.reach || rest % term.divisor != 0) return false;
    for (std::int64_t taken = std::min(term.count, rest / term.stride);
         taken >= 0 && rest - taken * term.stride <= terms_[index + 1].reach && steps_left_-- > 0;
         --taken) {
      if (search(index + 1, rest - taken * term.stride)) return true;
    }
    return false;
  }

  // The axes of two tensors, the bytes of an element, and an empty term to end on.
  std::array<Term, 2 * Footprint::max_rank + 2> terms_{};
  int size_ = 0;
  int steps_left_ = 4096;
  std::int64_t target_;
};

}  // namespace

bool Footprint::is_empty() const {
  return std::ranges::any_of(axes, [](const Axis& axis) { return axis.extent == 0; });
}

bool Footprint::is_addressable() const {
  if (is_empty()) return true;
  // A double cannot overflow here, and its rounding is small beside the margin left to 2^63.
  double span = 0;
  for (const Axis& axis : axes) {
    span += static_cast<double>(axis.extent - 1) * std::abs(static_cast<double>(axis.stride));
  }
  return span * element_bytes < static_cast<double>(max_span);
}

bool overlaps_itself(const Footprint& tensor) {
  if (tensor.is_empty()) return false;
  // Two different indices differ first along some axis, and one of the two is the greater there.
  for (int first = 0; first < Footprint::max_rank; ++first) {
    if (tensor.axes[first].extent == 1) continue;
    Sum difference(0);
    for (int index = first; index < Footprint::max_rank; ++index) {
      const auto [extent, stride] = tensor.axes[index];
      if (stride != 0) difference.add(stride, index == first ? 1 : 1 - extent, extent - 1);
    }
    if (difference.is_reachable()) return true;
  }
  return false;
}

bool overlap(const Footprint& first, const void* first_data, const Footprint& second,
             const void* second_data) {
  const auto distance = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(second_data) -
                                                  reinterpret_cast<std::uintptr_t>(first_data));
  if (first.is_empty() || second.is_empty()) return false;
  if (distance > 4 * max_span || distance < -4 * max_span) return false;

  // A byte of the first, less a byte of the second, must make up the distance between them.
  Sum difference(distance);
  difference.add(1, 1 - second.element_bytes, first.element_bytes - 1);
  for (const auto [extent, stride] : first.axes) {
    if (extent > 1) difference.add(stride * first.element_bytes, 0, extent - 1);
  }
  for (const auto [extent, stride] : second.axes) {
    if (extent > 1) difference.add(-stride * second.element_bytes, 0, extent - 1);
  }
  return difference.is_reachable();
}

}  // namespace andesite::detail
