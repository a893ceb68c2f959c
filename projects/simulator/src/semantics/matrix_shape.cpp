#include "semantics/matrix_shape.hpp"

#include <algorithm>
#include <charconv>

namespace andesite::detail::sim {
namespace {

/// Takes the parts of a name from its front, each with the separator that may follow it.
class NameReader {
 public:
  explicit NameReader(std::string_view name) : rest_(name) {}

  bool take(std::string_view part) {
    if (!rest_.starts_with(part)) return false;
    rest_.remove_prefix(part.size());
    if (rest_.starts_with('_')) rest_.remove_prefix(1);
    return true;
  }

  /// Zero if there is none.
  unsigned number() {
    unsigned value = 0;
    const char* const first = std::to_address(rest_.begin());
    const char* const end = std::from_chars(first, first + rest_.size(), value).ptr;
    rest_.remove_prefix(static_cast<std::size_t>(end - first));
    return value;
  }

  std::optional<Element> element() {
    using enum Element;
    constexpr auto names = std::to_array<std::pair<std::string_view, Element>>({
        {"f64", f64},
        {"f32", f32},
        {"xf32", xf32},
        {"f16", f16},
        {"bf16", bf16},
        {"fp8", fp8},
        {"bf8", bf8},
        {"f4", fp4},
        {"i32", int32},
        {"i8", int8},
        {"iu8", uint8},
        {"iu4", uint4},
    });
    for (const auto& [name, element] : names) {
      if (take(name)) return element;
    }
    return std::nullopt;
  }

  [[nodiscard]] bool is_done() const { return rest_.empty(); }

 private:
  std::string_view rest_;
};

/// Before gfx942 a name leaves out its blocks. They are as many as fill the lanes of A.
unsigned unnamed_blocks(const MatrixShape& shape, bool is_1k) {
  const Element input = shape.inputs[0];
  const unsigned per_lane = bits_in(input) >= 32 ? 1 : input == Element::bf16 && !is_1k ? 2 : 4;
  return std::max(1U, 64 * per_lane / (shape.size * shape.k));
}

}  // namespace

// A name is like v_mfma_f32_16x16x4_4b_f16: the sums, the shape, the blocks, and the inputs.
std::optional<MatrixShape> matrix_shape(std::string_view mnemonic) {
  NameReader name(mnemonic);
  MatrixShape shape;
  shape.is_wmma = mnemonic.starts_with("v_wmma") || mnemonic.starts_with("v_swmmac");
  shape.is_sparse = name.take("v_smfmac") || name.take("v_swmmac");
  if (!shape.is_sparse && !name.take("v_mfma") && !name.take("v_wmma")) return std::nullopt;
  shape.scale_span = name.take("scale16") ? 16 : name.take("scale") ? 32 : 0;
  const std::optional<Element> d = name.element();
  if (!d) return std::nullopt;
  shape.d = *d;
  shape.c = name.element().value_or(*d);

  const unsigned m = name.number();
  shape.size = name.take("x") ? name.number() : 0;
  shape.k = name.take("x") ? name.number() : 0;
  if (shape.size == 0 || shape.k == 0) return std::nullopt;
  const bool is_old = !name.take("_");
  const unsigned blocks = name.number();
  shape.blocks = blocks != 0 && name.take("b") ? blocks : m / shape.size;

  shape.has_formats = name.take("f8f6f4");
  const std::optional<Element> a = shape.has_formats ? Element::fp8 : name.element();
  if (!a) return std::nullopt;
  shape.inputs = {*a, name.element().value_or(*a)};
  if (is_old) shape.blocks = unnamed_blocks(shape, name.take("1k"));
  return name.is_done() ? std::optional(shape) : std::nullopt;
}

}  // namespace andesite::detail::sim
