// Convolution from its definition. With g the group of output channel k, and C the input channels
// of a group, each term
//
//     x[n, g * C + c, p * stride + f * dilation - padding_before] * w[k, c, f]
//
// that lies inside x adds to y[n, k, p]. A gradient has the same terms, with y in the result's
// place.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "andesite/andesite.hpp"
#include "andesite/reference/gemm_bounds.hpp"
#include "andesite/reference/mirrored_tensor.hpp"

namespace andesite::detail::reference {

// The most terms that an element of the result has.
[[nodiscard]] std::int64_t longest_sum(const ConvProblem& problem);

class ConvSums {
 public:
  // It copies the two that are inputs.
  ConvSums(const ConvProblem& problem, const MirroredTensor& x, const MirroredTensor& w,
           const MirroredTensor& y);

  // An element of the result before its one rounding.
  [[nodiscard]] Interval element(const Coordinates& index, const TensorElements& tensors);

 private:
  // An input's values, which all fit a float, and those of them that one sum takes.
  struct Factors {
    std::vector<float> values;
    Coordinates strides{};
    Line terms;
  };

  // The places in `a_` and `b_` of a term's factors, or one index's share of them.
  using Places = std::array<std::int64_t, 2>;

  [[nodiscard]] Factors read(const MirroredTensor& tensor) const;
  void pair_channels(const Coordinates& index);
  void pair_along(std::size_t axis, std::int64_t at);

  ConvProblem problem_;
  GemmBounds bounds_;
  Factors a_;  // x, or in its stead y
  Factors b_;  // w, or in its stead y
  std::array<std::vector<Places>, 1 + ANDESITE_CONV_AXES>
      pairs_;  // the channels', then each axis's
};

}  // namespace andesite::detail::reference
