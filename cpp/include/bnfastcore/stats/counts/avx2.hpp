// The kernel for x86-64 processors with AVX2 and FMA.
#pragma once

#ifdef __x86_64__

#include <immintrin.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include "bnfastcore/stats/counts/kernel.hpp"

#define BNFASTCORE_DETAIL_AVX2 [[gnu::target("avx2,fma,bmi,popcnt")]]

namespace bnfastcore::detail {

struct Avx2 : DefaultIsa {
  using BitsUpTo128 = Bits128;
  using BitsUpTo256 = Bits256;
  using BitsUpTo512 = Bits256;
  using Ints [[gnu::vector_size(32)]] = std::int32_t;
  using Floats [[gnu::vector_size(32)]] = float;
  static constexpr int kWidth = 8;
  static constexpr std::uint32_t kTableSize = 16;

  static bool supported() {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("bmi");
  }

  BNFASTCORE_DETAIL_AVX2 static void widen(Ints& ints, const std::uint8_t* bytes) {
    ints = reinterpret_cast<Ints>(_mm256_cvtepu8_epi32(_mm_loadu_si64(bytes)));
  }

  BNFASTCORE_DETAIL_AVX2 static void look_up(Floats& values, const float* table,
                                             const Ints& indices) {
    const auto index = reinterpret_cast<__m256i>(indices);
    values = _mm256_blendv_ps(_mm256_permutevar8x32_ps(_mm256_loadu_ps(table), index),
                              _mm256_permutevar8x32_ps(_mm256_loadu_ps(table + 8), index),
                              _mm256_castsi256_ps(_mm256_slli_epi32(index, 28)));
  }

  BNFASTCORE_DETAIL_AVX2 [[gnu::flatten, gnu::noinline]] static void count(const Block& block,
                                                                           const Buckets& buckets,
                                                                           const Bucket& bucket,
                                                                           bool adding,
                                                                           std::int32_t* counts) {
    count_bucket<Avx2>(block, buckets, bucket, adding, counts);
  }

  BNFASTCORE_DETAIL_AVX2 [[gnu::flatten]] static void pass(const PassInput& input, float* sums) {
    extension_pass<Avx2>(input, sums);
  }

  /// Looks each nibble's popcount up with a byte shuffle (Mula, Kurz and Lemire 2018).
  BNFASTCORE_DETAIL_AVX2 static std::uint32_t intersect(const Word* a, const Word* b, Word* out,
                                                        std::size_t words) {
    const __m256i table =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    const __m256i nibble = _mm256_set1_epi8(0x0f);
    __m256i sums = _mm256_setzero_si256();
    for (std::size_t word = 0; word < words; word += 4) {
      __m256i both;
      __m256i other;
      load(both, a + word);
      load(other, b + word);
      both &= other;
      if (out != nullptr) store(out + word, both);
      const __m256i low = _mm256_shuffle_epi8(table, both & nibble);
      const __m256i high = _mm256_shuffle_epi8(table, _mm256_srli_epi16(both, 4) & nibble);
      sums += _mm256_sad_epu8(low + high, _mm256_setzero_si256());
    }
    return static_cast<std::uint32_t>(sums[0] + sums[1] + sums[2] + sums[3]);
  }

  /// For each byte, the places of its set bits, one to a byte.
  static constexpr std::array<Word, 256> kPlaces = [] {
    std::array<Word, 256> places{};
    for (std::size_t byte = 1; byte < places.size(); ++byte)
      places[byte] = places[byte & (byte - 1)] << 8 | static_cast<Word>(__builtin_ctzll(byte));
    return places;
  }();

  /// Lists eight rows at a time, by lookup, and so has no branch that depends on them.
  BNFASTCORE_DETAIL_AVX2 static void list(Span<const Word*> planes, std::size_t words,
                                          std::uint32_t* out) {
    Ints first{};
    for (std::size_t word = 0; word < words; ++word) {
      Word rows = ~Word{0};
      for (const Word* plane : planes) rows &= plane[word];
#pragma GCC unroll 8
      for (int byte = 0; byte < 8; ++byte, rows >>= 8, first += 8) {
        Ints places;
        widen(places, reinterpret_cast<const std::uint8_t*>(&kPlaces[rows & 0xff]));
        store(out, first + places);
        out += popcount(rows & 0xff);
      }
    }
  }

  BNFASTCORE_DETAIL_AVX2 static void append(std::uint32_t* keys, const std::uint8_t* digits,
                                            std::uint32_t radix, std::size_t count) {
    append_digits(keys, digits, radix, count);
  }

  static Kernel kernel() { return {"avx2", pass, count, intersect, list, append, 128, 8}; }
};

}  // namespace bnfastcore::detail

#endif
