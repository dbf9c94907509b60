// The standard normal distribution, accurate far into its tails.
#pragma once

#include <algorithm>
#include <cmath>

#include "bnfastcore/support/random.hpp"

namespace bnfastcore::detail {

inline constexpr double kTwoPi = 6.283185307179586;
inline constexpr double kLogTwoPi = 1.8378770664093453;

inline double log_normal_density(double z) { return -(z * z + kLogTwoPi) / 2; }

/// ln P(Z <= z).
inline double log_normal_cdf(double z) {
  constexpr double kUnderflowsBelow = -36;
  if (z > kUnderflowsBelow) return std::log(std::erfc(-z / std::sqrt(2.0)) / 2);
  const double u = 1 / (z * z);  // the asymptotic series of Mills' ratio
  return log_normal_density(z) - std::log(-z) +
         std::log1p(-u * (1 - 3 * u * (1 - 5 * u * (1 - 7 * u))));
}

/// The inverse of `log_normal_cdf`. That is concave, so Newton's method cannot go astray.
inline double normal_quantile_of_log(double log_p) {
  constexpr int kMostSteps = 20;
  if (log_p > -0.69) return -normal_quantile_of_log(std::log(-std::expm1(log_p)));
  const double square = -2 * log_p;
  double z = -std::sqrt(std::max(0.0, square - std::log(kTwoPi * square)));
  for (int step = 0; step < kMostSteps; ++step) {
    const double log_cdf = log_normal_cdf(z);
    const double change = (log_cdf - log_p) * std::exp(log_cdf - log_normal_density(z));
    z -= change;
    if (std::abs(change) < 1e-8) break;  // the error left is about its square
  }
  return z;
}

/// For p strictly between 0 and 1.
inline double normal_quantile(double p) { return normal_quantile_of_log(std::log(p)); }

/// Box and Muller's method.
inline double draw_normal(Random& random) {
  const double radius = std::sqrt(-2 * std::log(random.unit()));
  return radius * std::cos(kTwoPi * random.unit());
}

}  // namespace bnfastcore::detail
