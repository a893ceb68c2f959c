// A tile of consecutive items in LDS. The workgroup moves it from and to memory in coalesced
// accesses; in between, each thread works on its own consecutive run of items.
//
// Only the first `valid` items exist. The callers supply the barriers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "andesite/device/bulk_copy.hpp"
#include "andesite/primitives/detail/cooperation.hpp"
#include "andesite/primitives/detail/maybe.hpp"
#include "andesite/primitives/detail/staged_config.hpp"
#include "andesite/primitives/detail/traits.hpp"

namespace andesite::primitives::detail {

template <class T, class Config>
class StagedTile {
 public:
  static constexpr unsigned threads = Config::block_size;
  static constexpr unsigned run = Config::items_per_thread;
  static constexpr unsigned items = threads * run;
  // A thread takes its run a group at a time, in one access if the item's size allows.
  static constexpr unsigned group_items =
      16 % sizeof(T) == 0 ? smaller<unsigned>(16 / sizeof(T), run & -run) : 1;
  static constexpr unsigned groups = run / group_items;

  struct Group {
    T item[group_items];
  };

  struct Run {
    Group group[groups];

    ANDESITE_DEVICE const T& operator[](unsigned position) const {
      return group[position / group_items].item[position % group_items];
    }
  };

  // How many items the caller's run has.
  ANDESITE_DEVICE static unsigned own_items(unsigned valid) {
    return smaller(valid - smaller(valid, device::thread_index() * run), run);
  }

  // Reads input[start + i] for the valid items alone, of which there is at least one. Their last
  // group is filled up with copies, so that it can be read whole. barrier_after_copies() follows.
  template <class Input>
  ANDESITE_DEVICE void load(Input& input, std::size_t start, unsigned valid) {
    const unsigned thread = device::thread_index();
    if constexpr (moves_in_chunks<Input>) {
      if (is_aligned(input + start)) {
        const unsigned whole = valid / chunked_items * chunked_items;
        device::copy_to_lds<threads, chunks>(bytes_,
                                             reinterpret_cast<const std::byte*>(input + start),
                                             whole * sizeof(T) / device::chunk_bytes);
        if (whole == valid) return;
        const unsigned end = smaller(whole + chunked_items, items);
#pragma unroll 1
        for (unsigned i = whole + thread; i < end; i += threads) {
          set(i, input[start + smaller(i, valid - 1)]);
        }
        return;
      }
    }
    load_by_item(input, start, valid);
  }

  // Starts the tile of this workgroup's number on its way into the cache, while the earlier kernel
  // ends and tickets are drawn. Beyond the first few megabytes, that would hold the tickets up.
  template <class Input>
  ANDESITE_DEVICE static void prefetch_first(const Input& input, unsigned tile_items,
                                             std::size_t size) {
    if constexpr (moves_in_chunks<Input>) {
      constexpr std::size_t most_items = (4 << 20) / sizeof(T);
      const std::size_t start = std::size_t{device::workgroup_x()} * tile_items;
      if (device::thread_index() != 0 || start >= most_items || size <= tile_items) return;
      const auto own = static_cast<unsigned>(smaller(size - start, tile_items) * sizeof(T));
      if (own >= device::chunk_bytes && is_aligned(input + start)) {
        device::prefetch_chunks(input + start, own / device::chunk_bytes);
      }
    }
  }

  // Starts a later tile on its way into the cache. Loads then take a more even time, so that tiles
  // wait less for one another: an H200 scans 2^28 int32 3% sooner. The first tiles all load at
  // once, and would only be held up.
  template <class Input>
  ANDESITE_DEVICE static void prefetch_after(const Input& input, std::size_t start,
                                             std::size_t size) {
    if constexpr (moves_in_chunks<Input>) {
      constexpr std::size_t ahead_bytes = 1 << 20;
      constexpr std::size_t first_bytes = 24 << 20;
      const std::size_t later = start + ahead_bytes / sizeof(bytes_) * items;
      if (device::thread_index() == 0 && start >= first_bytes / sizeof(T) &&
          later + items <= size && is_aligned(input + later)) {
        device::prefetch_chunks(input + later, chunks);
      }
    }
  }

  // barrier_before_copies() comes first.
  template <class Output>
  ANDESITE_DEVICE void store(Output& output, std::size_t start, unsigned valid) const {
    unsigned done = 0;
    if constexpr (moves_in_chunks<Output>) {
      if (is_aligned(output + start)) {
        done = valid / chunked_items * chunked_items;
        device::copy_from_lds<threads, chunks>(reinterpret_cast<std::byte*>(output + start), bytes_,
                                               done * sizeof(T) / device::chunk_bytes);
      }
    }
#pragma unroll 4
    for (unsigned i = done + device::thread_index(); i < valid; i += threads) {
      output[start + i] = get(i);
    }
  }

  ANDESITE_DEVICE T get(unsigned index) const { return read<T>(index); }
  ANDESITE_DEVICE void set(unsigned index, const T& value) { write(index, value); }

  // The caller's run. Only its first `count` items mean anything.
  ANDESITE_DEVICE Run get_run(unsigned count) const {
    Run own = blank<Run>();
#pragma unroll
    for (unsigned group = 0; group < groups; ++group) {
      if (group * group_items < count) own.group[group] = read<Group>(first_of(group));
    }
    return own;
  }

