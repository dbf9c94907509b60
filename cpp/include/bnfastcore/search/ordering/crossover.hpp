// Combines two networks, region by region.
//
// Two good networks of many variables differ in many places that have nothing to do with each
// other, and each is better in some. Taking the better side of each place gains what restarting the
// search would gain only if every place came out right at once.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <utility>
#include <vector>

#include "bnfastcore/graph/dag.hpp"
#include "bnfastcore/search/cycle_test.hpp"
#include "bnfastcore/support/budget.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore::detail {

/// An acyclic graph of the two graphs' families that is at least as good as either. Adds its
/// cost to `work`.
inline ScoredGraph crossover(ScoredGraph ours, ScoredGraph theirs, double noise, Work& work) {
  if (total_score(theirs) > total_score(ours)) std::swap(ours, theirs);
  // A region is a set of variables that differ, and that would form a cycle if sides were mixed.
  std::vector<int> differing;
  Adjacency either(ours.size());
  const auto differs = [&](int variable) {
    return ours[variable].parents != theirs[variable].parents;
  };
  for (int child = 0; child < static_cast<int>(ours.size()); ++child) {
    if (!differs(child)) continue;
    differing.push_back(child);
    for (const ScoredGraph* graph : {&ours, &theirs}) {
      const ParentSet& parents = (*graph)[child].parents;
      std::copy_if(parents.begin(), parents.end(), std::back_inserter(either[child]), differs);
    }
  }
  CycleTest cycles(ours.size());
  for (const std::vector<int>& region : strong_components(either, differing)) {
    double gain = 0;
    for (const int variable : region) gain += theirs[variable].score - ours[variable].score;
    if (gain <= noise) continue;
    const auto swap_sides = [&] {
      for (const int variable : region) std::swap(ours[variable], theirs[variable]);
    };
    swap_sides();
    // A cycle can still close through variables on which both sides agree.
    if (any_of(region, [&](int variable) { return cycles.is_own_ancestor(ours, variable); })) {
      swap_sides();
    }
  }
  work += 100 * ours.size() + 5 * cycles.take_steps();
  return ours;
}

}  // namespace bnfastcore::detail
