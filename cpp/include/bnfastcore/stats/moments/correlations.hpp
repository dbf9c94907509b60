// The correlation matrix of a table's continuous columns: all that a Gaussian score reads.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/stats/moments/lanes.hpp"
#include "bnfastcore/support/budget.hpp"
#include "bnfastcore/support/parallel.hpp"

namespace bnfastcore::detail {

/// Variables are numbered by their place in the list that it is given.
class Correlations {
 public:
  /// Rows of the matrix are padded with 0 to a multiple of this.
  static constexpr std::size_t kPadding = 16;

  Correlations(const Dataset& data, const std::vector<int>& variables) : data_(data) {
    for (const int variable : variables)
      columns_.push_back(standardised(column_of(data, variable)));
  }

  int size() const { return static_cast<int>(columns_.size()); }
  double observations() const { return static_cast<double>(data_.observations()); }
  /// At the maximum likelihood. A column that a resample left constant has its least variance.
  double variance(int variable) const {
    return 1 / (columns_[variable].scale * columns_[variable].scale);
  }
  /// A value, less the mean and over the standard deviation.
  double standard(int variable, std::size_t row) const { return columns_[variable].at(row); }

  /// Whether `row` is available.
  bool built() const { return built_; }
  const double* row(int variable) const { return &matrix_[variable * stride_]; }

  /// The built matrix of a few variables, in this order. Each entry is rounded exactly as in the
  /// whole matrix, which matters where columns are collinear.
  Correlations among(const std::vector<int>& variables) const {
    Correlations part(data_, {});
    for (const int variable : variables) part.columns_.push_back(columns_[variable]);
    ProgressMonitor unlimited;
    part.build(1, Budget(unlimited));
    return part;
  }

  /// Multiplies the table by itself, a stretch of rows at a time.
  void build(int threads, const Budget& budget) {
    if (size() > kMaxContinuous) {
      fail<TooLargeError>("the table has ", size(), " continuous columns; the limit is ",
                          kMaxContinuous);
    }
    stride_ = round_up(columns_.size(), kPadding);
    matrix_.reset(new double[stride_ * stride_]);  // threads clear their own parts
    const std::size_t panels = stride_ / kPanel;
    const std::size_t used_panels = round_up(columns_.size(), kPanel) / kPanel;
    const std::size_t depth = std::min(data_.rows(), kStretchRows);
    AlignedVector<double> packed(stride_ * depth);
    std::atomic<bool> stopped{false};
    // A narrow table's stretch is over before another thread could join in.
    if (stride_ * stride_ * depth < kWorthThreads) threads = 1;
    for (std::size_t first = 0; first < data_.rows() && !stopped; first += depth) {
      const std::size_t rows = std::min(depth, data_.rows() - first);
      parallel_for(used_panels, threads, [&](int panel, int /*worker*/) {
        vectorised([&] { pack(panel * kPanel, first, rows, &packed[panel * kPanel * rows]); });
      });
      parallel_for((panels + kBand - 1) / kBand, threads, [&](int band, int /*worker*/) {
        if (budget.interrupted()) stopped = true;
        if (!stopped)
          vectorised([&] { multiply_band(band * kBand, packed.data(), rows, first == 0); });
      });
    }
    if (stopped) return matrix_.reset();
    parallel_for(panels, threads, [&](int panel, int /*worker*/) { mirror(panel * kPanel); });
    built_ = true;
  }

 private:
  /// Columns that are packed side by side.
  static constexpr std::size_t kPanel = 8;
  /// A *band* of panels, so many rows deep, stays in the second-level cache while the others pass.
  static constexpr std::size_t kBand = 8;
  static constexpr std::size_t kStretchRows = 512;
  static constexpr std::size_t kWorthThreads = 1 << 22;

  struct Standardised {
    const double* values;
    double origin;  ///< One of the values, so that subtracting it loses no digits.
    double mean;    ///< Less the origin.
    double scale;

    double at(std::size_t row) const { return (values[row] - origin - mean) * scale; }
  };

