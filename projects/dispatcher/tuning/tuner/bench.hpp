// All that tuning asks of a GPU, so that tests can answer in its place.
#pragma once

#include <compare>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace andesite::detail::tuning {

// A kernel and its split, as PlanOptions has them.
struct Contender {
  std::string kernel;
  int split_k = 0;
  bool stream_k = false;

  friend auto operator<=>(const Contender&, const Contender&) = default;
};

// Something cannot run, though the GPU is in order. Any other exception ends the tuning.
class Refused : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

// One problem on one GPU. Each function may throw Refused.
class Bench {
 public:
  virtual ~Bench() = default;

  // These two launch nothing. The ranking starts with the estimate's choice, and is never empty.
  [[nodiscard]] virtual std::vector<Contender> ranking() = 0;
  // With the canonical name, and one split for all those that make the same launches.
  [[nodiscard]] virtual Contender resolve(const Contender& wish) = 0;

  // Makes the operands and the reference, for the functions below.
  virtual void set_up() = 0;
  // Both give what is wrong with the results. The second is for a winner, which will also serve
  // problems other than this one.
  [[nodiscard]] virtual std::optional<std::string> check(const Contender& contender) = 0;
  [[nodiscard]] virtual std::optional<std::string> check_thoroughly(const Contender& contender) = 0;
  // Of one launch, in seconds.
  [[nodiscard]] virtual double time(const Contender& contender) = 0;
};

}  // namespace andesite::detail::tuning
