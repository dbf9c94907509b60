// When a search in rounds has found what it is going to find.
//
// Each round is twice as long as the last, up to a limit, so one that gains nothing has outlasted
// much of what went before it. The rule reads scores and counted work only, so it is the same on
// any number of threads.
#pragma once

#include <algorithm>

#include "bnfastcore/candidates/problem.hpp"

namespace bnfastcore::detail {

struct Convergence {
  static constexpr double kRoundGrowth = 2;
  /// The last round that a budget allows may be this much longer, to use it up.
  static constexpr double kLastRoundStretch = 1.4;
  /// In the score's unit, for each variable. Less is far below the price of any arc.
  static constexpr double kLeastGain = 0.01;

  double first_round;  ///< Its work.
  /// So many rounds in a row must gain nothing.
  int idle_rounds = 1;
  /// For a search that others will refine: a gain below this share of all so far is nothing.
  double roughness = 0;
  /// But not if it is above this, in the score's unit for each variable.
  double most_ignored = kInfinity;
  /// No round is longer than so many first ones.
  double longest = kInfinity;

  bool is_gain(double before, double after, const Problem& problem) const {
    const double scale = problem.score->unit() * problem.variables();
    const double rough = roughness * (before - total_score(problem.base));
    return after - before > kLeastGain * scale + std::min(rough, most_ignored * scale);
  }
};

}  // namespace bnfastcore::detail
