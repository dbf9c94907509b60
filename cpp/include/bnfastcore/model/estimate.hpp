// A model's parameters straight from a table.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/data/interventions.hpp"
#include "bnfastcore/model/model.hpp"
#include "bnfastcore/model/tallies.hpp"
#include "bnfastcore/stats/moments/regression.hpp"
#include "bnfastcore/support/parallel.hpp"

namespace bnfastcore::detail {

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

/// CPTs are smoothed by `prior`, and regressions are at the maximum likelihood. A CPT
/// leaves out rows that lack a member of its family; a regression's family must be complete. A
/// variable that was set in every row ignores its parents.
inline Model estimate(const Dataset& data, const Parents& parents, Prior prior, int threads,
                      const Cancellation& cancellation = {}) {
  const std::vector<int> states = states_of(data);
  const std::vector<LocalShape> shapes =
      local_shapes(states, parents, [&](int variable) { return data.continuous(variable); });
  std::vector<LocalDistribution> locals(parents.size());
  std::vector<Regression> regressions(threads);
  parallel_for(parents.size(), threads, [&](int child, int worker) {
    const Cancellation own = cancellation;
    own.check();
    const auto set = data.interventions().find(child);
    const bool ever_set = set != data.interventions().end();
    const std::optional<Dataset> unset = ever_set ? without_rows(data, set->second) : std::nullopt;
    const bool informed = !ever_set || unset;
    const Dataset& rows = unset ? *unset : data;
    if (data.continuous(child)) {
      locals[child] = estimate_gaussian(rows, child, informed ? parents[child] : std::vector<int>{},
                                        shapes[child], regressions[worker]);
      return;
    }
    std::vector<double> counts = own.zeros(shapes[child].cells());
    if (informed) count_family(rows, child, parents[child], counts, own);
    locals[child] =
        Cpt{states[child], cpt_from(std::move(counts), child, parents[child], states, prior, own)};
  });
  return {parents, std::move(locals)};
}

}  // namespace bnfastcore::detail
