// Remembers one variable's scores and best extensions, within a fixed amount of memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "bnfastcore/candidates/problem.hpp"
#include "bnfastcore/graph/set_map.hpp"
#include "bnfastcore/support/span.hpp"

namespace bnfastcore::detail {

class FamilyMemo {
 public:
  /// More reach further down for a parent that the ordering allows, at sixteen bytes each.
  static constexpr std::size_t kExtensions = 32;
  static constexpr Work kWorkPerLookup = 80;

  /// The extensions of a set that might gain and have had no pass.
  enum class Untried : std::uint8_t { kNone, kBeyondShortlist, kAll };

  /// Valid until the memo is next added to.
  struct Entry {
    double score = -kInfinity;  ///< Minus infinity for a set that is of no use.
    std::uint32_t first = 0;
    std::uint16_t stamp = 0;  ///< For the caller to use. Each pass resets it to 0.
    std::uint8_t count = 0;
    Untried untried = Untried::kNone;
  };

  /// When `bytes` are used up it forgets everything. A search moves on, so old entries are seldom
  /// missed, and nothing has to be tracked for the sake of eviction.
  FamilyMemo(const Problem& problem, int child, double bytes)
      : problem_(&problem), child_(child), bytes_(bytes) {}

  /// Null if the set has to be scored first.
  Entry* find(const ParentSet& parents) {
    if (Entry* const known = entries_.find(parents)) return known;
    return worth_scoring(parents) ? nullptr : &insert(parents, {});
  }

  /// The set must not have been found.
  Entry& add(const ParentSet& parents, const FamilyScore& scored) {
    Entry entry{scored.score};
    if (scored.score > -kInfinity && scored.superset_bound > scored.score &&
        parents.size() < problem_->constraints.max_parents) {
      entry.untried = Untried::kAll;
    }
    return insert(parents, entry);
  }

  /// Records a pass over a set's extensions, given best first.
  Entry& add(const ScoredSet& set, Span<Extension> best, Untried untried) {
    if (pool_.size() + best.size() > pool_.capacity() && !may_add(pool_bytes())) forget();
    Entry* entry = entries_.find(set.parents);
    if (entry == nullptr) entry = &insert(set.parents, {});
    *entry = {set.score, static_cast<std::uint32_t>(pool_.size()), 0,
              static_cast<std::uint8_t>(best.size()), untried};
    pool_.insert(pool_.end(), best.begin(), best.end());
    return *entry;
  }

  /// Those that gain, best first.
  Span<Extension> extensions(const Entry& entry) const {
    return {pool_.data() + entry.first, entry.count};
  }

  /// For a search that cannot wait for a batch. Adds the cost to `work`.
  double score(const ParentSet& parents, Worker& worker, Work& work) {
    work += kWorkPerLookup;
    if (const Entry* const known = find(parents)) return known->score;
    const FamilyScore scored = problem_->score->score_one({child_, parents}, worker);
    work += scored.work;
    return add(parents, scored).score;
  }

  /// Must be called when the problem's limit on parents changes.
  void forget() {
    entries_.clear();
    pool_.clear();
  }

 private:
  bool worth_scoring(const ParentSet& parents) const {
    const ScoredSet& base = problem_->base[child_];
    const Family family{child_, parents};
    return parents == base.parents ||
           (problem_->score->ceiling(family) > base.score && problem_->score->admissible(family) &&
            problem_->constraints.admits(child_, parents));
  }

  std::size_t pool_bytes() const { return pool_.capacity() * sizeof(Extension); }
  bool may_add(std::size_t bytes) const {
    return static_cast<double>(entries_.bytes() + pool_bytes() + bytes) <= bytes_;
  }

  Entry& insert(const ParentSet& parents, const Entry& entry) {
    if (entries_.full() && !may_add(entries_.bytes())) forget();
    return entries_.insert(parents, entry);
  }

  const Problem* problem_;
  int child_;
  double bytes_;
  SetMap<Entry> entries_;
  std::vector<Extension> pool_;
};

}  // namespace bnfastcore::detail
