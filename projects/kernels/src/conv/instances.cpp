// The convolution kernels that are built ahead of time.
#include <algorithm>

#include "andesite/conv/algorithms.hpp"
#include "andesite/conv/operation.hpp"

namespace andesite::detail::conv {
namespace {

// Each has as many stages as shared memory holds. On an H200, each of the ungrouped ones saves 0.2%
// to 3% of its direction's mean time over seeded layers. Clusters paid only where they are given.
std::vector<Algorithm> hopper_algorithms(Direction direction, const Algorithms& all) {
  if (direction == Direction::backward_weight) {
    return {all.hopper({128, 192}, {2, 1}, 4), all.hopper({128, 192}, {2, 1}, 4, 2),
            all.hopper({64, 192}, {1, 1}, 6), all.hopper({64, 128}, {1, 2}, 8),
            all.hopper({64, 64}, {1, 1}, 6, 1, 2)};
  }
  constexpr int usual_width = 3;
  std::vector<Algorithm> algorithms{all.hopper({128, 256}, {2, 1}, 4),
                                    all.hopper({128, 192}, {2, 1}, 4),
                                    all.hopper({128, 64}, {2, 1}, 8),
                                    all.hopper({64, 64}, {1, 1}, 12),
                                    all.hopper({128, 64}, {2, 1}, 4, 1, usual_width),
                                    all.diagonal(16, 1),
                                    all.diagonal(32, 1),
                                    all.diagonal(16, usual_width),
                                    all.diagonal(32, usual_width)};
  // Only the forward direction can have columns that are not whole lines.
  if (direction == Direction::forward) {
    algorithms.push_back(all.hopper({128, 160}, {2, 1}, 5, 2));
    algorithms.push_back(all.hopper({128, 96}, {2, 1}, 6));
  } else {
    algorithms.push_back(all.hopper({64, 64}, {1, 1}, 6, 1, usual_width));
  }
  return algorithms;
}

// The 16-bit types have a choice of tiles. A target may be unable to transpose a small one.
std::vector<Algorithm> further_algorithms(Direction direction, const Algorithms& all) {
  std::vector<Algorithm> algorithms{all.small()};
  if (all.has_hopper_loop()) algorithms = hopper_algorithms(direction, all);
  if (direction != Direction::backward_weight) algorithms.push_back(all.narrow(direction));
  return algorithms;
}

}  // namespace

std::vector<Spec> Operation::instances(const Processor& processor) {
  std::vector<Spec> specs;
  for (const Direction direction : directions) {
    for (const DataType type : {DataType::f16, DataType::bf16, DataType::f32, DataType::i8}) {
      if (!is_input_of(direction, type)) continue;
      const auto spec_for = [&](const Algorithm& algorithm) {
        return code_of(spec_of({.direction = direction, .type = type}, algorithm));
      };
      const auto add = [&](const Algorithm& algorithm) {
        if (std::ranges::count(specs, spec_for(algorithm)) == 0)
          specs.push_back(spec_for(algorithm));
      };
      const Algorithms all(type, processor);
      add(all.general());
      add(all.wide());
      if (size_of(type) == 2) {
        for (const Algorithm& algorithm : further_algorithms(direction, all)) {
          if (check(spec_for(algorithm), processor) == BrokenRule::none) add(algorithm);
        }
      }
      add(all.strided());
      add(direct::algorithm_for(summed_in(direction), processor));
    }
  }
  return specs;
}

}  // namespace andesite::detail::conv
