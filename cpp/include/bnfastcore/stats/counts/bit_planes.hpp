// For each state of a variable, the rows that have it, as bits: the input of popcount counting.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/support/bits.hpp"

namespace bnfastcore::detail {

/// Variables with more states than this get no bits and are counted by histogram. The limit trades
/// memory, an eighth of a byte a state for each cell, against the speed of their scores.
inline constexpr int kMaxIndexedStates = 32;

class BitPlanes {
 public:
  /// Planes are whole cache lines, so that kernels have no tail to handle.
  static constexpr std::size_t kWordsPerLine = kCacheLine / sizeof(Word);

  BitPlanes(int variables, std::size_t rows)
      : rows_(rows), words_(words_of(rows)), planes_(variables) {}

  /// Different variables may be built at the same time.
  void build(int variable, const Column& column) {
    if (column.states() > kMaxIndexedStates) return;
    AlignedVector<Word>& planes = planes_[variable];
    planes.assign(words_ * column.states(), 0);
    for (std::size_t first = 0; first < rows_; first += kWordBits) {
      slice(column.bytes() + first, std::min<std::size_t>(kWordBits, rows_ - first),
            column.states(), &planes[first / kWordBits]);
    }
  }

  /// The words of a plane that has so many rows.
  static std::size_t words_of(std::size_t rows) { return round_up(words_for(rows), kWordsPerLine); }

  std::size_t words() const { return words_; }
  bool has(int variable) const { return !planes_[variable].empty(); }
  const Word* plane(int variable, int state) const {
    return planes_[variable].data() + state * words_;
  }

 private:
  /// Gathers each binary digit of up to 64 codes into a word, eight codes to a multiplication,
  /// then spells every state from the digits. Setting a bit a row is several times slower.
  void slice(const std::uint8_t* codes, std::size_t count, int states, Word* out) const {
    constexpr Word kLowBits = 0x0101010101010101;
    constexpr Word kGather = 0x0102040810204080;
    std::array<Word, 8> octets{};
    std::memcpy(octets.data(), codes, count);
    std::array<Word, kMaxIndexedStates> rows_of;
    rows_of[0] = count == kWordBits ? ~Word{0} : bit(count) - 1;
    for (int digit = 0, known = 1; known < states; ++digit, known *= 2) {
      Word ones = 0;
      for (std::size_t octet = 0; octet < octets.size(); ++octet) {
        ones |= (((octets[octet] >> digit) & kLowBits) * kGather >> 56) << (8 * octet);
      }
      for (int state = 0; state < known; ++state) {
        rows_of[state + known] = rows_of[state] & ones;
        rows_of[state] &= ~ones;
      }
    }
    for (int state = 0; state < states; ++state) out[state * words_] = rows_of[state];
  }

  std::size_t rows_;
  std::size_t words_;
  std::vector<AlignedVector<Word>> planes_;
};

}  // namespace bnfastcore::detail
