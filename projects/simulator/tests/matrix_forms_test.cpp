// Products in blocks, sparse, scaled, of narrow types and in waves of 64, against a plain product.
//
// The places of the elements are those that AMD's matrix instruction calculator gives, and for
// gfx950 and gfx1250 those of AMD's tests of the cards. The latter number k in an order of their
// own.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <random>
#include <sstream>

#include "support.hpp"

namespace andesite::detail::sim {
namespace {

/// A line of assembly without its operands.
struct Form {
  explicit Form(const std::string& line) : text(line + " ") {
    const std::size_t shape = text.rfind('_', text.find('x')) + 1;
    const std::size_t sums = text.rfind('_', shape - 2) + 1;
    d = text.substr(sums, shape - 1 - sums);
    c = d == "bf16f32" ? "f32" : d;
    if (c != d) d = "bf16";
    int m = 0;
    char x = 0;
    std::string tail;
    std::istringstream(text.substr(shape)) >> m >> x >> size >> x >> k >> tail;
    tail = tail.substr(tail.find("b_") != tail.npos ? tail.find("b_") + 2 : tail[0] == '_' ? 1 : 0);
    inputs[0] = tail.substr(0, tail.find('_'));
    inputs[1] = tail.ends_with("8") ? tail.substr(tail.find('_') + 1) : inputs[0];
    for (int i = 0; i < 2; ++i) refine(i);
    const int per_lane = bits(0) >= 32 ? 1 : tail == "bf16" && has("x2bf16") ? 2 : 4;
    blocks = has("v_mfma") ? std::max(1, 64 * per_lane / (size * k)) : m / size;
  }

  void refine(int i) {
    constexpr std::array formats = {"fp8", "bf8", "fp6", "bf6", "fp4"};
    constexpr std::array names = {"FP8", "BF8", "FP6", "BF6", "FP4"};
    std::string& type = inputs.at(i);
    if (type == "f4") type = "fp4";
    if (type.starts_with("iu")) type.erase(entry("neg_lo", i) ? 1 : 0, 1);
    if (type != "f8f6f4") return;
    type = formats.at(number(i == 0 ? "cbsz" : "blgp"));
    for (std::size_t code = 0; code < names.size(); ++code) {
      if (has_for(i, std::string("fmt:MATRIX_FMT_") + names.at(code))) type = formats.at(code);
    }
  }

  [[nodiscard]] bool has(const std::string& part) const { return text.find(part) != text.npos; }
  [[nodiscard]] bool has_for(int i, const std::string& part) const {
    return has((i == 0 ? "matrix_a_" : "matrix_b_") + part);
  }
  [[nodiscard]] int number(const std::string& name) const {
    return has(name + ":") ? text[text.find(name + ":") + name.size() + 1] - '0' : 0;
  }
  [[nodiscard]] bool entry(const std::string& name, int i) const {
    return has(name + ":[") && text[text.find(name + ":[") + name.size() + 2 + (2 * i)] == '1';
  }
  [[nodiscard]] bool is_sparse() const { return has("mac_"); }
  [[nodiscard]] int bits(int i) const { return width(inputs.at(i)); }
  static int width(const std::string& type) {
    return std::stoi(type.substr(type.find_first_of("123468")));
  }

