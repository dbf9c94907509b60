// Remembers one variable's scores and best extensions, within a fixed amount of memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "bnfastcore/candidates/problem.hpp"
#include "bnfastcore/graph/set_map.hpp"
#include "bnfastcore/support/budget.hpp"
#include "bnfastcore/support/span.hpp"

namespace bnfastcore::detail {

class FamilyMemo {
 public:
  /// When `bytes` are used up it forgets everything. A search moves on, so old entries are seldom
  /// missed, and nothing has to be tracked for the sake of eviction.
  FamilyMemo(const Problem& problem, int child, double bytes)
      : problem_(&problem), child_(child), bytes_(bytes) {}

  /// Minus infinity for a set that the variable may not have, or that was not given.
  double score(int worker, const ParentSet& parents) {
    if (problem_->given == nullptr) return entry(worker, parents).score;
    const double* const known = (*problem_->given_scores)[child_].find(parents);
    return known == nullptr ? -kInfinity : *known;
  }

  struct Extensions {
    double score;             ///< Of the set itself.
    Span<Extension> gaining;  ///< Best first. Valid until the next call.
    bool fresh;               ///< The first time that they are asked for under this stamp.
  };

  /// The best extensions that gain. Needs data. `stamp` must not be 0.
  Extensions extensions(int worker, const ParentSet& parents, std::uint16_t stamp, Among among) {
    if (pool_.size() + kExtensions > pool_.capacity() && !may_add(pool_bytes())) forget();
    Entry& known = entry(worker, parents);
    if (known.untried == Untried::kAll ||
        (known.untried == Untried::kBeyondShortlist && among == Among::kAll)) {
      std::vector<Extension>& found =
          problem_->extensions(worker, child_, {known.score, parents}, 0, among);
      known.untried = among == Among::kAll ? Untried::kNone : Untried::kBeyondShortlist;
      known.stamp = 0;
      keep_best(found, kExtensions);
      known.first = static_cast<std::uint32_t>(pool_.size());
      known.count = static_cast<std::uint8_t>(found.size());
      pool_.insert(pool_.end(), found.begin(), found.end());
    }
    const bool fresh = known.stamp != stamp;
    known.stamp = stamp;
    return {known.score, {pool_.data() + known.first, known.count}, fresh};
  }

 private:
  /// More reach further down for a parent that the ordering allows, at eight bytes each.
  static constexpr std::size_t kExtensions = 32;
  static constexpr Work kWorkPerLookup = 80;

  /// The extensions of a set that might gain and have had no pass.
  enum class Untried : std::uint8_t { kNone, kBeyondShortlist, kAll };

  struct Entry {
    double score;
    std::uint32_t first = 0;
    std::uint16_t stamp = 0;
    std::uint8_t count = 0;
    Untried untried = Untried::kNone;
  };

  std::size_t pool_bytes() const { return pool_.capacity() * sizeof(Extension); }
  bool may_add(std::size_t bytes) const {
    return static_cast<double>(entries_.bytes() + pool_bytes() + bytes) <= bytes_;
  }
  void forget() {
    entries_.clear();
    pool_.clear();
  }

  Entry& entry(int worker, const ParentSet& parents) {
    Scorer& scorer = problem_->scorer(worker);
    scorer.charge(kWorkPerLookup);
    if (Entry* const known = entries_.find(parents)) return *known;
    if (entries_.full() && !may_add(entries_.bytes())) forget();
    Entry fresh{-kInfinity};
    // A set whose penalty alone loses to the base set is not worth counting.
    const ScoredSet& base = problem_->base[child_];
    const double penalty =
        scorer.metric().penalty(scorer.states(child_), scorer.configurations(parents));
    if (parents == base.parents || (-penalty > base.score && scorer.storable(child_, parents) &&
                                    problem_->constraints.admits(child_, parents))) {
      const FamilyScore scored = scorer.evaluate(child_, parents);
      fresh.score = scored.score;
      if (scored.superset_ceiling > scored.score &&
          parents.size() < problem_->constraints.max_parents) {
        fresh.untried = Untried::kAll;
      }
    }
    return entries_.insert(parents, fresh);
  }

  const Problem* problem_;
  int child_;
  double bytes_;
  SetMap<Entry> entries_;
  std::vector<Extension> pool_;
};

}  // namespace bnfastcore::detail
