// With r the pooled regression's standardised residual, and z its standardised regressors,
//
//   p(r | u, z, class) ∝ exp(η r − P r² / 2),   η = main + interaction[u] + slopes · z,
//
// where each class has its own effects and its own precision P.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/local/linear_gaussian.hpp"
#include "bnfastcore/model/conditional/tilt.hpp"

namespace bnfastcore::detail {

class GaussianTilt final : public Tilt {
 public:
  GaussianTilt(const Dataset& data, const Layout& layout, int target, LinearGaussian pooled,
               const std::vector<double>& weights)
      : configurations_(data, layout, target),
        classes_(configurations_.classes),
        pooled_(std::move(pooled)),
        regressors_(layout.regressors.size()),
        residuals_(column_of(data, layout.child).values(),
                   column_of(data, layout.child).values() + data.rows()),
        standardised_(data.rows() * regressors_),
        log_precisions_(classes_),
        variances_(classes_),
        slopes_(classes_ * regressors_),
        intercepts_(configurations_.count * classes_) {
    for (const int parent : layout.regressors) add_regressor(column_of(data, parent), weights);
    even_out_variances(column_of(data, layout.child), weights);
    for (std::size_t row = 0; row < data.rows(); ++row) {
      const std::size_t at = configurations_.of_row[row];
      residuals_[row] =
          (residuals_[row] - pooled_.intercepts[at]) / std::sqrt(pooled_.variances[at]);
    }
  }

  std::vector<double> sums_of_squares(const std::vector<double>& weights) const override {
    constexpr auto square = [](double x) { return x * x; };
    std::vector<double> sums(first_interaction() + interactions());
    for (std::size_t row = 0; row < weights.size(); ++row) {
      const double weight = weights[row] * square(residuals_[row]);
      const double joint = weight * square(EffectScales::kInteraction);
      for (std::size_t label = 0; label < classes_; ++label) {
        sums[label] += weight;
        sums[classes_ + label] += weight * square(EffectScales::kSpread * residuals_[row] / 2);
        for (std::size_t at = 0; at < regressors_; ++at)
          sums[first_slope() + label * regressors_ + at] += joint * square(regressors(row)[at]);
        if (interactions() > 0)
          sums[first_interaction() + configurations_.of_row[row] * classes_ + label] += joint;
      }
    }
    return sums;
  }

  void set(const double* parameters) override {
    for (std::size_t label = 0; label < classes_; ++label) {
      log_precisions_[label] = EffectScales::kSpread * parameters[classes_ + label];
      variances_[label] = std::exp(-log_precisions_[label]);
    }
    for (std::size_t at = 0; at < slopes_.size(); ++at)
      slopes_[at] = EffectScales::kInteraction * parameters[first_slope() + at];
    for (std::size_t at = 0; at < intercepts_.size(); ++at)
      intercepts_[at] = parameters[at % classes_];
    for (std::size_t at = 0; at < interactions(); ++at)
      intercepts_[at] += EffectScales::kInteraction * parameters[first_interaction() + at];
  }

  void add_logs(std::size_t first_row, std::size_t end_row, double* logs) const override {
    for (std::size_t label = 0; label < classes_; ++label) {
      const double precision = 1 / variances_[label];
      for (std::size_t row = first_row; row < end_row; ++row) {
        const double error = residuals_[row] - mean(row, label);
        logs[row * classes_ + label] += (log_precisions_[label] - precision * error * error) / 2;
      }
    }
  }

  void add_gradient(const double* factors, double* gradient) const override {
    for (std::size_t label = 0; label < classes_; ++label) {
      const double precision = 1 / variances_[label];
      double* const by_slope = gradient + first_slope() + label * regressors_;
      double by_main = 0;
      double by_spread = 0;
      for (std::size_t row = 0; row < residuals_.size(); ++row) {
        const double factor = factors[row * classes_ + label];
        const double residual = residuals_[row];
        const double expected = mean(row, label);
        const double pull = factor * (residual - expected);
        by_main += pull;
        by_spread += factor - precision * pull * (residual + expected);
        const double joint = EffectScales::kInteraction * pull;
        for (std::size_t at = 0; at < regressors_; ++at)
          by_slope[at] += joint * regressors(row)[at];
        if (interactions() > 0)
          gradient[first_interaction() + configurations_.of_row[row] * classes_ + label] += joint;
      }
      gradient[label] += by_main;
      gradient[classes_ + label] += EffectScales::kSpread * by_spread / 2;
    }
  }

