// Everything that annealing knows about one variable's parents.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/candidates/family_memo.hpp"
#include "bnfastcore/candidates/working_cache.hpp"

namespace bnfastcore::detail {

/// Only one thread at a time changes a variable's, so variables grow in parallel without locks.
struct alignas(kCacheLine) Candidates {
  Candidates(const Problem& problem, int child, double bytes)
      : cache(problem.base[child],
              static_cast<std::size_t>(std::clamp<double>(bytes / 4 / WorkingCache::kBytesPerSet,
                                                          16, kMostWorkingSets))),
        memo(problem, child, bytes * 3 / 4),
        random(problem.random(Problem::Use::kGrowth, child)) {}

  /// One of `singles`, the better ones more often; -1 if there is none.
  int draw_single(Random& source) const {
    return singles.empty() ? -1 : singles[source.below(1 + source.below(singles.size()))].parent;
  }

  /// A longer cache slows each move by more than it improves it.
  static constexpr double kMostWorkingSets = 512;

  WorkingCache cache;
  FamilyMemo memo;
  std::vector<Extension> singles;  ///< The best single additions to the base set, best first.
  Random random;
  double steps = 0;                ///< Of growth so far.
  double owed_to_full_passes = 0;  ///< Work, where most passes are over shortlists.
};

/// Where a chain stands: an ordering, and the graph that it gives.
struct ChainState {
  std::vector<double> position;
  ScoredGraph families;
  std::vector<std::vector<Variable>> children;
};

}  // namespace bnfastcore::detail
