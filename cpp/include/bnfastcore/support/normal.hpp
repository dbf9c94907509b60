// The standard normal distribution, accurate far into its tails.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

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

/// A normal distribution, given that its value lies in (low, high]. With sd 0 it is a point, which
/// has only `cdf` and `quantile`.
struct TruncatedNormal {
  double centre = 0;
  double sd = 0;
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();

  /// The logarithm of the interval's probability before truncation.
  double log_mass() const {
    if (!(standard(low) < standard(high))) return -std::numeric_limits<double>::infinity();
    if (above_centre()) return mirrored().log_mass();
    const double upper = log_normal_cdf(standard(high));
    if (std::isinf(upper)) return upper;
    return upper + std::log(-std::expm1(std::min(0.0, log_normal_cdf(standard(low)) - upper)));
  }

  /// The mean and the variance.
  std::pair<double, double> moments() const {
    if (high < centre) {
      const auto [mean, variance] = mirrored().moments();
      return {-mean, variance};
    }
    if (is_far() || high - low < kNarrow * sd) return exponential_moments();
    const double log_total = log_mass();
    double first = 0;
    double second = 1;
    for (const auto& [end, sign] : {std::pair(low, 1), std::pair(high, -1)}) {
      if (std::isinf(end)) continue;
      const double density = sign * std::exp(log_normal_density(standard(end)) - log_total);
      first += density;
      second += density * standard(end);
    }
    return {centre + sd * first, sd * sd * (second - first * first)};
  }

  double cdf(double value) const {
    if (sd == 0) return value >= centre ? 1 : 0;
    if (mirrored().is_far()) return 1 - mirrored().cdf(-value);
    if (is_far())
      return std::expm1(-rate() * (std::clamp(value, low, high) - low)) /
             std::expm1(-rate() * (high - low));
    return std::exp(TruncatedNormal{centre, sd, low, std::min(value, high)}.log_mass() -
                    log_mass());
  }

  double quantile(double level) const {
    if (sd == 0) return centre;
    if (is_far()) return low - std::log1p(level * std::expm1(-rate() * (high - low))) / rate();
    if (above_centre() || mirrored().is_far()) return -mirrored().quantile(1 - level);
    const double upper = log_normal_cdf(standard(high));
    const double below = std::exp(log_normal_cdf(standard(low)) - upper);
    const double log_p = upper + std::log(below + level * (1 - below));
    return std::clamp(centre + sd * normal_quantile_of_log(log_p), low, high);
  }

 private:
  /// In standard deviations. In an interval so far above the centre, or so narrow, rounding would
  /// swamp the normal formulas, and the density is exponential to about four digits.
  static constexpr double kFar = 100;
  static constexpr double kNarrow = 0.01;

  bool is_far() const { return standard(low) > kFar; }
  /// Of that exponential density.
  double rate() const {
    const double half_width = (high - low) / sd / 2;
    return (standard(low) + (is_far() ? std::min(half_width, 2 / standard(low)) : half_width)) / sd;
  }

  std::pair<double, double> exponential_moments() const {
    constexpr double kAllMass = 50;  // nats by which the density falls within the interval
    constexpr double kFlat = 0.01;
    const double width = is_far() ? std::min(high - low, kAllMass / rate()) : high - low;
    const double fall = rate() * width;
    if (std::abs(fall) < kFlat) return {low + width * (0.5 - fall / 12), width * width / 12};
    return {low + width * (1 / fall - 1 / std::expm1(fall)),
            width * width * (1 / (fall * fall) - std::pow(2 * std::sinh(fall / 2), -2))};
  }

  double standard(double value) const { return (value - centre) / sd; }
  /// Only the lower tail's probabilities keep their digits.
  bool above_centre() const { return low > centre; }
  TruncatedNormal mirrored() const { return {-centre, sd, -high, -low}; }
};

}  // namespace bnfastcore::detail
