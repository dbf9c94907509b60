// Which of a table's rows belong together, as one person's visits do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "bnfastcore/support/error.hpp"

namespace bnfastcore::detail {

/// Each list may be empty. Groups and blocks have numbers below the number of rows.
struct Grouping {
  static constexpr int kNone = -1;

  std::vector<std::uint32_t> groups{};  ///< By row.
  /// By row, the stretch of time that it is resampled with, if that is not its whole group.
  std::vector<std::uint32_t> blocks{};
  /// By variable, the column that holds its value of one step before, or kNone.
  std::vector<int> previous{};

  /// What a resample or a fold takes or leaves whole. Empty if that is each observation.
  const std::vector<std::uint32_t>& units() const { return blocks.empty() ? groups : blocks; }
};

inline void check_grouping(const Grouping& given, std::size_t rows, std::size_t variables) {
  for (const std::vector<std::uint32_t>* numbers : {&given.groups, &given.blocks}) {
    if (!numbers->empty() && numbers->size() != rows)
      fail("there are ", numbers->size(), " numbers of groups for ", rows, " rows");
    for (const std::uint32_t number : *numbers) {
      if (number >= rows) fail("a group's number must be below ", rows, ", not ", number);
    }
  }
  if (!given.previous.empty() && given.previous.size() != variables)
    fail("there are ", given.previous.size(), " previous values for ", variables, " variables");
  for (const int column : given.previous) {
    if (column != Grouping::kNone) check_variable(column, variables);
  }
}

/// The numbers of the rows named, counted anew from 0 in the order in which they appear.
inline std::vector<std::uint32_t> renumbered(const std::vector<std::uint32_t>& numbers,
                                             const std::vector<std::uint32_t>& rows) {
  constexpr std::uint32_t kUnseen = std::numeric_limits<std::uint32_t>::max();
  if (numbers.empty()) return {};
  std::vector<std::uint32_t> new_numbers(numbers.size(), kUnseen);
  std::vector<std::uint32_t> taken;
  taken.reserve(rows.size());
  std::uint32_t seen = 0;
  for (const std::uint32_t row : rows) {
    std::uint32_t& number = new_numbers[numbers[row]];
    if (number == kUnseen) number = seen++;
    taken.push_back(number);
  }
  return taken;
}

inline Grouping take(const Grouping& all, const std::vector<std::uint32_t>& rows) {
  return {renumbered(all.groups, rows), renumbered(all.blocks, rows), all.previous};
}

/// Each group's rows, ascending. A number that no row has is left out.
inline std::vector<std::vector<std::uint32_t>> members_of(
    const std::vector<std::uint32_t>& groups) {
  std::vector<std::vector<std::uint32_t>> members;
  std::vector<std::uint32_t> places(groups.size());  // counted from 1
  for (std::uint32_t row = 0; row < groups.size(); ++row) {
    std::uint32_t& place = places[groups[row]];
    if (place == 0) {
      members.emplace_back();
      place = static_cast<std::uint32_t>(members.size());
    }
    members[place - 1].push_back(row);
  }
  return members;
}

}  // namespace bnfastcore::detail
