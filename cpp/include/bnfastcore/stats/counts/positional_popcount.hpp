// Counts, for each of a block's 512 bit positions, the rows of a bucket that have it set.
//
// Rows go through a tree of carry-save adders (Harley-Seal; see Klarqvist, Mula and Lemire 2021)
// into eight bit-sliced counters, at about one full adder a row for the whole block. Before those
// can overflow, an 8 x 8 bit transposition turns them into bytes, which are widened and added up.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "bnfastcore/stats/counts/buckets.hpp"
#include "bnfastcore/stats/counts/one_hot.hpp"
#include "bnfastcore/stats/counts/vectors.hpp"

namespace bnfastcore::detail {

/// 15 steps of 16 rows are the most that eight-bit counters hold.
inline constexpr std::size_t kStepsPerFlush = 15;

/// Adds 2^Level rows into the counters below `Level`, and leaves their carry.
template <class Isa, int Level, std::size_t RowBytes, class Bits>
BNFASTCORE_DETAIL_INLINE void add_rows(Bits& carry, Bits* counters, const std::uint8_t* bits,
                                       const std::uint32_t* rows) {
  if constexpr (Level == 0) {
    load(carry, bits + *rows * RowBytes);
  } else {
    Bits first;
    Bits second;
    add_rows<Isa, Level - 1, RowBytes>(first, counters, bits, rows);
    add_rows<Isa, Level - 1, RowBytes>(second, counters, bits, rows + (1 << (Level - 1)));
    Isa::add_bits(carry, counters[Level - 1], first, second);
  }
}

/// One of the three rounds that transpose the bits of each byte position across eight vectors.
template <int Distance, class Bits>
BNFASTCORE_DETAIL_INLINE void exchange_bits(Bits* counters, Word mask) {
#pragma GCC unroll 8
  for (int low = 0; low < 8; ++low) {
    if ((low & Distance) != 0) continue;
    const Bits differing = ((counters[low] >> Distance) ^ counters[low + Distance]) & mask;
    counters[low + Distance] ^= differing;
    counters[low] ^= differing << Distance;
  }
}

/// Counts up to kStepsPerFlush steps of rows into `bytes`, laid out as [slot % 8][byte of the row].
template <class Isa, class Bits, std::size_t RowBytes>
BNFASTCORE_DETAIL_INLINE void count_into_bytes(const Block& block, const std::uint8_t* bits,
                                               const std::uint32_t* rows, std::size_t steps,
                                               std::uint8_t* bytes) {
  const std::size_t used_bytes = slot_offset(block.slots - 1) + kLanes;
  for (std::size_t offset = 0; offset < used_bytes; offset += sizeof(Bits)) {
    Bits counters[8] = {};
    for (std::size_t step = 0; step < steps; ++step) {
      Bits carry;
      add_rows<Isa, 4, RowBytes>(carry, counters, bits + offset, rows + step * kRowsPerStep);
#pragma GCC unroll 4
      for (int level = 4; level < 8; ++level) {
        const Bits overflow = counters[level] & carry;
        counters[level] ^= carry;
        carry = overflow;
      }
    }
    exchange_bits<1>(counters, 0x5555555555555555);
    exchange_bits<2>(counters, 0x3333333333333333);
    exchange_bits<4>(counters, 0x0f0f0f0f0f0f0f0f);
#pragma GCC unroll 8
    for (std::size_t level = 0; level < 8; ++level) {
      store(bytes + level * kCacheLine + offset, counters[level]);
    }
  }
}

/// Counts the bucket's rows in `counts[slot][lane]`: afresh, or with `adding` on top of what is
/// there.
template <class Isa>
BNFASTCORE_DETAIL_INLINE void count_bucket(const Block& block, const Buckets& buckets,
                                           const Bucket& bucket, bool adding,
                                           std::int32_t* counts) {
  const std::uint32_t* const rows = buckets.rows();
  const std::uint32_t* const row_counts = buckets.table().counts;
  const std::uint8_t* const bits = &block.bits[buckets.table().first * block.row_bytes];
  using Ints = typename Isa::Ints;
  const int slots = block.slots;
  alignas(kCacheLine) std::array<std::uint8_t, kCellsPerBlock> bytes;
  const std::size_t plain_steps = (bucket.first_heavy - bucket.first_plain) / kRowsPerStep;
  std::size_t done = 0;
  do {
    const std::uint32_t* const first = rows + bucket.first_plain + done * kRowsPerStep;
    const std::size_t steps = std::min(kStepsPerFlush, plain_steps - done);
    if (block.row_bytes == 64) {
      count_into_bytes<Isa, typename Isa::BitsUpTo512, 64>(block, bits, first, steps, bytes.data());
    } else if (block.row_bytes == 32) {
      count_into_bytes<Isa, typename Isa::BitsUpTo256, 32>(block, bits, first, steps, bytes.data());
    } else {
      count_into_bytes<Isa, typename Isa::BitsUpTo128, 16>(block, bits, first, steps, bytes.data());
    }
    for (int slot = 0; slot < slots; ++slot) {
      for (int lane = 0; lane < kLanes; lane += Isa::kWidth) {
        Ints sum;
        Isa::widen(sum, &bytes[slot % 8 * kCacheLine + slot_offset(slot) + lane]);
        if (adding || done > 0) {
          Ints earlier;
          load(earlier, &counts[slot * kLanes + lane]);
          sum += earlier;
        }
        store(&counts[slot * kLanes + lane], sum);
      }
    }
    done += steps;
  } while (done < plain_steps);

  if (bucket.heavy_rows == 0) return;
  for (int slot = 0; slot < slots; ++slot) {
    for (int lane = 0; lane < kLanes; lane += Isa::kWidth) {
      Ints sum;
      load(sum, &counts[slot * kLanes + lane]);
      for (std::size_t index = 0; index < bucket.heavy_rows; ++index) {
        const std::uint32_t row = rows[bucket.first_heavy + index];
        Ints octets;
        Isa::widen(octets, &bits[row * block.row_bytes + slot_offset(slot) + lane]);
        sum += -((octets >> (slot % 8)) & 1) & static_cast<std::int32_t>(row_counts[row]);
      }
      store(&counts[slot * kLanes + lane], sum);
    }
  }
}

}  // namespace bnfastcore::detail
