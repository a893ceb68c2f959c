// Selecting, partitioning, counting, searching and transforming.
#include "rocprim_cases.hpp"

namespace {

// The default tiles hold some 15 items a thread, and take that much longer to compile.
constexpr auto transpose = rocprim::block_load_method::block_load_transpose;
using Tiles = rocprim::select_config<256, 3, transpose, transpose, transpose,
                                     rocprim::block_scan_algorithm::using_warp_scan>;
using RunTiles = rocprim::run_length_encode_config<
    rocprim::reduce_by_key_config<rocprim::kernel_config<256, 2>, rocprim::kernel_config<256, 3>>,
    Tiles>;

struct Below {
  int limit;
  __host__ __device__ bool operator()(int value) const { return value < limit; }
};

template <class T, class Predicate>
std::vector<T> those(std::vector<T> values, Predicate keeps) {
  values.erase(std::stable_partition(values.begin(), values.end(), keeps), values.end());
  return values;
}

/// The first item of each run.
template <class T>
std::vector<T> heads(const std::vector<T>& values, const std::vector<unsigned>& starts) {
  std::vector<T> firsts;
  for (std::size_t i = 1; i < starts.size(); ++i) firsts.push_back(values[starts[i - 1]]);
  return firsts;
}

}  // namespace

CASE(select) {
  for (const std::size_t size : sizes) {
    const auto values = draw<int>(size, -1000, 1000);
    const auto kept = those(values, Below{-200});
    const Buffer<int> in(values), out(kept.size());
    const Buffer<unsigned> count(1);
    RUN(select, in.data(), out.data(), count.data(), size, Below{-200});
    expect(count, {unsigned(kept.size())});
    if (!kept.empty()) expect(out, kept);
  }
}

// Those without a flag follow the others, in reverse.
CASE(partition) {
  for (const std::size_t size : sizes) {
    const auto values = draw<double>(size, -1000, 1000);
    const auto flags = draw<std::uint8_t>(size, 0, 1);
    std::vector<double> parted(size);
    unsigned kept = 0;
    for (std::size_t i = 0; i < size; ++i)
      parted[flags[i] ? kept++ : size - 1 - (i - kept)] = values[i];
    const Buffer<double> in(values), out(size);
    const Buffer<std::uint8_t> flags_in(flags);
    const Buffer<unsigned> count(1);
    RUN(partition<Tiles>, in.data(), flags_in.data(), out.data(), count.data(), size);
    expect(count, {kept});
    expect(out, parted);
  }
}

CASE(partition_three_way) {
  for (const std::size_t size : {sizes[1], sizes[2]}) {
    const auto values = draw<int>(size, 0, 99);
    const auto low = those(values, Below{30});
    const auto middle = those(values, [](int value) { return value >= 30 && value < 70; });
    const auto high = those(values, [](int value) { return value >= 70; });
    const Buffer<int> in(values), first(low.size()), second(middle.size()), rest(high.size());
    const Buffer<unsigned> counts(2);
    RUN(partition_three_way<Tiles>, in.data(), first.data(), second.data(), rest.data(),
        counts.data(), size, Below{30}, Below{70});
    expect(counts, {unsigned(low.size()), unsigned(middle.size())});
    expect(first, low);
    expect(second, middle);
    expect(rest, high);
  }
}

CASE(unique) {
  for (const std::size_t size : sizes) {
    const auto keys = draw_runs<short>(size);
    const auto kept = heads(keys, starts_of(keys));
    const Buffer<short> in(keys), out(kept.size());
    const Buffer<unsigned> count(1);
    RUN(unique<Tiles>, in.data(), out.data(), count.data(), size);
    expect(count, {unsigned(kept.size())});
    expect(out, kept);
  }
}

CASE(unique_by_key) {
  for (const std::size_t size : sizes) {
    const auto keys = draw_runs<int>(size), values = draw<int>(size, -1000, 1000);
    const auto starts = starts_of(keys);
    const Buffer<int> keys_in(keys), in(values), keys_out(starts.size() - 1),
        out(starts.size() - 1);
    const Buffer<unsigned> count(1);
    RUN(unique_by_key<Tiles>, keys_in.data(), in.data(), keys_out.data(), out.data(), count.data(),
        size);
    expect(count, {unsigned(starts.size() - 1)});
    expect(keys_out, heads(keys, starts));
    expect(out, heads(values, starts));
  }
}

