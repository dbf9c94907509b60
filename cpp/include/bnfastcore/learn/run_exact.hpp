// The methods that prove their result: exact search, and the optimal forest.
#pragma once

#include <optional>
#include <utility>

#include "bnfastcore/candidates/subset_lattice.hpp"
#include "bnfastcore/learn/run.hpp"
#include "bnfastcore/search/bounded/bounded_anneal.hpp"
#include "bnfastcore/search/exact/dynamic_programme.hpp"
#include "bnfastcore/search/exact/forest.hpp"
#include "bnfastcore/search/ordering/anneal.hpp"

namespace bnfastcore::detail {

inline Ending proven_if(bool complete) { return complete ? Ending::kProven : Ending::kFinished; }

/// What exact search is known to cost beforehand; infinite where that cannot be told.
inline double foreseen_exact_work(const Problem& problem) {
  if (problem.given != nullptr) {
    const ExactCost cost = exact_cost(*problem.given);
    return cost.bytes <= problem.memory ? cost.work : kInfinity;
  }
  const SubsetLattice lattice(problem);
  return lattice.fits() ? lattice.work() + exact_work(problem.variables()) : kInfinity;
}

/// Nothing if the budget ends first.
inline std::optional<Caches> complete_caches(const Problem& problem, const Budget& budget) {
  if (SubsetLattice lattice(problem); lattice.fits()) return lattice.caches(budget);
  FoundSets found = insightful_searching(problem, indices(problem.variables()), true, budget);
  if (found.overflowed) refuse_overflow(problem);
  if (!found.complete) return std::nullopt;
  return std::move(found.caches);
}

/// The optimum without regard to treewidth; nothing if the budget ends first.
inline std::optional<Graph> solve_exactly(const Problem& problem, const Budget& budget) {
  std::optional<Caches> found;
  if (problem.given == nullptr) {
    found = complete_caches(problem, budget);
    if (!found) return std::nullopt;
  }
  const Caches& caches = found ? *found : *problem.given;
  check_exact_fits(caches, problem.memory);
  budget.monitor().enter("exact search");
  return optimal_graph(caches, problem.threads, budget);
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
    if (problem.given == nullptr) check_exact_fits(annealer.cached_sets(), problem.memory);
    annealer.run(budget.share(kAnnealingShare).capped(kAnnealingShare * default_work(problem)),
                 run.best);
  }
  const std::optional<Graph> optimum = solve_exactly(problem, budget);
  if (!optimum) return Ending::kBudgetSpent;
  run.best.offer(*optimum);
  return proven_if(problem.given == nullptr || problem.given_complete);
}

/// The problem allows one parent.
inline Ending run_forest(Run& run) {
  constexpr double kScoringShare = 0.8;  // of a time limit; the branching cannot be cut short
  const Problem& problem = run.problem;
  run.method = "forest";
  FoundSets found{{}, problem.given_complete, true, false};
  if (problem.given == nullptr) {
    found = insightful_searching(problem, indices(problem.variables()), true,
                                 run.allowance.whole.share(kScoringShare));
  }
  const Graph forest = optimal_forest(problem.given == nullptr ? found.caches : *problem.given);
  // In a forest, children may simply go before their parents.
  std::vector<int> order = topological_order(parents_of(forest), indices(forest.size()));
  run.best.offer(forest, {order.rbegin(), order.rend()});
  if (found.overflowed) return Ending::kOutOfMemory;
  return found.first_pass_done ? proven_if(found.complete) : Ending::kFirstPassCut;
}

}  // namespace bnfastcore::detail
