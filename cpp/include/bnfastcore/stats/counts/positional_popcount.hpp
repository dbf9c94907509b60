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

/// Eight bit-sliced counters for each of `Parts` vectors that lie side by side in a row.
template <class Isa, class Bits, std::size_t RowBytes, int Parts>
class SlicedCounters {
 public:
  BNFASTCORE_DETAIL_INLINE explicit SlicedCounters(const std::uint8_t* bits) : bits_(bits) {}

  /// Adds 2^Level rows, to counters that are all 0. The compiler drops the work on those that must
  /// stay so.
  template <int Level>
  BNFASTCORE_DETAIL_INLINE void add_few(const std::uint32_t* rows) {
    add<Level, false>(levels_[Level], rows);
  }

  /// Adds kRowsPerStep rows, and asks the memory for the next as many.
  BNFASTCORE_DETAIL_INLINE void add_step(const std::uint32_t* rows) {
    Bits carry[Parts];
    add<4, true>(carry, rows);
#pragma GCC unroll 8
    for (int index = 0; index < 4 * Parts; ++index) {
      Bits& counter = levels_[4 + index / Parts][index % Parts];
      const Bits overflow = counter & carry[index % Parts];
      counter ^= carry[index % Parts];
      carry[index % Parts] = overflow;
    }
  }

  /// As [slot % 8][byte of the row]. The counters are spent.
  BNFASTCORE_DETAIL_INLINE void store_as_bytes(std::uint8_t* bytes) {
#pragma GCC unroll 2
    for (int part = 0; part < Parts; ++part) {
      exchange_bits<1>(part, 0x5555555555555555);
      exchange_bits<2>(part, 0x3333333333333333);
      exchange_bits<4>(part, 0x0f0f0f0f0f0f0f0f);
#pragma GCC unroll 8
      for (std::size_t level = 0; level < 8; ++level)
        store(bytes + level * kCacheLine + part * sizeof(Bits), levels_[level][part]);
    }
  }

 private:
  /// Adds 2^Level rows into the counters below `Level`, and leaves their carry.
  template <int Level, bool Fetch>
  BNFASTCORE_DETAIL_INLINE void add(Bits* carry, const std::uint32_t* rows) {
    if constexpr (Level == 0) {
      if constexpr (Fetch) __builtin_prefetch(bits_ + rows[kRowsPerStep] * RowBytes);
      const std::uint8_t* const row = bits_ + *rows * RowBytes;
#pragma GCC unroll 2
      for (int part = 0; part < Parts; ++part) load(carry[part], row + part * sizeof(Bits));
    } else {
      Bits first[Parts];
      Bits second[Parts];
      add<Level - 1, Fetch>(first, rows);
      add<Level - 1, Fetch>(second, rows + (1 << (Level - 1)));
#pragma GCC unroll 2
      for (int part = 0; part < Parts; ++part)
        Isa::add_bits(carry[part], levels_[Level - 1][part], first[part], second[part]);
    }
  }

  /// One of the three rounds that transpose the bits of each byte position across the levels.
  template <int Distance>
  BNFASTCORE_DETAIL_INLINE void exchange_bits(int part, Word mask) {
#pragma GCC unroll 8
    for (int level = 0; level < 8; ++level) {
      if ((level & Distance) != 0) continue;
      Bits& low = levels_[level][part];
      Bits& high = levels_[level + Distance][part];
      const Bits differing = ((low >> Distance) ^ high) & mask;
      high ^= differing;
      low ^= differing << Distance;
    }
  }

  const std::uint8_t* bits_;
  Bits levels_[8][Parts] = {};
};

/// Counts up to kStepsPerFlush steps of rows.
template <class Isa, class Bits, std::size_t RowBytes>
BNFASTCORE_DETAIL_INLINE void count_into_bytes(const Block& block, const std::uint8_t* bits,
                                               const std::uint32_t* rows, std::size_t count,
                                               std::uint8_t* bytes) {
  // Two parts at a time read each row's place half as often, and still fit the registers.
  constexpr int kParts = RowBytes > sizeof(Bits) ? 2 : 1;
  using Counters = SlicedCounters<Isa, Bits, RowBytes, kParts>;
  const std::size_t used_bytes = slot_offset(block.slots - 1) + kLanes;
  for (std::size_t offset = 0; offset < used_bytes; offset += kParts * sizeof(Bits)) {
    Counters counters(bits + offset);
    if (count <= 2) {
      counters.template add_few<1>(rows);
      counters.store_as_bytes(bytes + offset);
    } else if (count <= 8) {
      counters.template add_few<3>(rows);
      counters.store_as_bytes(bytes + offset);
    } else {
      for (std::size_t first = 0; first < count; first += kRowsPerStep)
        counters.add_step(rows + first);
      counters.store_as_bytes(bytes + offset);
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
