// From a family's counts to its probabilities, under a prior.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/local/distribution.hpp"
#include "bnfastcore/local/mixture_prior.hpp"
#include "bnfastcore/stats/fitted_prior.hpp"

namespace bnfastcore::detail {

/// Adds to each state's count, in every row, and scales the row to 1. An empty one becomes uniform.
inline void normalise(std::vector<double>& counts, const std::vector<double>& pseudocounts,
                      const Cancellation& cancellation = {}) {
  const std::size_t states = pseudocounts.size();
  const double strength = std::accumulate(pseudocounts.begin(), pseudocounts.end(), 0.0);
  for (auto row = counts.begin(); row != counts.end(); row += states) {
    cancellation.tick(states);
    const double total = std::accumulate(row, row + states, strength);
    std::transform(row, row + states, pseudocounts.begin(), row, [&](double count, double added) {
      return total > 0 ? (count + added) / total : 1.0 / states;
    });
  }
}

inline std::vector<double> fitted_pseudocounts(const std::vector<double>& counts, int states,
                                               const Cancellation& cancellation) {
  FittedPrior fitted;
  fitted.reset(states);
  for (auto row = counts.begin(); row != counts.end(); row += states) {
    cancellation.tick(states);
    for (int state = 0; state < states; ++state) fitted.add_cell(state, row[state]);
    fitted.add_configuration(std::accumulate(row, row + states, 0.0));
  }
  fitted.fit();
  std::vector<double> pseudocounts(states);
  for (int state = 0; state < states; ++state)
    pseudocounts[state] = fitted.strength() * fitted.mean(state);
  return pseudocounts;
}

inline std::vector<double> posterior_means(std::vector<double> counts, int states,
                                           const Training& training) {
  const std::optional<double> added = training.prior.pseudocount();
  std::vector<double> pseudocounts =
      added ? std::vector<double>(states, *added)
            : fitted_pseudocounts(counts, states, training.cancellation);
  if (added || training.layout.coded.empty() || counts.size() > MixturePrior::kMostCells) {
    normalise(counts, pseudocounts, training.cancellation);
    return counts;
  }
  std::vector<int> parent_states;
  for (const Layout::Coded& parent : training.layout.coded) {
    if (parent.states > 1) parent_states.push_back(parent.states);
  }
  return MixturePrior(counts, parent_states, std::move(pseudocounts))
      .posterior_means(training.cancellation);
}

/// The child's absent states are smoothed as one, and split its probability. Otherwise a column
/// that declares many would give them most of it.
inline std::vector<double> smoothed(std::vector<double> counts, const Training& training) {
  const std::vector<int>& absent = training.absent;
  const int states = training.layout.domain.states;
  if (absent.size() < 2) return posterior_means(std::move(counts), states, training);
  const int last = states - static_cast<int>(absent.size());
  std::vector<int> merged_state(states);
  for (int state = 0, next = 0; state < states; ++state)
    merged_state[state] = std::binary_search(absent.begin(), absent.end(), state) ? last : next++;
  const auto place = [&](std::size_t entry) {
    return entry / states * (last + 1) + merged_state[entry % states];
  };
  std::vector<double> merged(counts.size() / states * (last + 1));
  training.cancellation.for_each(counts.size(),
                                 [&](std::size_t entry) { merged[place(entry)] += counts[entry]; });
  merged = posterior_means(std::move(merged), last + 1, training);
  training.cancellation.for_each(counts.size(), [&](std::size_t entry) {
    counts[entry] =
        merged[place(entry)] / (merged_state[entry % states] < last ? 1 : absent.size());
  });
  return counts;
}

}  // namespace bnfastcore::detail
