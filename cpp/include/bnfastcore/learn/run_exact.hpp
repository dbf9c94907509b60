// The methods that prove their result: exact search, and the optimal forest.
#pragma once

#include <optional>
#include <utility>

#include "bnfastcore/learn/run.hpp"
#include "bnfastcore/search/exact/dynamic_programme.hpp"
#include "bnfastcore/search/exact/forest.hpp"
#include "bnfastcore/search/ordering/anneal.hpp"

namespace bnfastcore::detail {

inline Ending proven_if(bool complete) { return complete ? Ending::kProven : Ending::kFinished; }

/// What exact search is known to cost beforehand; infinite where that cannot be told.
inline double foreseen_exact_work(const Problem& problem, const Budget& budget) {
  // Sets that are there for the asking show which variables can be solved apart.
  if (const auto listed = listed_sets(problem, problem.score->cost(), budget)) {
    const ExactCost cost = exact_cost(listed->caches);
    return cost.bytes <= problem.memory ? cost.work : kInfinity;
  }
  return problem.score->listing_cost(problem) + exact_work(problem.variables());
}

struct Optimum {
  Graph graph;
  Ending ending;  ///< Only an optimum over complete sets is proven.
};

/// The optimum without regard to treewidth; nothing if the budget ends first.
inline std::optional<Optimum> solve_exactly(const Problem& problem, const Budget& budget) {
  const std::optional<FoundSets> found = all_useful_sets(problem, budget);
  if (!found) return std::nullopt;
  check_exact_fits(found->caches, problem.memory);
  budget.monitor().enter("exact search");
  std::optional<Graph> graph = optimal_graph(found->caches, problem.threads, budget);
  if (!graph) return std::nullopt;
  return Optimum{std::move(*graph), proven_if(found->complete)};
}

inline Ending run_exact(Run& run) {
  constexpr double kAnnealingShare = 0.1;
  const Problem& problem = run.problem;
  const Budget budget = run.allowance.if_limited(default_work(problem));
  {
    // A short annealing gives a network to return if the proof is cut off. Its single parents are
    // in the complete caches too, so they can show at once that the problem will not fit.
    OrderingAnnealer annealer(problem);
    if (!annealer.start(budget, run.best)) return Ending::kFirstPassCut;
    check_exact_fits(annealer.grower().cached_sets(), problem.memory);
    annealer.run(budget.share(kAnnealingShare).capped(kAnnealingShare * default_work(problem)),
                 run.best);
  }
  const std::optional<Optimum> optimum = solve_exactly(problem, budget);
  if (!optimum) return Ending::kBudgetSpent;
  run.best.offer(optimum->graph);
  return optimum->ending;
}

/// The problem allows one parent.
inline Ending run_forest(Run& run) {
  constexpr double kScoringShare = 0.8;  // of a time limit; the branching cannot be cut short
  const Problem& problem = run.problem;
  run.method = "forest";
  const FoundSets found = find_sets(problem, true, run.allowance.whole.share(kScoringShare));
  offer_forest(found.caches, run.best);
  if (found.overflowed) return Ending::kOutOfMemory;
  return found.first_pass_done ? proven_if(found.complete) : Ending::kFirstPassCut;
}

}  // namespace bnfastcore::detail
