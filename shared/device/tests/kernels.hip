#include "andesite/device/atomics.hpp"
#include "andesite/device/fp8_widening.hpp"
#include "andesite/device/matrix_atom.hpp"
#include "andesite/device/numbers.hpp"
#include "andesite/device/this_processor.hpp"
#include "kernels.hpp"

namespace andesite::detail::device::test {

struct Widen {
  using Arguments = WidenArguments;
  static constexpr int threads = convert_threads;

  ANDESITE_DEVICE static void run(const Arguments& arguments) {
    const unsigned index = workgroup_x() * threads + thread_index();
    const std::uint32_t pair = arguments.pairs[index];
    arguments.values[4 * index] = widen<DataType::f16>(pair, false);
    arguments.values[4 * index + 1] = widen<DataType::f16>(pair, true);
    arguments.values[4 * index + 2] = widen<DataType::bf16>(pair, false);
    arguments.values[4 * index + 3] = widen<DataType::bf16>(pair, true);
  }
};

struct Round {
  using Arguments = RoundArguments;
  static constexpr int threads = convert_threads;

  ANDESITE_DEVICE static void run(const Arguments& arguments) {
    const unsigned index = 2 * (workgroup_x() * threads + thread_index());
    const float low = arguments.values[index];
    const float high = arguments.values[index + 1];
    arguments.pairs[index] = round_pair<DataType::f16>(low, high);
    arguments.pairs[index + 1] = round_pair<DataType::bf16>(low, high);
  }
};

struct WidenFp8 {
  using Arguments = WidenFp8Arguments;
  static constexpr int threads = convert_threads;

  ANDESITE_DEVICE static void run(const Arguments& arguments) {
    const unsigned index = workgroup_x() * threads + thread_index();
    store(arguments.to + 16 * index,
          Fp8Widening(arguments.type)(load<Words<2>>(arguments.from + 8 * index)));
  }
};

constexpr LdsTile product_tile{.rows = ProductArguments::rows,
                               .row_chunks = ProductArguments::row_bytes / chunk_bytes,
                               .line_chunks = this_processor.lds_banks * 4 / chunk_bytes};

template <int entry>
constexpr TypedInstruction listed = this_processor.matrix_instructions[entry];
constexpr int entries = this_processor.matrix_instructions.size();

struct Product {
  using Arguments = ProductArguments;
  static constexpr int threads = wave_size;

  ANDESITE_DEVICE static void run(const Arguments& arguments) {
    constexpr LdsTile tile = product_tile;
    std::byte* tiles = lds<2 * tile.bytes()>();
    for (unsigned index = thread_index(); index < tile.bytes() / chunk_bytes; index += threads) {
      const unsigned offset = tile.offset(index / tile.row_chunks, index % tile.row_chunks);
      store(tiles + offset, reinterpret_cast<const Chunk*>(arguments.a)[index]);
      store(tiles + tile.bytes() + offset, reinterpret_cast<const Chunk*>(arguments.b)[index]);
    }
    barrier();
    multiply_if_chosen<0>(tiles, arguments);
  }

  template <int entry>
  ANDESITE_DEVICE static void multiply_if_chosen(const std::byte* tiles,
                                                 const Arguments& arguments) {
    constexpr TypedInstruction typed = listed<entry>;
    if constexpr (typed.flops_per_cycle != 0 && typed.instruction.kind != MatrixKind::wgmma) {
      if (arguments.entry == entry && arguments.b_type == typed.input) {
        multiply<typed.instruction, typed.input, typed.input>(tiles, arguments.c);
      } else if constexpr (is_fp8(typed.input)) {
        if (arguments.entry == entry)
          multiply<typed.instruction, typed.input, partner_of(typed.input)>(tiles, arguments.c);
      }
    }
    if constexpr (entry + 1 < entries) multiply_if_chosen<entry + 1>(tiles, arguments);
  }