  std::string text;
  int size = 0;
  int k = 0;
  int blocks = 1;
  std::array<std::string, 2> inputs;
  std::string c;
  std::string d;
};

/// The first lane of a group, and the number of an element among those that each lane holds.
struct Spot {
  int lane;
  int slot;
};

int bit(int value, int number) { return value >> number & 1; }

bool is(Architecture architecture) {
  static const Architecture actual = processor().architecture;
  return actual == architecture;
}

Spot rdna4_input(const Form& form, int depth, int k) {
  const int quarter = depth / 4;
  const int half = depth / 2;
  if (form.bits(0) == 16) {
    if (wave_size() == 64) return {16 * (k / quarter), k % quarter};
    return {16 * (k / quarter % 2), (k / half * quarter) + (k % quarter)};
  }
  if (wave_size() == 32 || depth * form.bits(0) == 64) return {16 * (k / half), k % half};
  return {(32 * (k / quarter % 2)) + (16 * (k / half)), k % quarter};
}

Spot gfx1250_input(const Form& form, int i, int k) {
  if (form.is_sparse() && i == 0) return {16 * bit(k, 1), (2 * (k / 4)) + (k % 2)};
  if (form.bits(i) >= 8) return {16 * bit(k, 2), (4 * (k / 8)) + (k % 4)};
  return {16 * bit(k, 5), (32 * bit(k, 6)) + (16 * bit(k, 2)) + (4 * (k / 8 % 4)) + (k % 4)};
}

/// For a sparse A, k counts the values that it holds.
Spot input_spot(const Form& form, int i, int block, int k) {
  const int depth = form.is_sparse() && i == 0 ? form.k / 2 : form.k;
  if (is(Architecture::rdna3)) return {0, k};
  if (is(Architecture::rdna4)) return rdna4_input(form, depth, k);
  if (is(Architecture::cdna5)) {
    const Spot spot = gfx1250_input(form, i, k);
    return {spot.lane, spot.slot + (i == 0 ? 64 * block : 0)};
  }
  const int stride = form.size * form.blocks;
  const int held = depth * stride / 64;
  if (held * form.bits(i) != 256) return {(form.size * block) + (k / held * stride), k % held};
  const int part = k % (depth / 2);
  return {part / (held / 2) * stride, (k / (depth / 2) * held / 2) + (part % (held / 2))};
}

Spot selector_spot(const Form& form, int k) {
  if (is(Architecture::cdna5)) {
    const int half = form.k / 4;
    return {16 * (k / half), (bit(k, 1) * half / 2) + (2 * (k % half / 4)) + (k % 2)};
  }
  const Spot last = input_spot(form, 0, 0, (form.k / 2) - 1);
  const int set = form.number("index_key") + (form.number("cbsz") == 0 ? form.number("abid") : 0);
  const Spot spot = input_spot(form, 0, 0, k);
  return {spot.lane, spot.slot + (set * (last.slot + 1))};
}

Spot scale_spot(const Form& form, int i, int block, int k) {
  if (form.has("v_mfma")) {
    return {k / 32 * form.size,
            int{form.entry("op_sel", i)} + (2 * int{form.entry("op_sel_hi", i)})};
  }
  return {form.has_for(i, "scale:") || (i == 0 && block == 1) ? 16 : 0,
          form.has("scale16") ? (2 * (k / 32)) + bit(k, 2) : k / 32};
}

Spot sum_spot(const Form& form, int block, int m) {
  const auto groups = static_cast<int>(wave_size()) / form.size;
  if (is(Architecture::rdna3)) {
    const int halves = 32 / Form::width(form.d);
    return {16 * (m % groups), (m / groups * halves) + int{form.entry("op_sel", 2)}};
  }
  if (groups == 2 && form.size == 16) return {16 * (m / 8), (8 * block) + (m % 8)};
  if (is(Architecture::rdna4)) return {(32 * bit(m, 2)) + (16 * bit(m, 3)), m % 4};
  if (form.size == 4) return form.d == "f64" ? Spot{(16 * m) + (4 * block), 0} : Spot{4 * block, m};
  return {m / 4 % groups * form.size,
          (block * form.size / groups) + (m / (4 * groups) * 4) + (m % 4)};
}

/// Registers of 64 lanes, of which an operand has up to 16, and the sums 32.
class RegisterImage {
 public:
  explicit RegisterImage(std::size_t registers) : words(64 * registers) {}

  [[nodiscard]] u64 get(int first, int lane, int slot, int width) const {
    u64 code = 0;
    for (int i = 0; i < width; ++i) {
      const int at = (slot * width) + i;
      code |= u64{words.at((64 * (first + (at / 32))) + lane) >> at % 32 & 1} << i;
    }
    return code;
  }

  void set(int first, int lane, int slot, int width, u64 code) {
    for (int i = 0; i < width; ++i) {
      const int at = (slot * width) + i;
      u32& word = words.at((64 * (first + (at / 32))) + lane);
      word = (word & ~(1U << at % 32)) | static_cast<u32>(code >> i & 1) << at % 32;
    }
  }

