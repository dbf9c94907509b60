// One run of a method, and the steps that several methods share.
#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include "bnfastcore/learn/effort.hpp"
#include "bnfastcore/learn/options.hpp"
#include "bnfastcore/parents/insightful_searching.hpp"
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

/// Runs `search(caches, budget)` on the given parent sets, or on those that Insightful Searching
/// finds in the first part of the budget.
template <class Search>
Ending search_parent_sets(const Run& run, const Budget& scoring, const Budget& budget,
                          const Search& search) {
  const Problem& problem = run.problem;
  FoundSets found{{}, problem.given_complete, true, false};
  if (problem.given == nullptr)
    found = insightful_searching(problem, indices(problem.variables()), false, scoring);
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
