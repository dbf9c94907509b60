// A part of a long table's rows, for work that more rows would not repay.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/support/random.hpp"

namespace bnfastcore::detail {

/// The table itself, or about so many of the rows that count. The same table gives the same rows.
inline Dataset at_most_rows(const Dataset& data, std::size_t most) {
  if (data.rows() <= most) return data;
  std::vector<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < data.rows(); ++row) {
    if (count_of(data, row) > 0) rows.push_back(row);
  }
  const double share = static_cast<double>(most) / static_cast<double>(rows.size());
  Random random(0);
  remove_where(rows, [&](std::uint32_t /*row*/) { return !random.chance(share); });
  return take_rows(data, rows);
}

}  // namespace bnfastcore::detail
