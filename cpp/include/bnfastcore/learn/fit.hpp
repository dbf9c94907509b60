// Parameters for a graph: by counting and regression, or by EM where the table has missing values.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/infer/inference.hpp"
#include "bnfastcore/infer/junction_tree.hpp"
#include "bnfastcore/learn/regimes.hpp"
#include "bnfastcore/learn/stochastic_em.hpp"
#include "bnfastcore/model/estimate.hpp"

namespace bnfastcore {
namespace detail {

/// The parts of the table that EM tallies apart. Their number decides how the sums are rounded, so
/// it must not follow the threads.
inline std::size_t em_parts(const Model& model, std::size_t rows) {
  constexpr double kMostParts = 64;
  constexpr double kCellsOfAllParts = 1 << 25;
  // A part's tallies are cleared and added up, which should cost little beside its rows.
  constexpr double kTalliesPerValue = 2;
  const std::vector<std::size_t> sizes = cpt_sizes(model.states(), model.parents());
  const double cells = std::accumulate(sizes.begin(), sizes.end(), 0.0);
  const double values = static_cast<double>(rows) * model.variables();
  return static_cast<std::size_t>(
      std::clamp(std::min(kCellsOfAllParts, kTalliesPerValue * values) / cells, 1.0, kMostParts));
}

/// Improves a model by EM for at most `iterations`, or until the budget ends. `order` is as for
/// `CompiledModel`.
inline Model improve_by_em(Model model, const Dataset& data, const std::vector<int>& order,
                           Prior prior, int iterations, int threads, const Budget& budget) {
  constexpr double kMostCellsPerRow = 1 << 20;
  constexpr double kConvergedPerRow = 1e-4;  // nats gained by an iteration
  const Regimes regimes(data);
  double before = -kInfinity;
  for (int iteration = 0; iteration < iterations && !budget.exhausted(); ++iteration) {
    const CompiledModel compiled(regimes.model(model), regimes.order(order));
    const std::size_t part_count = em_parts(compiled.model(), data.rows());
    std::vector<Tallies> parts(
        part_count, empty_tallies(compiled.model().states(), compiled.model().parents()));
    std::vector<double> likelihoods(data.rows());
    const bool whole = for_each_row(
        compiled, regimes.table(), threads, budget,
        [&](Inference& inference, std::size_t row, int part) {
          const double count = weight_of(data, row);
          if (count > 0)
            likelihoods[row] =
                count * inference.add_expected_counts(parts[part], count, kMostCellsPerRow);
        },
        part_count);
    if (!whole) break;
    Tallies& sum = parts.front();
    for (auto part = parts.begin() + 1; part != parts.end(); ++part) {
      for (std::size_t child = 0; child < sum.size(); ++child) {
        std::transform(sum[child].begin(), sum[child].end(), (*part)[child].begin(),
                       sum[child].begin(), std::plus<>());
      }
    }
    model = model_from(regimes.tallies(std::move(sum)), model.states(), model.parents(), prior);
    const double likelihood = std::accumulate(likelihoods.begin(), likelihoods.end(), 0.0);
    if (likelihood - std::exchange(before, likelihood) < kConvergedPerRow * data.sample_size())
      break;
  }
  return model;
}

inline constexpr int kMostEmIterations = 100;

}  // namespace detail

/// Fits each CPT under `prior`: a number to add to the count of every cell, or `Prior::fitted()`.
/// Regressions are at the maximum likelihood whatever the prior.
inline Model fit(const Dataset& data, const Parents& parents, Prior prior = detail::kDefaultPrior,
                 const BatchOptions& options = {}) {
  detail::check_graph(parents, data.variables());
  detail::check_prior(prior);
  const int threads = detail::thread_count(options.threads);
  detail::ProgressMonitor monitor(options.progress);
  const detail::Budget budget(monitor);
  const detail::Cancellation cancellation(budget);
  if (!data.has_missing()) return detail::estimate(data, parents, prior, threads, cancellation);
  // EM cannot move a parameter away from 0, so it starts from a smoothed model whatever the prior.
  Model model =
      data.has_continuous()
          ? detail::fit_by_stochastic_em(data, parents, prior, threads, budget)
          : detail::improve_by_em(
                detail::estimate(data, parents, detail::kDefaultPrior, threads, cancellation), data,
                {}, prior, detail::kMostEmIterations, threads, budget);
  if (monitor.cancelled()) throw Cancelled();
  return model;
}

}  // namespace bnfastcore
