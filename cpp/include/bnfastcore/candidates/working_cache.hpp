// The parent sets that annealing chooses from, for one variable.
//
// The sets draw on at most 64 *candidate* parents, so that each is one word and testing it against
// an ordering is one instruction. When candidates or room run out, the sets that have gone unused
// the longest leave.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "bnfastcore/graph/parent_set.hpp"
#include "bnfastcore/score/scored_set.hpp"
#include "bnfastcore/support/bits.hpp"

namespace bnfastcore::detail {

class WorkingCache {
 public:
  static constexpr std::size_t kBytesPerSet =
      2 * (sizeof(Word) + sizeof(double) + sizeof(std::uint32_t));

  WorkingCache(const ScoredSet& base, std::size_t capacity) : capacity_(capacity) { offer(base); }

  /// Sets are numbered best first. The last is the base set, which all others include.
  int size() const { return static_cast<int>(masks_.size()); }
  const Word* masks() const { return masks_.data(); }
  const double* scores() const { return scores_.data(); }
  /// The bits that stand for a candidate.
  Word in_use() const { return in_use_; }
  int candidate(int index) const { return candidates_[index]; }
  /// Changes whenever sets are evicted, and is never 0.
  std::uint16_t generation() const { return generation_; }

  ScoredSet operator[](int index) const {
    ScoredSet set{scores_[index], {}};
    for_each_bit(masks_[index], [&](int place) { set.parents.insert(candidates_[place]); });
    return set;
  }

  /// The first set from `from` on, and before `to`, that lies within `allowed`; or else `to`.
  int first_within(Word allowed, int from, int to) const {
    const Word* const masks = masks_.data();
    while (from < to && (masks[from] & ~allowed) != 0) ++from;
    return from;
  }

  /// Whether a subset of these parents, or the set itself, scores at least as well.
  bool covers(const ScoredSet& set) const {
    return covering(known_mask(set.parents), set.score) >= 0;
  }

  /// Adds a set unless it is covered, and drops those that it dominates. With `used`, the set, or
  /// the one that covers it, counts as just used.
  void offer(const ScoredSet& set, bool used = false) {
    Word mask = known_mask(set.parents);
    if (const int cover = covering(mask, set.score); cover >= 0) {
      if (used) last_use_[cover] = ++clock_ + kHeadStart;
      return;
    }
    if (masks_.size() >= capacity_ ||
        popcount(in_use_) + static_cast<int>(set.parents.size()) - popcount(mask) > kWordBits) {
      evict(set.parents.size());
    }
    for (const Variable parent : set.parents) {
      if (place_of(parent) != 0) continue;
      const int place = lowest_bit(~in_use_);
      candidates_[place] = parent;
      in_use_ |= bit(place);
    }
    mask = known_mask(set.parents);

    const auto rank = std::partition_point(scores_.begin(), scores_.end(),
                                           [&](double score) { return score > set.score; }) -
                      scores_.begin();
    remove_if(rank, [&](std::size_t index) { return (mask & ~masks_[index]) == 0; });
    masks_.insert(masks_.begin() + rank, mask);
    scores_.insert(scores_.begin() + rank, set.score);
    last_use_.insert(last_use_.begin() + rank, ++clock_ + (used ? kHeadStart : 0));
  }

 private:
  /// A set that an ordering chose outlives this many that were merely offered after it.
  static constexpr std::uint32_t kHeadStart = 4096;

  /// The bit of a candidate, or 0.
  Word place_of(Variable parent) const {
    // A sum over all places vectorises, unlike a search. Free places hold no variable's number.
    Variable found = 0;
    for (Variable place = 0; place < kWordBits; ++place) {
      found += candidates_[place] == parent ? place + 1 : 0;
    }
    return found == 0 ? 0 : bit(found - 1);
  }

  Word known_mask(const ParentSet& parents) const {
    Word mask = 0;
    for (const Variable parent : parents) mask |= place_of(parent);
    return mask;
  }

  int covering(Word mask, double score) const {
    const int best = first_within(mask, 0, size());
    return best < size() && scores_[best] >= score ? best : -1;
  }

  template <class Unwanted>
  void remove_if(std::size_t from, const Unwanted& unwanted) {
    std::size_t kept = from;
    while (kept < masks_.size() && !unwanted(kept)) ++kept;
    for (std::size_t index = kept; index < masks_.size(); ++index) {
      if (unwanted(index)) continue;
      masks_[kept] = masks_[index];
      scores_[kept] = scores_[index];
      last_use_[kept++] = last_use_[index];
    }
    masks_.resize(kept);
    scores_.resize(kept);
    last_use_.resize(kept);
  }

  /// Frees a quarter of the room and of the candidates, and at least `places` of those.
  void evict(std::size_t places) {
    std::vector<int> recent_first = indices(masks_.size());
    std::sort(recent_first.begin(), recent_first.end(), [&](int a, int b) {
      return last_use_[a] != last_use_[b] ? last_use_[a] > last_use_[b] : a < b;
    });
    const int most_candidates = kWordBits - std::max(kWordBits / 4, static_cast<int>(places));
    std::vector<bool> stays(masks_.size());
    stays.back() = true;
    in_use_ = masks_.back();
    std::size_t room = capacity_ * 3 / 4;
    for (const int index : recent_first) {
      if (room == 0 || popcount(in_use_ | masks_[index]) > most_candidates) continue;
      in_use_ |= masks_[index];
      stays[index] = true;
      --room;
    }
    remove_if(0, [&](std::size_t index) { return !stays[index]; });
    for_each_bit(~in_use_, [&](int place) { candidates_[place] = kNobody; });
    generation_ = generation_ == UINT16_MAX ? 1 : generation_ + 1;
  }

  static constexpr Variable kNobody = kMaxVariables;
  static std::array<Variable, kWordBits> nobody() {
    std::array<Variable, kWordBits> places{};
    places.fill(kNobody);
    return places;
  }

  std::vector<Word> masks_;
  std::vector<double> scores_;
  Word in_use_ = 0;
  std::vector<std::uint32_t> last_use_;
  std::size_t capacity_;
  std::uint32_t clock_ = 0;
  std::uint16_t generation_ = 1;
  std::array<Variable, kWordBits> candidates_ = nobody();
};

}  // namespace bnfastcore::detail