  /// The mean of `term(row)` over the observations.
  template <class Term>
  double mean_of(const Term& term) const {
    std::array<double, 4> sums{};  // several halve the wait for additions
    const bool once = counts_once(data_);
    const std::size_t rows = data_.rows();
    std::size_t row = 0;
    for (; once && row + sums.size() <= rows; row += sums.size()) {
      for (std::size_t lane = 0; lane < sums.size(); ++lane) sums[lane] += term(row + lane);
    }
    for (; row < rows; ++row) sums[0] += weight_of(data_, row) * term(row);
    return (sums[0] + sums[1] + sums[2] + sums[3]) / data_.sample_size();
  }

  Standardised standardised(const Column& column) const {
    Standardised made{column.values(), column.values()[0], 0, 1};
    made.mean = mean_of([&](std::size_t row) { return made.at(row); });
    const double variance = mean_of([&](std::size_t row) { return made.at(row) * made.at(row); });
    made.scale = 1 / std::sqrt(std::max(variance, column.least_variance()));
    return made;
  }

  /// Writes a panel as [row][column], scaled so that its products are correlations.
  void pack(std::size_t first_column, std::size_t first_row, std::size_t rows, double* out) const {
    const double scale = 1 / std::sqrt(data_.sample_size());
    for (std::size_t lane = 0; lane < kPanel; ++lane) {
      const bool real = first_column + lane < columns_.size();
      const Standardised column = columns_[real ? first_column + lane : 0];
      const double factor = real ? scale : 0;
      for (std::size_t row = 0; row < rows; ++row)
        out[row * kPanel + lane] = column.at(first_row + row) * factor;
    }
    for (std::size_t row = 0; row < rows && !counts_once(data_); ++row) {
      const double root = std::sqrt(weight_of(data_, first_row + row));
      for (std::size_t lane = 0; lane < kPanel; ++lane) out[row * kPanel + lane] *= root;
    }
  }

  /// Adds to the upper triangle, in the rows of one band.
  void multiply_band(std::size_t first, const double* packed, std::size_t rows, bool clear) const {
    const std::size_t end = std::min(first + kBand, stride_ / kPanel);
    if (clear)
      std::fill(&matrix_[first * kPanel * stride_], matrix_.get() + end * kPanel * stride_, 0.0);
    for (std::size_t right = first; right * kPanel < columns_.size(); ++right) {
      for (std::size_t top = first * kPanel;
           top < std::min({end * kPanel, (right + 1) * kPanel, columns_.size()}); top += 4) {
        multiply(packed + top / kPanel * kPanel * rows + top % kPanel,
                 packed + right * kPanel * rows, rows, &matrix_[top * stride_ + right * kPanel]);
      }
    }
  }

  /// Four columns times a panel, with all the sums in registers.
  void multiply(const double* four, const double* panel, std::size_t rows, double* out) const {
    FourDoubles sums[4][2] = {};
    for (std::size_t row = 0; row < rows; ++row, four += kPanel, panel += kPanel) {
      FourDoubles halves[2];
      load(halves[0], panel);
      load(halves[1], panel + 4);
#pragma GCC unroll 8
      for (int sum = 0; sum < 8; ++sum) sums[sum / 2][sum % 2] += four[sum / 2] * halves[sum % 2];
    }
#pragma GCC unroll 8
    for (int sum = 0; sum < 8; ++sum) {
      double* const place = out + sum / 2 * stride_ + sum % 2 * 4;
      FourDoubles so_far;
      load(so_far, place);
      store(place, so_far + sums[sum / 2][sum % 2]);
    }
  }

  void mirror(std::size_t first_row) const {
    for (std::size_t column = 0; column < first_row + kPanel; ++column) {
      for (std::size_t row = std::max(first_row, column + 1); row < first_row + kPanel; ++row) {
        matrix_[row * stride_ + column] = matrix_[column * stride_ + row];
      }
    }
  }

  Dataset data_;
  std::size_t stride_ = 0;
  std::vector<Standardised> columns_;
  std::unique_ptr<double[]> matrix_;
  bool built_ = false;
};

}  // namespace bnfastcore::detail
