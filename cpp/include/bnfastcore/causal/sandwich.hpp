// The variance of an estimate that is smooth in a regression's coefficients, from the residuals.
//
// It holds whatever the residuals' spread, and however those of one group depend on each other. A
// residual is too small by its leverage, which is made up for (MacKinnon and White 1985); in a
// group that is done for the residuals' mean. Where a few rows or groups carry the estimate, the
// degrees of freedom are few too (Carter, Schnepel and Steigerwald 2017).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "bnfastcore/stats/smoothing/ridge.hpp"

namespace bnfastcore::detail {

class Sandwich {
 public:
  struct Variance {
    double value = 0;
    double degrees = 1;
  };

  /// `counts` says how many independent observations each row is, unless there are `groups`.
  Sandwich(const Ridge& fit, const Ridge::Problem& problem, Ridge::WriteTerms write,
           std::vector<double> counts, Span<std::uint32_t> groups, const Cancellation& cancellation)
      : logistic_(problem.logistic),
        counts_(std::move(counts)),
        weights_(problem.weights.begin(), problem.weights.end()),
        residuals_(weights_.size()),
        slopes_(weights_.size()) {
    for (std::size_t row = 0; row < weights_.size(); ++row) {
      if (counts_[row] > 0) members_.emplace_back(groups.empty() ? row : groups[row], row);
    }
    if (!groups.empty()) std::sort(members_.begin(), members_.end());
    std::vector<double> terms(problem.blocks.size()), sum(terms.size());
    for (std::size_t first = 0, last = 0; first < members_.size(); first = last) {
      std::fill(sum.begin(), sum.end(), 0);
      double information = 0;
      for (; last < members_.size() && members_[last].first == members_[first].first; ++last) {
        const std::size_t row = members_[last].second;
        if (weights_[row] == 0) continue;
        write(row, terms.data());
        const double fitted = fit.mean(terms.data());
        residuals_[row] = problem.response[row] - fitted;
        slopes_[row] = fit.slope(fitted);
        const double own = weights_[row] * slopes_[row];
        for (std::size_t term = 0; term < terms.size(); ++term) sum[term] += own * terms[term];
        information += own;
        cancellation.tick(terms.size());
      }
      cancellation.tick(triangle(terms.size()));
      const double copies = groups.empty() ? counts_[members_[first].second] : 1;
      const double leverage = information > 0 ? fit.quadratic(sum) / information / copies : 0;
      units_.push_back({last, copies, 1 / std::sqrt(1 - std::min(leverage, kMostLeverage))});
    }
  }

  /// By row: how far a unit of weighted residual moves the estimate, and how far the row's
  /// covariates move it by being in the average.
  Variance variance(Span<double> by_residual, Span<double> by_presence) const {
    double robust = 0, by_model = 0, squared_sizes = 0;
    std::size_t first = 0;
    for (const Unit& unit : units_) {
      double influence = 0, residual = 0, pull = 0, information = 0, size = 0;
      for (; first < unit.end; ++first) {
        const std::size_t row = members_[first].second;
        const double weight = weights_[row];
        influence += weight * by_residual[row] * residuals_[row] + by_presence[row];
        residual += weight * residuals_[row];
        pull += weight * slopes_[row] * by_residual[row];
        information += weight * slopes_[row];
        size += slopes_[row] * std::pow(weight * by_residual[row], 2) / counts_[row];
      }
      if (information > 0) influence += (unit.inflation - 1) * pull / information * residual;
      robust += influence * influence / unit.copies;
      by_model += size;
      squared_sizes += size * size / unit.copies;
    }
    // Where no event was seen, the residuals are all near 0, and say nothing of the doubt.
    return {logistic_ ? std::max(robust, by_model) : robust,
            squared_sizes > 0 ? std::max(1.0, by_model * by_model / squared_sizes - 1) : 1};
  }

 private:
  static constexpr double kMostLeverage = 0.95;

  /// A group, or a row, which may stand for several.
  struct Unit {
    std::size_t end;
    double copies, inflation;
  };

  bool logistic_;
  std::vector<double> counts_, weights_, residuals_, slopes_;
  std::vector<std::pair<std::size_t, std::size_t>> members_;  ///< Each a unit and a row.
  std::vector<Unit> units_;
};

}  // namespace bnfastcore::detail
