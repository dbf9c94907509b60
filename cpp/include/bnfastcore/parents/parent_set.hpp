// A sorted set of parents that needs no allocation, and the same with its score.
#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "bnfastcore/support/bits.hpp"
#include "bnfastcore/support/limits.hpp"
#include "bnfastcore/support/random.hpp"

namespace bnfastcore::detail {

class ParentSet {
 public:
  const Variable* data() const { return members_.data(); }
  const Variable* begin() const { return data(); }
  const Variable* end() const { return data() + size_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool full() const { return size_ == kMaxParents; }
  int operator[](std::size_t index) const { return members_[index]; }

  bool contains(int variable) const {
    bool found = false;
    for (const int member : *this) found |= member == variable;
    return found;
  }
  bool includes(const ParentSet& subset) const {
    return std::includes(begin(), end(), subset.begin(), subset.end());
  }

  /// A new member needs the set not to be full.
  void insert(int variable) {
    if (contains(variable)) return;
    assert(!full());
    std::size_t place = size_++;
    for (; place > 0 && members_[place - 1] > variable; --place)
      members_[place] = members_[place - 1];
    members_[place] = static_cast<Variable>(variable);
  }

  ParentSet with(int variable) const {
    ParentSet larger = *this;
    larger.insert(variable);
    return larger;
  }

  /// The union, as far as there is room.
  ParentSet with_all(const ParentSet& others) const {
    ParentSet larger = *this;
    for (const int other : others) {
      if (!larger.full()) larger.insert(other);
    }
    return larger;
  }

  ParentSet without(int variable) const {
    ParentSet smaller;
    for (const Variable member : *this) {
      if (member != variable) smaller.members_[smaller.size_++] = member;
    }
    return smaller;
  }

  std::uint64_t hash() const {
    std::uint64_t sum = 0;
    for (const int member : *this) sum = sum * 0x9e3779b97f4a7c15 + member + 1;
    return scramble(sum);
  }

  /// A subset's signature is a subset of its superset's, which settles most tests of inclusion.
  Word signature() const {
    Word bits = 0;
    for (const int member : *this) bits |= bit(member);
    return bits;
  }

  friend bool operator==(const ParentSet& a, const ParentSet& b) {
    return std::memcmp(&a, &b, sizeof a) == 0;
  }
  friend bool operator!=(const ParentSet& a, const ParentSet& b) { return !(a == b); }
  /// Smaller sets first.
  friend bool operator<(const ParentSet& a, const ParentSet& b) {
    return a.size_ != b.size_ ? a.size_ < b.size_ : a.members_ < b.members_;
  }

 private:
  std::array<Variable, kMaxParents> members_{};  ///< 0 from `size_` on, so bytes can be compared.
  Variable size_ = 0;
};

struct ScoredSet {
  double score = 0;
  ParentSet parents;
};

/// The order of caches: best first, and of equals the smaller.
inline bool ranks_before(const ScoredSet& a, const ScoredSet& b) {
  return a.score != b.score ? a.score > b.score : a.parents < b.parents;
}

/// One variable's candidate parent sets, in that order.
using Cache = std::vector<ScoredSet>;
using Caches = std::vector<Cache>;

/// Sorts a cache and removes each set that has a subset at least as good, stopping at `capacity`
/// sets. Those of up to `always_kept` parents stay whatever the capacity. Returns whether
/// everything that is useful stayed.
inline bool prune(Cache& cache, std::size_t capacity = SIZE_MAX, std::size_t always_kept = 0) {
  std::sort(cache.begin(), cache.end(), ranks_before);
  // A kept set is listed under one bit of its signature, which any superset has too.
  struct Listed {
    Word signature;
    std::size_t place;
  };
  std::array<std::vector<Listed>, kWordBits> lists;
  std::size_t kept = 0;
  bool whole = true;
  for (const ScoredSet set : cache) {
    const Word signature = set.parents.signature();
    bool dominated = false;
    std::vector<Listed>* shortest = nullptr;
    for_each_bit(signature, [&](int index) {
      std::vector<Listed>& list = lists[index];
      if (shortest == nullptr || list.size() < shortest->size()) shortest = &list;
      dominated = dominated || std::any_of(list.begin(), list.end(), [&](const Listed& other) {
                    return (other.signature & ~signature) == 0 &&
                           set.parents.includes(cache[other.place].parents);
                  });
    });
    if (dominated) continue;
    if (kept >= capacity && set.parents.size() > always_kept) {
      whole = false;
      continue;
    }
    cache[kept++] = set;
    if (shortest == nullptr) break;  // the empty set dominates all that follow
    shortest->push_back({signature, kept - 1});
  }
  cache.resize(kept);
  return whole;
}

}  // namespace bnfastcore::detail