  std::vector<u32> words;
};

double value_of(const std::string& type, u64 code) {
  const int width = Form::width(type);
  const auto low = static_cast<u32>(code);
  const int fnuz = is(Architecture::cdna3) ? 1 : 0;
  if (type[0] == 'u') return low;
  if (type[0] == 'i') return static_cast<int>(low << (32 - width)) >> (32 - width);
  if (type == "f64") return std::bit_cast<double>(code);
  if (type == "f32" || type == "bf16") return std::bit_cast<float>(low << (32 - width));
  if (type == "f16") return decode_float(low, 5, 10, 15);
  if (type == "fp8") return decode_float(low, 4, 3, 7 + fnuz);
  if (type == "bf8") return decode_float(low, 5, 2, 15 + fnuz);
  return type == "bf6" ? decode_float(low, 3, 2, 3) : decode_float(low, 2, width - 3, 1);
}

/// The value must be exact in the type, but an integer wraps.
u64 code_of(const std::string& type, double value) {
  if (type == "i32") return static_cast<u32>(static_cast<std::int64_t>(value));
  if (type == "f64") return std::bit_cast<u64>(value);
  if (type == "f16") return std::bit_cast<std::uint16_t>(static_cast<_Float16>(value));
  if (Form::width(type) > 8) return std::bit_cast<u32>(float(value)) >> (32 - Form::width(type));
  u64 code = 0;
  while (value_of(type, code) != value) ++code;
  return code;
}

class FormCase {
 public:
  // NOLINTNEXTLINE(bugprone-random-generator-seed)
  explicit FormCase(const std::string& line) : form_(line), random_(7) {
    for (int i = 0; i < 2; ++i) {
      fill(operands_, 16 * i, 16, form_.inputs.at(i), is(Architecture::rdna3) ? 16 : 64);
      for (int word = 0; word < 128; ++word)
        operands_.words[(64 * (32 + (16 * i))) + word] = further(i);
    }
    fill(sums_, 0, 32, form_.c, 64);
    // So near the ends of the range, some sums clamp.
    if (form_.has("clamp")) {
      for (u32& word : sums_.words) word = 0x8000'0000 + (random_() % 40'000) - 20'000;
    }
  }

  void expect(u32 number) {
    const Array<u32> out(sums_.words.size(), 0);
    run("matrix_form", {1, wave_size()}, number, Array(operands_.words), Array(sums_.words), out);
    RegisterImage result(0);
    result.words = out.read();
    const int width = Form::width(form_.d);
    for (int index = 0; index < form_.blocks * form_.size * form_.size; ++index) {
      const int block = index / form_.size / form_.size;
      const int m = index / form_.size % form_.size;
      const int n = index % form_.size;
      const auto [lane, slot] = sum_spot(form_, block, m);
      ASSERT_EQ(value_of(form_.d, result.get(0, lane + n, slot, width)),
                value_of(form_.d, code_of(form_.d, sum(block, m, n))))
          << form_.text << "in block " << block << " at " << m << ", " << n;
      if (width == 16 && is(Architecture::rdna3)) {
        ASSERT_EQ(result.get(0, lane + n, slot ^ 1, 16), sums_.get(0, lane + n, slot ^ 1, 16));
      }
    }
  }

 private:
  /// Narrow types take every code, and the others small integers, so that sums are exact.
  void fill(RegisterImage& image, int first, int registers, const std::string& type, int period) {
    const int width = Form::width(type);
    const bool takes_any = width < 8 || type == "i8" || type == "u8";
    std::array<u64, 5> small{};
    for (int value = 0; value < 5 && !takes_any; ++value)
      small.at(value) = code_of(type, value - 2);
    for (int slot = 0; slot < 32 * registers / width; ++slot) {
      for (int lane = 0; lane < period; ++lane) {
        const u64 code = takes_any ? random_() : small.at(random_() % 5);
        for (int copy = lane; copy < 64; copy += period) image.set(first, copy, slot, width, code);
      }
    }
  }

  /// Eight rising pairs of selectors, or four scales near 1.
  u32 further(int i) {
    constexpr std::array<u32, 6> pairs = {0x4, 0x8, 0xc, 0x9, 0xd, 0xe};
    u32 word = 0;
    for (int part = 0; part < (form_.is_sparse() ? 8 : 4); ++part) {
      const u32 one = form_.has("E5M3") ? 0x78 : 0x38;
      const u32 scale =
          form_.has_for(i, "scale_fmt") ? one - 4 + (4 * (random_() % 4)) : 126 + (random_() % 3);
      word = form_.is_sparse() ? word << 4 | pairs.at(random_() % 6) : word << 8 | scale;
    }
    return word;
  }

