// The ways to get every variable's parent sets before a search.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/candidates/insightful_searching.hpp"

namespace bnfastcore::detail {

/// The score's own list of sets, if that takes at most this much work and is ready in time.
inline std::optional<FoundSets> listed_sets(const Problem& problem, double most_work,
                                            const Budget& budget) {
  const double work = problem.score->listing_cost(problem);
  if (work == kInfinity || work > most_work) return std::nullopt;
  std::optional<FoundSets> found = problem.score->list(problem, budget);
  return found && found->overflowed ? std::nullopt : std::move(found);
}

/// Listed sets with their scores as a search gives them. A list's can differ in the last bit.
inline FoundSets rescored(FoundSets found, const Problem& problem, const Budget& budget) {
  parallel_for(found.caches.size(), problem.threads, [&](int child, int worker) {
    for (ScoredSet& set : found.caches[child]) {
      if (budget.interrupted()) return;
      set.score = problem.score->score_one({child, set.parents}, problem.worker(worker)).score;
    }
    prune(found.caches[child]);
  });
  return found;
}

/// The best sets that the budget allows; with `exhaustive`, all that are useful.
inline FoundSets find_sets(const Problem& problem, bool exhaustive, const Budget& budget) {
  if (auto listed = listed_sets(problem, problem.score->cost(), budget)) return std::move(*listed);
  return insightful_searching(problem, indices(problem.variables()), exhaustive, budget);
}

/// Parent sets for a k-tree. Where dependences are dense, a best-first search fills the cache with
/// large sets that few cliques hold, so sets of at most two and three get searches of their own.
inline FoundSets sets_of_each_size(const Problem& problem, const Budget& budget) {
  constexpr double kFewestPasses = 30;  // a variable; each search repeats the first
  if (auto listed = listed_sets(problem, problem.score->cost(), budget)) return std::move(*listed);
  const std::vector<int> children = indices(problem.variables());
  const bool affordable = budget.work_left(problem.threads) >
                          kFewestPasses * problem.variables() * problem.score->cost();
  std::vector<Caches> smaller;
  for (const auto& [size, share] : {std::pair(2U, 0.2), std::pair(3U, 0.6)}) {
    if (!affordable || size >= problem.constraints.max_parents) break;
    Problem limited = problem;
    limited.constraints.max_parents = size;
    smaller.push_back(insightful_searching(limited, children, false, budget.share(share)).caches);
  }
  FoundSets found = insightful_searching(problem, children, false, budget);
  parallel_for(children.size(), problem.threads, [&](int child, int /*worker*/) {
    Cache& cache = found.caches[child];
    for (const Caches& more : smaller)
      cache.insert(cache.end(), more[child].begin(), more[child].end());
    if (!smaller.empty()) prune(cache);
  });
  return found;
}

/// Every set that an optimal network could need. Nothing if the budget ends first.
inline std::optional<FoundSets> all_useful_sets(const Problem& problem, const Budget& budget) {
  const bool listed = problem.score->listing_cost(problem) < kInfinity;
  std::optional<FoundSets> found =
      listed ? problem.score->list(problem, budget)
             : insightful_searching(problem, indices(problem.variables()), true, budget);
  if (found && found->overflowed) refuse_overflow(problem);
  return listed || found->complete ? std::move(found) : std::nullopt;
}

/// About what `all_useful_sets` will cost. Without a list from the score, that is the size of a
/// search tree, which random walks down it estimate (Knuth 1975).
inline double all_useful_sets_cost(const Problem& problem, const Budget& budget) {
  constexpr int kWalks = 200;
  const LocalScore& score = *problem.score;
  if (const double listing = score.listing_cost(problem); listing < kInfinity) return listing;
  Random random = problem.random(Problem::Use::kEstimates);
  double passes = 0;
  for (int walk = 0; walk < kWalks && !budget.interrupted(); ++walk) {
    const int child = random.below(problem.variables());
    Family family{child, problem.base[child].parents};
    std::vector<int> further;
    for (const int parent : random_order(problem.variables(), random)) {
      if (problem.constraints.allows(parent, child) && !family.parents.contains(parent))
        further.push_back(parent);
    }
    double best = -kInfinity;
    double sets = 1;  // of this size
    for (std::size_t added = 0; added < further.size(); ++added) {
      if (family.parents.size() == problem.constraints.max_parents || !score.admissible(family))
        break;
      const FamilyScore scored = score.score_one(family, problem.worker(0));
      best = std::max(best, scored.score);
      if (scored.score == -kInfinity || scored.superset_bound <= best) break;
      passes += sets;
      sets *= static_cast<double>(further.size() - added) / static_cast<double>(added + 1);
      family.parents.insert(further[added]);
    }
  }
  return passes / kWalks * problem.variables() * score.cost();
}

}  // namespace bnfastcore::detail
