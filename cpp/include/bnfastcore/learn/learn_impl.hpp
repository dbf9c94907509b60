// The definitions of what learn.hpp declares.
#pragma once

#include <algorithm>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bnfastcore/learn/flexible.hpp"
#include "bnfastcore/learn/goal.hpp"
#include "bnfastcore/learn/learn.hpp"
#include "bnfastcore/learn/missing_values.hpp"
#include "bnfastcore/learn/structural_em.hpp"
#include "bnfastcore/support/linkage.hpp"

namespace bnfastcore {
namespace detail {

/// Insightful Searching for some of the variables, with their share of the default work. Also
/// returns whether every single parent was scored.
inline std::pair<ParentSets, bool> parent_sets_of(const Dataset& data,
                                                  const std::vector<int>& children,
                                                  const Options& options, bool exhaustive) {
  ProgressMonitor monitor(options.progress);
  const SearchLimit limit{Budget(monitor, options.time_limit), options.effort};
  if (options.method != "auto" || options.treewidth || !options.start.empty() ||
      !options.method_options.empty()) {
    fail("method, treewidth, start and method_options do not apply to parent sets");
  }
  check_distinct(children, data.variables(), "among the variables to search");
  const Dataset table = complete_table(data, options);
  Problem problem = constrained_problem(options, table.variables(), &table);
  const std::unique_ptr<LocalScore> score = score_for(table, options, problem.threads, limit.whole);
  set_score(problem, *score);
  const double work =
      default_work(problem) * static_cast<double>(children.size()) / table.variables();
  const Budget budget = exhaustive ? limit.if_limited(work) : limit.for_work(work);
  FoundSets found = with_team(problem.threads, [&] {
    // A list is all or nothing, so it suits only a search that has no limit.
    const bool unlimited = exhaustive && budget.work_left(problem.threads) == kInfinity;
    if (unlimited && static_cast<int>(children.size()) == problem.variables()) {
      if (auto listed = listed_sets(problem, kInfinity, budget))
        return rescored(std::move(*listed), problem, budget);
    }
    return insightful_searching(problem, children, exhaustive, budget);
  });
  if (found.overflowed) refuse_overflow(problem);
  return {ParentSetsAccess::make(std::move(found.caches), found.complete), found.first_pass_done};
}

/// The score of each family, given as its parents and then its child.
inline std::vector<double> family_scores(const Dataset& data, const Scopes& families,
                                         const Options& options) {
  const Dataset table = complete_table(data, options);
  const std::unique_ptr<DataScore> score = score_for(table, options);
  std::vector<std::unique_ptr<Worker>> workers(thread_count(options.threads));
  for (auto& worker : workers) worker = score->worker();
  const std::vector<Domain> domains = domains_of(table);
  std::vector<double> scores(families.size());
  ProgressMonitor monitor(options.progress);
  parallel_for(families.size(), static_cast<int>(workers.size()), [&](int number, int worker) {
    if (Budget(monitor).interrupted()) throw Cancelled();
    const std::vector<int>& family = families[number];
    check_distinct(family, table.variables(), "in a family");
    if (family.empty()) fail("a family needs a child");
    // In the order that a search has them, so that both round alike.
    std::vector<int> sorted(family.begin(), family.end() - 1);
    std::sort(sorted.begin(), sorted.end());
    const std::vector<Variable> parents(sorted.begin(), sorted.end());
    const Kind& kind = kind_named("", domains[family.back()]);
    if (!(Layout(family.back(), sorted, domains, kind.name).configurations < 1e290)) {
      fail<TooLargeError>("the ", parents.size(), " parents of ", Named{family.back()},
                          " have too many configurations for a score");
    }
    scores[number] = score->score_any(family.back(), parents, *workers[worker]).score;
  });
  return scores;
}

/// The kinds of distribution for a graph that is given. They are chosen again once missing values
/// have been drawn under the first choice.
inline std::vector<std::string> suited_kinds(const Dataset& data, const Parents& parents,
                                             const FitOptions& options) {
  check_graph(parents, data.variables());
  if (std::string(suited_score(data)) != "flexible") return {};
  ProgressMonitor monitor(options.progress);
  const Budget budget(monitor);
  const int threads = thread_count(options.threads);
  std::vector<std::string> kinds =
      flexible_kinds(filled_by_chance(data), parents, 1, threads, budget);
  if (!data.has_missing()) return kinds;
  const Dataset spread = spread_counts(data);
  const Model rough = estimator_for_drawing(spread, parents, kinds)
                          .fit(filled_by_chance(data), kDefaultPrior, threads);
  const std::optional<Dataset> filled = draw_missing(rough, {}, spread, 0, threads, budget);
  return filled ? flexible_kinds(*filled, parents, 1, threads, budget) : kinds;
}

}  // namespace detail

BNFASTCORE_DETAIL_API Result learn(const Dataset& data, const Options& options) {
  detail::ProgressMonitor monitor(options.progress);
  const detail::SearchLimit limit{detail::Budget(monitor, options.time_limit), options.effort};
  detail::checked_method(options);
  const Dataset table = detail::with_missing_rule(data, options);
  if (table.has_missing()) return detail::StructuralEm(table, options, limit).run();
  return detail::search_table(table, options, limit);
}

BNFASTCORE_DETAIL_API Result learn(const ParentSets& sets, const Options& options) {
  detail::ProgressMonitor monitor(options.progress);
  const detail::SearchLimit limit{detail::Budget(monitor, options.time_limit), options.effort};
  return detail::search_given(detail::ParentSetsAccess::caches(sets), sets.complete(), options,
                              limit);
}

BNFASTCORE_DETAIL_API ParentSets parent_sets(const Dataset& data, const Options& options,
                                             bool exhaustive) {
  return detail::parent_sets_of(data, detail::indices(data.variables()), options, exhaustive).first;
}

BNFASTCORE_DETAIL_API double score(const Dataset& data, const Parents& parents,
                                   const Options& options) {
  detail::check_graph(parents, data.variables());
  const std::vector<double> scores =
      detail::family_scores(data, detail::families_of(parents), options);
  return std::accumulate(scores.begin(), scores.end(), 0.0);
}

BNFASTCORE_DETAIL_API Options structure_options(const Dataset& data,
                                                const std::optional<std::string>& score) {
  return detail::for_structure(data, {}, score);
}

BNFASTCORE_DETAIL_API Model fit(const Dataset& data, const Parents& parents, Prior prior,
                                const FitOptions& options) {
  detail::check_graph(parents, data.variables());
  detail::check_prior(prior);
  const int threads = detail::thread_count(options.threads);
  detail::ProgressMonitor monitor(options.progress);
  const detail::Budget budget(monitor);
  const detail::Estimator estimator(data, parents, options.kinds);
  if (!data.has_missing()) return estimator.fit(data, prior, threads, detail::Cancellation(budget));
  Model model = detail::fit_by_em(data, estimator, prior, threads, budget);
  if (monitor.cancelled()) throw Cancelled();
  return model;
}

}  // namespace bnfastcore
