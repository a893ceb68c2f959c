// Reductions and scans: whole, by key and by segment.
#include "rocprim_cases.hpp"

namespace {

/// The map from x to `scale * x + shift`. Composing these tells any change of their order.
struct Affine {
  std::uint32_t scale;
  std::uint32_t shift;

  bool operator==(const Affine& other) const {
    return scale == other.scale && shift == other.shift;
  }
};

struct Compose {
  __host__ __device__ Affine operator()(const Affine& first, const Affine& then) const {
    return {first.scale * then.scale, (first.shift * then.scale) + then.shift};
  }
};

template <unsigned Block, unsigned Items, bool LooksBack>
using ScanConfig = rocprim::scan_config<Block, Items, LooksBack,
                                        rocprim::block_load_method::block_load_warp_transpose,
                                        rocprim::block_store_method::block_store_warp_transpose,
                                        rocprim::block_scan_algorithm::reduce_then_scan>;
// With so small a tile, a workgroup can have to look back further than a wave is wide.
using SmallTiles = ScanConfig<128, 1, true>;
using TwoPasses = ScanConfig<256, 4, false>;

using KeyedTiles =
    rocprim::scan_by_key_config<256, 4, true, rocprim::block_load_method::block_load_transpose,
                                rocprim::block_store_method::block_store_transpose,
                                rocprim::block_scan_algorithm::using_warp_scan>;

template <class T>
std::vector<T> sums_of(const std::vector<T>& values, const std::vector<unsigned>& offsets) {
  std::vector<T> sums;
  for (std::size_t i = 1; i < offsets.size(); ++i) {
    sums.push_back(
        std::accumulate(values.data() + offsets[i - 1], values.data() + offsets[i], T{}));
  }
  return sums;
}

template <class T>
std::vector<T> inclusive_sums(std::vector<T> values, const std::vector<unsigned>& offsets) {
  for (std::size_t i = 1; i < offsets.size(); ++i) {
    T* const first = values.data() + offsets[i - 1];
    std::partial_sum(first, values.data() + offsets[i], first);
  }
  return values;
}

template <class T>
std::vector<T> exclusive_sums(const std::vector<T>& values, const std::vector<unsigned>& offsets,
                              T initial) {
  std::vector<T> sums = inclusive_sums(values, offsets);
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += initial - values[i];
  return sums;
}

}  // namespace

CASE(reduce) {
  for (const std::size_t size : sizes) {
    const auto values = draw<double>(size, -1000, 1000);
    const Buffer<double> in(values), out(1);
    RUN(reduce, in.data(), out.data(), 5.0, size, rocprim::plus<double>());
    expect(out, {std::accumulate(values.begin(), values.end(), 5.0)});
  }
}

CASE(reduce_shorts) {
  for (const std::size_t size : sizes) {
    const auto values = draw<short>(size, -30000, 30000);
    const Buffer<short> in(values), out(1);
    RUN(reduce, in.data(), out.data(), size, rocprim::minimum<short>());
    expect(out, {*std::min_element(values.begin(), values.end())});
  }
}

CASE(inclusive_scan) {
  for (const std::size_t size : sizes) {
    const auto values = draw<float>(size, -100, 100);
    const Buffer<float> in(values), out(size);
    RUN(inclusive_scan, in.data(), out.data(), size, rocprim::plus<float>());
    expect(out, inclusive_sums(values, {0, unsigned(size)}));
  }
}

// rocPRIM passes a value of more than four bytes between workgroups apart from its flag.
CASE(inclusive_scan_of_structs) {
  for (const std::size_t size : sizes) {
    std::vector<Affine> maps(size);
    for (Affine& map : maps) map = {std::uint32_t(engine()) | 1, std::uint32_t(engine())};
    const Buffer<Affine> in(maps), out(size);
    RUN(inclusive_scan<SmallTiles>, in.data(), out.data(), size, Compose());
    std::partial_sum(maps.begin(), maps.end(), maps.begin(), Compose());
    expect(out, maps);
  }
}

