// The outcome as a function of the cause and the covariates, averaged over the rows with the cause
// set: standardisation, or the g-formula (Robins 1986).
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/causal/cause_terms.hpp"
#include "bnfastcore/causal/sandwich.hpp"

namespace bnfastcore::detail {

/// By row. A row whose outcome is missing is in the population, and not in the fit.
struct StudyRows {
  std::vector<double> outcome, fit_weights, population_weights, counts;
};

class OutcomeRegression {
 public:
  /// A value of the cause, and the multiple of the mean outcome there that is wanted.
  using Combination = std::vector<std::pair<double, double>>;

  struct Mean {
    double value, variance, degrees;
  };

  OutcomeRegression(const StudyRows& rows, bool logistic, const CovariateTerms& covariates,
                    const CauseTerms& cause, Span<std::uint32_t> groups,
                    const Cancellation& cancellation)
      : rows_(rows),
        covariates_(covariates),
        cause_(cause),
        cancellation_(cancellation),
        blocks_(cause.blocks(covariates)) {
    if (!logistic) {
      const Quantiles values(rows.outcome, rows.fit_weights);
      centre_ = values.mean();
      scale_ = values.sd() > 0 ? values.sd() : 1;
    }
    std::vector<double> response = rows.outcome;
    for (double& value : response) value = (value - centre_) / scale_;
    const Ridge::Problem problem{response, rows.fit_weights, blocks_, logistic,
                                 logistic ? kWeakPrior : 0};
    const auto write = [&](std::size_t row, double* out) { write_observed(row, out); };
    fit_.emplace(problem, write, cancellation);
    sandwich_.emplace(*fit_, problem, write, rows.counts, groups, cancellation);
  }

  Mean mean(const Combination& combination) const {
    const std::vector<double>& weights = rows_.population_weights;
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    std::vector<double> terms(blocks_.size()), gradient(terms.size()), own(weights.size());
    for (std::size_t row = 0; row < weights.size(); ++row) {
      if (weights[row] == 0) continue;
      cancellation_.tick(kWorkPerTerm * terms.size());
      covariates_.write(row, terms.data());
      for (const auto& [value, multiple] : combination) {
        cause_.write(row, value, covariates_, terms.data());
        const double fitted = fit_->mean(terms.data());
        const double slope = multiple * weights[row] / total * fit_->slope(fitted);
        for (std::size_t term = 0; term < terms.size(); ++term)
          gradient[term] += slope * terms[term];
        own[row] += multiple * fitted;
      }
    }
    double value = std::inner_product(own.begin(), own.end(), weights.begin(), 0.0) / total;
    const std::vector<double> direction = fit_->solved(gradient);
    std::vector<double> by_residual(weights.size());
    for (std::size_t row = 0; row < weights.size(); ++row) {
      own[row] = (own[row] - value) * weights[row] / total;
      if (rows_.fit_weights[row] == 0) continue;
      cancellation_.tick(kWorkPerTerm * terms.size());
      write_observed(row, terms.data());
      by_residual[row] = std::inner_product(terms.begin(), terms.end(), direction.begin(), 0.0);
    }
    Sandwich::Variance variance = sandwich_->variance(by_residual, own);
    // The expected square of the bias that shrinking brings (Nychka 1988).
    for (std::size_t term = 0; term < terms.size(); ++term)
      variance.value += fit_->dispersion() * fit_->penalties()[term] * std::pow(direction[term], 2);
    value *= scale_;
    for (const auto& [setting, multiple] : combination) value += multiple * centre_;
    return {value, variance.value * scale_ * scale_, variance.degrees};
  }

 private:
  /// The precision of a normal prior on log odds, with a standard deviation of 5.
  static constexpr double kWeakPrior = 0.04;
  static constexpr Work kWorkPerTerm = 8;

  void write_observed(std::size_t row, double* out) const {
    covariates_.write(row, out);
    cause_.write(row, cause_.value(row), covariates_, out);
  }

  const StudyRows& rows_;
  const CovariateTerms& covariates_;
  const CauseTerms& cause_;
  const Cancellation& cancellation_;
  std::vector<int> blocks_;
  double centre_ = 0, scale_ = 1;
  std::optional<Ridge> fit_;
  std::optional<Sandwich> sandwich_;
};

}  // namespace bnfastcore::detail