  template <MatrixInstruction instruction, DataType type, DataType b_type>
  ANDESITE_DEVICE static void multiply(const std::byte* tiles, void* c) {
    using Atom = MatrixAtom<instruction, type, b_type>;
    constexpr LdsTile tile = product_tile;
    constexpr int slices = Arguments::row_bytes / size_of(type) /
                           LaneMap::of(instruction, type, this_processor).depth();
    typename Atom::Sums sums{};
#pragma unroll 1
    for (int slice = 0; slice < slices; ++slice) {
      Atom::multiply(Atom::template read<Operand::a>(tiles, tile, 0, 0, slice),
                     Atom::template read<Operand::b>(tiles + tile.bytes(), tile, 0, 0, slice),
                     sums);
    }
#pragma unroll
    for (int slot = 0; slot < Atom::results; ++slot) {
      const ResultPlace place = Atom::place_of(slot);
      static_cast<typename Atom::Sum*>(c)[place.row * instruction.n + place.column] = sums[slot];
    }
  }
};

struct Tally {
  using Arguments = TallyArguments;
  static constexpr int threads = memory_threads;

  ANDESITE_DEVICE static void run(const Arguments& arguments) {
    const std::uint64_t value = arguments.values[workgroup_x() * threads + thread_index()];
    const auto word = static_cast<std::uint32_t>(value);
    Tallies& tallies = *arguments.tallies;
    atomic_add<Scope::agent>(&tallies.sum, value);
    atomic_max<Scope::agent>(&tallies.most, value);
    atomic_or<Scope::agent>(&tallies.bits, word);
    atomic_add<Scope::agent>(&tallies.replaced, atomic_exchange<Scope::agent>(&tallies.last, word));
    atomic_add<Scope::agent>(&tallies.halves, 0.5F);
  }
};

struct Relay {
  using Arguments = RelayArguments;
  static constexpr int threads = memory_threads;

  struct Flag {
    std::uint32_t words[this_unit.atomic_bytes / 4];
  };

  ANDESITE_DEVICE static Flag* flag_of(const Arguments& arguments, unsigned turn) {
    return reinterpret_cast<Flag*>(arguments.flags + turn * Arguments::flag_bytes / 4);
  }

  ANDESITE_DEVICE static void run(const Arguments& arguments) {
    auto& turn = *reinterpret_cast<std::uint32_t*>(lds<4>());
    Flag flag{};
    if (thread_index() == 0) {
      turn = atomic_add<Scope::agent>(arguments.ticket, 1);
      while ((flag = load_relaxed(flag_of(arguments, turn))).words[0] == 0) sleep<100>();
      acquire_fence();
    }
    full_barrier();
    std::uint32_t* row = arguments.rows + turn * threads + thread_index();
    row[threads] = *row + 1;
    full_barrier();
    if (thread_index() == 0) {
      for (std::uint32_t& word : flag.words) ++word;
      release_fence();
      store_relaxed(flag_of(arguments, turn + 1), flag);
    }
  }
};

struct Copy {
  using Arguments = CopyArguments;
  static constexpr int threads = memory_threads;

  template <Caching caching, int bytes = 16>
  ANDESITE_DEVICE static void copy(const unsigned char* from, unsigned char* to) {
    struct Piece {
      unsigned char contents[bytes];
    };
    store_wide<caching>(to, load_wide<Piece, caching>(from));
    if constexpr (bytes > 1) copy<caching, bytes / 2>(from + bytes, to + bytes);
  }

  ANDESITE_DEVICE static void run(const Arguments& arguments) {
    const unsigned offset = 32 * thread_index();
    if (arguments.streaming) {
      copy<Caching::streaming>(arguments.from + offset, arguments.to + offset);
    } else {
      copy<Caching::normal>(arguments.from + offset, arguments.to + offset);
    }
  }
};

}  // namespace andesite::detail::device::test

ANDESITE_KERNEL(widen_pairs, andesite::detail::device::test::Widen)
ANDESITE_KERNEL(round_pairs, andesite::detail::device::test::Round)
ANDESITE_KERNEL(widen_fp8, andesite::detail::device::test::WidenFp8)
ANDESITE_KERNEL(product, andesite::detail::device::test::Product)
ANDESITE_KERNEL(tally, andesite::detail::device::test::Tally)
ANDESITE_KERNEL(relay, andesite::detail::device::test::Relay)
ANDESITE_KERNEL(copy_pieces, andesite::detail::device::test::Copy)
