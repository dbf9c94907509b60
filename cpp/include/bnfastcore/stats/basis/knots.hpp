// Where a number's knots go, its normal scores at them, and which of its values are point masses.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "bnfastcore/data/levels.hpp"
#include "bnfastcore/stats/basis/grid.hpp"
#include "bnfastcore/support/normal.hpp"
#include "bnfastcore/support/ranges.hpp"
#include "bnfastcore/support/sorting.hpp"

namespace bnfastcore::detail {

/// The values that far more rows have than the values beside them, the commonest first: zeros,
/// detection limits, and answers such as "forty hours". Those within a `step` count as beside.
inline std::vector<double> point_masses(const Levels& levels, double step) {
  constexpr double kLeastShare = 0.02;
  constexpr double kTimesNeighbours = 2.5;
  constexpr double kStandardErrors = 4;
  constexpr std::size_t kMost = 10;
  const std::vector<Levels::Level>& all = levels.all();
  std::vector<Levels::Level> found;
  for (std::size_t index = 0; index < all.size() && all.size() > 3; ++index) {
    const double count = all[index].count;
    if (count < kLeastShare * levels.total()) continue;
    double beside = 0;
    for (const int direction : {-1, 1}) {
      for (std::size_t other = index + direction; other < all.size(); other += direction) {
        beside = std::max(beside, all[other].count);
        if (std::abs(all[other].value - all[index].value) > 0.99 * step) break;
      }
    }
    if (count >= kTimesNeighbours * beside &&
        count - beside >= kStandardErrors * std::sqrt(count + beside) / 2 + kStandardErrors)
      found.push_back(all[index]);
  }
  sort_stably(found, [](const auto& a, const auto& b) { return a.count > b.count; });
  std::vector<double> values;
  for (std::size_t index = 0; index < std::min(found.size(), kMost); ++index)
    values.push_back(found[index].value);
  return values;
}

/// Puts knots at about evenly spaced normal scores of the values that are no point masses, at least
/// `gap` apart, and returns those scores. Tied values have the score of their middle rank. With
/// `densely` there are further knots, at evenly spaced ranks.
inline Curve place_knots(const Levels& levels, double gap, bool densely, Grid& grid) {
  // More pieces follow a distribution more closely, and each is a parameter of its density.
  constexpr double kRowsPerPiece = 40;
  constexpr double kFewestPieces = 4;
  constexpr double kUsualPieces = 20;
  constexpr double kRowsInTail = 3;
  constexpr double kDensePieces = 80;
  std::vector<Levels::Level> rest = levels.all();
  remove_where(rest, [&](const Levels::Level& level) { return is_in(level.value, grid.masses); });
  double total = 0;
  for (const Levels::Level& level : rest) total += level.count;
  const double pieces =
      std::clamp(total / kRowsPerPiece, kFewestPieces, std::max(kUsualPieces, std::cbrt(total)));
  const double step = -2 * normal_quantile(kRowsInTail / std::max(total, 15.0)) / pieces;
  Curve scores;
  double below = 0;
  double due = 0;  // the rank from which a value may be the next knot
  for (const auto& [value, count] : rest) {
    const double rank = below + count / 2;
    below += count;
    const bool is_inner = !scores.empty() && value < rest.back().value;
    if (is_inner && (rank < due || total - rank < kRowsInTail || value - grid.knots.back() < gap ||
                     rest.back().value - value < gap))
      continue;
    const double score = normal_quantile((rank + 0.125) / (total + 0.25));
    grid.knots.push_back(value);
    scores.push_back(scores.empty() ? score : std::max(score, scores.back() + 1e-6));
    due = std::max(rank + kRowsInTail, total * std::exp(log_normal_cdf(score + step)));
    if (densely) due = std::min(due, below + std::max(kRowsInTail, total / kDensePieces));
  }
  return scores;
}

}  // namespace bnfastcore::detail
