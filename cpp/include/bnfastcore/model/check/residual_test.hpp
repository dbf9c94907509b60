// Score tests of whether a variable's residuals go with some features of the rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "bnfastcore/model/check/residuals.hpp"
#include "bnfastcore/support/tails.hpp"

namespace bnfastcore::detail {

/// A feature of the rows, by place in those of the residuals.
using Regressor = std::vector<double>;

struct TestResult {
  double log_p = 0;
  double excess = 0;  ///< Of the statistic over its expectation.
};

class ResidualTest {
 public:
  /// `groups` is by row, with numbers below the number of rows; or empty.
  ResidualTest(const Residuals& residuals, Span<std::uint32_t> groups,
               const Cancellation& cancellation)
      : residuals_(residuals), groups_(groups), cancellation_(cancellation) {}

  /// Later tests look only at what this feature does not explain within each stratum. A small
  /// stratum holds few features fixed, so that something is left to test.
  void hold_fixed(Regressor feature) {
    if (add_to(fixed_, std::move(feature), kRowsOfFixed)) held_ = fixed_.size();
  }

  /// The lesser of two tests, corrected: the best single feature and part over all rows, and the
  /// sum of all in each stratum, which also finds a dependence whose sign differs between strata.
  TestResult run(const std::vector<Residuals::Part>& parts, std::vector<Regressor> features) {
    double best = 0, singles = 0, sum = 0, degrees = 0;
    for (Regressor& feature : features) {
      cancellation_.tick(feature.size() * (2 * fixed_.size() + 4 * parts.size() + 4));
      remove(fixed_, 0, held_, feature);
      for (const Residuals::Part& part : parts) {
        best = std::max(best, score(part, feature, 0, feature.size()).statistic);
        ++singles;
      }
      // Strata of one group are not independent, so their statistics have no known sum.
      if (!groups_.empty() || !add_to(fixed_, std::move(feature), 0, held_)) continue;
      for_each_stratum([&](std::size_t first, std::size_t last) {
        for (const Residuals::Part& part : parts) {
          const Score own = score(part, fixed_.back(), first, last);
          sum += own.is_informative ? own.statistic : 0;
          degrees += own.is_informative ? 1 : 0;
        }
      });
    }
    fixed_.resize(held_);
    const double of_best = log_chi_square_above(best, 1) + std::log(std::max(1.0, singles));
    const double log_p = std::min(of_best, log_chi_square_above(sum, degrees)) + std::log(2.0);
    return {std::min(0.0, log_p), std::max({0.0, best - 1, sum - degrees})};
  }

 private:
  static constexpr double kRowsOfFixed = 4;
  /// Of a feature's sum of squares. Less than this is what rounding leaves.
  static constexpr double kNothingLeft = 1e-9;

  struct Score {
    double statistic;
    /// Whether enough events are expected for it to deserve a degree of freedom.
    bool is_informative;
  };

  template <class Visit>
  void for_each_stratum(const Visit& visit) const {
    std::size_t first = 0;
    for (const std::size_t last : residuals_.stratum_ends) visit(std::exchange(first, last), last);
  }

  double product(const Regressor& a, const Regressor& b, std::size_t first,
                 std::size_t last) const {
    double sum = 0;
    for (std::size_t place = first; place < last; ++place)
      sum += residuals_.weights[place] * a[place] * b[place];
    return sum;
  }

  /// Gram and Schmidt's step in each stratum, against some members of an orthonormal basis.
  void remove(const std::vector<Regressor>& basis, std::size_t from, std::size_t to,
              Regressor& feature) const {
    for_each_stratum([&](std::size_t first, std::size_t last) {
      const double before = product(feature, feature, first, last);
      for (std::size_t member = from; member < to && before > 0; ++member) {
        const double along = product(basis[member], feature, first, last);
        for (std::size_t place = first; place < last; ++place)
          feature[place] -= along * basis[member][place];
      }
      if (product(feature, feature, first, last) > kNothingLeft * before) return;
      for (std::size_t place = first; place < last; ++place) feature[place] = 0;
    });
  }

  /// Returns whether anything was left of the feature.
  bool add_to(std::vector<Regressor>& basis, Regressor feature, double rows_each,
              std::size_t from = 0) const {
    remove(basis, from, basis.size(), feature);
    bool is_new = false;
    for_each_stratum([&](std::size_t first, std::size_t last) {
      const double squares = product(feature, feature, first, last);
      const bool is_kept = squares > 0 && rows_each * basis.size() < last - first;
      const double scale = is_kept ? 1 / std::sqrt(squares) : 0;
      for (std::size_t place = first; place < last; ++place) feature[place] *= scale;
      is_new = is_new || is_kept;
    });
    if (is_new) basis.push_back(std::move(feature));
    return is_new;
  }

  /// The variance is two parts the model's to one part the residuals' own. For rare events that
  /// gives nearly the likelihood ratio, whose tail holds where Pearson's statistic's does not.
  Score score(const Residuals::Part& part, const Regressor& feature, std::size_t first,
              std::size_t last) const {
    double sum = 0, expected = 0, seen = 0, largest = 0;
    for (std::size_t place = first; place < last; ++place) {
      const double square = residuals_.squared_weights[place] * feature[place] * feature[place];
      const double residual = part.values[place];
      sum += residuals_.weights[place] * feature[place] * residual;
      expected += square * part.variances[place];
      seen += square * residual * residual;
      largest = std::max(largest, square * residuals_.squared_weights[place] /
                                      (residuals_.weights[place] * residuals_.weights[place]));
    }
    double variance = (2 * expected + seen) / 3;
    if (!groups_.empty()) variance = std::max(variance, by_group(part, feature));
    return {variance > 0 ? sum * sum / variance : 0, expected > largest / 2};
  }

  double by_group(const Residuals::Part& part, const Regressor& feature) const {
    std::vector<double> sums(groups_.size());
    for (std::size_t place = 0; place < feature.size(); ++place) {
      sums[groups_[residuals_.rows[place]]] +=
          residuals_.weights[place] * feature[place] * part.values[place];
    }
    double squares = 0;
    for (const double sum : sums) squares += sum * sum;
    return squares;
  }

  const Residuals& residuals_;
  Span<std::uint32_t> groups_;
  const Cancellation& cancellation_;
  /// Orthonormal within each stratum. During a test, its features follow the first `held_`.
  std::vector<Regressor> fixed_;
  std::size_t held_ = 0;
};

}  // namespace bnfastcore::detail
