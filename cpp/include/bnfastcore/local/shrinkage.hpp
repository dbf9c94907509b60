// Regressions for new rows: each configuration's is drawn towards the others', and its variance is
// that of a prediction. A configuration of three rows then claims no more than they can show.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/stats/moments/regression.hpp"

namespace bnfastcore::detail {

/// The variance of a new row about a fit of so many coefficients, over the residuals' mean square.
/// `borrowed` are further degrees of freedom behind the variance. The last factor widens a normal
/// 95% interval to Student's.
inline double predictive_factor(double rows, double coefficients, double borrowed = 0) {
  const double freedom = std::max(1.0, rows - coefficients + borrowed);
  const double leverage = 1 / rows + (coefficients - 1) / std::max(1.0, freedom - 1);
  return (borrowed > 0 ? 1 : rows / freedom) * (1 + leverage) *
         (1 + 2.5 / freedom + 4.5 / freedom / freedom);
}

class ShrunkLines {
 public:
  /// There is at least one cell.
  explicit ShrunkLines(std::vector<Regression::Cell> cells)
      : cells_(std::move(cells)), width_(cells_.front().means.size()), within_(triangle(width_)) {
    for (const Regression::Cell& cell : cells_) {
      freedom_ += std::max(0.0, cell.count - 1);
      for (std::size_t entry = 0; entry < within_.size(); ++entry)
        within_[entry] += cell.products[entry];
    }
  }

  /// Calls `visit(row, line)` for each cell, with a row that is in it, if together they show a
  /// spread.
  template <class Visit>
  void for_each_line(const Visit& visit) const {
    const auto slopes = static_cast<double>(width_ - 1);
    if (freedom_ < slopes + 1) return;
    const double borrowed = cells_.size() > 1 ? std::min(kBorrowedRows, freedom_ - slopes) : 0;
    for (const Regression::Cell& cell : cells_) {
      // As if the cell had a few more rows, with the moments that all have about their own means.
      std::vector<double> factor = cell.products;
      for (std::size_t entry = 0; entry < factor.size(); ++entry)
        factor[entry] += borrowed / (freedom_ - slopes) * within_[entry];
      const double squares = factorise(factor.data(), width_);
      Regression::Line line{cell.means.back(),
                            0,
                            {factor.end() - static_cast<std::ptrdiff_t>(width_), factor.end() - 1}};
      back_substitute(factor.data(), width_ - 1, line.coefficients.data());
      for (std::size_t slope = 0; slope + 1 < width_; ++slope)
        line.intercept -= line.coefficients[slope] * cell.means[slope];
      const double rows = std::max(1.0, cell.count);
      const double spent = 1 + slopes * (rows - 1) / std::max(1.0, rows - 1 + borrowed);
      line.variance = squares / (borrowed > 0 ? std::max(1.0, rows - spent + borrowed) : rows) *
                      predictive_factor(rows, spent, borrowed);
      visit(cell.row, line);
    }
  }

 private:
  /// More steadies small configurations, and hides more of a true difference between them.
  static constexpr double kBorrowedRows = 6;

  std::vector<Regression::Cell> cells_;
  std::size_t width_;
  std::vector<double> within_;
  double freedom_ = 0;
};

}  // namespace bnfastcore::detail
