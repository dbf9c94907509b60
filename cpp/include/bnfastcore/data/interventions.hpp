// The rows that count in a variable's family: those in which it was not set (Cooper and Yoo 1999).
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/data/dataset.hpp"

namespace bnfastcore::detail {

/// The table without interventions, and with the count 0 for the rows `set`. Nothing if that leaves
/// no observation. No column is copied.
inline std::optional<Dataset> without_rows(const Dataset& data,
                                           const std::vector<std::uint32_t>& set) {
  Observations left{
      DatasetAccess::counts(data), data.weights(), {}, DatasetAccess::observations(data).grouping};
  if (!set.empty()) {
    left.counts.resize(data.rows(), 1);
    for (const std::uint32_t row : set) left.counts[row] = 0;
    if (*std::max_element(left.counts.begin(), left.counts.end()) == 0) return std::nullopt;
  }
  return DatasetAccess::observed(DatasetAccess::columns(data), std::move(left));
}

}  // namespace bnfastcore::detail
