// Learns from weighted pilot draws how to tilt a proposal towards the posterior.
//
// As in AIS-BN (Cheng and Druzdzel 2000), but with one number for each state and not a table, so
// that a few thousand draws suffice. Each is moved by a step of iterative scaling.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "bnfastcore/infer/sampling/choice.hpp"
#include "bnfastcore/infer/tree/potentials.hpp"

namespace bnfastcore::detail {

/// Kish's measure, for weights that sum to 1.
inline double effective_size(const std::vector<double>& weights) {
  return 1 / std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
}

/// Weights that sum to 1, taken to a low enough power that a few heavy draws do not decide all.
/// Some draw must be possible.
inline std::vector<double> tempered_weights(std::vector<double> logs,
                                            double least_effective_share = 0.05) {
  const auto possible = static_cast<double>(
      std::count_if(logs.begin(), logs.end(), [](double one) { return one > -kInfinity; }));
  while (true) {
    std::vector<double> weights = logs;
    normalise_logarithms(weights);
    if (!(effective_size(weights) < least_effective_share * possible)) return weights;
    for (double& one : logs) one /= 2;
  }
}

/// `picked(draw)` is the state that the choice took, and `shares(draw)` points to the
/// probabilities with which it was picked.
template <class Picked, class Shares>
void retilt(Choice& choice, const std::vector<double>& weights, const Picked& picked,
            const Shares& shares) {
  // Noise in each of hundreds of tilts adds up, so a state moves only by what exceeds its noise.
  constexpr double kStandardErrorsIgnored = 2;
  const double one_draw = 1 / effective_size(weights);
  for (std::size_t state = 0; state < choice.tilt.size(); ++state) {
    double wanted = 0;
    double proposed = 0;
    double variance = one_draw * one_draw;
    for (std::size_t draw = 0; draw < weights.size(); ++draw) {
      if (weights[draw] == 0) continue;
      const double hit = picked(draw) == state ? weights[draw] : 0;
      const double share = weights[draw] * shares(draw)[state];
      wanted += hit;
      proposed += share;
      variance += (hit - share) * (hit - share);
    }
    const double excess = std::pow((wanted - proposed) / kStandardErrorsIgnored, 2) / variance;
    if (excess > 1)
      choice.tilt[state] +=
          (1 - 1 / excess) * std::log((wanted + one_draw) / (proposed + one_draw));
  }
}

}  // namespace bnfastcore::detail
