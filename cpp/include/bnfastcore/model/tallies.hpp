// CPTs from counts.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/graph/elimination.hpp"
#include "bnfastcore/model/model.hpp"
#include "bnfastcore/support/parallel.hpp"
#include "bnfastcore/support/watch.hpp"

namespace bnfastcore::detail {

/// Counts, or expected counts, laid out as a model's tables.
using Tallies = std::vector<std::vector<double>>;

inline Tallies empty_tallies(const std::vector<int>& states, const Parents& parents,
                             const Watch& watch = {}) {
  Tallies tallies;
  for (const std::size_t size : cpt_sizes(states, parents)) tallies.push_back(watch.zeros(size));
  return tallies;
}

/// Counts each family in the rows that have all its members.
inline Tallies count_families(const Dataset& data, const Parents& parents, int threads,
                              const Watch& watch = {}) {
  Tallies tallies = empty_tallies(states_of(data), parents, watch);
  const Scopes families = families_of(parents);
  parallel_for(families.size(), threads, [&](int child, int /*worker*/) {
    std::vector<const Column*> members;
    for (const int member : families[child]) members.push_back(&column_of(data, member));
    const Watch own = watch;
    own.look();
    own.for_each(data.rows(), [&](std::size_t row) {
      std::size_t entry = 0;
      bool whole = true;
      for (const Column* member : members) {
        whole = whole && (*member)[row] < member->states();
        entry = entry * member->states() + (*member)[row];
      }
      if (whole) tallies[child][entry] += count_of(data, row);
    });
  });
  return tallies;
}

/// Adds the prior to every cell and normalises. A row with nothing in it becomes uniform.
inline Model model_from(Tallies tallies, const std::vector<int>& states, const Parents& parents,
                        double prior, const Watch& watch = {}) {
  for (std::size_t child = 0; child < states.size(); ++child) {
    const int size = states[child];
    for (auto row = tallies[child].begin(); row != tallies[child].end(); row += size) {
      watch.tick(size);
      const double total = std::accumulate(row, row + size, prior * size);
      std::transform(row, row + size, row, [&](double count) {
        return total > 0 ? (count + prior) / total : 1.0 / size;
      });
    }
  }
  return {states, parents, std::move(tallies)};
}

}  // namespace bnfastcore::detail
