// Learning from rows in time order. The lags are a view of the table, and the learner is `learn`.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/data/lagged_table.hpp"
#include "bnfastcore/graph/knowledge.hpp"
#include "bnfastcore/learn/learn.hpp"
#include "bnfastcore/learn/missing_values.hpp"
#include "bnfastcore/model/dynamic_model.hpp"
#include "bnfastcore/stats/fit_baseline.hpp"
#include "bnfastcore/support/parallel.hpp"

namespace bnfastcore {

struct LagOptions {
  int lags = 1;
  /// By row. Without them, the rows of each of the table's groups follow each other.
  std::vector<Time> times{};
  /// The variables that are constant within a group. They have no lags, and only each other as
  /// parents.
  std::vector<int> statics{};
  /// Whether to look for trends, seasons, and levels that differ between groups.
  bool detrend = true;
};

namespace detail {

inline Slices slices_for(const Dataset& data, const Timeline& timeline, const LagOptions& lagging,
                         const Options& options) {
  std::vector<Baseline> baselines(data.variables());
  const Time last_time = *std::max_element(timeline.times.begin(), timeline.times.end());
  Slices plain(lagging.lags, lagging.statics, baselines, last_time);
  if (!lagging.detrend) return plain;
  const BaselineFinder find(timeline);
  ProgressMonitor monitor(options.progress);
  const auto for_each_series = [&](FunctionRef<void(const Column&, Baseline&)> task) {
    parallel_for(plain.changing().size(), thread_count(options.threads),
                 [&](int place, int /*worker*/) {
                   if (Budget(monitor).interrupted()) throw Cancelled();
                   const int variable = plain.changing()[place];
                   task(column_of(data, variable), baselines[variable]);
                 });
  };
  for_each_series([&](const Column& column, Baseline& own) { own = find(column); });
  const Baseline all = find.all_terms(baselines);
  // Static variables are there to explain the groups' levels, so those then stay in.
  std::atomic<bool> has_levels{false};
  for_each_series([&](const Column& column, Baseline& own) {
    if (!column.continuous()) return;
    if (all) own = find.sharing(column, own, all);
    if (lagging.statics.empty() && find.has_levels(column, own, lagging.lags)) has_levels = true;
  });
  for_each_series([&](const Column& column, Baseline& own) {
    if (has_levels && column.continuous()) own = find.with_levels(column, std::move(own));
  });
  return {lagging.lags, lagging.statics, std::move(baselines), last_time};
}

/// What the order of time says of a lagged table's arcs. The past has no parents, unless it has
/// missing values: EM fills those better from the rest of the past.
inline Knowledge order_of_time(const Dataset& table, const Slices& slices) {
  const std::vector<Slot>& slots = slices.slots();
  if (table.variables() != static_cast<int>(slots.size())) fail("the table is not of these slices");
  Knowledge known;
  for (int child = 0; child < table.variables(); ++child) {
    const Slot& slot = slots[child];
    const bool is_static = slices.is_static(slot.variable);
    if (slot.is_baseline || (slot.step < 0 && column_of(table, child).missing() == 0)) {
      known.roots.push_back(child);
      continue;
    }
    for (int parent = 0; parent < table.variables() && (is_static || slot.step < 0); ++parent) {
      if (!slices.is_static(slots[parent].variable) && (is_static || slots[parent].step == 0))
        known.forbidden.emplace_back(parent, child);
    }
  }
  return known;
}

}  // namespace detail

struct DynamicResult {
  DynamicModel dynamic;
  /// Over the columns of the lagged table, which `dynamic.slices` explains.
  Result search;
  /// For `cpdag(search.parents, knowledge)`.
  Knowledge knowledge;
};

/// Learns a dynamic network, by default with `structure_options`. Constraints are on the columns of
/// the lagged table: see `Slices::column`.
inline DynamicResult learn_dynamic(const Dataset& data, const LagOptions& lagging = {},
                                   const std::optional<Options>& given = {}) {
  Options options = given.value_or(Options());
  // A state for missing values must be there at every lag.
  const Dataset rows = options.missing == "state" ? detail::with_missing_rule(data, options) : data;
  const detail::Timeline timeline(rows, lagging.times);
  Slices slices = detail::slices_for(rows, timeline, lagging, options);
  const Dataset table =
      detail::with_missing_rule(detail::lagged_table(rows, timeline, slices), options);
  if (!given) options = structure_options(table);

  Knowledge known = detail::order_of_time(table, slices);
  known.roots.insert(known.roots.end(), options.roots.begin(), options.roots.end());
  known.forbidden.insert(known.forbidden.end(), options.forbidden.begin(), options.forbidden.end());
  known.required = options.required;
  known.tiers = options.tiers;
  options.roots = known.roots;
  options.forbidden = known.forbidden;
  Result result = learn(table, options);
  Model model = result.model ? *result.model
                             : fit(table, result.parents, options.prior,
                                   {options.threads, options.progress, result.kinds});
  return {{std::move(slices), std::move(model)}, std::move(result), std::move(known)};
}

}  // namespace bnfastcore
