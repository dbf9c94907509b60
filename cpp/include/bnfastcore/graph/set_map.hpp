// A hash map from parent sets, in two flat arrays, whose size in bytes is known.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "bnfastcore/graph/parent_set.hpp"

namespace bnfastcore::detail {

template <class Value>
class SetMap {
 public:
  /// Null if the set is absent. Valid until the next insertion.
  Value* find(const ParentSet& set) {
    if (slots_.empty()) return nullptr;
    const std::uint32_t entry = slots_[probe(set)].entry;
    return entry == 0 ? nullptr : &entries_[entry - 1].second;
  }

  const Value* find(const ParentSet& set) const { return const_cast<SetMap&>(*this).find(set); }

  /// The set must be absent.
  Value& insert(const ParentSet& set, const Value& value) {
    if (full()) grow();
    entries_.emplace_back(set, value);
    link(entries_.size() - 1);
    return entries_.back().second;
  }

  /// Whether the next insertion doubles the memory.
  bool full() const { return 2 * entries_.size() == slots_.size(); }
  std::size_t bytes() const { return slots_.size() * (sizeof(Slot) + sizeof(Entry) / 2); }

  /// Keeps the memory.
  void clear() {
    entries_.clear();
    std::fill(slots_.begin(), slots_.end(), Slot{});
  }

 private:
  using Entry = std::pair<ParentSet, Value>;
  struct Slot {
    std::uint32_t entry = 0;  ///< From 1; 0 is free.
    std::uint32_t tag = 0;    ///< Part of the hash, so that a miss seldom reads an entry.
  };

  static std::uint32_t tag_of(std::uint64_t hash) { return static_cast<std::uint32_t>(hash >> 32); }

  std::size_t probe(const ParentSet& set) const {
    const std::uint64_t hash = set.hash();
    for (std::size_t place = hash;; ++place) {
      place &= slots_.size() - 1;
      const Slot slot = slots_[place];
      if (slot.entry == 0 || (slot.tag == tag_of(hash) && entries_[slot.entry - 1].first == set)) {
        return place;
      }
    }
  }

  void link(std::size_t index) {
    const ParentSet& set = entries_[index].first;
    slots_[probe(set)] = {static_cast<std::uint32_t>(index + 1), tag_of(set.hash())};
  }

  void grow() {
    slots_.assign(std::max<std::size_t>(16, 2 * slots_.size()), Slot{});
    entries_.reserve(slots_.size() / 2);
    for (std::size_t index = 0; index < entries_.size(); ++index) link(index);
  }

  std::vector<Slot> slots_;
  std::vector<Entry> entries_;
};

}  // namespace bnfastcore::detail
