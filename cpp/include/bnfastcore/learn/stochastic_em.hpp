// Stochastic EM (Celeux and Diebolt 1985), for tables with continuous columns and missing values.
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
#include "bnfastcore/infer/mixed_row.hpp"
#include "bnfastcore/learn/regimes.hpp"
#include "bnfastcore/model/estimate.hpp"

namespace bnfastcore::detail {

/// The table with its missing values drawn from their posterior; nothing if the budget interrupted.
inline std::optional<Dataset> draw_missing(const Model& model, const Dataset& data,
                                           std::uint64_t seed, int threads, const Budget& budget) {
  // A region with no exact answer takes one of so many weighted samples. The bias falls as their
  // number grows, and the time rises.
  constexpr std::size_t kSamples = 64;
  constexpr double kMostExactCells = 1 << 14;
  try {
    const Regimes regimes(data);
    return regimes.completed(fill_mixed(CompiledMixedModel(regimes.model(model)), regimes.table(),
                                        {kMostExactCells, kSamples, seed}, threads, budget,
                                        [](MixedRow& row) { row.draw(); })
                                 .first);
  } catch (const Cancelled&) {
    return std::nullopt;
  }
}

/// Each parameter moves this share of the way from one model's to the other's.
inline Model blend(const Model& from, const Model& to, double share) {
  const auto mix = [&](std::vector<double> numbers, const std::vector<double>& others) {
    for (std::size_t index = 0; index < numbers.size(); ++index)
      numbers[index] = (1 - share) * numbers[index] + share * others[index];
    return numbers;
  };
  std::vector<LocalDistribution> locals;
  for (int child = 0; child < from.variables(); ++child) {
    if (!from.continuous(child)) {
      locals.emplace_back(Cpt{from.states()[child], mix(from.table(child), to.table(child))});
      continue;
    }
    const LinearGaussian& a = from.gaussian(child);
    const LinearGaussian& b = to.gaussian(child);
    locals.emplace_back(LinearGaussian{mix(a.intercepts, b.intercepts),
                                       mix(a.coefficients, b.coefficients),
                                       mix(a.variances, b.variances), a.scale});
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
inline Model stochastic_em(const Dataset& data, Dataset completed, const Parents& parents,
                           Prior prior, EmSchedule schedule, Random& random, int threads,
                           const Budget& budget) {
  // A chain cannot leave a probability of 0, so it draws from smoothed CPTs whatever the prior.
  const bool unsmoothed = prior.pseudocount() == 0;
  Model mean = estimate(completed, parents, prior, threads);
  Model last = mean;
  for (int done = 1 - schedule.settling; done <= schedule.averaged && !budget.exhausted(); ++done) {
    if (unsmoothed) last = estimate(completed, parents, kDefaultPrior, threads);
    std::optional<Dataset> drawn = draw_missing(last, data, random.next(), threads, budget);
    if (!drawn) break;
    completed = std::move(*drawn);
    last = estimate(completed, parents, prior, threads);
    mean = done <= 1 ? last : blend(mean, last, 1.0 / done);
  }
  return mean;
}

/// The seed is fixed, so the same table always gives the same parameters.
inline Model fit_by_stochastic_em(const Dataset& data, const Parents& parents, Prior prior,
                                  int threads, const Budget& budget) {
  constexpr int kFewestAveraged = 10;
  Random random(0);
  const Dataset spread = spread_counts(data);
  const int settling = settling_iterations(spread);
  return stochastic_em(spread, missing_drawn_independently(spread, random), parents, prior,
                       {settling, std::max(settling, kFewestAveraged)}, random, threads, budget);
}

}  // namespace bnfastcore::detail
