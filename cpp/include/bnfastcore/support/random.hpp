// The one source of random numbers. The standard distributions differ between libraries, so a
// seed would not carry from one platform to the next if we used them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace bnfastcore::detail {

/// The SplitMix64 finaliser (Steele, Lea and Flood 2014): a bijection that scatters bits.
constexpr std::uint64_t scramble(std::uint64_t value) {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

class Random {
 public:
  /// Streams of one seed are unrelated. Giving each task its own keeps parallel work reproducible.
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0)
      : state_(scramble(scramble(seed + kStep) + stream)) {}

  std::uint64_t next() { return scramble(state_ += kStep); }

  /// Uniform on 0 .. bound - 1, for a bound from 1 to 2^31.
  int below(std::size_t bound) { return static_cast<int>(((next() >> 32) * bound) >> 32); }

  /// Uniform on the open interval (0, 1).
  double unit() {
    return (static_cast<double>(static_cast<std::int64_t>(next() >> 12)) + 0.5) * 0x1p-52;
  }

  bool chance(double probability) { return unit() < probability; }

  template <class Items>
  auto pick(const Items& items) {
    return items[below(items.size())];
  }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (std::size_t left = items.size(); left > 1; --left) {
      std::swap(items[left - 1], items[below(left)]);
    }
  }

  /// An index drawn in proportion to `weight(index)`. At least one weight must be positive.
  template <class Weight>
  int weighted(int count, double total, const Weight& weight) {
    double left = unit() * total;
    int chosen = 0;
    for (int index = 0; index < count && left >= 0; ++index) {
      const double share = weight(index);
      if (share > 0) chosen = index;
      left -= share;
    }
    return chosen;
  }

 private:
  static constexpr std::uint64_t kStep = 0x9e3779b97f4a7c15;
  std::uint64_t state_;
};

/// 0, 1, ..., count - 1.
inline std::vector<int> indices(std::size_t count) {
  std::vector<int> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

inline std::vector<int> random_order(std::size_t count, Random& random) {
  std::vector<int> order = indices(count);
  random.shuffle(order);
  return order;
}

}  // namespace bnfastcore::detail
