// The running softmaxes of a lane's queries, which turn each step's scores into weights.
#pragma once

#include <cstddef>
#include <cstdint>

#include "andesite/attention/portable/key_table.hpp"
#include "andesite/attention/portable/products.hpp"
#include "andesite/attention/softmax.hpp"
#include "andesite/device/word_hints.hpp"

namespace andesite::detail::attention::portable {

template <Spec spec>
class Rows {
 public:
  static constexpr int count =
      geometry_for<spec>.query_blocks() * geometry_for<spec>.lane_queries();

  ANDESITE_DEVICE explicit Rows(const Job& job) {
    const Arguments& arguments = job.arguments();
    const CacheArguments& cache = arguments.cache;
    // Below or above these, a difference of two scores might not stand for that of their logits.
    is_plain_ = !holds_fp8<spec>(cache) && arguments.soft_cap == 0 &&
                arguments.bias.data == nullptr && arguments.scale > 0x1p-32F &&
                arguments.scale < 0x1p32F;
    rate_ = is_plain_ ? arguments.scale * log2_e : log2_e;
#pragma unroll
    for (int own = 0; own < count; ++own) {
      const Query query = job.query_at(row_of<spec>(own), arguments.result.group);
      Row& row = rows_[own];
      row.seen =
          arguments.window.seen_by(query.index, query.index, job.work.queries, job.work.keys);
      row.scale = arguments.scale;
      if (!holds_fp8<spec>(cache)) continue;
      if (arguments.q_descale.data != nullptr) {
        row.scale *= device::load<float>(job.address_in(arguments.q_descale, query));
      }
      row.scale *= common_descale(job, cache.k.descales);
      row.unit = cache.v.descales.vary() ? 0 : common_descale(job, cache.v.descales);
    }
  }

  // Does any query of the wave see a key of the step?
  [[nodiscard]] ANDESITE_DEVICE bool meet(std::uint32_t first_key) const {
    bool meets = false;
#pragma unroll
    for (const Row& row : rows_) meets |= row.seen.meets(first_key, keys);
    return device::ballot(meets) != 0;
  }

  // It also brings the sums of the earlier steps to the same scale.
  ANDESITE_DEVICE void weigh(const Job& job, std::uint32_t step, Scores<spec>& scores,
                             Sums<spec>& sums) {
    const std::uint32_t first_key = job.work.first_key(step, keys);
    const KeyTable<spec> table(job, step);
    if (!is_plain_) make_logits(job, table, first_key, scores);
    mask(first_key, scores);

    float decays[count];
    exponentiate(scores, decays);
    if constexpr (spec.signature.cache != CacheKind::same) {
      if (job.arguments().cache.v.descales.vary()) descale_values(table, scores, decays);
    }

    // After the first few steps, a new peak is rare.
    bool decayed = false;
#pragma unroll
    for (const float decay : decays) decayed |= decay != 1;
    if (device::ballot(decayed) == 0) return;
    sums.update([&](float sum, int own, int, int) { return sum * decays[own]; });
  }

  // After the last step. All the lanes of a wave call it together.
  [[nodiscard]] ANDESITE_DEVICE Softmax softmax(int own) const {
    const Row& row = rows_[own];
    return {is_plain_ ? device::multiply(row.peak, row.scale) : row.peak,
            across_lanes(row.sum, [](float a, float b) { return a + b; })};
  }
  // What a 1 in the row's sums stands for. A row without keys owes nothing to any descale.
  [[nodiscard]] ANDESITE_DEVICE float unit(int own) const {
    return rows_[own].peak == minus_infinity ? 0 : rows_[own].unit * (1 / weight_gain<spec>);
  }

 private:
  static constexpr unsigned keys = spec.algorithm.tile.n;

  struct Row {
    KeyRange seen;
    float scale = 1;  // from a score to its logit, with the descales that all its keys share
    float peak = minus_infinity;
    float sum = 0;  // of this lane's keys alone
    float unit = 1;
  };

  ANDESITE_DEVICE static float common_descale(const Job& job, const Descales& descales) {
    if (descales.data == nullptr || descales.vary()) return 1;
    return device::load<float>(descales.at(0, job.cache_head));
  }

  // Gives the key of an accumulator, counted from `first`. The lane's part is made anew, or each
  // sum of it and a constant would take a register all through the loop.
  ANDESITE_DEVICE static auto keys_from(std::uint32_t first) {
    constexpr Geometry geometry = geometry_for<spec>;
    const unsigned own = first + device::hints::anew(geometry.key_at(device::lane_index(), 0, 0));
    return [own](int block, int slot) {
      constexpr Geometry shape = geometry_for<spec>;
      return own + shape.key_at(0, block, slot);
    };
  }

  // Those that share a query all get the same bits.
  template <class Combine>
  ANDESITE_DEVICE static float across_lanes(float value, Combine combine) {
    constexpr unsigned bits = geometry_for<spec>.sharing_bits();
#pragma unroll
    for (unsigned bit = 1; bit < device::wave_size; bit *= 2) {
      if ((bits & bit) != 0) value = combine(value, exchange(value, bit));
    }
    return value;
  }

