// CPTs from counts.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/model/mixture_prior.hpp"
#include "bnfastcore/model/model.hpp"
#include "bnfastcore/model/prior.hpp"
#include "bnfastcore/stats/fitted_prior.hpp"
#include "bnfastcore/support/cancellation.hpp"

namespace bnfastcore::detail {

/// Counts, or expected counts, laid out as a model's tables.
using Tallies = std::vector<std::vector<double>>;

inline Tallies empty_tallies(const std::vector<int>& states, const Parents& parents) {
  Tallies tallies;
  for (const std::size_t size : cpt_sizes(states, parents)) tallies.emplace_back(size);
  return tallies;
}

/// Adds the rows that have all the family's members to its counts.
inline void count_family(const Dataset& data, int child, const std::vector<int>& parents,
                         std::vector<double>& counts, const Cancellation& cancellation) {
  std::vector<const Column*> members;
  members.reserve(parents.size() + 1);
  for (const int parent : parents) members.push_back(&column_of(data, parent));
  members.push_back(&column_of(data, child));
  cancellation.for_each(data.rows(), [&](std::size_t row) {
    std::size_t entry = 0;
    bool whole = true;
    for (const Column* member : members) {
      whole = whole && (*member)[row] < member->states();
      entry = entry * member->states() + (*member)[row];
    }
    if (whole) counts[entry] += weight_of(data, row);
  });
}

/// Adds to each state's count, in every row, and makes a CPT. An empty row becomes uniform.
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

/// The CPT of `child`, from its family's counts. `states` is by variable.
inline std::vector<double> cpt_from(std::vector<double> counts, int child,
                                    const std::vector<int>& parents, const std::vector<int>& states,
                                    Prior prior, const Cancellation& cancellation) {
  std::vector<double> pseudocounts = prior.pseudocount()
                                         ? std::vector<double>(states[child], *prior.pseudocount())
                                         : fitted_pseudocounts(counts, states[child], cancellation);
  if (prior.pseudocount() || parents.empty() || counts.size() > MixturePrior::kMostCells) {
    normalise(counts, pseudocounts, cancellation);
    return counts;
  }
  std::vector<int> parent_states;
  for (const int parent : parents) {
    if (states[parent] > 1) parent_states.push_back(states[parent]);
  }
  return MixturePrior(counts, parent_states, std::move(pseudocounts)).posterior_means(cancellation);
}

inline Model model_from(Tallies tallies, const std::vector<int>& states, const Parents& parents,
                        Prior prior) {
  for (int child = 0; child < static_cast<int>(states.size()); ++child)
    tallies[child] = cpt_from(std::move(tallies[child]), child, parents[child], states, prior, {});
  return {states, parents, std::move(tallies)};
}

}  // namespace bnfastcore::detail
