// One run of a method, and the steps that several methods share.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "bnfastcore/candidates/insightful_searching.hpp"
#include "bnfastcore/learn/effort.hpp"
#include "bnfastcore/learn/options.hpp"
#include "bnfastcore/search/incumbent.hpp"

namespace bnfastcore::detail {

struct Run {
  const Problem& problem;
  const Options& options;
  Allowance allowance;
  /// Starts as the better of the required arcs and `start`.
  Incumbent& best;
  /// For the report. `auto` puts in the method that it chose.
  std::string method;

  /// Beyond this no table could be stored, and a larger bound would only cost memory.
  static constexpr int kWidestSearched = 255;
  int width() const {
    return std::min({options.treewidth.value_or(0), problem.variables() - 1, kWidestSearched});
  }
};

/// Parent sets for a k-tree. Where dependences are dense, a best-first search fills the cache with
/// large sets that few cliques hold, so sets of at most two and three get searches of their own.
inline FoundSets sets_of_each_size(const Problem& problem, const Budget& budget) {
  constexpr double kFewestPasses = 30;  // a variable; each search repeats the first
  const std::vector<int> children = indices(problem.variables());
  const bool affordable = budget.work_left(problem.threads) >
                          kFewestPasses * problem.variables() * problem.scorers->pass_work();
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

/// Runs `search(caches, budget)` on the given parent sets, or on those that Insightful Searching
/// finds in the first part of the budget.
template <class Search>
Ending search_parent_sets(const Run& run, const Budget& scoring, const Budget& budget,
                          const Search& search) {
  const Problem& problem = run.problem;
  FoundSets found{{}, problem.given_complete, true, false};
  if (problem.given == nullptr) {
    found = run.options.treewidth
                ? sets_of_each_size(problem, scoring)
                : insightful_searching(problem, indices(problem.variables()), false, scoring);
  }
  const Caches& caches = problem.given == nullptr ? found.caches : *problem.given;
  const Ending ending = search(caches, budget.share(1));
  double bound = 0;
  for (const Cache& cache : caches) bound += cache.front().score;
  if (found.complete && !run.best.beaten_by(bound)) return Ending::kProven;
  return found.first_pass_done ? ending : Ending::kFirstPassCut;
}

/// The papers' methods split their budget so; a better cache is worth more than more orderings.
inline constexpr double kParentSetsShare = 0.6;

template <class Search>
Ending search_parent_sets(const Run& run, const Search& search) {
  const Budget budget = run.allowance.for_work(default_work(run.problem));
  return search_parent_sets(run, budget.share(kParentSetsShare), budget, search);
}

}  // namespace bnfastcore::detail
