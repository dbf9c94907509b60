// A-kg (Su and Zhu 2023): A* over the sets of placed variables. A step adds one variable with its
// best parent set inside a k-clique, and joins it to the newest clique that holds the set.
//
// Of two states on the same variables only the better is kept, although their k-trees differ, so
// the result need not be optimal.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "bnfastcore/search/bounded/frontier.hpp"
#include "bnfastcore/search/bounded/k_tree_network.hpp"

namespace bnfastcore::detail {

/// When memory or the budget ends, the most promising state is completed greedily.
inline Ending a_kg(const Problem& problem, const Caches& caches, int k, const Budget& budget,
                   Incumbent& best) {
  constexpr double kBytesPerRecord = 56;
  budget.monitor().enter("A* search");
  KTreeNetwork network(caches, k);
  Frontier::State start;
  for (const Cache& cache : caches) start.bound += cache.front().score;
  Frontier frontier(network, start, problem.memory / (Frontier::kBytesPerState + kBytesPerRecord));
  // A set of variables is known by a 64-bit hash. A collision could only discard one more state.
  std::unordered_map<std::uint64_t, double> best_score{{start.key, start.score}};

  Ending ending = Ending::kFinished;
  while (!frontier.empty()) {
    const int number = frontier.pop();
    const Frontier::State state = frontier[number];
    if (state.score < best_score[state.key]) continue;
    frontier.go_to(number);
    if (network.whole()) break;
    budget.spend(network.take_work());
    if (!frontier.has_room_for(caches.size()) || budget.exhausted()) {
      ending = frontier.has_room_for(caches.size()) ? Ending::kBudgetSpent : Ending::kOutOfMemory;
      break;
    }
    for (int variable = 0; variable < problem.variables(); ++variable) {
      if (network.tree().contains(variable)) continue;
      const int rank = network.best_held(variable);
      const ScoredSet& set = caches[variable][rank];
      const double score = state.score + set.score;
      const auto [record, first] =
          best_score.try_emplace(state.key ^ scramble(variable + 1), score);
      network.charge(100);
      if (!first && score <= record->second + problem.noise()) continue;
      record->second = score;
      frontier.push({score, state.bound + (set.score - caches[variable].front().score),
                     record->first, number, variable, rank,
                     network.tree().newest_clique(set.parents)});
    }
  }
  Random random = problem.random(Problem::Use::kKTrees);
  network.complete_greedily(random_order(caches.size(), random), random);
  network.offer_to(best);
  return ending;
}

}  // namespace bnfastcore::detail
