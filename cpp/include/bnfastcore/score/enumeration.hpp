// Complete parent sets for a few variables under any score, by trying every subset.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

#include "bnfastcore/score/local_score.hpp"
#include "bnfastcore/support/parallel.hpp"

namespace bnfastcore::detail {

/// The work of `enumerate_sets`, if a family takes so much; infinite for too many variables.
inline double enumeration_cost(const SearchSpace& space, double family_work) {
  constexpr int kMostVariables = 20;  // each further one doubles the time
  const int others = space.variables() - 1;
  const double subsets = std::ldexp(1, others);
  if (space.variables() > kMostVariables || subsets * sizeof(double) > space.memory)
    return kInfinity;
  double scored = 0;
  double of_size = 1;
  for (int size = 0; size <= std::min(others, static_cast<int>(space.constraints.max_parents));
       ++size) {
    scored += of_size;
    of_size *= (others - size) / (size + 1.0);
  }
  return space.variables() * (scored * family_work + 10 * subsets);
}

/// Nothing if the budget ends first.
inline std::optional<FoundSets> enumerate_sets(const LocalScore& score, const SearchSpace& space,
                                               const Budget& budget) {
  constexpr Word kSetsBetweenPolls = 256;
  if (!budget.timed() && score.listing_cost(space) > budget.work_left(space.threads))
    return std::nullopt;
  budget.monitor().enter("parent sets");
  FoundSets found{Caches(space.variables()), true};
  const double arrays = space.memory / std::ldexp(sizeof(double), space.variables() - 1);
  const auto threads = static_cast<int>(std::clamp<double>(arrays, 1, space.threads));
  share_out(budget, found.caches.size(), threads, [&](int child, int /*worker*/) {
    const auto worker = score.worker();
    const ScoredSet& base = space.base[child];
    std::vector<int> optional;
    for (int parent = 0; parent < space.variables(); ++parent) {
      if (space.constraints.allows(parent, child) && !base.parents.contains(parent))
        optional.push_back(parent);
    }
    Cache& cache = found.caches[child] = {base};
    // By subset, the best score within it; infinite once no superset can be of use.
    std::vector<double> best_within(bit(optional.size()), base.score);
    Work work = 10 * best_within.size();
    for (Word subset = 1; subset < best_within.size(); ++subset) {
      if (subset % kSetsBetweenPolls == 0 && budget.interrupted()) break;
      double& best = best_within[subset];
      for_each_bit(subset,
                   [&](int member) { best = std::max(best, best_within[subset ^ bit(member)]); });
      if (best == kInfinity ||
          base.parents.size() + popcount(subset) > space.constraints.max_parents)
        continue;
      Family family{child, base.parents};
      for_each_bit(subset, [&](int member) { family.parents.insert(optional[member]); });
      const FamilyScore scored = score.admissible(family) ? score.score_one(family, *worker)
                                                          : FamilyScore{-kInfinity, -kInfinity};
      work += scored.work;
      if (scored.score > best) cache.push_back({best = scored.score, family.parents});
      if (scored.superset_bound <= best) best = kInfinity;
    }
    std::sort(cache.begin(), cache.end(), ranks_before);
    return work;
  });
  if (budget.interrupted()) return std::nullopt;
  return found;
}

}  // namespace bnfastcore::detail
