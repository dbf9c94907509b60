// A sorted set of parents that needs no allocation.
#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <cstring>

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

}  // namespace bnfastcore::detail
