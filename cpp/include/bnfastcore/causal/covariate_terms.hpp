// The covariates of an effect as the terms of a regression: lines, curves and products.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/stats/smoothing/ridge.hpp"
#include "bnfastcore/stats/smoothing/smooth_terms.hpp"

namespace bnfastcore::detail {

/// The weight of each state, and last that of the missing values.
inline std::vector<double> state_weights(const Column& column, Span<double> weights) {
  std::vector<double> sums(column.states() + 1);
  for (std::size_t row = 0; row < weights.size(); ++row) sums[column[row]] += weights[row];
  return sums;
}

/// More rows can bear finer curves.
inline std::size_t curves_for(double sample_size) { return sample_size < 1500 ? 6 : 9; }

/// The terms are a constant, the lines (an indicator is one too), the curves, the indicators of
/// variables with many states, the products of two lines, and the cells of the discrete variables.
/// A missing value is a state of its own.
class CovariateTerms {
 public:
  CovariateTerms(const Dataset& data, const std::vector<int>& covariates, Span<double> weights)
      : total_(std::accumulate(weights.begin(), weights.end(), 0.0)) {
    const auto numbers = static_cast<std::size_t>(std::count_if(
        covariates.begin(), covariates.end(), [&](int one) { return data.continuous(one); }));
    const std::size_t curves = std::min(curves_for(total_), kMostCurves / (numbers + 1));
    for (const int covariate : covariates) add(column_of(data, covariate), weights, curves);
    add_products();

    // With few rows for each line, the lines too are shrunk.
    blocks_.assign(1 + lines_.size(), kRowsOfLine * lines_.size() > total_ ? 1 : kFreeBlock);
    blocks_.front() = kFreeBlock;
    int block = 1;
    for (const auto& [column, terms] : curved_)
      blocks_.insert(blocks_.end(), terms.curves(), ++block);
    for (const Factor& factor : factors_) blocks_.insert(blocks_.end(), factor.terms, ++block);
    blocks_.insert(blocks_.end(), products_.size(), ++block);
    if (discrete_.size() < 3 || cells_ > kMostCells) discrete_.clear();
    if (!discrete_.empty()) blocks_.insert(blocks_.end(), static_cast<int>(cells_), ++block);
    if (blocks_.size() > kMostTerms) {
      fail<TooLargeError>("adjusting for these ", covariates.size(), " variables needs ",
                          blocks_.size(), " terms; the limit is ", kMostTerms);
    }
    modifiers_.resize(std::min(lines_.size(), kMostProducts));
    std::iota(modifiers_.begin(), modifiers_.end(), 1);
    std::size_t first = 1 + lines_.size();
    for (const auto& [column, terms] : curved_) {
      for (std::size_t curve = 0; curve < std::min<std::size_t>(2, terms.curves()); ++curve)
        modifiers_.push_back(first + curve);
      first += terms.curves();
    }
  }

  const std::vector<int>& blocks() const { return blocks_; }
  std::size_t size() const { return blocks_.size(); }
  /// The terms with which an effect may vary: the lines and the broadest curves.
  const std::vector<std::size_t>& modifiers() const { return modifiers_; }

  void write(std::size_t row, double* out) const {
    *out++ = 1;
    const double* const lines = out;
    for (const Line& line : lines_) {
      *out++ = line.number ? line.number->line(line.column->measured()[row])
                           : 2 * (((*line.column)[row] == line.state ? 1 : 0) - line.share);
    }
    for (const auto& [column, terms] : curved_) {
      terms.write_curves(column->measured()[row], out);
      out += terms.curves();
    }
    for (const Factor& factor : factors_) {
      std::fill_n(out, factor.terms, 0);
      if (const int term = factor.term_of[(*factor.column)[row]]; term >= 0) out[term] = 1;
      out += factor.terms;
    }
    const auto tamed = [&](std::size_t line) { return std::clamp(lines[line], -kFar, kFar); };
    for (const auto& [first, second] : products_) *out++ = tamed(first) * tamed(second);
    if (discrete_.empty()) return;
    std::size_t cell = 0;
    for (const Column* column : discrete_) cell = cell * codes_of(*column) + (*column)[row];
    std::fill_n(out, static_cast<int>(cells_), 0);
    out[cell] = 1;
  }

 private:
  /// A pass over the rows costs the square of the number of terms, so each sort has a budget.
  static constexpr std::size_t kMostCurves = 160, kMostProducts = 120, kMostLevels = 200;
  static constexpr std::size_t kMostTerms = 1500;
  static constexpr double kMostCells = 64;
  static constexpr double kRowsOfLine = 10;
  /// A variable's states are shrunk together if they have fewer rows each than this.
  static constexpr double kRowsOfState = 100;
  /// In standard deviations. A product of two outliers would fit its row alone.
  static constexpr double kFar = 4;

  struct Line {
    const Column* column;
    std::optional<SmoothTerms> number;
    int state = 0;
    double share = 0;
  };

  struct Factor {
    const Column* column;
    std::vector<int> term_of;  ///< By state; -1 for none.
    std::size_t terms;
  };

  static int codes_of(const Column& column) {
    return column.states() + (column.missing() > 0 ? 1 : 0);
  }

  void add(const Column& column, Span<double> weights, std::size_t curves) {
    const std::vector<double> sums = state_weights(column, weights);
    const auto add_indicator = [&](int state) {
      lines_.push_back({&column, std::nullopt, state, sums[state] / total_});
    };
    if (column.continuous()) {
      const SmoothTerms terms(Quantiles(column.measured(), weights), curves);
      if (terms.varies()) lines_.push_back({&column, terms});
      if (terms.curves() > 0) curved_.emplace_back(&column, terms);
      if (sums.back() > 0) add_indicator(column.states());
      return;
    }
    std::vector<std::pair<double, int>> commonest;
    for (int state = 0; state <= column.states(); ++state) {
      if (sums[state] > 0) commonest.emplace_back(-sums[state], state);
    }
    if (commonest.size() < 2) return;
    std::sort(commonest.begin(), commonest.end());
    discrete_.push_back(&column);
    cells_ *= codes_of(column);
    if (commonest.size() <= std::clamp(total_ / kRowsOfState, 4.0, 20.0)) {
      for (std::size_t rank = 1; rank < commonest.size(); ++rank)
        add_indicator(commonest[rank].second);
      return;
    }
    Factor factor{&column, std::vector<int>(sums.size(), -1),
                  std::min(commonest.size(), kMostLevels)};
    for (std::size_t rank = 0; rank < factor.terms; ++rank)
      factor.term_of[commonest[rank].second] = static_cast<int>(rank);
    factors_.push_back(std::move(factor));
  }

  /// Where there are too many, those among the first covariates are kept.
  void add_products() {
    for (std::size_t second = 1; second < lines_.size(); ++second) {
      if (products_.size() + second > kMostProducts) return;
      for (std::size_t first = 0; first < second; ++first) {
        if (lines_[first].column != lines_[second].column) products_.emplace_back(first, second);
      }
    }
  }

  double total_, cells_ = 1;
  std::vector<Line> lines_;
  std::vector<std::pair<const Column*, SmoothTerms>> curved_;
  std::vector<Factor> factors_;
  std::vector<std::pair<std::size_t, std::size_t>> products_;
  std::vector<const Column*> discrete_;
  std::vector<int> blocks_;
  std::vector<std::size_t> modifiers_;
};

}  // namespace bnfastcore::detail
