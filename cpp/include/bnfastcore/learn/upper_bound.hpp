// The upper bound that any method reports when its parent sets are complete.
#pragma once

#include "bnfastcore/learn/run.hpp"
#include "bnfastcore/search/exact/proof.hpp"

namespace bnfastcore::detail {

/// Runs `search(budget)` between a first bound over these sets and a tighter one. The bound takes a
/// part of a time limit, and otherwise work of its own, so that it does not change the network.
inline Ending with_upper_bound(const FoundSets& found, const Run& run, const Budget& budget,
                               FunctionRef<Ending(const Budget&)> search) {
  constexpr double kAscentShare = 0.2;
  constexpr double kSearchShare = 0.9;
  // Multiples of the default work. Ascent ends by itself, and mostly far sooner.
  constexpr double kAscentWork = 4;
  constexpr double kTighteningWork = 0.5;
  const Problem& problem = run.problem;
  if (!found.first_pass_done) {
    search(budget);
    return Ending::kFirstPassCut;
  }
  if (!found.complete || Proof::bytes(found.caches) > problem.memory) return search(budget);

  const Budget& whole = run.limit.whole;
  const double work = whole.timed() ? kInfinity : budget.work_left(problem.threads);
  Proof proof(found.caches, problem,
              [&](const Proof& changed) { run.best.bound_by(changed.bound()); });
  whole.monitor().enter("upper bound");
  proof.ascend(whole.timed() ? budget.share(kAscentShare)
                             : run.limit.for_work(kAscentWork * default_work(problem)));
  const Ending ending = search(whole.timed() ? budget.share(kSearchShare) : whole.capped(work));
  if (ending == Ending::kProven) return ending;
  whole.monitor().enter("upper bound");
  proof.offer(run.best.graph());
  const Budget last = run.limit.for_work(kTighteningWork * default_work(problem));
  proof.solve_by_subsets(last.work_left(problem.threads) / 4, last);
  proof.tighten(last);
  const double bound = proof.complete() ? proof.score() : proof.bound();
  return run.best.beaten_by(bound) ? ending : Ending::kProven;
}

}  // namespace bnfastcore::detail
