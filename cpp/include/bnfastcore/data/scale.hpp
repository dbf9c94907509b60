// How a continuous variable's own units relate to its bins and to the values that are modelled.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <limits>
#include <vector>

#include "bnfastcore/support/error.hpp"
#include "bnfastcore/support/limits.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore {

struct Scale {
  /// Ascending, in the variable's own units. Bin k is (edges[k - 1], edges[k]]. A discrete child
  /// sees only the bin.
  std::vector<double> edges;
  /// The copula's map, which takes `knots[k]` to `normal_scores[k]` and is linear between knots and
  /// beyond them. With no knots, the values themselves are modelled as Gaussian.
  std::vector<double> knots, normal_scores;
  /// What sampled values keep to.
  double lowest = -std::numeric_limits<double>::infinity();
  double highest = std::numeric_limits<double>::infinity();
  bool whole = false;
  /// The floor on a fitted residual variance, on the modelled scale.
  double least_variance = std::numeric_limits<double>::min();
  /// So far above an edge, a value still counts as at the edge. Recorded values are rounded, so the
  /// bin "3 or less" of a column of whole numbers holds all the density up to 3.5.
  double edge_margin = 0;
  /// Recorded values are multiples of this, such as 0.1 or 25. With 0 they are any, or `whole`.
  double step = 0;
  /// Whether it stands for the values as they were recorded, and not for a Gaussian variable.
  /// Answers then keep to the range and the step as samples do, and a goal may choose any family.
  bool recorded = false;

  double spacing() const { return step > 0 ? step : whole ? 1 : 0; }

  /// Where the bins part the density.
  std::vector<double> cuts() const {
    std::vector<double> moved = edges;
    for (double& edge : moved) edge += edge_margin;
    return moved;
  }

  int bins() const { return static_cast<int>(edges.size()) + 1; }
  int bin(double value) const {
    constexpr std::size_t kFewEdges = 16;  // counting has no branches to mispredict
    const auto is_below = [&](double edge) { return edge + edge_margin < value; };
    return static_cast<int>(edges.size() > kFewEdges
                                ? std::partition_point(edges.begin(), edges.end(), is_below) -
                                      edges.begin()
                                : std::count_if(edges.begin(), edges.end(), is_below));
  }

  double to_modelled(double value) const {
    if (knots.empty()) return value;
    const std::size_t piece = count_below(knots, value);
    if (piece < knots.size() && knots[piece] == value) return normal_scores[piece];
    const std::size_t knot = std::max<std::size_t>(piece, 1) - 1;
    return normal_scores[knot] + (value - knots[knot]) * slope(piece);
  }

  double from_modelled(double modelled) const {
    if (knots.empty()) return modelled;
    const std::size_t piece = count_below(normal_scores, modelled);
    if (piece < knots.size() && normal_scores[piece] == modelled) return knots[piece];
    const std::size_t knot = std::max<std::size_t>(piece, 1) - 1;
    return knots[knot] + (modelled - normal_scores[knot]) / slope(piece);
  }

  /// The logarithm of the map's derivative.
  double log_jacobian(double value) const {
    return knots.empty() ? 0 : std::log(slope(count_below(knots, value)));
  }

  /// Of the piece that has so many knots below it. A tail is no steeper than the map as a whole,
  /// so that a value just past a crowded end of the range is not all but impossible.
  double slope(std::size_t piece) const {
    if (knots.empty()) return 1;
    const std::size_t last = knots.size() - 1;
    if (piece == 0) return std::min(chord(0, 1), chord(0, last));
    if (piece > last) return std::min(chord(last - 1, last), chord(0, last));
    return chord(piece - 1, piece);
  }

  double rounded(double value) const {
    const double apart = spacing();
    if (apart == 0) return value;
    const double steps = std::round(value / apart) + 0.0;
    // A whole number of millionths, divided, is the double nearest to the decimal.
    return apart == std::floor(apart) ? steps * apart : steps * std::round(apart * 1e6) / 1e6;
  }

  /// The nearest value that a sample may have.
  double nearest(double value) const { return std::clamp(rounded(value), lowest, highest); }

  /// The same on the modelled scale, for a child to see. A copula's children see the normal score.
  double as_recorded(double modelled) const { return knots.empty() ? nearest(modelled) : modelled; }

  /// For a line in other numbers. If it is tight, its values crowd at an end because theirs do, and
  /// go further when they do. Only its sign then bounds it.
  Scale for_line(double sd) const {
    constexpr double kTight = 0.25;  // of the distance between the outer edges, which are quartiles
    Scale own = *this;
    if (!recorded || !knots.empty() || edges.empty() ||
        sd > kTight * (edges.back() - edges.front()))
      return own;
    own.lowest = lowest >= 0 ? 0 : Scale().lowest;
    own.highest = highest <= 0 ? 0 : Scale().highest;
    return own;
  }

 private:
  static std::size_t count_below(const std::vector<double>& ascending, double value) {
    return std::lower_bound(ascending.begin(), ascending.end(), value) - ascending.begin();
  }
  double chord(std::size_t from, std::size_t to) const {
    return (normal_scores[to] - normal_scores[from]) / (knots[to] - knots[from]);
  }
};

namespace detail {

/// The largest size of a continuous value, so that no sum of squares overflows.
inline constexpr double kMaxMagnitude = 1e100;

/// NaN, which is a missing value, passes.
inline void check_magnitude(double value) {
  if (std::abs(value) > kMaxMagnitude) {
    fail("a continuous value must be finite and at most ", kMaxMagnitude, " in size, not ", value);
  }
}

inline void check_scale(const Scale& scale) {
  const auto check_ascending = [](const std::vector<double>& numbers, const char* what) {
    if (!all_of(numbers, [](double x) { return std::isfinite(x); }) ||
        std::adjacent_find(numbers.begin(), numbers.end(), std::greater_equal<>()) !=
            numbers.end()) {
      fail("the ", what, " must be finite and ascending");
    }
  };
  check_ascending(scale.cuts(), "edges of the bins");
  check_ascending(scale.knots, "knots");
  check_ascending(scale.normal_scores, "normal scores");
  if (scale.edges.size() >= kMaxStates) fail("there may be at most ", kMaxStates, " bins");
  if (scale.knots.size() != scale.normal_scores.size() || scale.knots.size() == 1)
    fail("a copula's map needs two or more knots, and a normal score for each");
  for (std::size_t piece = 0; piece <= scale.knots.size(); ++piece) {
    if (!std::isnormal(scale.slope(piece))) fail("a copula's map is too steep or too flat");
  }
  if (!(scale.lowest <= scale.highest && scale.lowest <= kMaxMagnitude &&
        scale.highest >= -kMaxMagnitude)) {
    fail("the range from ", scale.lowest, " to ", scale.highest, " is empty");
  }
  if (scale.step != 0 && !(scale.step >= 1e-6 && scale.step <= kMaxMagnitude))
    fail("the step must be 0, or from 1e-6 up, not ", scale.step);
  if (!(scale.least_variance > 0 && std::isfinite(scale.least_variance)))
    fail("the least variance must be positive, not ", scale.least_variance);
}

}  // namespace detail
}  // namespace bnfastcore
