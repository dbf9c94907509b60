// The methods that prove their result: exact search, and the optimal forest.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "bnfastcore/learn/run.hpp"
#include "bnfastcore/score/given_sets.hpp"
#include "bnfastcore/search/exact/dynamic_programme.hpp"
#include "bnfastcore/search/exact/forest.hpp"
#include "bnfastcore/search/exact/proof.hpp"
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
  ScoredGraph graph;
  Ending ending;  ///< Only an optimum over complete sets is proven.
};

/// The optimum without regard to treewidth, by the dynamic programme; nothing if the budget ends
/// first.
inline std::optional<Optimum> solve_exactly(const FoundSets& found, const Problem& problem,
                                            const Budget& budget) {
  check_exact_fits(found.caches, problem.memory);
  budget.monitor().enter("exact search");
  std::optional<ScoredGraph> graph = optimal_graph(found.caches, problem.threads, budget);
  if (!graph) return std::nullopt;
  return Optimum{std::move(*graph), proven_if(found.complete)};
}

inline std::optional<Optimum> solve_exactly(const Problem& problem, const Budget& budget) {
  const std::optional<FoundSets> found = all_useful_sets(problem, budget);
  return found ? solve_exactly(*found, problem, budget) : std::nullopt;
}

/// Refuses a problem that neither the dynamic programme nor branch and cut could take. These caches
/// may be only a part of the complete ones.
inline void check_within_reach(const Caches& caches, const Run& run, const Budget& budget) {
  constexpr double kHopeless = 1e13;  // hours of one core
  const Problem& problem = run.problem;
  if (!run.options.linear_solver) {
    check_exact_fits(caches, problem.memory,
                     "; for branch and cut, pip install 'bnfastcore[exact]' adds an LP solver");
  } else if (all_useful_sets_cost(problem, budget) >
             std::max(kHopeless, budget.timed() ? budget.work_left(problem.threads) : 0)) {
    check_exact_fits(caches, problem.memory,
                     "; branch and cut needs a lower max_parents, to list all their parent sets");
  }
}

/// Branch and cut, in turns that lengthen. Annealing over the same sets comes before each, as a
/// better network removes more of them. The dynamic programme's cost is known, so it takes over
/// where the turns have spent a part of that.
inline void branch_and_cut(Proof& proof, const Caches& caches, const Run& run,
                           const Budget& budget) {
  constexpr double kFirstAnnealing = 0.2;  // of the default work
  constexpr double kTurnPerAnnealing = 10;
  constexpr double kPatience = 0.25;
  const GivenSets sets(caches, true);
  Problem over_sets = run.problem;
  over_sets.use(sets);
  Incumbent annealed(budget.monitor(), over_sets.noise(), false);
  annealed.offer(proof.graph());
  OrderingAnnealer annealer(over_sets);
  annealer.start(budget, annealed);
  bool hopeful = true;
  for (double work = kFirstAnnealing * default_work(over_sets);
       hopeful && !proof.complete() && !budget.exhausted(); work *= 2) {
    const double turn = kTurnPerAnnealing * work;
    budget.monitor().enter("exact search");
    proof.solve_by_subsets(std::min(turn / kPatience, budget.work_left(over_sets.threads)), budget);
    if (proof.complete()) return;
    annealed.offer(proof.graph());
    annealer.run(budget.share(2 / kTurnPerAnnealing).capped(work), annealed);
    proof.offer(annealed.graph());
    budget.monitor().enter("branch and cut");
    hopeful = proof.branch_and_cut(*run.options.linear_solver, budget.capped(turn));
  }
}

/// For problems on which the dynamic programme is not quick.
inline Ending prove(const FoundSets& found, const Run& run, const Budget& budget) {
  constexpr double kTighteningShare = 0.1;
  const Problem& problem = run.problem;
  Proof proof(found.caches, problem, [&](const Proof& changed) {
    if (run.best.beaten_by(changed.score())) run.best.offer(changed.graph());
    if (found.complete) run.best.bound_by(changed.bound());
  });
  proof.offer(run.best.graph());
  budget.monitor().enter("upper bound");
  proof.ascend(budget);
  if (!run.options.linear_solver) {
    // A bound is all that will be left if the dynamic programme is cut off.
    proof.tighten(
        budget.share(kTighteningShare).capped(kTighteningShare * exact_cost(found.caches).work));
  } else if (!proof.complete() && !budget.exhausted()) {
    branch_and_cut(proof, found.caches, run, budget);
  }
  budget.monitor().enter("exact search");
  proof.solve_by_subsets(kInfinity, budget);
  if (proof.complete()) return proven_if(found.complete);
  if (budget.exhausted()) return Ending::kBudgetSpent;
  return proof.out_of_memory() ? Ending::kOutOfMemory : Ending::kFinished;
}

inline Ending run_exact(Run& run) {
  constexpr double kAnnealingShare = 0.1;
  constexpr double kQuick = 1e7;  // work of the dynamic programme
  const Problem& problem = run.problem;
  const Budget budget = run.limit.if_limited(default_work(problem));
  {
    // A short annealing gives a network to return if the proof is cut off. Its single parents are
    // in the complete caches too, so they can show at once that the problem will not fit.
    OrderingAnnealer annealer(problem);
    if (!annealer.start(budget, run.best)) return Ending::kFirstPassCut;
    check_within_reach(annealer.caches().cached_sets(), run, budget);
    annealer.run(budget.share(kAnnealingShare).capped(kAnnealingShare * default_work(problem)),
                 run.best);
  }
  const std::optional<FoundSets> found = all_useful_sets(problem, budget);
  if (!found) return Ending::kBudgetSpent;
  if (!run.options.linear_solver) check_within_reach(found->caches, run, budget);
  const ExactCost cost = exact_cost(found->caches);
  const bool fits = cost.bytes <= problem.memory;
  if (!(fits && cost.work <= kQuick) && Proof::bytes(found->caches) <= problem.memory)
    return prove(*found, run, budget);
  if (!fits) return Ending::kOutOfMemory;
  const std::optional<Optimum> optimum = solve_exactly(*found, problem, budget);
  if (!optimum) return Ending::kBudgetSpent;
  run.best.offer(optimum->graph);
  return optimum->ending;
}

/// The problem allows one parent.
inline Ending run_forest(Run& run) {
  constexpr double kScoringShare = 0.8;  // of a time limit; the branching cannot be cut short
  const Problem& problem = run.problem;
  run.method = "forest";
  const FoundSets found = find_sets(problem, true, run.limit.whole.share(kScoringShare));
  offer_forest(found.caches, run.best);
  if (found.overflowed) return Ending::kOutOfMemory;
  return found.first_pass_done ? proven_if(found.complete) : Ending::kFirstPassCut;
}

}  // namespace bnfastcore::detail
