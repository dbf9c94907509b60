// Runs one method on a table without missing values, or on parent sets, and checks what it returns.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "bnfastcore/data/copies.hpp"
#include "bnfastcore/learn/methods.hpp"
#include "bnfastcore/learn/scores.hpp"
#include "bnfastcore/learn/setup.hpp"
#include "bnfastcore/model/estimate.hpp"
#include "bnfastcore/score/given_sets.hpp"

namespace bnfastcore::detail {

/// Fills in a graph's scores. A family that has none, as where given sets were pruned, becomes the
/// best known set within it.
inline ScoredGraph scored(ScoredGraph graph, const Problem& problem) {
  parallel_for(graph.size(), problem.threads, [&](int child, int worker) {
    ScoredSet& family = graph[child];
    family.score = problem.score->score_one({child, family.parents}, problem.worker(worker)).score;
    for (const ScoredSet& known : problem.score->known_sets(child)) {
      if (family.score == -kInfinity && family.parents.includes(known.parents)) family = known;
    }
  });
  return graph;
}

/// Gives a problem its score.
inline void set_score(Problem& problem, const LocalScore& score) {
  problem.use(score);
  problem.base = scored(problem.base, problem);
}

inline const char* stop_reason(Ending ending, const Budget& budget) {
  if (ending == Ending::kProven) return "optimal";
  if (budget.monitor().cancelled()) return "interrupted";
  if (ending == Ending::kConverged) return "converged";
  if (ending == Ending::kFinished) return "finished";
  if (ending == Ending::kOutOfMemory) return "memory_limit";
  if (ending == Ending::kFirstPassCut) return "time_limit_in_first_pass";
  return budget.timed() ? "time_limit" : "effort";
}

inline void report_bound(const Incumbent& best, Report& report) {
  if (!report.optimal && best.bounds().empty()) return;
  report.bounds = best.bounds();
  for (auto& [seconds, bound] : report.bounds) bound = std::max(bound, best.score());
  if (report.optimal && !report.bounds.empty()) report.bounds.back().second = best.score();
  report.upper_bound = report.optimal ? best.score() : report.bounds.back().second;
  report.gap = *report.upper_bound - best.score();
}

/// `earlier` is a further result to start from, known to obey the options. `improve` runs the
/// method.
inline Result search(const Problem& problem, const Options& options, const SearchLimit& limit,
                     const Result* earlier, FunctionRef<Ending(Run&)> improve) {
  Incumbent best(limit.whole.monitor(), problem.noise());
  Run run{problem, options, limit, best, options.method};
  const Budget until_cancelled(limit.whole.monitor());
  const auto begin_with = [&](const ScoredGraph& graph, const std::vector<int>& order,
                              const char* whose_arcs) {
    best.offer(graph, options.treewidth ? order_or_refuse(graph, order, run.width(), whose_arcs,
                                                          Cancellation(until_cancelled))
                                        : std::vector<int>{});
  };
  begin_with(problem.base, options.start_order, "the required arcs");
  if (!options.start.empty())
    begin_with(scored(checked_start(options, problem), problem), options.start_order,
               "the arcs of start");
  if (earlier != nullptr) {
    const char* const whose_arcs = "the last round's arcs";
    begin_with(scored(checked_families(earlier->parents, problem.constraints, options, whose_arcs),
                      problem),
               earlier->elimination_order, whose_arcs);
  }

  limit.whole.monitor().start_pacing();
  const Ending ending = with_team(problem.threads, [&] { return improve(run); });

  Result result;
  result.parents = parents_of(best.graph());
  result.score = best.score();
  result.elimination_order = best.elimination_order();
  if (!find_cycle(result.parents).empty() ||
      (options.treewidth &&
       (result.elimination_order.size() != result.parents.size() ||
        EliminationTree(families_of(result.parents), result.elimination_order).width() >
            *options.treewidth))) {
    throw std::logic_error("bug: the method " + run.method +
                           " returned a network that is not valid");
  }
  const ProgressMonitor& monitor = limit.whole.monitor();
  result.report = {run.method,
                   monitor.seconds(),
                   monitor.work(),
                   best.trace(),
                   stop_reason(ending, limit.whole),
                   ending == Ending::kProven};
  result.report.serial_work = monitor.serial_work();
  report_bound(best, result.report);
  return result;
}

inline Result search(const Problem& problem, const Options& options, const SearchLimit& limit,
                     const Result* earlier = nullptr) {
  const Method& method = checked_method(options);
  return search(problem, options, limit, earlier, [&](Run& run) { return method.run(run); });
}

/// A copy of a column can hand its children to the original at no cost, unless something tells the
/// two apart. That shrinks the search, and keeps the arcs from being split between them by chance.
inline bool copies_are_interchangeable(const Dataset& data, const Options& options) {
  return options.required.empty() && options.forbidden.empty() && options.tiers.empty() &&
         options.roots.empty() && options.start.empty() && data.interventions().empty() &&
         !checked_score(options).has(kGainsFromCopies);
}

inline Result search_data(const Dataset& data, const Options& options, const SearchLimit& limit,
                          const Result* earlier = nullptr) {
  const Method& method = checked_method(options);
  Problem problem = constrained_problem(options, data.variables(), &data);
  if (!method.as_published && earlier == nullptr && copies_are_interchangeable(data, options))
    problem.constraints.childless = find_copies(data, limit.whole);
  const std::unique_ptr<LocalScore> score = score_for(data, options, problem.threads, limit.whole);
  set_score(problem, *score);
  Result result = search(problem, options, limit, earlier);
  result.kinds = best_kinds(data, result.parents, problem.threads);
  return result;
}

inline Result search_given(const Caches& caches, bool complete, const Options& options,
                           const SearchLimit& limit) {
  if (chooses_score(options)) fail("parent sets are already scored, so the score cannot be chosen");
  Problem problem = constrained_problem(options, static_cast<int>(caches.size()), nullptr);
  Caches allowed(caches.size());
  for (int child = 0; child < problem.variables(); ++child) {
    std::copy_if(
        caches[child].begin(), caches[child].end(), std::back_inserter(allowed[child]),
        [&](const ScoredSet& set) { return problem.constraints.admits(child, set.parents); });
    const ParentSet& required = problem.constraints.required[child];
    if (!allowed[child].empty() && allowed[child].back().parents == required) continue;
    if (required.empty()) fail("the parent sets of ", Named{child}, " lack the empty set");
    fail("the parent sets have no score for exactly the required arcs ",
         arcs_into(child, {required.begin(), required.end()}), "; learn from the data instead");
  }
  // Pruning may have dropped a set for the sake of a subset that lacks a required parent.
  const GivenSets score(std::move(allowed), complete && options.required.empty());
  set_score(problem, score);
  return search(problem, options, limit);
}

}  // namespace bnfastcore::detail
