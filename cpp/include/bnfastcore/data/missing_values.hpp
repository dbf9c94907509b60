// The ways to be rid of missing values that need no model.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/support/random.hpp"

namespace bnfastcore::detail {

inline void require_complete(const Dataset& data, const char* remedy) {
  for (int variable = 0; variable < data.variables(); ++variable) {
    const std::size_t missing = column_of(data, variable).missing();
    if (missing > 0)
      fail("column ", Named{variable}, " is missing ", missing, " of its ", data.rows(),
           " values; ", remedy);
  }
}

/// The rows with every value of one variable missing.
inline Dataset without_values(const Dataset& data, int variable) {
  Columns columns = DatasetAccess::columns(data);
  const int states = data.states(variable);
  columns[variable] =
      data.continuous(variable)
          ? std::make_shared<Column>(std::vector<double>(data.rows(), std::nan("")),
                                     columns[variable]->scale())
          : std::make_shared<Column>(data.rows(), states, [=](std::size_t) { return states; });
  return DatasetAccess::make(std::move(columns), {});
}

/// Replaces each column that has missing values by `replace(column, variable)`.
template <class Replace>
Dataset replace_incomplete_columns(const Dataset& data, const Replace& replace) {
  Columns columns = DatasetAccess::columns(data);
  for (int variable = 0; variable < data.variables(); ++variable) {
    auto& column = columns[variable];
    if (column->missing() > 0) column = std::make_shared<Column>(replace(*column, variable));
  }
  return with_columns(data, std::move(columns));
}

/// A column with missing values gets one more state, its last.
inline Dataset missing_as_state(const Dataset& data) {
  return replace_incomplete_columns(data, [](const Column& column, int variable) {
    if (column.continuous()) {
      fail("column ", Named{variable},
           " is continuous, so a missing value cannot be a state of it; set missing to em or drop");
    }
    return Column(column.rows(), column.states() + 1, [&](std::size_t row) { return column[row]; });
  });
}

inline Column missing_drawn(const Column& column, int variable, Random& random) {
  std::vector<std::uint32_t> seen;
  for (std::uint32_t row = 0; row < column.rows(); ++row) {
    if (column[row] < column.states()) seen.push_back(row);
  }
  if (seen.empty()) {
    if (column.continuous()) fail("every value of column ", Named{variable}, " is missing");
    return {column.rows(), column.states(),
            [&](std::size_t /*row*/) { return random.below(column.states()); }};
  }
  std::vector<std::uint32_t> sources(column.rows());
  for (std::uint32_t row = 0; row < column.rows(); ++row)
    sources[row] = column[row] < column.states() ? row : random.pick(seen);
  return column.take(sources);
}

/// Fills each missing value with one drawn from those that its column has.
inline Dataset missing_drawn_independently(const Dataset& data, Random& random) {
  return replace_incomplete_columns(data, [&](const Column& column, int variable) {
    return missing_drawn(column, variable, random);
  });
}

/// A row that stands for many observations must not have its missing values filled alike in all
/// of them. It is split into equal parts, which are drawn separately.
inline Dataset spread_counts(const Dataset& data) {
  constexpr std::size_t kEnoughRows = 200'000;
  if (DatasetAccess::counts(data).empty()) return data;
  const std::size_t most =
      std::max<std::size_t>(1, data.observations() / std::max(kEnoughRows, data.rows()));
  std::vector<std::uint32_t> rows;
  std::vector<std::uint32_t> counts;
  for (std::uint32_t row = 0; row < data.rows(); ++row) {
    for (std::uint32_t left = count_of(data, row); left > 0; left -= counts.back()) {
      rows.push_back(row);
      counts.push_back(static_cast<std::uint32_t>(std::min<std::size_t>(left, most)));
    }
  }
  return take_rows(data, rows, std::move(counts));
}

inline std::vector<std::uint32_t> rows_without_gaps(const Dataset& data) {
  std::vector<bool> incomplete(data.rows());
  for (const auto& column : DatasetAccess::columns(data)) {
    for (std::size_t row = 0; column->missing() > 0 && row < data.rows(); ++row) {
      if ((*column)[row] == column->states()) incomplete[row] = true;
    }
  }
  std::vector<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < data.rows(); ++row) {
    if (!incomplete[row]) rows.push_back(row);
  }
  return rows;
}

inline Dataset complete_rows(const Dataset& data) {
  const std::vector<std::uint32_t> rows = rows_without_gaps(data);
  if (rows.empty()) fail("every row has a missing value, so dropping such rows leaves none");
  return take_rows(data, rows);
}

}  // namespace bnfastcore::detail
