// CPTs from counts.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/model/model.hpp"
#include "bnfastcore/model/prior.hpp"
#include "bnfastcore/stats/fitted_prior.hpp"
#include "bnfastcore/support/watch.hpp"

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
                         std::vector<double>& counts, const Watch& watch) {
  std::vector<const Column*> members;
  members.reserve(parents.size() + 1);
  for (const int parent : parents) members.push_back(&column_of(data, parent));
  members.push_back(&column_of(data, child));
  watch.for_each(data.rows(), [&](std::size_t row) {
    std::size_t entry = 0;
    bool whole = true;
    for (const Column* member : members) {
      whole = whole && (*member)[row] < member->states();
      entry = entry * member->states() + (*member)[row];
    }
    if (whole) counts[entry] += weight_of(data, row);
  });
}

/// What the prior adds to each state's count, in every configuration of a family.
inline std::vector<double> pseudocounts(const std::vector<double>& counts, int states, Prior prior,
                                        const Watch& watch) {
  std::vector<double> added(states, prior.pseudocount().value_or(0));
  if (prior.pseudocount()) return added;
  FittedPrior fitted;
  fitted.reset(states);
  for (auto row = counts.begin(); row != counts.end(); row += states) {
    watch.tick(states);
    for (int state = 0; state < states; ++state) fitted.add_cell(state, row[state]);
    fitted.add_configuration(std::accumulate(row, row + states, 0.0));
  }
  fitted.fit();
  for (int state = 0; state < states; ++state)
    added[state] = fitted.strength() * fitted.mean(state);
  return added;
}

/// Adds the prior and makes a CPT. A row with nothing in it becomes uniform.
inline void normalise(std::vector<double>& counts, int states, Prior prior,
                      const Watch& watch = {}) {
  const std::vector<double> added = pseudocounts(counts, states, prior, watch);
  const double strength = std::accumulate(added.begin(), added.end(), 0.0);
  for (auto row = counts.begin(); row != counts.end(); row += states) {
    watch.tick(states);
    const double total = std::accumulate(row, row + states, strength);
    std::transform(row, row + states, added.begin(), row, [&](double count, double pseudocount) {
      return total > 0 ? (count + pseudocount) / total : 1.0 / states;
    });
  }
}

inline Model model_from(Tallies tallies, const std::vector<int>& states, const Parents& parents,
                        Prior prior) {
  for (std::size_t child = 0; child < states.size(); ++child)
    normalise(tallies[child], states[child], prior);
  return {states, parents, std::move(tallies)};
}

}  // namespace bnfastcore::detail