CASE(exclusive_scan) {
  for (const std::size_t size : sizes) {
    const auto values = draw<std::int64_t>(size, -(1LL << 40), 1LL << 40);
    const Buffer<std::int64_t> in(values), out(size);
    RUN(exclusive_scan<TwoPasses>, in.data(), out.data(), std::int64_t{7}, size,
        rocprim::plus<std::int64_t>());
    expect(out, exclusive_sums(values, {0, unsigned(size)}, std::int64_t{7}));
  }
}

CASE(inclusive_scan_by_key) {
  for (const std::size_t size : sizes) {
    const auto keys = draw_runs<int>(size), values = draw<int>(size, -1000, 1000);
    const Buffer<int> keys_in(keys), in(values), out(size);
    RUN(inclusive_scan_by_key<KeyedTiles>, keys_in.data(), in.data(), out.data(), size);
    expect(out, inclusive_sums(values, starts_of(keys)));
  }
}

CASE(exclusive_scan_by_key) {
  for (const std::size_t size : sizes) {
    const auto keys = draw_runs<std::uint8_t>(size);
    const auto values = draw<short>(size, -5, 5);
    const Buffer<std::uint8_t> keys_in(keys);
    const Buffer<short> in(values), out(size);
    RUN(exclusive_scan_by_key<KeyedTiles>, keys_in.data(), in.data(), out.data(), short{3}, size);
    expect(out, exclusive_sums(values, starts_of(keys), short{3}));
  }
}

CASE(reduce_by_key) {
  for (const std::size_t size : sizes) {
    auto keys = draw_runs<int>(size);
    const auto values = draw<float>(size, -100, 100);
    const auto sums = sums_of(values, starts_of(keys));
    const Buffer<int> keys_in(keys), keys_out(sums.size());
    const Buffer<float> in(values), out(sums.size());
    const Buffer<unsigned> count(1);
    RUN(reduce_by_key, keys_in.data(), in.data(), size, keys_out.data(), out.data(), count.data());
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    expect(count, {unsigned(sums.size())});
    expect(keys_out, keys);
    expect(out, sums);
  }
}

CASE(segmented_reduce) {
  const auto values = draw<int>(segment_offsets.back(), -1000, 1000);
  const unsigned segments = segment_offsets.size() - 1;
  const Buffer<unsigned> offsets(segment_offsets);
  const Buffer<int> in(values), out(segments);
  RUN(segmented_reduce, in.data(), out.data(), segments, offsets.data(), offsets.data() + 1);
  expect(out, sums_of(values, segment_offsets));
}

CASE(segmented_inclusive_scan) {
  const auto values = draw<double>(segment_offsets.back(), -1000, 1000);
  const Buffer<unsigned> offsets(segment_offsets);
  const Buffer<double> in(values), out(values.size());
  RUN(segmented_inclusive_scan, in.data(), out.data(), unsigned(segment_offsets.size() - 1),
      offsets.data(), offsets.data() + 1, rocprim::plus<double>());
  expect(out, inclusive_sums(values, segment_offsets));
}

CASE(segmented_exclusive_scan) {
  const auto values = draw<int>(segment_offsets.back(), -1000, 1000);
  const Buffer<unsigned> offsets(segment_offsets);
  const Buffer<int> in(values), out(values.size());
  RUN(segmented_exclusive_scan<TwoPasses>, in.data(), out.data(),
      unsigned(segment_offsets.size() - 1), offsets.data(), offsets.data() + 1, 9,
      rocprim::plus<int>());
  expect(out, exclusive_sums(values, segment_offsets, 9));
}

// Runs the cases that it is given, of all sources, or lists them.
int main(int argc, char** argv) {
  std::vector<std::string> names(argv + 1, argv + argc);
  if (names == std::vector<std::string>{"--list"}) {
    for (const auto& [name, run] : cases) std::puts(name.c_str());
    return 0;
  }
  for (const std::string& name : names) {
    if (cases.count(name) == 0) fail("there is no case " + name);
    engine.seed(1);
    cases[name]();
    std::printf("%s is right\n", name.c_str());
    std::fflush(stdout);
  }
}
