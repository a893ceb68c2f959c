// The host side of convolution on the Hopper loop.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "../gemm/main_loop.hpp"
#include "andesite/conv/hopper/arguments.hpp"
#include "andesite/conv/pass.hpp"
#include "andesite/conv/spec.hpp"

namespace andesite::detail::conv::hopper {

// What a kernel's rows, columns and batch are.
enum class Form : std::uint8_t {
  plain,  // as pass.hpp has them
  // The groups lie side by side, as the columns of one product, and B is block-diagonal.
  diagonal,
  // Taps are the columns, which makes the rows of a channels-last dw contiguous.
  transposed,
  // The same, for channels that are not whole lines: each place of the window is a product.
  by_places,
};

constexpr bool has_windows_for_b(Form form) {
  return form == Form::transposed || form == Form::by_places;
}

[[nodiscard]] Form form_of(const Algorithm& algorithm, const Pass& pass);
[[nodiscard]] Refusal supports(const Spec& spec, const Pass& given);

// The passes of one launch, which the kernel supports.
class Passes {
 public:
  Passes(const Spec& spec, const Pass& first);

  // Takes this one too, if the kernel can. Joined passes must not be split.
  [[nodiscard]] bool join(const Pass& given);

  // The first pass, with the kernel's rows, columns and batch. Merged groups stay as they are.
  [[nodiscard]] Pass result() const;
  [[nodiscard]] bool has_windows_for_b() const { return hopper::has_windows_for_b(form_); }
  [[nodiscard]] gemm::Oriented product(const Machine& machine) const;
  // For that product, with any split, and the kernel that adds that up.
  [[nodiscard]] double cycles(const gemm::Oriented& product, const Machine& machine) const;

  [[nodiscard]] runtime::Launch launch(const gemm::Oriented& product,
                                       const gemm::Operands& operands, const Machine& machine,
                                       const runtime::TensorMapEncoder& encoder) const;

 private:
  [[nodiscard]] std::span<const Pass> all() const { return std::span(passes_).first(count_); }
  [[nodiscard]] bool has_even_rows() const;
  [[nodiscard]] std::int64_t padded_rows(const Pass& pass) const;
  [[nodiscard]] std::int64_t busiest_steps(const gemm::Oriented& product,
                                           const Machine& machine) const;
  template <int max_passes>
  [[nodiscard]] runtime::Launch launch_of(const gemm::Oriented& product,
                                          const gemm::Operands& operands, const Machine& machine,
                                          const runtime::TensorMapEncoder& encoder) const;

  Spec spec_;
  Form form_;
  std::array<Pass, max_joined_passes> passes_;
  std::size_t count_ = 1;
};

}  // namespace andesite::detail::conv::hopper