  [[nodiscard]] int permuted(int lane) const {
    const int pattern = form_.has("f8f6f4") ? 0 : form_.number("blgp");
    if (pattern >= 4) return (16 * (pattern - 4)) + (lane % 16);
    return std::array{lane, lane % 32, 32 + (lane % 32), (lane + 16) % 64}.at(pattern);
  }

  [[nodiscard]] double input(int i, int block, int x, int k) const {
    const int shared = form_.blocks > 1 && i == 0 ? 1 << form_.number("cbsz") : 1;
    const int source = shared == 1 ? block : (block / shared * shared) + form_.number("abid");
    const auto [first, slot] = input_spot(form_, i, source, k);
    const int lane = i == 0 ? first + x : permuted(first + x);
    double value = value_of(form_.inputs.at(i), operands_.get(16 * i, lane, slot, form_.bits(i)));
    if (form_.bits(i) == 16 && form_.entry(slot % 2 == 0 ? "neg_lo" : "neg_hi", i)) value = -value;
    if (form_.entry("neg", i)) value = -value;
    if (!form_.has("_scale")) return value;
    const Spot spot = scale_spot(form_, i, block, k);
    const u64 scale = operands_.get(32 + (16 * i), spot.lane + x, spot.slot, 8);
    if (form_.has("E5M3")) return value * decode_float(static_cast<u32>(scale), 5, 3, 15);
    return form_.has_for(i, "scale_fmt") ? value * value_of("fp8", scale)
                                         : std::ldexp(value, static_cast<int>(scale) - 127);
  }

  /// A row of A or a column of B, with the zeros that a sparse A leaves out.
  const std::vector<double>& line(int i, int block, int x) {
    std::vector<double>& values = lines_.at(i).at((block * form_.size) + x);
    if (!values.empty()) return values;
    values.resize(form_.k);
    const bool is_sparse = form_.is_sparse() && i == 0;
    for (int k = 0; k < (is_sparse ? form_.k / 2 : form_.k); ++k) {
      const Spot spot = is_sparse ? selector_spot(form_, k) : Spot{};
      const u64 place =
          is_sparse ? (k / 2 * 4) + operands_.get(32, spot.lane + x, spot.slot, 2) : k;
      values.at(place) = input(i, block, x, k);
    }
    return values;
  }

  double sum(int block, int m, int n) {
    const auto [lane, slot] = sum_spot(form_, block, m);
    double total = value_of(form_.c, sums_.get(0, lane + n, slot, Form::width(form_.c)));
    if (form_.entry("neg_hi", 2)) total = std::fabs(total);
    if (form_.entry("neg_lo", 2) || form_.entry("neg", 2)) total = -total;
    const int clamps_each = !form_.has("clamp") ? 0 : is(Architecture::rdna3) ? 2 : 8;
    const double* const a = line(0, block, m).data();
    const double* const b = line(1, block, n).data();
    for (int k = 0; k < form_.k; ++k) {
      total += a[k] * b[k];
      if (clamps_each != 0 && (k + 1) % clamps_each == 0)
        total = std::clamp(total, -0x1p31, 0x1p31 - 1);
    }
    return total;
  }

  Form form_;
  std::mt19937 random_;
  RegisterImage operands_{64};
  RegisterImage sums_{32};
  std::array<std::array<std::vector<double>, 64>, 2> lines_;
};

TEST(MatrixForms, EachMultiplies) {
  const Array<char> texts(2048);
  run("matrix_forms", {2, 1024}, texts);
  std::istringstream lines(texts.read().data());
  u32 number = 0;
  for (std::string line; std::getline(lines, line); ++number) FormCase(line).expect(number);
  EXPECT_GE(number, 7U);
}

TEST(Gfx1250, AProductTakesOneScaleForAllFromAScalar) {
  const Array<float> out(wave_size());
  run("uniformly_scaled", {1, wave_size()}, out, 127 + 3, 0x3838'3838);
  EXPECT_EQ(out.read(), std::vector<float>(wave_size(), 8 * 128));
}

}  // namespace
}  // namespace andesite::detail::sim
