// A mixed table, laid out so that one reading of a row serves several columns.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "bnfastcore/stats/moments/correlations.hpp"

namespace bnfastcore::detail {

/// Discrete columns whose values are the digits of one code, the first being the lowest.
struct Bundle {
  std::vector<int> variables;
  std::size_t range = 1;
  std::vector<std::uint16_t> codes;
};

/// The continuous columns are standardised, in single precision, in panels of eight that are laid
/// out as [row][column]. The discrete ones that vary are in bundles.
class Panels {
 public:
  static constexpr std::size_t kWidth = 8;

  Panels(const Dataset& data, const std::vector<int>& continuous)
      : data_(data),
        columns_(data, continuous),
        values_(round_up(continuous.size(), kWidth) * data.rows()) {
    const std::size_t rows = data.rows();
    for (int column = 0; column < columns_.size(); ++column) {
      float* const out = &values_[column / kWidth * kWidth * rows + column % kWidth];
      for (std::size_t row = 0; row < rows; ++row)
        out[row * kWidth] = static_cast<float>(columns_.standard(column, row));
    }
    for (int variable = 0; variable < data.variables(); ++variable) {
      if (!column_of(data, variable).continuous() && data.states(variable) > 1) bundle(variable);
    }
  }

  const std::vector<Bundle>& bundles() const { return bundles_; }
  const Dataset& data() const { return data_; }
  /// In double precision.
  double standard(int column, std::size_t row) const { return columns_.standard(column, row); }
  const float* panel(std::size_t number) const { return &values_[number * kWidth * data_.rows()]; }

 private:
  /// Larger bundles mean fewer readings of the rows, and more sums to add up after each.
  static constexpr std::size_t kRowsPerCode = 40;
  static constexpr std::size_t kLargestRange = 64;

  void bundle(int variable) {
    const Column& column = column_of(data_, variable);
    const std::size_t largest = std::min(kLargestRange, data_.rows() / kRowsPerCode);
    if (bundles_.empty() || bundles_.back().range * column.states() > largest) {
      bundles_.push_back({{}, 1, std::vector<std::uint16_t>(data_.rows())});
    }
    Bundle& last = bundles_.back();
    for (std::size_t row = 0; row < data_.rows(); ++row)
      last.codes[row] += column[row] * last.range;
    last.variables.push_back(variable);
    last.range *= column.states();
  }

  Dataset data_;
  Correlations columns_;
  AlignedVector<float> values_;
  std::vector<Bundle> bundles_;
};

}  // namespace bnfastcore::detail
