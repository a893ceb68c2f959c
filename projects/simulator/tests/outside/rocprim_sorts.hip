// Sorting and merging. The values are the keys' first places, which shows that a sort is stable.
#include "rocprim_cases.hpp"

namespace {

// rocPRIM has a way to sort for each range of sizes. These bring all of them within a test's reach.
using Tile = rocprim::kernel_config<256, 3>;
using RadixTiles = rocprim::radix_sort_config<6, 5, rocprim::kernel_config<256, 2>, Tile, Tile,
                                              rocprim::kernel_config<256, 1>, 8>;
using MergeTiles = rocprim::merge_sort_config<256, 256, 1, 128, 128, 2, 2000>;
using SegmentTiles =
    rocprim::segmented_radix_sort_config<6, 5, Tile, rocprim::WarpSortConfig<16, 2>>;
constexpr std::size_t sort_sizes[] = {1, 45, 1500, 5001};

std::vector<unsigned> places(std::size_t size) {
  std::vector<unsigned> values(size);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

template <class Key>
struct Sorted {
  std::vector<Key> keys;
  std::vector<unsigned> values;
};

template <class Key, class Less>
Sorted<Key> sorted(const std::vector<Key>& keys, const std::vector<unsigned>& offsets, Less less) {
  Sorted<Key> result{{}, places(keys.size())};
  for (std::size_t i = 1; i < offsets.size(); ++i) {
    std::stable_sort(result.values.begin() + offsets[i - 1], result.values.begin() + offsets[i],
                     [&](unsigned a, unsigned b) { return less(keys[a], keys[b]); });
  }
  for (const unsigned place : result.values) result.keys.push_back(keys[place]);
  return result;
}

void merge(std::size_t spare_storage) {
  for (const std::size_t size : sizes) {
    auto keys = draw<int>(size + 777, -300, 300);
    std::sort(keys.begin(), keys.begin() + size);
    std::sort(keys.begin() + size, keys.end());
    const Buffer<int> keys_in(keys), keys_out(keys.size());
    const Buffer<unsigned> in(places(keys.size())), out(keys.size());
    with_storage(STORAGE_CALL(merge, keys_in.data(), keys_in.data() + size, keys_out.data(),
                              in.data(), in.data() + size, out.data(), size, 777),
                 spare_storage);
    const auto expected = sorted(keys, {0, unsigned(keys.size())}, std::less<>());
    expect(keys_out, expected.keys);
    expect(out, expected.values);
  }
}

}  // namespace

CASE(radix_sort_keys) {
  for (const std::size_t size : sort_sizes) {
    auto keys = draw<short>(size, -30000, 30000);
    const Buffer<short> in(keys), out(size);
    RUN(radix_sort_keys<RadixTiles>, in.data(), out.data(), size);
    std::sort(keys.begin(), keys.end());
    expect(out, keys);
  }
}

CASE(radix_sort_pairs_desc) {
  for (const std::size_t size : sort_sizes) {
    const auto keys = draw<float>(size, -1000, 1000);
    const Buffer<float> keys_in(keys), keys_out(size);
    const Buffer<unsigned> in(places(size)), out(size);
    RUN(radix_sort_pairs_desc<RadixTiles>, keys_in.data(), keys_out.data(), in.data(), out.data(),
        size);
    const auto expected = sorted(keys, {0, unsigned(size)}, std::greater<>());
    expect(keys_out, expected.keys);
    expect(out, expected.values);
  }
}

// From 3,000 segments on, rocPRIM 5.3 copies 256 bytes over an array of 8 on the host's stack.
CASE(segmented_radix_sort_pairs) {
  const auto keys = draw<int>(segment_offsets.back(), 0, 2000);
  const Buffer<int> keys_in(keys), keys_out(keys.size());
  const Buffer<unsigned> offsets(segment_offsets), in(places(keys.size())), out(keys.size());
  RUN(segmented_radix_sort_pairs<SegmentTiles>, keys_in.data(), keys_out.data(), in.data(),
      out.data(), keys.size(), segment_offsets.size() - 1, offsets.data(), offsets.data() + 1, 0,
      11);
  const auto expected = sorted(keys, segment_offsets, std::less<>());
  expect(keys_out, expected.keys);
  expect(out, expected.values);
}

CASE(merge_sort) {
  for (const std::size_t size : sort_sizes) {
    const auto keys = draw<double>(size, -1000, 1000);
    const Buffer<double> keys_in(keys), keys_out(size);
    const Buffer<unsigned> in(places(size)), out(size);
    RUN(merge_sort<MergeTiles>, keys_in.data(), keys_out.data(), in.data(), out.data(), size,
        rocprim::less<double>());
    const auto expected = sorted(keys, {0, unsigned(size)}, std::less<>());
    expect(keys_out, expected.keys);
    expect(out, expected.values);
  }
}

// Each thread of its first kernel stores a word, however few of them rocPRIM 5.3 asked room for.
CASE(merge) { merge(1024); }
CASE(merge_in_the_storage_that_it_asks_for) { merge(0); }
