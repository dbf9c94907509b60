// The maximum-likelihood regression of a continuous child on its continuous parents, for each
// configuration of its discrete parents.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/stats/counts/dispatch.hpp"
#include "bnfastcore/stats/counts/row_keys.hpp"
#include "bnfastcore/stats/moments/cholesky.hpp"
#include "bnfastcore/support/normal.hpp"

namespace bnfastcore::detail {

/// Belongs to one thread, and keeps its memory from one family to the next.
///
/// With p continuous parents, a configuration of fewer than p + 2 observations could be fitted
/// exactly, so it takes the regression pooled over all rows. A parent that is collinear with those
/// before it has coefficient 0. No variance is below the child's `least_variance()`.
class Regression {
 public:
  struct Line {
    double intercept = 0;
    double variance = 0;
    std::vector<double> coefficients;  ///< In the order of the continuous parents.
  };

  /// Returns the log-likelihood on the modelled scale. The family has no missing values.
  template <class ParentList>
  double fit(const Dataset& data, int child, const ParentList& parents) {
    members_.clear();
    keys_.reset(data.rows());
    for (const int parent : parents) {
      const Column& column = column_of(data, parent);
      if (column.continuous()) {
        members_.push_back(column.values());
      } else {
        keys_.append(column, *kernel_);
      }
    }
    members_.push_back(column_of(data, child).values());
    least_variance_ = column_of(data, child).least_variance();
    if (keys_.range() * stride() > data.rows()) keys_.renumber();
    add_rows(data);
    count_observations(data);
    pooled_is_known_ = false;
    for (std::size_t key = 0; key < keys_.range(); ++key) centre(moments_of(key));
    double log_likelihood = 0;
    for (std::size_t key = 0; key < keys_.range(); ++key) {
      const double* const moments = moments_of(key);
      const double count = moments[0];
      if (has_own_line(key)) {
        const double squares = residual_squares(moments);
        log_likelihood += log_density(count, squares, variance(count, squares));
      } else if (count > 0) {
        log_likelihood += log_density(count, squares_about_pooled(moments), pooled().variance);
      }
    }
    return log_likelihood;
  }

  /// After `fit`: calls `visit(row, line)` for each configuration that has a regression of its own,
  /// with a row that is in it.
  template <class Visit>
  void for_each_line(const Visit& visit) {
    Line line;
    for (std::size_t key = 0; key < keys_.range(); ++key) {
      if (!has_own_line(key)) continue;
      solve(moments_of(key), line);
      visit(first_rows_[key], line);
    }
  }

  /// The moments of one configuration's rows. The child is the last member.
  struct Cell {
    std::size_t row;  ///< One that is in it.
    double count;
    std::vector<double> means;
    std::vector<double> products;  ///< The triangle of their sums, about the means.
  };

  /// After `fit`: those of the configurations that have rows.
  std::vector<Cell> cells() {
    std::vector<Cell> all;
    for (std::size_t key = 0; key < keys_.range(); ++key) {
      const double* const moments = moments_of(key);
      if (moments[0] == 0) continue;
      Cell& cell = all.emplace_back(
          Cell{first_rows_[key], moments[0], {}, {moments + 1 + 2 * width(), moments + stride()}});
      for (std::size_t member = 1; member <= width(); ++member)
        cell.means.push_back(moments[member] + moments[member + width()]);
    }
    return all;
  }

  /// After `fit`: the regression of every other configuration.
  const Line& pooled() {
    if (pooled_is_known_) return pooled_;
    total_.assign(stride(), 0);
    for (std::size_t key = 0; key < keys_.range(); ++key) merge(moments_of(key), total_.data());
    solve(total_.data(), pooled_);
    pooled_is_known_ = true;
    return pooled_;
  }

 private:
  // A configuration's moments are its count; an origin, which is its first row; the sums of the
  // distances from that; and the triangle of their products. `centre` then turns the sums into
  // the mean's distance, and the products into those about the mean.
  std::size_t width() const { return members_.size(); }
  std::size_t stride() const { return 1 + 2 * width() + triangle(width()); }
  double* moments_of(std::size_t key) { return &moments_[key * stride()]; }

  /// A few heavy rows can be fitted exactly too, so both their weight and their number must do.
  bool has_own_line(std::size_t key) {
    const double weight = moments_of(key)[0];
    return std::min(weight, observations_.empty() ? weight : observations_[key]) >=
           static_cast<double>(width() + 1);
  }

  void count_observations(const Dataset& data) {
    observations_.assign(data.weights().empty() ? 0 : keys_.range(), 0);
    for (std::size_t row = 0; !observations_.empty() && row < data.rows(); ++row)
      observations_[keys_.data()[row]] += count_of(data, row);
  }

  /// Narrow families have loops of known length, which the compiler unrolls.
  template <std::size_t Width = 1>
  void add_rows(const Dataset& data) {
    constexpr std::size_t kWidestUnrolled = 6;
    if constexpr (Width > kWidestUnrolled) {
      add_rows_through(std::vector<double>(width()), data);
    } else if (width() == Width) {
      add_rows_through(std::array<double, Width>{}, data);
    } else {
      add_rows<Width + 1>(data);
    }
  }