  // Calls visit(position, item) on the first `count` items of the caller's run, in order.
  template <class Visit>
  ANDESITE_DEVICE void for_each(unsigned count, Visit visit) const {
    for_groups(count, [&](unsigned group, auto valid) { visit_group(group, valid, visit); });
  }

  // The same, and keeps what `visit` makes of each.
  template <class Visit>
  ANDESITE_DEVICE void update_each(unsigned count, Visit visit) {
    for_groups(count, [&](unsigned group, auto valid) {
      write(first_of(group), visit_group(group, valid, visit));
    });
  }

  // The sum of term(position, item) over the caller's `count` items; blank if it has none.
  template <class Sum, class Op, class Term>
  ANDESITE_DEVICE Sum fold(unsigned count, Op& op, Term term) const {
    Sum sum = blank<Sum>();
    for_each(count, [&](unsigned position, const T& item) {
      const auto value = static_cast<Sum>(term(position, item));
      sum = position == 0 ? value : static_cast<Sum>(op(sum, value));
    });
    return sum;
  }

 private:
  static constexpr unsigned chunks = items * sizeof(T) / device::chunk_bytes;
  // The fewest items that fill whole chunks.
  static constexpr unsigned chunked_items =
      device::chunk_bytes / smaller<unsigned>(sizeof(T) & -sizeof(T), device::chunk_bytes);
  // How many loads a thread has in flight when it loads item by item.
  static constexpr unsigned batch = run <= 12 ? run : ceil_div(run, ceil_div(run, 12));

  template <class U>
  static constexpr bool is_one_access = 16 % sizeof(U) == 0 && std::is_trivially_copyable_v<U>;

  template <class Iterator>
  static constexpr bool moves_in_chunks =
      chunks != 0 && std::is_same_v<read_only<Iterator>, const T*>;

  ANDESITE_DEVICE static bool is_aligned(const T* address) {
    return reinterpret_cast<std::uintptr_t>(address) % device::chunk_bytes == 0;
  }

  ANDESITE_DEVICE static unsigned first_of(unsigned group) {
    return device::thread_index() * run + group * group_items;
  }

  // Whole batches have their addresses at fixed distances. An input that looks at an item's
  // neighbours has `inner` for the items of which `are_inner` says that both exist.
  template <class Input>
  ANDESITE_DEVICE void load_by_item(Input& input, std::size_t start, unsigned valid) {
    constexpr bool has_edges = requires { input.inner(start); };
    unsigned first = 0;
    bool has_whole_batches = run > 4;
    if constexpr (has_edges) has_whole_batches = has_whole_batches && input.are_inner(start, valid);
#pragma unroll 1
    for (; has_whole_batches && first + batch * threads <= valid; first += batch * threads) {
      const unsigned own = first + device::thread_index();
#pragma unroll
      for (unsigned step = 0; step < batch * threads; step += threads) {
        if constexpr (has_edges) {
          set(own + step, input.inner(start + own + step));
        } else {
          set(own + step, static_cast<T>(input[start + own + step]));
        }
      }
    }
#pragma unroll 1
    for (; first < ceil_div(valid, group_items) * group_items; first += batch * threads) {
#pragma unroll
      for (unsigned step = 0; step < batch * threads; step += threads) {
        const unsigned i = first + step + device::thread_index();
        const auto item = static_cast<T>(input[start + smaller(i, valid - 1)]);
        if (run % batch == 0 || i < items) set(i, item);
      }
    }
  }

  // A long run that is whole, as nearly all are, has code of its own without guards.
  template <class Step>
  ANDESITE_DEVICE static void for_groups(unsigned count, Step step) {
    if (run > 4 && count == run) {
#pragma unroll
      for (unsigned group = 0; group < groups; ++group) step(group, AllValid{});
    } else {
#pragma unroll 1
      for (unsigned group = 0; group * group_items < count; ++group) step(group, count);
    }
  }

  template <class Valid, class Visit>
  ANDESITE_DEVICE Group visit_group(unsigned group, Valid valid, Visit& visit) const {
    Group values = read<Group>(first_of(group));
#pragma unroll
    for (unsigned i = 0; i < group_items; ++i) {
      const unsigned position = group * group_items + i;
      if (i == 0 || is_valid(position, valid)) visit(position, values.item[i]);
    }
    return values;
  }

  template <class U>
  ANDESITE_DEVICE U read(unsigned index) const {
    const std::byte* address = bytes_ + index * unsigned{sizeof(T)};
    if constexpr (is_one_access<U>) {
      return device::load_wide<U>(address);
    } else {
      return *reinterpret_cast<const U*>(address);
    }
  }

  template <class U>
  ANDESITE_DEVICE void write(unsigned index, const U& value) {
    std::byte* address = bytes_ + index * unsigned{sizeof(T)};
    if constexpr (is_one_access<U>) {
      device::store_wide(address, value);
    } else {
      *reinterpret_cast<U*>(address) = value;
    }
  }

  alignas(128) std::byte bytes_[items * sizeof(T)];
};

// The kernel's LDS, as a Shared that nothing has initialized.
template <class Shared>
ANDESITE_DEVICE Shared& staged_lds() {
  static_assert(sizeof(Shared) <= device::this_unit.static_lds_bytes,
                "the tile does not fit LDS: give a Config with fewer threads or items");
  return *reinterpret_cast<Shared*>(device::lds<sizeof(Shared)>());
}

}  // namespace andesite::primitives::detail
