// What a table says of its rows, beside their values: how often each occurred, what it weighs,
// which variables were set in it, and which other rows it belongs with.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include "bnfastcore/data/grouping.hpp"
#include "bnfastcore/support/error.hpp"
#include "bnfastcore/support/limits.hpp"

namespace bnfastcore {

/// By variable, the rows in which an experiment set it.
using Interventions = std::map<int, std::vector<std::uint32_t>>;

namespace detail {

/// Each may be empty: every row then occurred once, or has the same weight, or had nothing set.
struct Observations {
  std::vector<std::uint32_t> counts{};
  std::vector<double> weights{};
  Interventions interventions{};
  Grouping grouping{};

  std::uint32_t count(std::size_t row) const { return counts.empty() ? 1 : counts[row]; }
};

/// A row of weight 0 gets the count 0, so that no resample can consist of such rows.
inline void check_weights(Observations& given, std::size_t rows) {
  // Within these, sums of squares neither overflow nor vanish.
  constexpr double kLightest = 1e-100;
  constexpr double kHeaviest = 1e100;
  if (given.weights.empty()) return;
  if (given.weights.size() != rows)
    fail("there are ", given.weights.size(), " weights for ", rows, " rows");
  for (std::size_t row = 0; row < rows; ++row) {
    const double weight = given.weights[row];
    if (!(weight >= 0 && weight <= kHeaviest))
      fail("a weight must be from 0 to 1e100, not ", weight);
    if (weight >= kLightest) continue;
    given.counts.resize(rows, 1);
    given.counts[row] = 0;
  }
}

/// Leaves each variable's rows ascending, and only the variables that have some.
inline void check_interventions(Interventions& given, std::size_t rows, std::size_t variables) {
  for (auto entry = given.begin(); entry != given.end();) {
    std::vector<std::uint32_t>& set = entry->second;
    check_variable(entry->first, variables);
    if (!std::is_sorted(set.begin(), set.end())) std::sort(set.begin(), set.end());
    set.erase(std::unique(set.begin(), set.end()), set.end());
    if (!set.empty() && set.back() >= rows)
      fail(Named{entry->first}, " was set in row ", set.back(), ", which the table does not have");
    entry = set.empty() ? given.erase(entry) : std::next(entry);
  }
}

/// How much a table knows.
struct SampleSize {
  std::size_t observations = 0;  ///< The sum of the counts.
  /// (sum w)^2 / sum w^2 (Kish 1965): so many equal observations give a mean as precise.
  double effective = 0;
  double per_weight = 1;  ///< Scales the weights to add up to that.
};

inline SampleSize sample_size_of(const Observations& given, std::size_t rows) {
  const std::vector<std::uint32_t>& counts = given.counts;
  const std::size_t observations =
      counts.empty() ? rows : std::accumulate(counts.begin(), counts.end(), std::size_t{0});
  if (observations == 0)
    fail(given.weights.empty() ? "every row count is 0" : "every row has a count or weight of 0");
  if (observations > kMaxRows)
    fail<TooLargeError>("the row counts add up to ", observations, "; the limit is ", kMaxRows);
  if (given.weights.empty()) return {observations, static_cast<double>(observations)};
  double sum = 0;
  double squares = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    sum += given.count(row) * given.weights[row];
    squares += given.count(row) * given.weights[row] * given.weights[row];
  }
  return {observations, std::max(1.0, sum / squares * sum), sum / squares};
}

/// Checks and tidies what the caller gave.
inline Observations checked(Observations given, std::size_t rows, std::size_t variables) {
  if (!given.counts.empty() && given.counts.size() != rows)
    fail("there are ", given.counts.size(), " row counts for ", rows, " rows");
  check_weights(given, rows);
  check_interventions(given.interventions, rows, variables);
  check_grouping(given.grouping, rows, variables);
  return given;
}

/// Those of the rows named, out of so many, in that order.
inline Observations take(const Observations& all, std::size_t all_rows,
                         const std::vector<std::uint32_t>& rows) {
  Observations taken;
  taken.grouping = take(all.grouping, rows);
  for (const std::uint32_t row : rows) {
    if (!all.counts.empty()) taken.counts.push_back(all.counts[row]);
    if (!all.weights.empty()) taken.weights.push_back(all.weights[row]);
  }
  for (const auto& [variable, set] : all.interventions) {
    std::vector<bool> was_set(all_rows);
    for (const std::uint32_t row : set) was_set[row] = true;
    for (std::uint32_t place = 0; place < rows.size(); ++place) {
      if (was_set[rows[place]]) taken.interventions[variable].push_back(place);
    }
  }
  return taken;
}

}  // namespace detail
}  // namespace bnfastcore
