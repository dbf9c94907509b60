// A k-tree: a clique of k + 1 variables, and further variables that each join a clique of k.
// The graphs of treewidth at most k are exactly the subgraphs of k-trees.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "bnfastcore/graph/dag.hpp"
#include "bnfastcore/graph/parent_set.hpp"
#include "bnfastcore/support/random.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore::detail {

class KTree {
 public:
  /// A k-clique: a variable together with the clique that it joined, less one of these k + 1.
  struct Clique {
    int owner = -1;
    int left_out = -1;
  };

  /// k is at least 1.
  KTree(int variables, int k)
      : k_(k), rank_(variables, -1), joined_(variables), joiners_(variables) {}

  std::size_t size() const { return order_.size(); }
  bool contains(int variable) const { return rank_[variable] >= 0; }
  /// Until the first clique is whole, a new variable joins all the others.
  bool has_first_clique() const { return size() > k_; }
  /// The clique that a variable joined.
  const std::vector<int>& joined(int variable) const { return joined_[variable]; }
  /// Its width is k.
  std::vector<int> elimination_order() const { return {order_.rbegin(), order_.rend()}; }

  /// `clique` is ignored until the first clique is whole.
  void add(int variable, Clique clique) {
    std::vector<int>& joined = joined_[variable];
    joined = has_first_clique() ? joined_[clique.owner] : order_;
    if (has_first_clique())
      std::replace(joined.begin(), joined.end(), clique.left_out, clique.owner);
    for (const int member : joined) joiners_[member].push_back(variable);
    rank_[variable] = static_cast<int>(size());
    order_.push_back(variable);
  }

  /// Removes the newest variables.
  void shrink_to(std::size_t count) {
    for (; size() > count; order_.pop_back()) {
      for (const int member : joined_[order_.back()]) joiners_[member].pop_back();
      rank_[order_.back()] = -1;
    }
  }

  /// Whether the set lies within a k-clique: its newest member must have joined all the others.
  bool holds(const ParentSet& set) const {
    for (const int member : set) {
      if (!contains(member)) return false;
    }
    return set.empty() || (set.size() <= k_ && bag_holds(newest(set), set));
  }

  /// Calls `visit(clique)` once for each k-clique that holds the set, oldest first.
  template <class Visit>
  void for_each_clique(const ParentSet& set, const Visit& visit) const {
    const auto within_bag = [&](int owner) {
      if (rank_[owner] < static_cast<int>(k_) || !bag_holds(owner, set)) return;
      // A bag less its owner is the clique that the owner joined. An earlier bag has listed that,
      // unless this is the first.
      if (owner == order_[k_] && !set.contains(owner)) visit(Clique{owner, owner});
      for (const int member : joined_[owner]) {
        if (!set.contains(member)) visit(Clique{owner, member});
      }
    };
    if (!set.empty()) within_bag(newest(set));
    for (const int owner : set.empty() ? order_ : joiners_[newest(set)]) within_bag(owner);
  }

  /// Uniform among the k-cliques that hold the set. There must be one.
  Clique random_clique(const ParentSet& set, Random& random) const {
    if (!has_first_clique()) return {};
    if (set.empty()) {
      const std::size_t drawn = random.below((size() - k_) * k_ + 1);
      if (drawn == 0) return {order_[k_], order_[k_]};
      const int owner = order_[k_ + (drawn - 1) / k_];
      return {owner, joined_[owner][(drawn - 1) % k_]};
    }
    Clique chosen;
    std::size_t seen = 0;
    for_each_clique(set, [&](Clique clique) {
      if (random.below(++seen) == 0) chosen = clique;
    });
    return chosen;
  }

  Clique newest_clique(const ParentSet& set) const {
    Clique last;
    if (has_first_clique()) for_each_clique(set, [&](Clique clique) { last = clique; });
    return last;
  }

 private:
  int newest(const ParentSet& set) const {
    return *std::max_element(set.begin(), set.end(),
                             [&](int a, int b) { return rank_[a] < rank_[b]; });
  }

  bool bag_holds(int owner, const ParentSet& set) const {
    const std::vector<int>& joined = joined_[owner];
    return all_of(set, [&](int member) { return member == owner || is_in(member, joined); });
  }

  std::size_t k_;
  std::vector<int> order_;
  std::vector<int> rank_;
  Adjacency joined_;   ///< The clique that each variable joined.
  Adjacency joiners_;  ///< The variables that joined a clique with this one in it.
};

}  // namespace bnfastcore::detail
