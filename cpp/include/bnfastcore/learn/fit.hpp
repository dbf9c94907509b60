// Parameters for a graph by EM, for a table with missing values.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include "bnfastcore/infer/solver.hpp"
#include "bnfastcore/learn/regimes.hpp"
#include "bnfastcore/learn/stochastic_em.hpp"
#include "bnfastcore/model/estimate.hpp"

namespace bnfastcore::detail {

inline Tallies empty_tallies(const Model& model) {
  Tallies tallies;
  for (int child = 0; child < model.variables(); ++child)
    tallies.emplace_back(model.table(child).size());
  return tallies;
}

/// The parts of the table that EM tallies apart. Their number decides how the sums are rounded, so
/// it must not follow the threads.
inline std::size_t em_parts(const Model& model, std::size_t rows) {
  constexpr double kMostParts = 64;
  constexpr double kCellsOfAllParts = 1 << 25;
  // A part's tallies are cleared and added up, which should cost little beside its rows.
  constexpr double kTalliesPerValue = 2;
  double cells = 0;
  for (int child = 0; child < model.variables(); ++child) cells += Cpt::size(model.layout(child));
  const double values = static_cast<double>(rows) * model.variables();
  return static_cast<std::size_t>(
      std::clamp(std::min(kCellsOfAllParts, kTalliesPerValue * values) / cells, 1.0, kMostParts));
}

/// The divergence of one model's CPTs from another's, over rows with these tallies. For a step of
/// EM it is about what the likelihood gains, and is known without a further pass over the rows.
inline double divergence(const Model& from, const Model& to, const Tallies& tallies) {
  double sum = 0;
  for (int child = 0; child < to.variables(); ++child) {
    const std::vector<double>& before = from.table(child);
    const std::vector<double>& after = to.table(child);
    const std::size_t states = to.states()[child];
    for (std::size_t first = 0; first < after.size(); first += states) {
      const double* const counts = &tallies[child][first];
      const double rows = std::accumulate(counts, counts + states, 0.0);
      for (std::size_t entry = first; rows > 0 && entry < first + states; ++entry) {
        if (after[entry] > 0) sum += rows * after[entry] * std::log(after[entry] / before[entry]);
      }
    }
  }
  return sum;
}

/// Improves a model of CPTs by EM for at most `iterations`, or until the budget ends. `order` is as
/// for `CompiledModel`.
inline Model improve_by_em(Model model, const Dataset& data, const Estimator& estimator,
                           const std::vector<int>& order, Prior prior, int iterations, int threads,
                           const Budget& budget) {
  constexpr double kMostCellsPerRow = 1 << 20;
  constexpr double kConvergedPerRow = 1e-4;  // nats gained by an iteration
  const Regimes regimes(data);
  double last_gain = kInfinity;
  for (int iteration = 0; iteration < iterations && !budget.exhausted(); ++iteration) {
    const CompiledModel compiled(regimes.model(model), regimes.order(order));
    const std::size_t part_count = em_parts(compiled.model(), data.rows());
    std::vector<Tallies> parts(part_count, empty_tallies(compiled.model()));
    const auto tally = [&](Solver& solver, std::size_t row, int part) {
      const double count = weight_of(data, row);
      if (count > 0) solver.tree().add_expected_counts(parts[part], count, kMostCellsPerRow);
    };
    try {
      TableSolver{compiled, {}, threads, budget}.for_each_row(regimes.table(), tally, part_count);
    } catch (const Cancelled&) {
      break;
    }
    Tallies& sum = parts.front();
    for (auto part = parts.begin() + 1; part != parts.end(); ++part) {
      for (std::size_t child = 0; child < sum.size(); ++child) {
        std::transform(sum[child].begin(), sum[child].end(), (*part)[child].begin(),
                       sum[child].begin(), std::plus<>());
      }
    }
    const Tallies tallies = regimes.tallies(std::move(sum));
    const Model before = std::exchange(model, estimator.fit(tallies, data, prior));
    const double gain = divergence(before, model, tallies);
    // Gains fall geometrically, so two of them tell what all the rest will add up to (Aitken).
    const double earlier = std::exchange(last_gain, gain);
    const bool falls = gain < earlier && earlier < kInfinity;
    const double to_come = falls ? gain * gain / (earlier - gain) : gain;
    if (std::min(gain, to_come) < kConvergedPerRow * data.sample_size()) break;
  }
  return model;
}

/// For a table with missing values. Ends early if the budget does.
inline Model fit_by_em(const Dataset& data, const Estimator& estimator, Prior prior, int threads,
                       const Budget& budget) {
  constexpr int kMostIterations = 100;
  if (!estimator.all_tables()) return fit_by_stochastic_em(data, estimator, prior, threads, budget);
  // EM cannot move a parameter away from 0, so it starts from a smoothed model whatever the prior.
  return improve_by_em(estimator.fit(data, kDefaultPrior, threads), data, estimator, {}, prior,
                       kMostIterations, threads, budget);
}

}  // namespace bnfastcore::detail
