// The methods `anneal` and `auto`.
#pragma once

#include <optional>

#include "bnfastcore/learn/run.hpp"
#include "bnfastcore/learn/run_exact.hpp"
#include "bnfastcore/learn/scores.hpp"
#include "bnfastcore/learn/stages.hpp"
#include "bnfastcore/learn/upper_bound.hpp"
#include "bnfastcore/search/bounded/bounded_anneal.hpp"
#include "bnfastcore/search/ordering/anneal.hpp"

namespace bnfastcore::detail {

/// A search that has no stages to refine it waits for a second idle round.
inline Convergence plain_convergence(const Run& run) {
  return {run.limit.first_round(run.problem), 2};
}

inline Ending anneal_unbounded(const Run& run) {
  if (run.problem.score->favours_stages()) return StagedAnnealing(run).run();
  const Budget budget = run.limit.for_work(default_work(run.problem));
  OrderingAnnealer annealer(run.problem);
  if (!annealer.start(budget, run.best)) return Ending::kFirstPassCut;
  if (annealer.caches().growing() == 0) return Ending::kFinished;
  if (budget.timed()) {
    annealer.run(budget, run.best);
  } else if (annealer.converge(budget, run.best, plain_convergence(run))) {
    return Ending::kConverged;
  }
  return Ending::kBudgetSpent;
}

inline Ending anneal_bounded(const Run& run) {
  // Of a stage, for the unbounded search: better caches and a better start, against less annealing.
  constexpr double kWarmingShare = 0.3;
  // It may go on until here while its result fits.
  constexpr double kLatestWarming = 0.9;
  const Problem& problem = run.problem;
  const Budget& whole = run.limit.whole;
  BoundedAnnealer annealer(problem, run.width(), run.best, whole.monitor());
  if (!whole.timed()) {
    // The same work as the unbounded search, so a bound that does not bind costs nothing.
    const Budget warming = run.limit.for_work(default_work(problem));
    if (!annealer.start(warming)) return Ending::kFirstPassCut;
    const bool converged = annealer.converge(warming, plain_convergence(run));
    if (annealer.fits(warming)) return converged ? Ending::kConverged : Ending::kBudgetSpent;
    annealer.run(run.limit.for_work(default_bounded_work(problem)));
    return Ending::kBudgetSpent;
  }
  if (!annealer.start(whole)) return Ending::kFirstPassCut;
  // A long limit is spent in stages that lengthen, so that stopping early leaves a good network.
  for (double stage = default_bounded_work(problem); !whole.exhausted(); stage *= 8) {
    const double left = whole.work_left(problem.threads);
    const Budget budget = whole.share(left < 8 * stage ? 1 : stage / left);
    bool fits = annealer.warm(budget.share(kWarmingShare));
    // While the bound does not bind, the unbounded search is the quicker one.
    while (fits && budget.used() < kLatestWarming) fits = annealer.warm(budget.share(0.5));
    annealer.run(budget.share(1));
  }
  return Ending::kBudgetSpent;
}

inline Ending run_anneal(Run& run) {
  run.method = "anneal";
  if (run.problem.constraints.max_parents == 0 || run.problem.variables() == 1)
    return Ending::kProven;
  if (run.options.treewidth && (run.problem.constraints.max_parents == 1 || run.width() == 1))
    return run_forest(run);
  const auto anneal = [&](const Budget& budget) {
    Run within = run;
    within.limit.whole = budget;
    return run.options.treewidth ? anneal_bounded(within) : anneal_unbounded(within);
  };
  const Budget& whole = run.limit.whole;
  const auto listed = listed_sets(run.problem, run.problem.score->cost(), whole);
  return listed ? with_upper_bound(*listed, run, whole, anneal) : anneal(whole);
}

/// Exact search where it is sure to be quick, otherwise annealing.
inline Ending run_auto(Run& run) {
  constexpr double kQuick = 8e8;       // work that is worth a proof, whatever the default effort
  constexpr double kInstant = 3e7;     // the same, where the score is only a means to the graph
  constexpr double kProofShare = 0.7;  // of a time limit; the rest is for annealing if it fails
  const Problem& problem = run.problem;
  const SearchLimit& limit = run.limit;
  const double worth =
      checked_score(run.options).has(kSparse) ? kInstant : std::max(default_work(problem), kQuick);
  const double affordable = limit.whole.timed() ? limit.whole.work_left(problem.threads) / 2
                                                : limit.effort.value_or(1) * worth;
  const bool is_forest = run.options.treewidth && problem.constraints.max_parents <= 1;
  if (is_forest || foreseen_exact_work(problem, limit.whole) > affordable) return run_anneal(run);

  std::optional<Optimum> optimum;
  try {
    optimum = solve_exactly(problem, limit.whole.share(kProofShare));
  } catch (const TooLargeError&) {
    return run_anneal(run);  // the caches came out too large for the memory limit
  }
  if (!optimum) return run_anneal(run);
  if (!run.options.treewidth) {
    run.best.offer(optimum->graph);
  } else if (!offer_if_narrow(optimum->graph, run.width(), limit.whole, run.best)) {
    return run_anneal(run);
  }
  run.method = "exact";
  return optimum->ending;
}

}  // namespace bnfastcore::detail
