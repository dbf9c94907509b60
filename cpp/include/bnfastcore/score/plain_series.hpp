// Whether the series of a lagged table are plainly linear, with normal noise.
//
// Series that have a memory look skewed and curved by chance far more often than independent rows
// do. So the tests are of what each series' last value leaves of it, and allow for the rest.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/stats/basis/row_vector.hpp"
#include "bnfastcore/support/span.hpp"

namespace bnfastcore::detail {

/// For a lagged table of numbers, whose rows are in time order. A missing value counts as the mean.
class LinearSeriesTest {
 public:
  explicit LinearSeriesTest(const Dataset& data)
      : data_(data), rows_(std::min(data.rows(), kMostRows)), ones_(padded_rows(rows_)) {
    std::fill_n(ones_.begin(), rows_, 1.0F);
    const std::vector<int>& previous = DatasetAccess::observations(data).grouping.previous;
    for (int variable = 0; variable < data.variables(); ++variable) {
      if (previous[variable] == Grouping::kNone) continue;
      RowVector left = centred(variable);
      take_out(left, centred(previous[variable]));
      surprises_.push_back(standardised(std::move(left)));
    }
  }

  bool passes() const {
    const double tests = 2.0 * data_.variables() * static_cast<double>(surprises_.size());
    // The chi-square that chance passes once in a few thousand times so many tests. Products have
    // heavier tails than that.
    const double most = kHeavyTails * (2 * std::log(tests) + 12);
    const auto size = static_cast<double>(rows_);
    for (const Series& surprise : surprises_) {
      const RowVector square = times(surprise.values, surprise.values);
      const double skewness = dot(square, surprise.values) / size;
      const double excess = dot(square, square) > 0 ? dot(square, square) / size - 3 : 0;
      const double jarque_bera = size * (skewness * skewness / 6 + excess * excess / 24);
      if (jarque_bera > most * inflation(std::pow(surprise.memory, 3))) return false;
    }
    // A square or a cube of any column must tell nothing of a surprise.
    for (int variable = 0; variable < data_.variables(); ++variable) {
      std::vector<RowVector> powers{ones_, standardised(centred(variable)).values};
      while (powers.size() < 4) {
        RowVector next = times(powers.back(), powers[1]);
        for (const RowVector& lower : powers) take_out(next, lower);
        Series power = standardised(std::move(next));
        for (const Series& surprise : surprises_) {
          const double chi_square = std::pow(dot(power.values, surprise.values), 2) / size;
          if (chi_square > most * inflation(power.memory * surprise.memory)) return false;
        }
        powers.push_back(std::move(power.values));
      }
    }
    return true;
  }

 private:
  static constexpr std::size_t kMostRows = 4000;
  static constexpr double kHeavyTails = 1.3;

  struct Series {
    RowVector values;  ///< With a mean square of 1, or all 0.
    double memory;     ///< Their first autocorrelation.
  };

  /// Of the variance of a sum, whose terms have this autocorrelation.
  static double inflation(double memory) {
    memory = std::clamp(memory, 0.0, 0.99);
    return (1 + memory) / (1 - memory);
  }

  static void take_out(RowVector& values, const RowVector& term) {
    if (const double squares = dot(term, term); squares > 0)
      add_scaled(values, -dot(values, term) / squares, term);
  }

  /// Within 1 of 0, so that single precision holds any column.
  RowVector centred(int variable) const {
    const double* const values = column_of(data_, variable).values();
    double sum = 0;
    double count = 0;
    for (const double value : Span(values, rows_)) {
      sum += std::isnan(value) ? 0 : value;
      count += std::isnan(value) ? 0 : 1;
    }
    const double mean = sum / count;
    double reach = 0;
    for (const double value : Span(values, rows_)) reach = std::max(reach, std::abs(value - mean));
    RowVector own(ones_.size());
    for (std::size_t row = 0; row < rows_ && reach > 0; ++row)
      own[row] = std::isnan(values[row]) ? 0 : static_cast<float>((values[row] - mean) / reach);
    return own;
  }

  Series standardised(RowVector values) const {
    constexpr double kRounding = 1e-10;  // of a mean square
    const double squares = dot(values, values);
    const auto size = static_cast<double>(rows_);
    if (squares < kRounding * size) return {RowVector(values.size()), 0};
    RowVector shifted(values.size());
    std::copy(values.begin(), values.end() - 1, shifted.begin() + 1);
    Series made{RowVector(values.size()), dot(values, shifted) / squares};
    add_scaled(made.values, std::sqrt(size / squares), values);
    return made;
  }

  const Dataset& data_;
  std::size_t rows_;
  RowVector ones_;
  std::vector<Series> surprises_;
};

}  // namespace bnfastcore::detail