  template <class Distances>
  void add_rows_through(Distances distances, const Dataset& data) {
    const std::size_t rows = data.rows();
    const bool once = counts_once(data);
    const std::size_t size = distances.size();
    const std::size_t step = stride();
    moments_.assign(keys_.range() * step, 0);
    first_rows_.resize(keys_.range());
    const std::uint32_t* const keys = keys_.data();
    const double* const* const members = members_.data();
    for (std::size_t row = 0; row < rows; ++row) {
      const double count = once ? 1 : weight_of(data, row);
      double* const moments = &moments_[keys[row] * step];
      double* const origin = moments + 1;
      if (moments[0] == 0) {
        first_rows_[keys[row]] = static_cast<std::uint32_t>(row);
        for (std::size_t i = 0; i < size; ++i) origin[i] = members[i][row];
      }
      for (std::size_t i = 0; i < size; ++i) distances[i] = members[i][row] - origin[i];
      moments[0] += count;
      double* const sums = origin + size;
      double* products = sums + size;
      for (std::size_t i = 0; i < size; ++i) {
        const double weighted = count * distances[i];
        sums[i] += weighted;
        for (std::size_t j = 0; j <= i; ++j) *products++ += weighted * distances[j];
      }
    }
  }

  void centre(double* moments) const {
    double* const sums = moments + 1 + width();
    double* products = sums + width();
    for (std::size_t i = 0; i < width() && moments[0] > 0; ++i) {
      const double sum = sums[i];
      sums[i] /= moments[0];
      for (std::size_t j = 0; j <= i; ++j) *products++ -= sum * sums[j];
    }
  }

  /// How far one mean is from another, with the large parts cancelled first.
  double distance(const double* from, const double* to, std::size_t member) const {
    return (to[1 + member] - from[1 + member]) +
           (to[1 + width() + member] - from[1 + width() + member]);
  }

  /// The update of Chan, Golub and LeVeque (1983).
  void merge(const double* part, double* total) const {
    if (part[0] == 0) return;
    if (total[0] == 0) std::copy_n(part + 1, width(), total + 1);
    const double share = part[0] / (total[0] + part[0]);
    std::size_t entry = 1 + 2 * width();
    for (std::size_t i = 0; i < width(); ++i) {
      const double weighted = total[0] * share * distance(total, part, i);
      for (std::size_t j = 0; j <= i; ++j, ++entry)
        total[entry] += part[entry] + weighted * distance(total, part, j);
    }
    for (std::size_t i = 0; i < width(); ++i)
      total[1 + width() + i] += share * distance(total, part, i);
    total[0] += part[0];
  }

  /// Leaves the factor of the products in `factor_`.
  double residual_squares(const double* moments) {
    factor_.assign(moments + 1 + 2 * width(), moments + stride());
    return factorise(factor_.data(), width());
  }

  double variance(double count, double squares) const {
    return std::max(squares / count, least_variance_);
  }

  void solve(const double* moments, Line& line) {
    const std::size_t parents = width() - 1;
    line.variance = variance(moments[0], residual_squares(moments));
    line.coefficients.assign(factor_.end() - width(), factor_.end() - 1);
    back_substitute(factor_.data(), parents, line.coefficients.data());
    const auto mean = [&](std::size_t i) { return moments[1 + i] + moments[1 + width() + i]; };
    line.intercept = mean(parents);
    for (std::size_t i = 0; i < parents; ++i) line.intercept -= line.coefficients[i] * mean(i);
  }

  /// A configuration's squared residuals under the pooled regression.
  double squares_about_pooled(const double* moments) {
    const std::vector<double>& coefficients = pooled().coefficients;
    const auto weight = [&](std::size_t i) { return i + 1 < width() ? -coefficients[i] : 1; };
    const double* products = moments + 1 + 2 * width();
    double bias = 0;
    double squares = 0;
    for (std::size_t i = 0; i < width(); ++i) {
      bias += weight(i) * distance(total_.data(), moments, i);
      for (std::size_t j = 0; j <= i; ++j)
        squares += (j < i ? 2 : 1) * weight(i) * weight(j) * *products++;
    }
    return std::max(0.0, squares) + moments[0] * bias * bias;
  }

  static double log_density(double count, double squares, double variance) {
    return -(count * (kLogTwoPi + std::log(variance)) + squares / variance) / 2;
  }

  const Kernel* kernel_ = &active_kernel();
  RowKeys keys_;
  std::vector<const double*> members_;  ///< The continuous parents' values, and then the child's.
  double least_variance_ = 0;
  std::vector<double> moments_, total_, factor_;
  std::vector<double> observations_;  ///< By configuration, where rows have weights.
  std::vector<std::uint32_t> first_rows_;
  Line pooled_;
  bool pooled_is_known_ = false;
};

}  // namespace bnfastcore::detail
