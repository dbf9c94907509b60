// A model's parameters straight from a table.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/model/model.hpp"
#include "bnfastcore/model/tallies.hpp"
#include "bnfastcore/stats/moments/regression.hpp"
#include "bnfastcore/support/parallel.hpp"

namespace bnfastcore::detail {

inline constexpr double kDefaultPrior = 1;

inline LinearGaussian estimate_gaussian(const Dataset& data, int child,
                                        const std::vector<int>& parents, const LocalShape& shape,
                                        Regression& regression) {
  const auto configurations = static_cast<std::size_t>(shape.configurations);
  const std::size_t regressors = shape.width - 2;
  LinearGaussian gaussian{std::vector<double>(configurations),
                          std::vector<double>(configurations * regressors),
                          std::vector<double>(configurations), data.scale(child)};
  const auto put = [&](std::size_t configuration, const Regression::Line& line) {
    gaussian.intercepts[configuration] = line.intercept;
    gaussian.variances[configuration] = line.variance;
    std::copy(line.coefficients.begin(), line.coefficients.end(),
              gaussian.coefficients.begin() + configuration * regressors);
  };
  regression.fit(data, child, parents);
  for (std::size_t index = 0; index < configurations; ++index) put(index, regression.pooled());
  regression.for_each_line([&](std::size_t row, const Regression::Line& line) {
    std::size_t configuration = 0;
    for (const int parent : parents) {
      const Column& column = column_of(data, parent);
      if (!column.continuous()) configuration = configuration * column.states() + column[row];
    }
    put(configuration, line);
  });
  return gaussian;
}

/// CPTs have `prior` added to every count, and regressions are at the maximum likelihood. A CPT
/// leaves out rows that lack a member of its family; a regression's family must be complete.
inline Model estimate(const Dataset& data, const Parents& parents, double prior, int threads,
                      const Watch& watch = {}) {
  const std::vector<int> states = states_of(data);
  const std::vector<LocalShape> shapes =
      local_shapes(states, parents, [&](int variable) { return data.continuous(variable); });
  std::vector<LocalDistribution> locals(parents.size());
  std::vector<Regression> regressions(threads);
  parallel_for(parents.size(), threads, [&](int child, int worker) {
    const Watch own = watch;
    own.look();
    if (data.continuous(child)) {
      locals[child] =
          estimate_gaussian(data, child, parents[child], shapes[child], regressions[worker]);
      return;
    }
    Cpt cpt{states[child], own.zeros(shapes[child].cells())};
    count_family(data, child, parents[child], cpt.table, own);
    normalise(cpt.table, cpt.states, prior, own);
    locals[child] = std::move(cpt);
  });
  return {parents, std::move(locals)};
}

}  // namespace bnfastcore::detail
