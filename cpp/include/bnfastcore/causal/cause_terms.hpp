// A cause as the terms of a regression, with those by which its effect may vary.
//
// The covariates' curves and products are shrunk, which would leave some confounding in. So what
// they expect of the cause is a term that is not shrunk (Hahn, Murray and Carvalho 2020). For
// states the inverse propensity is a term too, as far as the rows call for it (Bang and Robins
// 2005).
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/causal/covariate_terms.hpp"

namespace bnfastcore::detail {

class CauseTerms {
 public:
  /// A compared state, or a number, with its expectation in each row.
  struct Arm {
    int state;
    std::vector<double> observed, expected;
    double mean;
  };

  /// `compared` has two states, unless the cause is continuous.
  CauseTerms(const Dataset& data, int cause, const std::vector<double>& compared,
             const CovariateTerms& covariates, Span<double> weights,
             const Cancellation& cancellation)
      : column_(column_of(data, cause)) {
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    least_propensity_ = std::min(0.1, 5 / (std::sqrt(total) * std::log(total + 1)));
    if (column_.continuous()) {
      smooth_.emplace(Quantiles(column_.measured(), weights), curves_for(total));
      if (!smooth_->varies()) fail(Named{cause}, " has only one value in these rows");
      add_arm(0, cause, covariates, weights, cancellation);
      return;
    }
    const std::vector<double> sums = state_weights(column_, weights);
    const auto [first, second] = std::array{compared[0], compared[1]};
    for (int state = 0; state < column_.states(); ++state) {
      if (sums[state] > 0 && state != first) indicated_.push_back(state);
    }
    add_arm(static_cast<int>(second), cause, covariates, weights, cancellation);
    if (indicated_.size() > 1) {
      add_arm(static_cast<int>(first), cause, covariates, weights, cancellation);
      return;
    }
    Arm rest = arms_.front();
    rest.state = static_cast<int>(first);
    for (double& observed : rest.observed) observed = 1 - observed;
    for (double& expected : rest.expected) expected = 1 - expected;
    arms_.push_back(std::move(rest));
  }

  bool continuous() const { return smooth_.has_value(); }
  const std::vector<Arm>& arms() const { return arms_; }
  double value(std::size_t row) const {
    return continuous() ? column_.measured()[row] : column_[row];
  }

  /// Those of the covariates, and then those of the terms that `write` adds.
  std::vector<int> blocks(const CovariateTerms& covariates) const {
    std::vector<int> all = covariates.blocks();
    const int last = *std::max_element(all.begin(), all.end());
    all.insert(all.end(), continuous() ? 1 : indicated_.size(), kFreeBlock);
    all.insert(all.end(), continuous() ? smooth_->curves() : 0, last + 1);
    if (covariates.size() == 1) return all;
    for (std::size_t arm = 0; arm < distinct_arms(); ++arm) {
      all.push_back(kFreeBlock);
      all.insert(all.end(), covariates.modifiers().size(), last + 2);
    }
    if (!continuous()) all.push_back(last + 3);
    return all;
  }

  /// Adds to the covariates' terms of a row those of the cause at this value.
  void write(std::size_t row, double value, const CovariateTerms& covariates, double* terms) const {
    double* out = terms + covariates.size();
    for (const int state : indicated_) *out++ = value == state ? 1 : 0;
    if (continuous()) {
      *out++ = smooth_->line(value);
      smooth_->write_curves(value, out);
      out += smooth_->curves();
    }
    if (covariates.size() == 1) return;
    for (std::size_t place = 0; place < distinct_arms(); ++place) {
      const Arm& arm = arms_[place];
      *out++ = arm.expected[row] - arm.mean;
      const double centred = coded(value, arm.state) - arm.mean;
      for (const std::size_t modifier : covariates.modifiers()) *out++ = centred * terms[modifier];
    }
    if (continuous()) return;
    const auto inverse = [&](const Arm& arm) {
      return coded(value, arm.state) / std::max(least_propensity_, arm.expected[row]);
    };
    *out = inverse(arms_[0]) - inverse(arms_[1]);
  }

 private:
  /// It lets a propensity go to 0 where a state never occurs.
  static constexpr double kSlightPenalty = 1e-4;
  /// Of a number's variance. With less left, only rounding tells it from the covariates.
  static constexpr double kLeastUnexplained = 1e-6;

  /// Of two states, each tells all about the other.
  std::size_t distinct_arms() const { return indicated_.size() > 1 ? 2 : 1; }

  double coded(double value, int state) const {
    return continuous() ? smooth_->line(value) : value == state ? 1 : 0;
  }

  void add_arm(int state, int cause, const CovariateTerms& covariates, Span<double> weights,
               const Cancellation& cancellation) {
    Arm arm{state, {}, {}, 0};
    for (std::size_t row = 0; row < weights.size(); ++row)
      arm.observed.push_back(coded(value(row), state));
    arm.mean = std::inner_product(weights.begin(), weights.end(), arm.observed.begin(), 0.0) /
               std::accumulate(weights.begin(), weights.end(), 0.0);
    const auto write = [&](std::size_t row, double* out) { covariates.write(row, out); };
    const Ridge fit({arm.observed, weights, covariates.blocks(), !continuous(), kSlightPenalty},
                    write, cancellation);
    if (fit.dispersion() < kLeastUnexplained) {
      fail(Named{cause},
           " follows from what must be adjusted for, so its own effect cannot be told apart");
    }
    std::vector<double> terms(covariates.size());
    cancellation.for_each(weights.size(), [&](std::size_t row) {
      write(row, terms.data());
      arm.expected.push_back(fit.mean(terms.data()));
    });
    arms_.push_back(std::move(arm));
  }

  const Column& column_;
  std::optional<SmoothTerms> smooth_;
  std::vector<int> indicated_;
  std::vector<Arm> arms_;
  double least_propensity_;  ///< For its inverse, after Gruber and others (2022).
};

}  // namespace bnfastcore::detail
