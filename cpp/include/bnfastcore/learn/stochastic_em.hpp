// Stochastic EM (Celeux and Diebolt 1985), for missing values in models that have more than CPTs.
//
// Each iteration draws the missing values from their posterior, and estimates the parameters from
// the completed table. The chain settles around the answer of EM, so its later estimates are
// averaged. Unlike expected moments, draws can be had whatever the network.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bnfastcore/data/missing_values.hpp"
#include "bnfastcore/infer/solver.hpp"
#include "bnfastcore/learn/regimes.hpp"
#include "bnfastcore/model/estimate.hpp"

namespace bnfastcore::detail {

/// The table with its missing values drawn from their posterior; nothing if the budget interrupted.
/// `order` is as for `CompiledModel`.
inline std::optional<Dataset> draw_missing(const Model& model, const std::vector<int>& order,
                                           const Dataset& data, std::uint64_t seed, int threads,
                                           const Budget& budget) {
  // A region with no exact answer takes one of so many weighted samples. The bias falls as their
  // number grows, and the time rises.
  constexpr std::size_t kSamples = 64;
  constexpr double kMostExactCells = 1 << 14;
  try {
    const Regimes regimes(data);
    const CompiledModel compiled(regimes.model(model), regimes.order(order));
    const TableSolver rows{compiled, {kMostExactCells, kSamples, 0, seed}, threads, budget};
    return regimes.completed(rows.filled(regimes.table(), &Solver::draw).data);
  } catch (const Cancelled&) {
    return std::nullopt;
  }
}

/// Each parameter moves this share of the way from one model's to the other's. A kind that chooses
/// its terms has none that match, so it is the other's.
inline Model blend(const Model& from, const Model& to, double share) {
  std::vector<AnyDistribution> locals;
  for (int child = 0; child < from.variables(); ++child) {
    if (kind_named(to.local(child).kind(), to.layout(child).domain).chooses_terms) {
      locals.push_back(to.locals()[child]);
      continue;
    }
    Parameters mixed = from.local(child).parameters();
    const Parameters others = to.local(child).parameters();
    for (std::size_t list = 0; list < mixed.size(); ++list) {
      std::vector<double>& numbers = mixed[list].second;
      for (std::size_t index = 0; index < numbers.size(); ++index)
        numbers[index] = (1 - share) * numbers[index] + share * others[list].second.at(index);
    }
    const Domain& domain = from.layout(child).domain;
    locals.push_back(
        kind_named(from.local(child).kind(), domain).rebuild(std::move(mixed), domain));
  }
  return {from.parents(), std::move(locals)};
}

inline bool has_gaps(const Dataset& data, int child, const std::vector<int>& parents) {
  const auto is_incomplete = [&](int member) { return column_of(data, member).missing() > 0; };
  return is_incomplete(child) || any_of(parents, is_incomplete);
}

/// The graph without the arcs of the families that have no missing value. Those families have no
/// bearing on what is drawn.
inline Parents arcs_for_drawing(const Dataset& data, Parents parents) {
  for (int child = 0; child < data.variables(); ++child) {
    if (!has_gaps(data, child, parents[child])) parents[child].clear();
  }
  return parents;
}

/// Of a model that serves only to draw the table's missing values.
inline Estimator estimator_for_drawing(const Dataset& data, const Parents& parents,
                                       std::vector<std::string> kinds) {
  for (std::size_t child = 0; child < kinds.size(); ++child) {
    if (!has_gaps(data, static_cast<int>(child), parents[child])) kinds[child].clear();
  }
  return {data, arcs_for_drawing(data, parents), kinds};
}

struct EmSchedule {
  /// The draws after which a start is forgotten.
  int settling;
  /// The completions whose estimates are averaged.
  int averaged;

  /// EM closes in at the rate of the share of the information that is missing, for which the root
  /// of the emptiest column's share is a safe guess. Values drawn by chance are one step from the
  /// start. The mean of m estimates has 1 + share / m times the variance of EM's (Rubin 1987).
  static EmSchedule of(const Dataset& data) {
    constexpr double kErrorLeft = 0.003;
    constexpr double kVarianceAdded = 0.02;
    constexpr double kMostMissing = 0.9;
    constexpr int kEnoughAveraged = 10;
    double share = 0;
    for (const auto& column : DatasetAccess::columns(data))
      share = std::max(share, static_cast<double>(column->missing()) / data.rows());
    const double steps = 2 * std::log(kErrorLeft) / std::log(std::min(share, kMostMissing));
    const int settling = std::max(2, static_cast<int>(steps) - 1);
    return {settling, std::min(2 + static_cast<int>(share / kVarianceAdded),
                               std::max(settling, kEnoughAveraged))};
  }
};

/// Starts from a completion of `data`, and ends early if the budget does.
inline Model stochastic_em(const Dataset& data, Dataset completed, const Estimator& estimator,
                           Prior prior, EmSchedule schedule, Random& random, int threads,
                           const Budget& budget) {
  const auto redraw = [&](const Model& model) {
    std::optional<Dataset> drawn = draw_missing(model, {}, data, random.next(), threads, budget);
    if (drawn) completed = std::move(*drawn);
    return drawn.has_value();
  };
  // A chain cannot leave a probability of 0, so it draws from smoothed CPTs whatever the prior.
  const Prior smoothing = prior.pseudocount().value_or(0) > 0 ? prior : kDefaultPrior;
  const Estimator drawing = estimator_for_drawing(data, estimator.parents(), estimator.kinds());
  for (int done = 0; done < schedule.settling && !budget.exhausted(); ++done)
    redraw(drawing.fit(completed, smoothing, threads));

  // A kind that chooses its terms has no parameters to average, so it is fitted once.
  const auto is_averaged = [&](int child) {
    return !estimator.chooses_terms(child) && has_gaps(data, child, estimator.parents()[child]);
  };
  // After Ctrl-C, there is no time to fit a prior.
  const bool hurries = budget.monitor().cancelled() && !prior.pseudocount();
  Model first = estimator.fit(completed, hurries ? smoothing : prior, threads);
  if (!any_of(indices(data.variables()), is_averaged)) return first;
  const auto refit = [&](Prior own) {
    return estimator.fit(completed, own, threads, {}, [&](int child) {
      return is_averaged(child) ? std::nullopt : std::optional(first.locals()[child]);
    });
  };
  Model last = first;
  Model mean = first;
  for (int done = 2; done <= schedule.averaged && !budget.exhausted(); ++done) {
    if (!redraw(prior.pseudocount() == 0 ? refit(smoothing) : last)) break;
    last = refit(prior);
    mean = blend(mean, last, 1.0 / done);
  }
  return mean;
}

/// The seed is fixed, so the same table always gives the same parameters.
inline Model fit_by_stochastic_em(const Dataset& data, const Estimator& estimator, Prior prior,
                                  int threads, const Budget& budget) {
  Random random(0);
  const Dataset spread = spread_counts(data);
  return stochastic_em(spread, missing_drawn_independently(spread, random), estimator, prior,
                       EmSchedule::of(spread), random, threads, budget);
}

}  // namespace bnfastcore::detail
