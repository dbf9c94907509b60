// Tails of the distributions that tests and intervals use.
#pragma once

#include <cmath>

#include "bnfastcore/support/log_gamma.hpp"
#include "bnfastcore/support/normal.hpp"

namespace bnfastcore::detail {

/// ln P(X > statistic) for a chi-square X, by the incomplete gamma function's series below the mean
/// and its continued fraction above.
inline double log_chi_square_above(double statistic, double degrees) {
  if (!(statistic > 0 && degrees > 0)) return 0;
  const double a = degrees / 2;
  const double x = statistic / 2;
  const double log_front = a * std::log(x) - x - log_gamma(a);
  const int steps = 60 + static_cast<int>(8 * std::sqrt(a));
  double rest = 0;
  if (x < a + 1) {
    for (int k = steps; k > 0; --k) rest = x / (a + k) * (1 + rest);
    return std::log1p(-std::exp(log_front) * (1 + rest) / a);
  }
  for (int k = steps; k > 0; --k) rest = k * (a - k) / (x + 2 * k + 1 - a + rest);
  return log_front - std::log(x + 1 - a + rest);
}

/// The t that Student's distribution stays within, on both sides, with this probability.
inline double student_bound(double level, double degrees) {
  constexpr double kNearlyNormal = 50;
  if (degrees >= kNearlyNormal) {  // Fisher's expansion
    const double z = -normal_quantile((1 - level) / 2);
    const double s = z * z;
    return z * (1 + (s + 1) / (4 * degrees) + ((5 * s + 16) * s + 3) / (96 * degrees * degrees));
  }
  // With t = sqrt(degrees) / tan(angle), the angle's density is a power of its sine.
  constexpr int kSteps = 4096;
  const double step = kTwoPi / 4 / kSteps;
  const double whole =
      std::sqrt(kTwoPi / 8) * std::exp(log_gamma(degrees / 2) - log_gamma((degrees + 1) / 2));
  double left = (1 - level) * whole;
  for (int done = 0; done < kSteps; ++done) {
    const double slice = step * std::pow(std::sin((done + 0.5) * step), degrees - 1);
    if (slice >= left) return std::sqrt(degrees) / std::tan((done + left / slice) * step);
    left -= slice;
  }
  return 0;
}

}  // namespace bnfastcore::detail
