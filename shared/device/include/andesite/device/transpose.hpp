// Transposes a small block in one lane's registers.
#pragma once

#include "andesite/device/vector.hpp"

namespace andesite::detail::device {

// Element number `index` of each chunk, which together must make whole words.
template <int element_bytes, int rows>
ANDESITE_DEVICE auto column_of(const Chunk (&block)[rows], int index) {
  constexpr int size = rows * element_bytes / 4;
  const int from = index * element_bytes / 4;
  Words<size> words;
#pragma unroll
  for (int word = 0; word < size; ++word) {
    if constexpr (element_bytes == 1) {
      const auto pair = [&](int row) {
        return select_bytes(block[row][from], block[row + 1][from], index % 4, 4 + index % 4, 0, 0);
      };
      words[word] = pair_halves(pair(4 * word), pair(4 * word + 2), /*high=*/false);
    } else if constexpr (element_bytes == 2) {
      words[word] = pair_halves(block[2 * word][from], block[2 * word + 1][from], index % 2 == 1);
    } else {
      constexpr int element_words = element_bytes / 4;
      words[word] = block[word / element_words][from + word % element_words];
    }
  }
  return words;
}

}  // namespace andesite::detail::device
