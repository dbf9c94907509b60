// k-greedy (Scanagatta et al. 2016): the variables join the k-tree in a random order.
#pragma once

#include <vector>

#include "bnfastcore/search/bounded/k_tree_network.hpp"

namespace bnfastcore::detail {

inline Ending k_greedy(const Problem& problem, const Caches& caches, int k, const Budget& budget,
                       Incumbent& best) {
  build_repeatedly(problem, caches, k, budget, best,
                   [&](KTreeNetwork& network, Random& random, double /*allowed*/) {
                     const std::vector<int> order = random_order(caches.size(), random);
                     network.start_with(order, problem.memory, budget);
                     network.complete_greedily(order, random);
                   });
  return Ending::kBudgetSpent;
}

}  // namespace bnfastcore::detail
