// The kernel for 64-bit Arm processors, all of which have NEON.
#pragma once

#ifdef __aarch64__

#include <arm_neon.h>

#include <cstddef>
#include <cstdint>

#include "bnfastcore/stats/counts/kernel.hpp"

namespace bnfastcore::detail {

struct Neon : DefaultIsa {
  using BitsUpTo128 = Bits128;
  using BitsUpTo256 = Bits128;
  using BitsUpTo512 = Bits128;
  using Ints = int32x4_t;
  using Floats = float32x4_t;
  static constexpr int kWidth = 4;
  static constexpr std::uint32_t kTableSize = 16;

  static void widen(Ints& ints, const std::uint8_t* bytes) {
    std::uint32_t four = 0;
    load(four, bytes);
    const uint16x8_t halves = vmovl_u8(vreinterpret_u8_u32(vdup_n_u32(four)));
    ints = vreinterpretq_s32_u32(vmovl_u16(vget_low_u16(halves)));
  }

  /// The lookup is by byte, so index i asks for bytes 4i to 4i + 3.
  static void look_up(Floats& values, const float* table, const Ints& indices) {
    const uint8x16x4_t bytes = vld1q_u8_x4(reinterpret_cast<const std::uint8_t*>(table));
    const Ints wanted = indices * 0x04040404 + 0x03020100;
    values = vreinterpretq_f32_u8(vqtbl4q_u8(bytes, vreinterpretq_u8_s32(wanted)));
  }

  [[gnu::flatten, gnu::noinline]] static void count(const Block& block, const Buckets& buckets,
                                                    const Bucket& bucket, bool adding,
                                                    std::int32_t* counts) {
    count_bucket<Neon>(block, buckets, bucket, adding, counts);
  }

  [[gnu::flatten]] static void pass(const PassInput& input, float* sums) {
    extension_pass<Neon>(input, sums);
  }

  static std::uint32_t intersect(const Word* a, const Word* b, Word* out, std::size_t words) {
    uint32x4_t sums = vdupq_n_u32(0);
    for (std::size_t line = 0; line < words; line += 8) {
      uint8x16_t ones = vdupq_n_u8(0);
      for (std::size_t word = line; word < line + 8; word += 2) {
        const uint64x2_t both = vandq_u64(vld1q_u64(a + word), vld1q_u64(b + word));
        if (out != nullptr) vst1q_u64(out + word, both);
        ones = vaddq_u8(ones, vcntq_u8(vreinterpretq_u8_u64(both)));
      }
      sums = vpadalq_u16(sums, vpaddlq_u8(ones));
    }
    return vaddvq_u32(sums);
  }

  static Kernel kernel() {
    return {"neon", pass, count, intersect, list_rows, append_digits, 128, 4};
  }
};

}  // namespace bnfastcore::detail

#endif
