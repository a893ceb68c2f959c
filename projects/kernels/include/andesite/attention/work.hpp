// The pieces of work into which a call is cut. This is plain C++, for host code too.
//
// A request's *rows* are its queries times the query heads that share one head of the cache, with
// the heads changing fastest. A *tile* is some rows of one request. It passes over the keys that
// they see in *steps*, and a long tile is split into *parts*, each with some of the steps. One
// kernel lists the parts, the main kernel does each for every head of the cache, and a third
// merges the parts of the tiles that were split.
#pragma once

#include <cstddef>
#include <cstdint>

namespace andesite::detail::attention {

constexpr std::uint32_t lesser(std::uint32_t a, std::uint32_t b) { return a < b ? a : b; }
constexpr std::uint32_t greater(std::uint32_t a, std::uint32_t b) { return a < b ? b : a; }

// Of one request: the keys below `end`, less the hidden ones from `sink_end` up to `first`.
struct KeyRange {
  std::uint32_t sink_end = 0;  // at most `first`, which is at most `end`
  std::uint32_t first = 0;
  std::uint32_t end = 0;

  [[nodiscard]] constexpr bool includes(std::uint32_t key) const {
    return key < end && key - sink_end >= first - sink_end;
  }
  // Are all the keys from `key` up to `key + count` among them?
  [[nodiscard]] constexpr bool includes(std::uint32_t key, std::uint32_t count) const {
    return key + count <= end && (key >= first || key + count <= sink_end || sink_end == first);
  }
  // Is any?
  [[nodiscard]] constexpr bool meets(std::uint32_t key, std::uint32_t count) const {
    return key < sink_end || greater(key, first) < lesser(key + count, end);
  }
};

// A mask, in numbers that need no special cases.
struct Window {
  static constexpr std::uint32_t unbounded = ~std::uint32_t{0};

  std::uint32_t left = unbounded;
  std::uint32_t right = unbounded;
  std::uint32_t sink_keys = 0;
  std::uint32_t is_top_left = 0;

  // What any of the queries from `low` through `high` sees, in a request of those lengths.
  [[nodiscard]] constexpr KeyRange seen_by(std::uint32_t low, std::uint32_t high,
                                           std::uint32_t queries, std::uint32_t keys) const {
    const std::int64_t shift = is_top_left != 0 ? 0 : std::int64_t{keys} - queries;
    const auto held = [](std::int64_t key, std::uint32_t most) {
      return key < 0 ? 0 : key > most ? most : static_cast<std::uint32_t>(key);
    };
    const std::uint32_t end = held(high + shift + right + 1, keys);
    const std::uint32_t first = held(low + shift - left, end);
    return {lesser(sink_keys, first), first, end};
  }
};

// A part of a tile. Whatever the caller's tables hold, its tokens lie within q, and the entries of
// its keys within the page table.
struct alignas(16) Work {
  static constexpr std::uint32_t whole = ~std::uint32_t{0};

  std::int64_t first_entry = 0;   // the request's, in the page table
  std::uint32_t first_token = 0;  // the request's, in q
  std::uint32_t queries = 0;      // of the request, as are the keys
  std::uint32_t keys = 0;
  std::uint32_t first_row = 0;  // among the request's
  std::uint32_t rows = 0;       // at least 1
  // What any row of the tile sees. No other key may be read, nor its entry of the page table.
  KeyRange seen{};
  std::uint32_t first_step = 0;
  std::uint32_t end_step = 0;  // the same, if the tile sees nothing; its rows are still written
  std::uint32_t sink_steps = 0;
  std::uint32_t skipped_steps = 0;   // after those: their keys are all hidden
  std::uint32_t first_slot = whole;  // for a split tile, where its first row goes in the Slots

  // A step starts at a multiple of its length.
  [[nodiscard]] constexpr std::uint32_t first_key(std::uint32_t step,
                                                  std::uint32_t step_keys) const {
    return (step < sink_steps ? step : step + skipped_steps) * step_keys;
  }
};

// A tile that was split. Row r of part p is in slot `first_slot + p * rows + r`.
struct SplitTile {
  std::uint32_t first_token = 0;
  std::uint32_t first_row = 0;
  std::uint32_t rows = 0;
  std::uint32_t parts = 0;
  std::uint32_t first_slot = 0;
};

struct Counts {
  std::uint32_t works = 0;
  std::uint32_t split_tiles = 0;
  std::uint32_t tickets = 0;          // zero, for a persistent kernel to count with
  std::uint32_t most_split_rows = 0;  // of any split tile
};

// In the workspace. The longest works come first, to within a factor of two. Those of about one
// length stay in the order of their requests, so that neighbours share keys.
struct Schedule {
  Counts* counts = nullptr;
  Work* works = nullptr;
  SplitTile* split_tiles = nullptr;
};

// A row's softmax over some keys, without the sink's logit. With no keys it is {-infinity, 0}.
struct alignas(8) Softmax {
  float peak = 0;  // the greatest logit, after the scale, the cap and the bias
  float sum = 0;   // of exp(logit - peak)
};

// What the parts of split tiles leave: for each row, its softmax and the v_dim sums of
// exp(logit - peak) times the values.
struct Slots {
  Softmax* softmaxes = nullptr;
  float* sums = nullptr;
  std::uint32_t count = 0;  // for each head of the cache

  [[nodiscard]] constexpr std::uint64_t index(std::uint32_t cache_head, std::uint32_t slot) const {
    return std::uint64_t{cache_head} * count + slot;
  }
};

}  // namespace andesite::detail::attention
