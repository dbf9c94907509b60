// The kernel for any processor: 64-bit words and one float at a time.
#pragma once

#include <cstddef>
#include <cstdint>

#include "bnfastcore/stats/counts/kernel.hpp"

namespace bnfastcore::detail {

struct Portable : DefaultIsa {
  using BitsUpTo128 = Word;
  using BitsUpTo256 = Word;
  using BitsUpTo512 = Word;
  using Ints = std::int32_t;
  using Floats = float;
  static constexpr int kWidth = 1;

  static void widen(Ints& ints, const std::uint8_t* bytes) { ints = *bytes; }

  [[gnu::flatten, gnu::noinline]] static void count(const Block& block, const Buckets& buckets,
                                                    const Bucket& bucket, bool adding,
                                                    std::int32_t* counts) {
    count_bucket<Portable>(block, buckets, bucket, adding, counts);
  }

  static void pass(const PassInput& input, float* sums) { extension_pass<Portable>(input, sums); }

  static std::uint32_t intersect(const Word* a, const Word* b, Word* out, std::size_t words) {
    std::uint32_t count = 0;
    for (std::size_t word = 0; word < words; ++word) {
      const Word both = a[word] & b[word];
      if (out != nullptr) out[word] = both;
      count += popcount(both);
    }
    return count;
  }

  static Kernel kernel() {
    return {"portable", pass, count, intersect, list_rows, append_digits, 24, 2};
  }
};

}  // namespace bnfastcore::detail
