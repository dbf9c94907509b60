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

/// Each parameter moves this share of the way from one model's to the other's. A flexible kind
/// chooses its terms anew at each fit, so it is the other's.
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

/// The iterations after which a start is forgotten. EM closes in at the rate of the share of the
/// information that is missing, for which the root of the emptiest column's share is a safe guess.
inline int settling_iterations(const Dataset& data) {
  constexpr double kErrorLeft = 0.003;
  constexpr double kMostMissing = 0.9;
  double share = 0;
  for (const auto& column : DatasetAccess::columns(data))
    share = std::max(share, static_cast<double>(column->missing()) / data.rows());
  return 2 + static_cast<int>(2 * std::log(kErrorLeft) / std::log(std::min(share, kMostMissing)));
}

struct EmSchedule {
  int settling;  ///< Iterations whose estimates are dropped.
  int averaged;
};

/// Starts from a completion of `data`, and ends early if the budget does.
inline Model stochastic_em(const Dataset& data, Dataset completed, const Estimator& estimator,
                           Prior prior, EmSchedule schedule, Random& random, int threads,
                           const Budget& budget) {
  // A chain cannot leave a probability of 0, so it draws from smoothed CPTs whatever the prior.
  const bool unsmoothed = prior.pseudocount() == 0;
  // The kinds that choose their terms are dear. The chain fits them under the plain prior, and
  // again only if their families have gaps; they get the caller's prior once, at the end.
  using Known = std::optional<AnyDistribution>;
  const auto has_gaps = [&](int variable) { return column_of(data, variable).missing() > 0; };
  const auto refit = [&](const Model& from, Prior own, FunctionRef<bool(int)> keeps) {
    return estimator.fit(completed, own, threads, {}, [&](int child) {
      return keeps(child) ? Known(from.locals()[child]) : Known();
    });
  };
  const auto has_terms = [&](int child) { return estimator.chooses_terms(child); };
  Model plain = estimator.fit(completed, kDefaultPrior, threads);
  Model mean = refit(plain, prior, has_terms);
  Model last = mean;
  for (int done = 1 - schedule.settling; done <= schedule.averaged && !budget.exhausted(); ++done) {
    std::optional<Dataset> drawn =
        draw_missing(unsmoothed ? plain : last, {}, data, random.next(), threads, budget);
    if (!drawn) break;
    completed = std::move(*drawn);
    plain = refit(plain, kDefaultPrior, [&](int child) {
      return !has_gaps(child) && !any_of(estimator.parents(child), has_gaps);
    });
    last = prior.pseudocount() == kDefaultPrior ? plain : refit(plain, prior, has_terms);
    mean = done <= 1 ? last : blend(mean, last, 1.0 / done);
  }
  if (prior.pseudocount() == kDefaultPrior || budget.monitor().cancelled()) return mean;
  return refit(mean, prior, [&](int child) { return !has_terms(child); });
}

/// The seed is fixed, so the same table always gives the same parameters.
inline Model fit_by_stochastic_em(const Dataset& data, const Estimator& estimator, Prior prior,
                                  int threads, const Budget& budget) {
  constexpr int kFewestAveraged = 10;
  Random random(0);
  const Dataset spread = spread_counts(data);
  const int settling = settling_iterations(spread);
  return stochastic_em(spread, missing_drawn_independently(spread, random), estimator, prior,
                       {settling, std::max(settling, kFewestAveraged)}, random, threads, budget);
}

}  // namespace bnfastcore::detail