  AnyDistribution distribution() const override {
    const std::size_t size = intercepts_.size();
    LinearGaussian tilted{std::vector<double>(size), std::vector<double>(size * regressors_),
                          std::vector<double>(size), pooled_.scale};
    for (std::size_t entry = 0; entry < size; ++entry) {
      const std::size_t pooled = entry / classes_;
      const std::size_t label = entry % classes_;
      const std::size_t own = configurations_.with_class(pooled, label);
      const double shift = std::sqrt(pooled_.variances[pooled]) * variances_[label];  // for η = 1
      tilted.variances[own] = pooled_.variances[pooled] * variances_[label];
      tilted.intercepts[own] = pooled_.intercepts[pooled] + shift * intercepts_[entry];
      for (std::size_t at = 0; at < regressors_; ++at) {
        const double slope = shift * slopes_[label * regressors_ + at] / deviations_[at];
        tilted.coefficients[own * regressors_ + at] =
            pooled_.coefficients[pooled * regressors_ + at] + slope;
        tilted.intercepts[own] -= slope * centres_[at];
      }
    }
    return tilted;
  }

 private:
  /// The parameters are the classes' main effects, their log precisions, and then these.
  std::size_t first_slope() const { return 2 * classes_; }
  std::size_t first_interaction() const { return first_slope() + slopes_.size(); }
  std::size_t interactions() const { return configurations_.count > 1 ? intercepts_.size() : 0; }

  const double* regressors(std::size_t row) const {
    return standardised_.data() + row * regressors_;
  }

  double mean(std::size_t row, std::size_t label) const {
    double natural = intercepts_[configurations_.of_row[row] * classes_ + label];
    for (std::size_t at = 0; at < regressors_; ++at)
      natural += slopes_[label * regressors_ + at] * regressors(row)[at];
    return natural * variances_[label];
  }

  /// The mean and the variance.
  static std::pair<double, double> moments(const Column& column,
                                           const std::vector<double>& weights) {
    const double* const values = column.values();
    double total = 0;
    double sum = 0;
    for (std::size_t row = 0; row < weights.size(); ++row) {
      total += weights[row];
      sum += weights[row] * values[row];
    }
    const double centre = sum / total;
    double variance = column.least_variance();
    for (std::size_t row = 0; row < weights.size(); ++row)
      variance += weights[row] / total * (values[row] - centre) * (values[row] - centre);
    return {centre, variance};
  }

  /// Where a variance is near 0, as in a group with one value, a new row's residual would be vast
  /// and would decide its class alone.
  void even_out_variances(const Column& column, const std::vector<double>& weights) {
    constexpr double kLeastShare = 1e-3;  // of the variable's own variance
    double total = 0;
    double sum = 0;
    for (std::size_t row = 0; row < weights.size(); ++row) {
      total += weights[row];
      sum += weights[row] * pooled_.variances[configurations_.of_row[row]];
    }
    const double least = kLeastShare * moments(column, weights).second;
    for (double& variance : pooled_.variances)
      variance = std::max(least, (variance + sum / total) / 2);
  }

  void add_regressor(const Column& column, const std::vector<double>& weights) {
    const double* const values = column.values();
    const auto [centre, variance] = moments(column, weights);
    const std::size_t at = centres_.size();
    centres_.push_back(centre);
    deviations_.push_back(std::sqrt(variance));
    for (std::size_t row = 0; row < weights.size(); ++row) {
      standardised_[row * regressors_ + at] = (values[row] - centre) / deviations_[at];
      residuals_[row] -=
          pooled_.coefficients[configurations_.of_row[row] * regressors_ + at] * values[row];
    }
  }

  PooledConfigurations configurations_;
  std::size_t classes_;
  LinearGaussian pooled_;
  std::size_t regressors_;
  std::vector<double> residuals_;
  std::vector<double> standardised_;  ///< [row][regressor]
  std::vector<double> centres_, deviations_;
  std::vector<double> log_precisions_, variances_;
  std::vector<double> slopes_;      ///< [class][regressor]
  std::vector<double> intercepts_;  ///< [u][class]
};

}  // namespace bnfastcore::detail
