// The points at which a function of one variable is given: a category's states, or a number's
// knots and point masses. Between knots a function is linear, so it is a spline of degree one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace bnfastcore::detail {

/// A function's values at the points of a grid.
using Curve = std::vector<double>;

/// A value, as a share of the way from one point to another.
struct Between {
  std::size_t low, high;
  double share = 0;

  double on(const double* curve) const { return curve[low] + share * (curve[high] - curve[low]); }
};

/// Among two or more ascending numbers. Beyond them a function goes on at its overall slope, which
/// is right for a line, and does not trust the last few rows of a curve.
inline Between between(const std::vector<double>& knots, double value) {
  std::size_t low = 0;
  std::size_t high = knots.size() - 1;
  if (value >= knots[low] && value <= knots[high]) {
    for (std::size_t left = high; left > 1; left -= left / 2)
      low += knots[low + left / 2] < value ? left / 2 : 0;
    high = low + 1;
  }
  return {low, high, (value - knots[low]) / (knots[high] - knots[low])};
}

struct Grid {
  int states = 0;  ///< 0 for a number.
  std::vector<double> knots{};
  /// Values that many rows share. They follow the knots, and no function need be smooth at them.
  std::vector<double> masses{};

  std::size_t size() const { return states + knots.size() + masses.size(); }

  /// The number of the point mass at this value, or else the number of point masses.
  std::size_t mass_at(double value) const {
    std::size_t mass = 0;
    while (mass < masses.size() && masses[mass] != value) ++mass;
    return mass;
  }

  /// A category is found by its code, and a number by its value.
  Between find(std::size_t code, double value) const {
    if (states > 0) return {code, code};
    const std::size_t point = knots.size() + mass_at(value);
    return point < size() ? Between{point, point} : between(knots, value);
  }
};

}  // namespace bnfastcore::detail
