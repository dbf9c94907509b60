// Where one value of a cause does not occur, so that no row tells what it would do there.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "bnfastcore/support/span.hpp"

namespace bnfastcore::detail {

/// A smaller share of the population than this may lack a value: the tail of any curve does.
inline constexpr double kNegligibleShare = 0.02;
/// A value is lacking only where it would have so many rows, were it as common as elsewhere.
inline constexpr double kTellingAbsence = 10;

/// Returns the propensity below which a value is lacking, or 0 if it is lacking nowhere.
///
/// Some rows always lie below the least propensity of those with the value. They count if the fit
/// finds a wall there and no slope, or if they are a large part of the table.
inline double least_supported(Span<double> propensity, Span<double> has_value,
                              Span<double> weights) {
  constexpr double kLargePart = 0.2;
  constexpr double kExpectedBehindWall = 0.05;  // rows with the value
  constexpr double kAbsenceOnSlope = 6 * kTellingAbsence;
  constexpr std::size_t kMostStrays = 2;
  const auto weight_below = [&](double bound) {
    double sum = 0;
    for (std::size_t row = 0; row < weights.size(); ++row)
      sum += propensity[row] < bound ? weights[row] : 0;
    return sum;
  };
  std::vector<double> seen;
  double with_value = 0;
  for (std::size_t row = 0; row < weights.size(); ++row) {
    if (weights[row] == 0 || has_value[row] == 0) continue;
    seen.push_back(propensity[row]);
    with_value += weights[row];
  }
  std::sort(seen.begin(), seen.end());
  const double total = weight_below(2);
  const double rate = with_value / total;
  for (std::size_t strays = 0; strays <= kMostStrays && strays < seen.size(); ++strays) {
    const double below = weight_below(seen[strays]);
    if (below >= kLargePart * total && below * rate >= kAbsenceOnSlope * (strays + 1))
      return seen[strays];
    if (strays > 0 || below == 0) continue;
    const double walled = weight_below(std::min(seen[0], kExpectedBehindWall / below));
    if (walled >= kNegligibleShare * total && walled * rate >= kTellingAbsence) return seen[0];
  }
  return 0;
}

}  // namespace bnfastcore::detail
