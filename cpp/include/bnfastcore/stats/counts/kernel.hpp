// The operations that have a version for each instruction set.
#pragma once

#include <cstddef>
#include <cstdint>

#include "bnfastcore/stats/counts/extension_pass.hpp"
#include "bnfastcore/support/bits.hpp"
#include "bnfastcore/support/span.hpp"

namespace bnfastcore::detail {

struct Kernel {
  const char* name;
  void (*extension_pass)(const PassInput& input, float* sums);
  void (*count_bucket)(const Block& block, const Buckets& buckets, const Bucket& bucket,
                       bool adding, std::int32_t* counts);
  /// Counts the bits of a & b, and stores a & b in `out` unless that is null. The arrays are
  /// whole cache lines.
  std::uint32_t (*intersect)(const Word* a, const Word* b, Word* out, std::size_t words);
  /// Writes the positions of the bits that all the planes have, then at most 16 stray entries.
  void (*list_rows)(Span<const Word*> planes, std::size_t words, std::uint32_t* out);
  void (*append_digits)(std::uint32_t* keys, const std::uint8_t* digits, std::uint32_t radix,
                        std::size_t count);
  /// Up to this many cells, popcounts count a family sooner than a histogram does.
  double popcount_cells;
  /// Up to this many cells, listing rows from bit planes is quicker than sorting them by keys.
  double listing_cells;
};

/// `Kernel::list_rows` in scalar code. Positions go out eight at a time, wanted or not, because a
/// loop that ends on the last bit is mispredicted at every word.
BNFASTCORE_DETAIL_INLINE void list_rows(Span<const Word*> planes, std::size_t words,
                                        std::uint32_t* out) {
  for (std::size_t word = 0; word < words; ++word) {
    Word rows = ~Word{0};
    for (const Word* plane : planes) rows &= plane[word];
    std::uint32_t* const end = out + popcount(rows);
    for (; out < end; out += 8) {
      for (int place = 0; place < 8; ++place, rows &= rows - 1) {
        out[place] = static_cast<std::uint32_t>(word * kWordBits + lowest_bit(rows | bit(63)));
      }
    }
    out = end;
  }
}

}  // namespace bnfastcore::detail
