// The best network of treewidth 1, in which no variable has two parents.
//
// This is a maximum branching (Chu and Liu 1965; Edmonds 1967), in Tarjan's form. A spanning tree
// would do for symmetric scores, but constraints and given parent sets are not symmetric.
#pragma once

#include <algorithm>
#include <cstddef>
#include <tuple>
#include <utility>
#include <vector>

#include "bnfastcore/graph/dag.hpp"
#include "bnfastcore/score/scored_set.hpp"
#include "bnfastcore/search/incumbent.hpp"

namespace bnfastcore::detail {

class MaximumBranching {
 public:
  /// Uses the sets of at most one parent. They must allow some acyclic graph.
  explicit MaximumBranching(const Caches& caches) : caches_(caches), nodes_(caches.size()) {
    for (const int child : indices(caches.size())) {
      for (const int rank : indices(caches[child].size())) {
        if (caches[child][rank].parents.size() <= 1)
          push(child, {caches[child][rank].score, child, rank});
      }
    }
  }

  ScoredGraph solve() {
    for (const int variable : indices(caches_.size())) climb_from(variable);
    // An arc into a contracted cycle overrides the choices of all the nodes that it enters.
    ScoredGraph graph(caches_.size());
    std::vector<bool> overridden(nodes_.size());
    for (int node = static_cast<int>(nodes_.size()) - 1; node >= 0; --node) {
      if (overridden[node]) continue;
      const Arc arc = nodes_[node].chosen;
      graph[arc.child] = caches_[arc.child][arc.rank];
      for (int inner = arc.child; inner != node; inner = nodes_[inner].within)
        overridden[inner] = true;
    }
    return graph;
  }

 private:
  struct Arc {
    double gain;
    int child;
    int rank;
    bool operator<(const Arc& other) const {
      return std::tie(gain, other.child, other.rank) < std::tie(other.gain, child, rank);
    }
  };
  /// A variable, or a contracted cycle.
  struct Node {
    std::vector<Arc> entering;  ///< A heap.
    double offset = 0;          ///< Added to every gain in it.
    Arc chosen{};
    int within = -1;      ///< The cycle that it was contracted into.
    int shortcut = -1;    ///< Towards the outermost such cycle.
    int reached_by = -1;  ///< The variable whose climb came here.
  };

  void push(int node, Arc arc) {
    arc.gain -= nodes_[node].offset;
    std::vector<Arc>& heap = nodes_[node].entering;
    heap.push_back(arc);
    std::push_heap(heap.begin(), heap.end());
  }

  int outermost(int node) {
    int top = node;
    while (nodes_[top].shortcut >= 0) top = nodes_[top].shortcut;
    while (node != top) node = std::exchange(nodes_[node].shortcut, top);
    return top;
  }

  /// Chooses the best arc from outside, and returns the node that it leaves; -1 for no parent.
  int choose(int node) {
    Node& own = nodes_[node];
    while (true) {
      std::pop_heap(own.entering.begin(), own.entering.end());
      own.chosen = own.entering.back();
      own.entering.pop_back();
      const ParentSet& parents = caches_[own.chosen.child][own.chosen.rank].parents;
      const int from = parents.empty() ? -1 : outermost(parents[0]);
      if (from == node) continue;
      own.offset = -own.chosen.gain;  // the other arcs now count by what they would lose
      return from;
    }
  }

  /// Follows best arcs backwards to a root or to an earlier climb, contracting cycles on the way.
  void climb_from(int variable) {
    std::vector<int> path;
    for (int node = outermost(variable); node >= 0 && nodes_[node].reached_by < 0;) {
      nodes_[node].reached_by = variable;
      path.push_back(node);
      node = choose(node);
      if (node < 0 || nodes_[node].reached_by != variable) continue;
      const int closing = std::exchange(node, static_cast<int>(nodes_.size()));
      nodes_.emplace_back();
      for (int member = -1; member != closing; path.pop_back()) absorb(node, member = path.back());
    }
  }

  void absorb(int cycle, int member) {
    Node& inner = nodes_[member];
    inner.within = inner.shortcut = cycle;
    if (inner.entering.size() > nodes_[cycle].entering.size()) {
      std::swap(inner.entering, nodes_[cycle].entering);
      std::swap(inner.offset, nodes_[cycle].offset);
    }
    for (const Arc& arc : std::exchange(inner.entering, {}))
      push(cycle, {arc.gain + inner.offset, arc.child, arc.rank});
  }

  const Caches& caches_;
  std::vector<Node> nodes_;
};

inline ScoredGraph optimal_forest(const Caches& caches) { return MaximumBranching(caches).solve(); }

inline void offer_forest(const Caches& caches, Incumbent& best) {
  const ScoredGraph forest = optimal_forest(caches);
  // In a forest, children may simply go before their parents.
  const std::vector<int> order = topological_order(parents_of(forest), indices(forest.size()));
  best.offer(forest, {order.rbegin(), order.rend()});
}

}  // namespace bnfastcore::detail