  // No product may be fused with the subtraction of the peak, which must leave exactly 0.
  ANDESITE_DEVICE void make_logits(const Job& job, const KeyTable<spec>& table,
                                   std::uint32_t first_key, Scores<spec>& scores) const {
    const Arguments& arguments = job.arguments();
    scores.update(
        [&](float score, int own, int, int) { return device::multiply(score, rows_[own].scale); });
    if (spec.signature.cache != CacheKind::same && arguments.cache.k.descales.vary()) {
      const auto key_at = keys_from(0);
      scores.update([&](float logit, int, int block, int slot) {
        return device::multiply(logit, table.descale(Side::k, key_at(block, slot)));
      });
    }
    if (const float cap = arguments.soft_cap; cap != 0) {
      const float inverse = device::reciprocal(cap);
      scores.update([&](float logit, int, int, int) {
        return device::multiply(cap, hyperbolic_tangent(logit * inverse));
      });
    }
    if (arguments.bias.data != nullptr) add_bias(job, arguments, first_key, scores);
  }

  // A key past the request's last reads that one's bias, and is masked afterwards.
  ANDESITE_DEVICE static void add_bias(const Job& job, const Arguments& arguments,
                                       std::uint32_t first_key, Scores<spec>& scores) {
    const TokenTensor& bias = arguments.bias;
    const std::byte* starts[count];
#pragma unroll
    for (int own = 0; own < count; ++own) {
      const unsigned row = device::hints::anew(row_of<spec>(own));
      starts[own] = job.address_in(bias, job.query_at(row, arguments.result.group));
    }
    const auto add = [&](auto read) {
      const auto key_at = keys_from(first_key);
      scores.update([&](float logit, int own, int block, int slot) {
        return logit +
               read(starts[own] + lesser(key_at(block, slot), job.work.keys - 1) * bias.stride);
      });
    };
    if (bias.type == DataType::f32) {
      add([](const std::byte* address) { return device::load<float>(address); });
    } else {
      add([&](const std::byte* address) {
        return widen_half(device::load<std::uint16_t>(address), /*high=*/false, bias.type);
      });
    }
  }

  // It replaces a hidden score, which may be a NaN.
  ANDESITE_DEVICE void mask(std::uint32_t first_key, Scores<spec>& scores) const {
    bool hides = false;
#pragma unroll
    for (const Row& row : rows_) hides |= !row.seen.includes(first_key, keys);
    if (device::ballot(hides) == 0) return;
    const auto key_at = keys_from(first_key);
    scores.update([&](float score, int own, int block, int slot) {
      return rows_[own].seen.includes(key_at(block, slot)) ? score : minus_infinity;
    });
  }

  ANDESITE_DEVICE void exponentiate(Scores<spec>& scores, float (&decays)[count]) {
    float peaks[count];
#pragma unroll
    for (int own = 0; own < count; ++own) peaks[own] = rows_[own].peak;
    scores.update([&](float score, int own, int, int) {
      peaks[own] = larger(peaks[own], score);
      return score;
    });

    float offsets[count];
#pragma unroll
    for (int own = 0; own < count; ++own) {
      Row& row = rows_[own];
      const float peak = across_lanes(peaks[own], [](float a, float b) { return larger(a, b); });
      offsets[own] = offset_for(peak);
      decays[own] = weight_of(row.peak, offsets[own], rate_);
      row.peak = peak;
      row.sum *= decays[own];
    }
    scores.update([&](float score, int own, int, int) {
      const float weight = weight_of(score, offsets[own], rate_);
      rows_[own].sum += weight;
      return weight;
    });
  }

  // Each weight takes on its page's descale. They are then counted in units of the row's largest so
  // far, so that small descales do not push them out of f16's range.
  ANDESITE_DEVICE void descale_values(const KeyTable<spec>& table, Scores<spec>& weights,
                                      float (&decays)[count]) {
    constexpr float least_unit = 0x1p-100F;
    const auto key_at = keys_from(0);
    float tops[count] = {};
    weights.update([&](float weight, int own, int block, int slot) {
      weight *= table.descale(Side::v, key_at(block, slot));
      tops[own] = larger(tops[own], device::magnitude(weight));
      return weight;
    });

    float inverses[count];
#pragma unroll
    for (int own = 0; own < count; ++own) {
      const float earlier = rows_[own].unit * decays[own];
      const float top = across_lanes(tops[own], [](float a, float b) { return larger(a, b); });
      const float unit = larger(larger(earlier, top), least_unit);
      inverses[own] = device::reciprocal(unit);
      decays[own] = earlier == unit ? 1 : earlier * inverses[own];
      rows_[own].unit = unit;
    }
    weights.update([&](float weight, int own, int, int) { return weight * inverses[own]; });
  }

  Row rows_[count];
  // Plain logits are the scores times a positive scale, which then only changes the rate.
  bool is_plain_;
  float rate_;
};

}  // namespace andesite::detail::attention::portable
