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

/// Adds 2^Level rows into the counters below `Level`, and leaves their carry. With `Fetch`, it asks
/// for the rows of the next step.
template <class Isa, int Level, std::size_t RowBytes, bool Fetch, class Bits>
BNFASTCORE_DETAIL_INLINE void add_rows(Bits& carry, Bits* counters, const std::uint8_t* bits,
                                       const std::uint32_t* rows) {
  if constexpr (Level == 0) {
    if constexpr (Fetch) __builtin_prefetch(bits + rows[kRowsPerStep] * RowBytes);
    load(carry, bits + *rows * RowBytes);
  } else {
    Bits first;
    Bits second;
    add_rows<Isa, Level - 1, RowBytes, Fetch>(first, counters, bits, rows);
    add_rows<Isa, Level - 1, RowBytes, Fetch>(second, counters, bits, rows + (1 << (Level - 1)));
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

/// Stores eight bit-sliced counters as bytes, laid out as [slot % 8][byte of the row].
template <class Bits>
BNFASTCORE_DETAIL_INLINE void store_as_bytes(Bits* counters, std::uint8_t* bytes) {
  exchange_bits<1>(counters, 0x5555555555555555);
  exchange_bits<2>(counters, 0x3333333333333333);
  exchange_bits<4>(counters, 0x0f0f0f0f0f0f0f0f);
#pragma GCC unroll 8
  for (std::size_t level = 0; level < 8; ++level) store(bytes + level * kCacheLine, counters[level]);
}

/// Counts 2^Level rows. The compiler drops the work on the counters that must stay 0.
template <class Isa, class Bits, std::size_t RowBytes, int Level>
BNFASTCORE_DETAIL_INLINE void count_few(const std::uint8_t* bits, const std::uint32_t* rows,
                                        std::uint8_t* bytes) {
  Bits counters[8] = {};
  add_rows<Isa, Level, RowBytes, false>(counters[Level], counters, bits, rows);
  store_as_bytes(counters, bytes);
}

template <class Isa, class Bits, std::size_t RowBytes, bool Fetch>
BNFASTCORE_DETAIL_INLINE void count_steps(const std::uint8_t* bits, const std::uint32_t* rows,
                                          std::size_t count, std::uint8_t* bytes) {
  Bits counters[8] = {};
  for (std::size_t first = 0; first < count; first += kRowsPerStep) {
    Bits carry;
    add_rows<Isa, 4, RowBytes, Fetch>(carry, counters, bits, rows + first);
#pragma GCC unroll 4
    for (int level = 4; level < 8; ++level) {
      const Bits overflow = counters[level] & carry;
      counters[level] ^= carry;
      carry = overflow;
    }
  }
  store_as_bytes(counters, bytes);
}

/// Counts up to kStepsPerFlush steps of rows, a vector's width of each row at a time.
template <class Isa, class Bits, std::size_t RowBytes>
BNFASTCORE_DETAIL_INLINE void count_into_bytes(const Block& block, const std::uint8_t* bits,
                                               const std::uint32_t* rows, std::size_t count,
                                               std::uint8_t* bytes) {
  const std::size_t used_bytes = slot_offset(block.slots - 1) + kLanes;
  for (std::size_t offset = 0; offset < used_bytes; offset += sizeof(Bits)) {
    if (count <= 2) {
      count_few<Isa, Bits, RowBytes, 1>(bits + offset, rows, bytes + offset);
    } else if (count <= 8) {
      count_few<Isa, Bits, RowBytes, 3>(bits + offset, rows, bytes + offset);
    } else if (offset == 0) {
      count_steps<Isa, Bits, RowBytes, true>(bits, rows, count, bytes);
    } else {
      count_steps<Isa, Bits, RowBytes, false>(bits + offset, rows, count, bytes + offset);
    }
  }
}

/// Widens the bytes into `counts[slot][lane]`: afresh, or on top of what is there.
template <class Isa, bool Adding>
BNFASTCORE_DETAIL_INLINE void widen_counts(const std::uint8_t* bytes, int slots,
                                           std::int32_t* counts) {
#pragma GCC unroll 32
  for (int slot = 0; slot < kSlotsPerBlock; ++slot) {
    if (slot == slots) break;
    for (int lane = 0; lane < kLanes; lane += Isa::kWidth) {
      typename Isa::Ints sum;
      Isa::widen(sum, &bytes[slot % 8 * kCacheLine + slot_offset(slot) + lane]);
      if constexpr (Adding) {
        typename Isa::Ints earlier;
        load(earlier, &counts[slot * kLanes + lane]);
        sum += earlier;
      }
      store(&counts[slot * kLanes + lane], sum);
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
  std::size_t done = 0;
  do {
    const std::uint32_t* const first = rows + bucket.first_plain + done;
    const std::size_t count = std::min(kStepsPerFlush * kRowsPerStep, bucket.plain_rows - done);
    if (count == 0) {
      bytes.fill(0);
    } else if (block.row_bytes == 64) {
      count_into_bytes<Isa, typename Isa::BitsUpTo512, 64>(block, bits, first, count, bytes.data());
    } else if (block.row_bytes == 32) {
      count_into_bytes<Isa, typename Isa::BitsUpTo256, 32>(block, bits, first, count, bytes.data());
    } else {
      count_into_bytes<Isa, typename Isa::BitsUpTo128, 16>(block, bits, first, count, bytes.data());
    }
    if (adding || done > 0) {
      widen_counts<Isa, true>(bytes.data(), slots, counts);
    } else {
      widen_counts<Isa, false>(bytes.data(), slots, counts);
    }
    done += count;
  } while (done < bucket.plain_rows);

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
