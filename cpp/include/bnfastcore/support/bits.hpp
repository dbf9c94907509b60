// Operations on machine words, and memory that starts on a cache line.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <vector>

namespace bnfastcore::detail {

using Word = std::uint64_t;
inline constexpr int kWordBits = 64;
inline constexpr std::size_t kCacheLine = 64;

constexpr Word bit(std::size_t index) { return Word{1} << (index % kWordBits); }
constexpr std::size_t words_for(std::size_t bits) { return (bits + kWordBits - 1) / kWordBits; }
constexpr std::size_t round_up(std::size_t size, std::size_t step) {
  return (size + step - 1) / step * step;
}

inline int popcount(Word word) { return __builtin_popcountll(word); }
/// The word must not be 0.
inline int lowest_bit(Word word) { return __builtin_ctzll(word); }

template <class Visit>
void for_each_bit(Word word, const Visit& visit) {
  for (; word != 0; word &= word - 1) visit(lowest_bit(word));
}

template <class T>
struct CacheLineAllocator {
  using value_type = T;

  CacheLineAllocator() = default;
  template <class Other>
  CacheLineAllocator(const CacheLineAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) {
    return static_cast<T*>(::operator new(count * sizeof(T), std::align_val_t{kCacheLine}));
  }
  void deallocate(T* memory, std::size_t /*count*/) {
    ::operator delete(memory, std::align_val_t{kCacheLine});
  }
  bool operator==(const CacheLineAllocator& /*other*/) const { return true; }
  bool operator!=(const CacheLineAllocator& /*other*/) const { return false; }
};

template <class T>
using AlignedVector = std::vector<T, CacheLineAllocator<T>>;

}  // namespace bnfastcore::detail