CASE(run_length_encode) {
  for (const std::size_t size : sizes) {
    const auto keys = draw_runs<std::int64_t>(size);
    const auto starts = starts_of(keys);
    std::vector<unsigned> lengths;
    for (std::size_t i = 1; i < starts.size(); ++i) lengths.push_back(starts[i] - starts[i - 1]);
    const Buffer<std::int64_t> in(keys), out(lengths.size());
    const Buffer<unsigned> lengths_out(lengths.size()), count(1);
    RUN(run_length_encode<RunTiles>, in.data(), size, out.data(), lengths_out.data(), count.data());
    expect(count, {unsigned(lengths.size())});
    expect(out, heads(keys, starts));
    expect(lengths_out, lengths);
  }
}

// Many bins are counted in global memory, and few in LDS.
CASE(histogram_even) {
  for (const unsigned bins : {10, 3000}) {
    const auto values = draw<int>(sizes[2], -500, 31000);
    std::vector<unsigned> counts(bins);
    for (const int value : values) {
      if (value >= 0 && value < 30000) ++counts[value / (30000 / bins)];
    }
    const Buffer<int> in(values);
    const Buffer<unsigned> out(bins);
    RUN(histogram_even, in.data(), values.size(), out.data(), bins + 1, 0, 30000);
    expect(out, counts);
  }
}

CASE(histogram_range) {
  const std::vector<float> levels = {-900.5, -10, 0, 0.5, 333, 334, 950};
  const auto values = draw<float>(sizes[2], -1000, 1000);
  std::vector<unsigned> counts;
  for (std::size_t i = 1; i < levels.size(); ++i) {
    counts.push_back(std::count_if(values.begin(), values.end(), [&](float value) {
      return value >= levels[i - 1] && value < levels[i];
    }));
  }
  const Buffer<float> in(values), levels_in(levels);
  const Buffer<unsigned> out(counts.size());
  RUN(histogram_range, in.data(), values.size(), out.data(), levels.size(), levels_in.data());
  expect(out, counts);
}

CASE(search) {
  for (const std::size_t size : sizes) {
    auto sorted = draw<double>(size, -2000, 2000);
    std::sort(sorted.begin(), sorted.end());
    const auto needles = draw<double>(700, -2100, 2100);
    std::vector<unsigned> lower, upper, found;
    for (const double needle : needles) {
      const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), needle);
      lower.push_back(first - sorted.begin());
      upper.push_back(last - sorted.begin());
      found.push_back(first != last);
    }
    const Buffer<double> haystack(sorted), in(needles);
    const Buffer<unsigned> out(needles.size());
    RUN(lower_bound, haystack.data(), in.data(), out.data(), size, needles.size());
    expect(out, lower);
    RUN(upper_bound, haystack.data(), in.data(), out.data(), size, needles.size());
    expect(out, upper);
    RUN(binary_search, haystack.data(), in.data(), out.data(), size, needles.size());
    expect(out, found);
  }
}

// These kernels hold an assert.
CASE(adjacent_difference) {
  for (const std::size_t size : sizes) {
    auto values = draw<std::int64_t>(size, -(1LL << 40), 1LL << 40);
    const Buffer<std::int64_t> in(values), out(size);
    RUN(adjacent_difference, in.data(), out.data(), size);
    RUN(adjacent_difference_right_inplace, in.data(), size);
    auto right = values;
    std::adjacent_difference(right.rbegin(), right.rend(), right.rbegin());
    std::adjacent_difference(values.begin(), values.end(), values.begin());
    expect(out, values);
    expect(in, right);
  }
}

CASE(transform) {
  for (const std::size_t size : sizes) {
    auto values = draw<int>(size, -1000000, 1000000);
    const auto divisors = draw<int>(size, 1, 1000);
    const Buffer<int> in(values), divisors_in(divisors), out(size);
    const auto divide = [] __host__ __device__(int value, int divisor) { return value / divisor; };
    check(rocprim::transform(in.data(), divisors_in.data(), out.data(), size, divide));
    std::transform(values.begin(), values.end(), divisors.begin(), values.begin(), divide);
    expect(out, values);
  }
}
