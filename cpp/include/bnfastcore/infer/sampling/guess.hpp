// Where pilot draws found a number that is not Gaussian. Most later draws are made there, and the
// rest from its own distribution, which bounds their weights.
#pragma once

#include <algorithm>
#include <cmath>

#include "bnfastcore/model/model.hpp"

namespace bnfastcore::detail {

/// A logistic distribution, rounded as the variable is.
struct Guess {
  static constexpr double kOwnShare = 0.3;

  double centre = 0;
  double width = 0;  ///< 0 where there is no guess.

  /// Draws into the row, and returns the logarithm of the weight.
  double draw(const Model& model, int variable, Assignment& row, Random& random) const {
    const Scale& scale = *model.scale(variable);
    const bool is_own = random.chance(kOwnShare);
    if (is_own) {
      model.draw(variable, row, random);
    } else {
      const double level = random.unit();
      const double value = centre + width * std::log(level / (1 - level));
      model.set_value(variable, scale.knots.empty() ? scale.rounded(value) : value, row);
    }
    // A bound has all the probability beyond it, which no density tells. Only own draws go there.
    const double value = row.values[variable];
    if (scale.knots.empty() && (value <= scale.lowest || value >= scale.highest))
      return is_own ? -std::log(kOwnShare) : -kInfinity;
    const double half = std::max(1e-4, scale.knots.empty() ? scale.spacing() / width / 2 : 0);
    const double far = std::abs(value - centre) / width;
    const double mass = 1 / (1 + std::exp(far - half)) - 1 / (1 + std::exp(far + half));
    const double log_ratio = std::log(mass / (2 * half * width)) - model.log_density(variable, row);
    return std::isnan(log_ratio) ? -kInfinity
                                 : -std::log(kOwnShare + (1 - kOwnShare) * std::exp(log_ratio));
  }
};

}  // namespace bnfastcore::detail
