// k-A* (Scanagatta et al. 2016): for each order, the best choice of cliques, found by A*.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <set>
#include <utility>
#include <vector>

#include "bnfastcore/graph/elimination.hpp"
#include "bnfastcore/search/bounded/frontier.hpp"
#include "bnfastcore/search/bounded/k_tree_network.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore::detail {

/// Completes a network that was started with this order. The result is never below k-greedy's with
/// the same random numbers. Returns false if memory ran out; then, or when the work allowed or the
/// time ends, the most promising state is completed greedily.
inline bool complete_by_astar(KTreeNetwork& network, const std::vector<int>& order, Random& random,
                              double memory, double allowed, double noise, const Budget& budget) {
  const Caches& caches = network.caches();
  const std::vector<int> place = ranks_in(order);
  // From each place on, the sum of the variables' best scores among their predecessors.
  std::vector<double> to_come(order.size() + 1);
  for (std::size_t index = order.size(); index-- > network.first_clique_size();) {
    const Cache& cache = caches[order[index]];
    to_come[index] =
        to_come[index + 1] + std::find_if(cache.begin(), cache.end(), [&](const ScoredSet& set) {
                               return all_of(set.parents, [&](int parent) {
                                 return place[parent] < static_cast<int>(index);
                               });
                             })->score;
  }
  Frontier::State start;
  for (std::size_t index = 0; index < network.first_clique_size(); ++index)
    start.score += network.graph()[order[index]].score;
  start.bound = start.score + to_come[network.first_clique_size()];

  KTreeNetwork greedy = network;
  greedy.complete_greedily(order, random);
  const double to_beat = total_score(greedy.graph()) + noise;

  Frontier frontier(network, start, memory / Frontier::kBytesPerState);
  std::set<std::pair<int, int>> offered;
  bool had_room = true;
  double spent = 0;
  while (!frontier.empty()) {
    const int number = frontier.pop();
    frontier.go_to(number);
    const KTree& tree = network.tree();
    had_room = frontier.has_room_for(tree.size() * network.first_clique_size());
    if (network.whole() || !had_room || spent >= allowed || budget.interrupted()) break;
    // Each clique is a successor, with the best set that it holds.
    const int variable = order[tree.size()];
    offered.clear();
    for (int rank = network.best_held(variable); rank < static_cast<int>(caches[variable].size());
         ++rank) {
      const ScoredSet& set = caches[variable][rank];
      const double score = frontier[number].score + set.score;
      const double bound = score + to_come[tree.size() + 1];
      network.charge(6);
      if (bound <= to_beat) break;
      if (!tree.holds(set.parents)) continue;
      tree.for_each_clique(set.parents, [&](KTree::Clique clique) {
        if (offered.emplace(clique.owner, clique.left_out).second) {
          frontier.push({score, bound, 0, number, variable, rank, clique});
        }
        network.charge(60);
      });
    }
    const Work work = network.take_work();
    spent += static_cast<double>(work);
    budget.spend(work);
  }
  network.complete_greedily(order, random);
  if (total_score(network.graph()) < to_beat) network = std::move(greedy);
  return had_room;
}

inline Ending k_astar(const Problem& problem, const Caches& caches, int k, const Budget& budget,
                      Incumbent& best) {
  const double memory = problem.memory / problem.chains;
  std::atomic<bool> out_of_memory{false};
  build_repeatedly(
      problem, caches, k, budget, best, [&](KTreeNetwork& network, Random& random, double allowed) {
        const std::vector<int> order = random_order(caches.size(), random);
        network.start_with(order, problem.memory, budget);
        if (!complete_by_astar(network, order, random, memory, allowed, problem.noise(), budget))
          out_of_memory = true;
      });
  return out_of_memory ? Ending::kOutOfMemory : Ending::kBudgetSpent;
}

}  // namespace bnfastcore::detail
