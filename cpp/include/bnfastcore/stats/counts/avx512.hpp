// The kernel for x86-64 processors with AVX-512.
#pragma once

#ifdef __x86_64__

#include <immintrin.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include "bnfastcore/stats/counts/avx2.hpp"
#include "bnfastcore/stats/counts/kernel.hpp"

#define BNFASTCORE_DETAIL_AVX512 [[gnu::target("avx512f,avx512bw,avx512vl,avx512dq,fma")]]

namespace bnfastcore::detail {

struct Avx512 {
  using BitsUpTo128 = Bits128;
  using BitsUpTo256 = Bits256;
  using BitsUpTo512 = Bits512;
  using Ints [[gnu::vector_size(64)]] = std::int32_t;
  using Floats [[gnu::vector_size(64)]] = float;
  static constexpr int kWidth = 16;
  static constexpr std::uint32_t kTableSize = 64;

  static bool supported() {
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq");
  }

  /// A full adder is two instructions, each given as a truth table of three inputs.
  template <class Bits>
  BNFASTCORE_DETAIL_AVX512 static void add_bits(Bits& carry, Bits& sum, const Bits& a,
                                                const Bits& b) {
    constexpr int kOdd = 0x96;
    constexpr int kCarryGivenSum =
        0xb2;  // of (a, the new sum, b): a where a == b, else not the sum
    ternary<kOdd>(sum, a, b);
    carry = a;
    ternary<kCarryGivenSum>(carry, sum, b);
  }

  BNFASTCORE_DETAIL_AVX512 static void widen(Ints& ints, const std::uint8_t* bytes) {
    __m128i narrow;
    load(narrow, bytes);
    ints = reinterpret_cast<Ints>(_mm512_maskz_cvtepu8_epi32(0xffff, narrow));
  }

  BNFASTCORE_DETAIL_AVX512 static void look_up(Floats& values, const float* table,
                                               const Ints& indices) {
    const auto index = reinterpret_cast<__m512i>(indices);
    values = _mm512_mask_blend_ps(
        _mm512_test_epi32_mask(index, _mm512_set1_epi32(32)),
        _mm512_permutex2var_ps(_mm512_loadu_ps(table), index, _mm512_loadu_ps(table + 16)),
        _mm512_permutex2var_ps(_mm512_loadu_ps(table + 32), index, _mm512_loadu_ps(table + 48)));
  }

  BNFASTCORE_DETAIL_AVX512 [[gnu::flatten, gnu::noinline]] static void count(const Block& block,
                                                                             const Buckets& buckets,
                                                                             const Bucket& bucket,
                                                                             bool adding,
                                                                             std::int32_t* counts) {
    count_bucket<Avx512>(block, buckets, bucket, adding, counts);
  }

  BNFASTCORE_DETAIL_AVX512 [[gnu::flatten]] static void pass(const PassInput& input, float* sums) {
    extension_pass<Avx512>(input, sums);
  }

  [[gnu::target("avx512f,avx512vpopcntdq")]] static std::uint32_t intersect(const Word* a,
                                                                            const Word* b,
                                                                            Word* out,
                                                                            std::size_t words) {
    __m512i sums = _mm512_setzero_si512();
    for (std::size_t word = 0; word < words; word += 8) {
      const __m512i both = _mm512_loadu_si512(a + word) & _mm512_loadu_si512(b + word);
      if (out != nullptr) _mm512_storeu_si512(out + word, both);
      sums += _mm512_popcnt_epi64(both);
    }
    const __m256i halves = _mm512_maskz_extracti64x4_epi64(0xff, sums, 0) +
                           _mm512_maskz_extracti64x4_epi64(0xff, sums, 1);
    const __m128i quarters = _mm256_castsi256_si128(halves) + _mm256_extracti128_si256(halves, 1);
    return static_cast<std::uint32_t>(quarters[0] + quarters[1]);
  }

  BNFASTCORE_DETAIL_AVX512 static void append(std::uint32_t* keys, const std::uint8_t* digits,
                                              std::uint32_t radix, std::size_t count) {
    append_digits(keys, digits, radix, count);
  }

  /// Packs the positions of a word's bits into bytes, and widens them sixteen at a time.
  [[gnu::target("avx512f,avx512bw,avx512vbmi2,popcnt")]] static void list(Span<const Word*> planes,
                                                                          std::size_t words,
                                                                          std::uint32_t* out) {
    constexpr Word kFirstEight = 0x0706050403020100;
    const Bits512 positions = kFirstEight + Bits512{0, 1, 2, 3, 4, 5, 6, 7} * 0x0808080808080808;
    for (std::size_t line = 0; line < words; line += 8) {
      Bits512 rows = ~Bits512{};
      for (const Word* plane : planes) rows &= Bits512(_mm512_loadu_si512(plane + line));
      alignas(kCacheLine) std::array<Word, 8> masks;
      store(masks.data(), rows);
      auto first = static_cast<std::int32_t>(line * kWordBits);
      for (const Word mask : masks) {
        __m512i packed = _mm512_maskz_compress_epi8(mask, __m512i(positions));
        std::uint32_t* const end = out + popcount(mask);
        do {
          const __m128i sixteen = _mm512_maskz_extracti32x4_epi32(0xf, packed, 0);
          store(out, Ints(_mm512_maskz_cvtepu8_epi32(0xffff, sixteen)) + first);
          packed = _mm512_maskz_alignr_epi32(0xffff, packed, packed, 4);
          out += kWidth;
        } while (out < end);
        out = end;
        first += kWordBits;
      }
    }
  }

  /// The first processors with AVX-512 lack the instructions for single families.
  static Kernel kernel() {
    if (__builtin_cpu_supports("avx512vpopcntdq") && __builtin_cpu_supports("avx512vbmi2")) {
      return {"avx512", pass, count, intersect, list, append, 256, 16};
    }
    Kernel older = Avx2::kernel();
    older.name = "avx512";
    older.extension_pass = pass;
    older.count_bucket = count;
    return older;
  }

 private:
  template <int Table, class Bits>
  BNFASTCORE_DETAIL_AVX512 static void ternary(Bits& a, const Bits& b, const Bits& c) {
    if constexpr (sizeof(Bits) == 64) {
      a = Bits(_mm512_ternarylogic_epi64(__m512i(a), __m512i(b), __m512i(c), Table));
    } else if constexpr (sizeof(Bits) == 32) {
      a = Bits(_mm256_ternarylogic_epi64(__m256i(a), __m256i(b), __m256i(c), Table));
    } else {
      a = Bits(_mm_ternarylogic_epi64(__m128i(a), __m128i(b), __m128i(c), Table));
    }
  }
};

}  // namespace bnfastcore::detail

#endif
