// The logarithm of the gamma function.
#pragma once

#include <cmath>

namespace bnfastcore::detail {

/// ln Gamma(x) for x > 0. std::lgamma writes a global, so threads may not share it.
inline double log_gamma(double x) {
  double steps = 1;
  while (x < 12) steps *= x++;
  const double inverse = 1 / x;
  const double square = inverse * inverse;
  const double series =
      1.0 / 12 -
      square * (1.0 / 360 - square * (1.0 / 1260 - square * (1.0 / 1680 - square / 1188)));
  constexpr double kHalfLogTwoPi = 0.91893853320467274178;
  return (x - 0.5) * std::log(x) - x + kHalfLogTwoPi + inverse * series - std::log(steps);
}

}  // namespace bnfastcore::detail
