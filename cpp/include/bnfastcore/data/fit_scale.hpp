// A column's scale, from its values: quantile bins, the copula's map, and the least variance.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "bnfastcore/data/binning.hpp"
#include "bnfastcore/data/scale.hpp"
#include "bnfastcore/support/normal.hpp"
#include "bnfastcore/support/ranges.hpp"
#include "bnfastcore/support/span.hpp"

namespace bnfastcore::detail {

inline constexpr int kDefaultBins = 4;

/// Puts knots at the normal scores of some of the values. The slope between two knots is a density
/// estimate, so they are spaced like a histogram's edges, by the cube root of the observations.
inline void fit_copula(const Levels& levels, Scale& scale) {
  constexpr double kWidestStep = 3;
  constexpr double kFinestStep = 0.06;    // at most 200 steps, whatever the observations
  constexpr double kFewestPerPiece = 5;   // observations
  constexpr double kCommonShare = 0.025;  // at most 40 common values
  const double total = levels.total();
  const double step = std::max(kFinestStep, kWidestStep / std::cbrt(total));
  const double half_gap = levels.resolution() / 2;
  double due = 0;  // the rank from which a value may be the next knot
  const auto add_knot = [&](double value, double rank) {
    const double score = normal_quantile((rank + 0.5) / (total + 1));
    if (!scale.knots.empty() &&
        (value - scale.knots.back() < half_gap / 2 || value <= scale.knots.back() ||
         score <= scale.normal_scores.back()))
      return;
    scale.knots.push_back(value);
    scale.normal_scores.push_back(score);
    due = std::max(rank + kFewestPerPiece, total * std::exp(log_normal_cdf(score + step)));
  };
  double below = 0;
  for (const auto& [value, count] : levels.all()) {
    const double rank = below + count / 2;
    // A common value, such as 0 for "none", keeps its share within half a gap of itself.
    const bool common = count >= std::max(kFewestPerPiece, kCommonShare * total);
    const bool at_end = value == levels.lowest() || value == levels.highest();
    if (common) add_knot(value - half_gap, below);
    if (common || at_end || (rank >= due && total - rank >= kFewestPerPiece)) add_knot(value, rank);
    below += count;
    if (common) add_knot(value + half_gap, below);
  }
}

/// Half the resolution, or less if that would carry an edge past a value.
inline double edge_margin(const Levels& levels, const std::vector<double>& edges) {
  double gap = levels.resolution();
  for (const double edge : edges) {
    const std::size_t next = levels.up_to(edge);
    if (next == levels.all().size()) continue;
    gap = std::min(gap, levels.all()[next].value - edge);
    if (edge + gap / 2 >= levels.all()[next].value) return 0;  // no double lies between them
  }
  return gap / 2;
}

/// The largest step, of at most six decimals, that most values are multiples of; or 0. A value that
/// many rows share, such as 0, says little of the others.
inline double recorded_step(const Levels& levels) {
  constexpr double kStrayShare = 0.2;
  constexpr std::size_t kMostLookedAt = 1000;
  // An odd stride, since every second or tenth of many values may be rounder than the rest.
  const std::size_t stride = levels.all().size() / kMostLookedAt / 10 * 10 + 1;
  std::vector<Levels::Level> some;
  for (std::size_t index = 0; index < levels.all().size(); index += stride)
    some.push_back(levels.all()[index]);
  const double most_each = 0.02 * levels.total();
  double most_strays = 0;
  for (const Levels::Level& level : some)
    most_strays += kStrayShare * std::min(level.count, most_each);
  constexpr double kNarrowError = 1.2e-7;     // of a value that was once held in single precision
  constexpr std::size_t kFewestForStep = 10;  // fewer values may share a divisor by chance
  for (const double per_unit : {1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6}) {
    double strays = 0;
    std::int64_t divisor = 0;
    for (const auto& [value, count] : some) {
      const double units = std::abs(value) * per_unit;
      const double error =
          value == static_cast<float>(std::min(value, 1e30)) ? kNarrowError : 1e-14;
      if (units < 1e15 && std::abs(units - std::round(units)) <= std::min(error * units, 1e-2)) {
        divisor = divisor == 1 ? 1 : std::gcd(divisor, std::llround(units));
      } else {
        strays += std::min(count, most_each);
      }
      if (strays > most_strays) break;
    }
    if (strays > most_strays || divisor == 0) continue;
    const double step = (levels.all().size() < kFewestForStep ? 1 : divisor) / per_unit;
    return levels.highest() - levels.lowest() >= step ? step : 0;
  }
  return 0;
}

/// An end of the range is a bound if the values crowd at it, where a tail would thin out. Otherwise
/// only their sign bounds them.
inline void fit_bounds(const Levels& levels, Scale& scale) {
  constexpr double kOuterShare = 0.1;
  // Of the distance from the outer tenth to the median. A normal tail has 0.75 at 50 rows.
  constexpr double kCrowded = 0.4;
  constexpr double kFewestRows = 40;
  const auto quantile = [&](double share) {
    double left = share * levels.total();
    for (const auto& [value, count] : levels.all()) {
      left -= count;
      if (left <= 0) return value;
    }
    return levels.highest();
  };
  const double median = quantile(0.5);
  const auto is_bound = [&](double end, double outer) {
    return levels.total() >= kFewestRows &&
           std::abs(end - outer) <= kCrowded * std::abs(outer - median);
  };
  if (levels.lowest() >= 0) scale.lowest = 0;
  if (levels.highest() <= 0) scale.highest = 0;
  if (is_bound(levels.lowest(), quantile(kOuterShare))) scale.lowest = levels.lowest();
  if (is_bound(levels.highest(), quantile(1 - kOuterShare))) scale.highest = levels.highest();
}

/// How a column of numbers is modelled.
enum class Numeric : std::uint8_t { kGaussian, kCopula, kRecorded };

/// NaN is a missing value. `edges`, unless empty, take the place of quantile bins.
inline Scale fit_scale(Span<double> values, Span<double> counts, Numeric numeric, int bins,
                       const std::vector<double>& edges) {
  // Shares of the variance. Below the first, rounding errors would decide scores. The second keeps
  // a column of a few levels from seeming noisier than it is.
  constexpr double kLowestFloor = 1e-11;
  constexpr double kHighestFloor = 1e-4;
  std::for_each(values.begin(), values.end(), check_magnitude);
  Levels levels(values, counts);
  if (levels.all().empty()) fail("a continuous column needs values, but all are missing");
  if (levels.highest() - levels.lowest() < 1 / kMaxMagnitude)
    fail("a continuous column must vary, but every value is ", levels.lowest());
  Scale scale;
  scale.edges = edges.empty() ? bin_edges(levels, bins, Binning::kQuantile) : edges;
  if (edges.empty()) scale.edge_margin = edge_margin(levels, scale.edges);
  if (numeric != Numeric::kGaussian) {
    scale.recorded = true;
    scale.step = recorded_step(levels);
    scale.whole = all_of(levels.all(), [](const Levels::Level& level) {
      return level.value == std::round(level.value);
    });
    fit_bounds(levels, scale);
  }
  if (numeric == Numeric::kCopula) {
    scale.lowest = levels.lowest();
    scale.highest = levels.highest();
    fit_copula(levels, scale);
    levels.map([&](double value) { return scale.to_modelled(value); });
  }
  // Rounding to a resolution d adds this much variance, so no fit can claim less.
  const double rounding = std::pow(levels.resolution(), 2) / 12;
  const double variance = levels.variance();
  scale.least_variance = std::clamp(rounding, kLowestFloor * variance, kHighestFloor * variance);
  return scale;
}

}  // namespace bnfastcore::detail
