// Bootstrap samples, as new row counts over the same columns.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/support/normal.hpp"
#include "bnfastcore/support/random.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore::detail {

/// A binomial draw, by the waiting times between successes. From a variance at which that would be
/// slow, the normal distribution stands in; its skew is then off by under 0.05.
inline std::size_t binomial(std::size_t trials, double chance, Random& random) {
  constexpr double kNormalFrom = 400;
  if (chance > 0.5) return trials - binomial(trials, 1 - chance, random);
  if (chance <= 0) return 0;
  const auto size = static_cast<double>(trials);
  if (const double variance = size * chance * (1 - chance); variance > kNormalFrom) {
    return std::llround(size * chance + std::sqrt(variance) * draw_normal(random));
  }
  const double log_failure = std::log1p(-chance);
  std::size_t successes = 0;
  for (double tried = 0; (tried += std::ceil(std::log(random.unit()) / log_failure)) <= size;)
    ++successes;
  return successes;
}

/// Draws as many groups or blocks as the table has, with replacement.
inline Dataset resample_units(const Dataset& data, const std::vector<std::uint32_t>& units,
                              Random& random) {
  std::vector<std::vector<std::uint32_t>> members = members_of(units);
  remove_where(members, [&](const std::vector<std::uint32_t>& rows) {
    return all_of(rows, [&](std::uint32_t row) { return count_of(data, row) == 0; });
  });
  std::vector<std::uint32_t> counts(data.rows());
  for (std::size_t drawn = 0; drawn < members.size(); ++drawn) {
    for (const std::uint32_t row : members[random.below(static_cast<int>(members.size()))])
      counts[row] = std::min<std::uint32_t>(counts[row] + count_of(data, row), kMaxRows + 1);
  }
  return with_counts(data, std::move(counts));
}

/// Draws as many observations as the table has, with replacement; each keeps its weight and
/// interventions. No column is copied, and the time follows the rows, whatever their counts. Rows
/// that belong together are drawn together.
inline Dataset resample(const Dataset& data, Random& random) {
  if (const auto& units = DatasetAccess::observations(data).grouping.units(); !units.empty())
    return resample_units(data, units, random);
  std::vector<std::uint32_t> counts(data.rows());
  std::size_t draws = data.observations();
  auto observations = static_cast<double>(draws);
  for (std::size_t row = 0; draws > 0; observations -= count_of(data, row++)) {
    counts[row] =
        static_cast<std::uint32_t>(binomial(draws, count_of(data, row) / observations, random));
    draws -= counts[row];
  }
  return with_counts(data, std::move(counts));
}

}  // namespace bnfastcore::detail
