// Discrete columns that repeat an earlier one under other labels, such as a code and its name.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/support/budget.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore::detail {

/// Numbers a column's states in the order in which they first occur.
class FirstOccurrences {
 public:
  explicit FirstOccurrences(const Column& column)
      : column_(column), numbers_(column.states() + 1, -1) {}

  /// Rows must be asked for in order.
  int operator()(std::size_t row) {
    int& number = numbers_[column_[row]];
    if (number < 0) number = seen_++;
    return number;
  }

 private:
  const Column& column_;
  std::vector<int> numbers_;
  int seen_ = 0;
};

inline bool is_copy(const Column& column, const Column& original) {
  FirstOccurrences own(column);
  FirstOccurrences other(original);
  std::size_t row = 0;
  while (row < column.rows() && own(row) == other(row)) ++row;
  return row == column.rows() && column.states() == original.states();
}

/// Marks the copies. It may miss some among columns that begin alike.
inline std::vector<char> find_copies(const Dataset& data, const Budget& budget) {
  // Columns are grouped by so many rows, and compared with the first few originals of their group.
  // More of either miss fewer copies of rare events, and delay the search.
  constexpr std::size_t kHashedRows = 512;
  constexpr std::size_t kMostCompared = 16;
  std::vector<char> copies(data.variables());
  std::unordered_map<std::uint64_t, std::vector<const Column*>> groups;
  for (int variable = 0; variable < data.variables() && !budget.interrupted(); ++variable) {
    const Column& column = column_of(data, variable);
    if (column.continuous()) continue;
    FirstOccurrences number(column);
    std::uint64_t hash = column.states();
    for (std::size_t row = 0; row < std::min(data.rows(), kHashedRows); ++row)
      hash = hash * 31 + number(row);
    std::vector<const Column*>& originals = groups[hash];
    if (any_of(originals, [&](const Column* original) { return is_copy(column, *original); })) {
      copies[variable] = 1;
    } else if (originals.size() < kMostCompared) {
      originals.push_back(&column);
    }
  }
  return copies;
}

}  // namespace bnfastcore::detail
