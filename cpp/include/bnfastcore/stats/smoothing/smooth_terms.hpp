// A number as the terms of a regression: a line, and then curves that are ever finer and smaller.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/support/normal.hpp"
#include "bnfastcore/support/span.hpp"

namespace bnfastcore::detail {

/// The values of a column that have weight and are not missing, in ascending order.
class Quantiles {
 public:
  Quantiles(Span<double> values, Span<double> weights) {
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (weights[row] > 0 && !std::isnan(values[row]))
        sorted_.emplace_back(values[row], weights[row]);
    }
    std::sort(sorted_.begin(), sorted_.end());
    for (const auto& [value, weight] : sorted_) {
      total_ += weight;
      mean_ += (value - mean_) * weight / total_;
    }
    for (std::size_t place = 0; place < sorted_.size(); ++place) {
      variance_ += std::pow(sorted_[place].first - mean_, 2) * sorted_[place].second / total_;
      const double gap = place == 0 ? 0 : sorted_[place].first - sorted_[place - 1].first;
      distinct_ += place == 0 || gap > 0 ? 1 : 0;
      if (gap > 0 && (resolution_ == 0 || gap < resolution_)) resolution_ = gap;
    }
  }

  std::size_t distinct() const { return distinct_; }
  double mean() const { return mean_; }
  double sd() const { return std::sqrt(variance_); }
  /// The least gap between two values.
  double resolution() const { return resolution_; }

  /// There must be a value.
  double at(double level) const {
    double left = level < 1 ? level * total_ : 2 * total_;
    for (const auto& [value, weight] : sorted_) {
      left -= weight;
      if (left <= 0) return value;
    }
    return sorted_.back().first;
  }

 private:
  std::vector<std::pair<double, double>> sorted_;
  std::size_t distinct_ = 0;
  double total_ = 0, mean_ = 0, variance_ = 0, resolution_ = 0;
};

/// Each curve is a cubic spline with knots at quantiles, whose coefficients follow a cosine. So it
/// bends where the values are, however skewed. A curve of frequency k has the height k^-1.5, which
/// makes one ridge penalty on all of them a penalty on roughness.
class SmoothTerms {
 public:
  /// Two values have no curve, and a constant has not even the line.
  SmoothTerms(const Quantiles& values, std::size_t most_curves)
      : mean_(values.mean()), sd_(values.sd()) {
    if (values.distinct() < 2 || !(sd_ > 0)) return;
    constexpr double kOutermostScore = 2.2;
    knots_.assign(kOrder, values.at(0));
    const double highest = values.at(1);
    const int pieces = std::max(2, static_cast<int>(most_curves) - 2);
    for (int piece = 1; piece < pieces; ++piece) {
      const double score = kOutermostScore * (2.0 * piece / pieces - 1);
      const double knot = values.at(std::exp(log_normal_cdf(score)));
      if (knot > knots_.back() && knot < highest) knots_.push_back(knot);
    }
    const std::size_t splines = knots_.size();
    knots_.insert(knots_.end(), kOrder, highest);
    if (values.distinct() > 2)
      curves_ = std::min({most_curves, splines - 1, values.distinct() - 1});
    for (std::size_t spline = 0; spline < splines; ++spline) {
      for (std::size_t k = 1; k <= curves_; ++k) {
        const double angle = kTwoPi / 2 * k * (spline + 0.5) / splines;
        coefficients_.push_back(std::cos(angle) * std::pow(k, -1.5));
      }
    }
  }

  bool varies() const { return !knots_.empty(); }
  std::size_t curves() const { return curves_; }

  /// In standard deviations from the mean. A missing value has 0 for every term.
  double line(double value) const { return std::isnan(value) ? 0 : (value - mean_) / sd_; }

  /// Past the ends of the values, the curves are level.
  void write_curves(double value, double* out) const {
    std::fill_n(out, curves_, 0);
    if (curves_ == 0 || std::isnan(value)) return;
    const double x = std::clamp(value, knots_.front(), knots_.back());
    std::size_t piece = kOrder - 1;
    while (piece + kOrder + 1 < knots_.size() && knots_[piece + 1] <= x) ++piece;
    std::array<double, kOrder> heights{1};
    for (std::size_t degree = 1; degree < kOrder; ++degree) {  // Cox and de Boor's recurrence
      double carried = 0;
      for (std::size_t place = 0; place < degree; ++place) {
        const double left = x - knots_[piece + 1 + place - degree];
        const double right = knots_[piece + 1 + place] - x;
        const double share = heights[place] / (left + right);
        heights[place] = carried + right * share;
        carried = left * share;
      }
      heights[degree] = carried;
    }
    for (std::size_t place = 0; place < kOrder; ++place) {
      const double* const own = &coefficients_[(piece + 1 + place - kOrder) * curves_];
      for (std::size_t curve = 0; curve < curves_; ++curve)
        out[curve] += heights[place] * own[curve];
    }
  }

 private:
  static constexpr std::size_t kOrder = 4;

  double mean_, sd_;
  std::size_t curves_ = 0;
  std::vector<double> knots_;
  std::vector<double> coefficients_;  ///< By B-spline, then by curve.
};

}  // namespace bnfastcore::detail
