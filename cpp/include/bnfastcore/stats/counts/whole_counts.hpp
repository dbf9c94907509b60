// Real weights in fixed point, so that the counting kernels only ever add integers.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "bnfastcore/data/dataset.hpp"

namespace bnfastcore::detail {

struct WholeCounts {
  Dataset data;     ///< With counts alone.
  double unit = 1;  ///< The observations that a count of 1 stands for.
};

/// Each row's weight is rounded to about a billionth of the table's. Weights that are small
/// multiples of the lightest stay exact, and as quick to count as row counts are.
inline WholeCounts whole_counts(const Dataset& data) {
  // Leaves room below kMaxRows for every row to be rounded up.
  constexpr double kTotal = kMaxRows / 2.0;
  const Columns& columns = DatasetAccess::columns(data);
  if (data.weights().empty()) return {DatasetAccess::make(columns, DatasetAccess::counts(data))};

  double lightest = data.sample_size();
  for (std::size_t row = 0; row < data.rows(); ++row) {
    if (const double weight = weight_of(data, row); weight > 0)
      lightest = std::min(lightest, weight);
  }
  double scale = kTotal / data.sample_size();
  if (scale * lightest >= 1) scale = std::floor(scale * lightest) / lightest;
  std::vector<std::uint32_t> counts(data.rows());
  std::uint32_t divisor = 0;
  for (std::size_t row = 0; row < data.rows(); ++row) {
    counts[row] = static_cast<std::uint32_t>(std::llround(scale * weight_of(data, row)));
    if (divisor != 1) divisor = std::gcd(divisor, counts[row]);
  }
  for (std::uint32_t& count : counts) count /= std::max(divisor, 1U);
  const Dataset whole = DatasetAccess::make(columns, std::move(counts));
  return {whole, data.sample_size() / static_cast<double>(whole.observations())};
}

}  // namespace bnfastcore::detail
