// k-MAX (Scanagatta et al. 2018): the next variable to join the k-tree is the one that can come
// closest to its best score, on the scale from its worst cached score (0) to its best (1).
#pragma once

#include <cstddef>
#include <queue>
#include <tuple>
#include <vector>

#include "bnfastcore/search/bounded/k_tree_network.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore::detail {

class KMax {
 public:
  explicit KMax(const Caches& caches) : caches_(caches), mentions_(caches.size()) {
    for (std::size_t child = 0; child < caches.size(); ++child) {
      for (std::size_t rank = 0; rank < caches[child].size(); ++rank) {
        const ParentSet& parents = caches[child][rank].parents;
        for (const int parent : parents) {
          mentions_[parent].push_back(
              {parents.signature(), static_cast<int>(child), static_cast<int>(rank)});
        }
      }
    }
  }

  void build(KTreeNetwork& network, Random& random, double memory, const Budget& budget) const {
    const std::vector<int> first_clique = related_variables(network.first_clique_size(), random);
    network.start_with(first_clique, memory, budget);
    const KTree& tree = network.tree();

    // By variable, the rank of its best set that the tree holds. Ties are broken at random.
    std::vector<int> held(caches_.size());
    std::priority_queue<std::tuple<double, std::uint64_t, int>> claims;
    const auto claim = [&](int variable, int rank) {
      const Cache& cache = caches_[variable];
      const double worst = cache.back().score;
      held[variable] = rank;
      claims.emplace(rank == 0 ? 1 : (cache[rank].score - worst) / (cache.front().score - worst),
                     random.next(), variable);
      network.charge(50);
    };
    // A set can only come to be held when its last member is placed, and then lies in that one's
    // bag.
    const auto admit_sets_with = [&](int parent, Word bag) {
      for (const Mention& mention : mentions_[parent]) {
        if ((mention.signature & ~bag) == 0 && mention.rank < held[mention.child] &&
            !tree.contains(mention.child) &&
            tree.holds(caches_[mention.child][mention.rank].parents)) {
          claim(mention.child, mention.rank);
        }
      }
      network.charge(3 * mentions_[parent].size());
    };

    for (const int variable : indices(caches_.size()))
      claim(variable, static_cast<int>(caches_[variable].size()) - 1);
    for (const int founder : first_clique) admit_sets_with(founder, ~Word{0});
    while (!network.whole()) {
      const int variable = std::get<int>(claims.top());
      claims.pop();
      if (tree.contains(variable)) continue;
      network.place_at_random(variable, held[variable], random);
      Word bag = bit(variable);
      for (const int member : tree.joined(variable)) bag |= bit(member);
      admit_sets_with(variable, bag);
    }
  }

 private:
  struct Mention {
    Word signature;
    int child;
    int rank;
  };

  /// A random variable, then variables drawn from the candidate parents of those chosen so far.
  std::vector<int> related_variables(std::size_t count, Random& random) const {
    std::vector<int> chosen;
    std::vector<int> candidates;
    std::vector<bool> listed(caches_.size());
    while (chosen.size() < count) {
      if (candidates.empty()) candidates.push_back(random.below(caches_.size()));
      std::swap(candidates[random.below(candidates.size())], candidates.back());
      const int next = candidates.back();
      candidates.pop_back();
      if (is_in(next, chosen)) continue;
      chosen.push_back(next);
      for (const ScoredSet& set : caches_[next]) {
        for (const int parent : set.parents) {
          if (!listed[parent]) candidates.push_back(parent);
          listed[parent] = true;
        }
      }
    }
    return chosen;
  }

  const Caches& caches_;
  std::vector<std::vector<Mention>> mentions_;  ///< By parent.
};

inline Ending k_max(const Problem& problem, const Caches& caches, int k, const Budget& budget,
                    Incumbent& best) {
  const KMax method(caches);
  build_repeatedly(problem, caches, k, budget, best,
                   [&](KTreeNetwork& network, Random& random, double /*allowed*/) {
                     method.build(network, random, problem.memory, budget);
                   });
  return Ending::kBudgetSpent;
}

}  // namespace bnfastcore::detail
