// Bootstrap samples, as new row counts over the same columns.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/support/random.hpp"

namespace bnfastcore::detail {

/// Draws as many observations as the table has, with replacement. No column is copied.
inline Dataset resample(const Dataset& data, Random& random) {
  std::vector<std::uint32_t> ends = DatasetAccess::counts(data);
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<std::uint32_t> counts(data.rows());
  for (std::size_t draw = 0; draw < data.observations(); ++draw) {
    const auto observation = static_cast<std::uint32_t>(random.next() % data.observations());
    ++counts[ends.empty() ? observation
                          : std::upper_bound(ends.begin(), ends.end(), observation) - ends.begin()];
  }
  return DatasetAccess::make(DatasetAccess::columns(data), std::move(counts));
}

}  // namespace bnfastcore::detail
