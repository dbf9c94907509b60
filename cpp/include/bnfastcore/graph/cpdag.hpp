// A graph's equivalence class: the graphs that neither data nor knowledge tell from it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include "bnfastcore/graph/elimination.hpp"
#include "bnfastcore/graph/knowledge.hpp"
#include "bnfastcore/support/cancellation.hpp"

namespace bnfastcore {
namespace detail {

/// A partially directed graph, in which an edge is directed if all the graphs of a class agree on
/// it. So any one undirected edge may be oriented either way (Meek 1995).
class Pdag {
 public:
  Pdag(const Parents& dag, const Knowledge& knowledge, const Cancellation& cancellation)
      : neighbours_(dag.size()), parents_(dag) {
    for (int child = 0; child < variables(); ++child) {
      for (const int parent : dag[child]) {
        neighbours_[child].push_back(parent);
        neighbours_[parent].push_back(child);
      }
    }
    for (Adjacency* lists : {&neighbours_, &parents_}) {
      for (std::vector<int>& list : *lists) std::sort(list.begin(), list.end());
    }
    keep_compelled(dag);
    orient(known_arcs(dag, knowledge), cancellation);
  }

  int variables() const { return static_cast<int>(parents_.size()); }
  /// By any edge. Sorted.
  const std::vector<int>& neighbours(int variable) const { return neighbours_[variable]; }
  /// By directed edges. Sorted.
  const std::vector<int>& parents(int variable) const { return parents_[variable]; }
  bool adjacent(int a, int b) const { return has(neighbours_[a], b); }
  bool directed(int tail, int head) const { return has(parents_[head], tail); }
  bool undirected(int a, int b) const {
    return adjacent(a, b) && !directed(a, b) && !directed(b, a);
  }

  /// Narrows the class to the graphs with these arcs, of which it must have one.
  void orient(const Arcs& arcs, const Cancellation& cancellation) {
    std::deque<int> waiting;
    std::vector<std::uint8_t> is_waiting(variables());
    const auto wake = [&](int variable) {
      if (std::exchange(is_waiting[variable], 1) == 0) waiting.push_back(variable);
    };
    const auto direct = [&](int tail, int head) {
      std::vector<int>& into = parents_[head];
      into.insert(std::upper_bound(into.begin(), into.end(), tail), tail);
      // A rule that uses the new arc orients an edge at one of its ends, or at the head's child.
      wake(tail);
      wake(head);
      cancellation.tick(kWorkPerLookup * neighbours_[head].size());
      for (const int next : neighbours_[head]) {
        if (directed(head, next)) wake(next);
      }
    };
    for (const auto& [tail, head] : arcs) {
      if (!directed(tail, head)) direct(tail, head);
    }
    for (; !waiting.empty(); waiting.pop_front()) {
      const int one = waiting.front();
      is_waiting[one] = 0;
      for (const int other : neighbours_[one]) {
        if (!undirected(one, other)) continue;
        if (follows(one, other, cancellation)) {
          direct(one, other);
        } else if (follows(other, one, cancellation)) {
          direct(other, one);
        }
      }
    }
  }

 private:
  static constexpr Work kWorkPerLookup = 20;

  static bool has(const std::vector<int>& sorted, int variable) {
    return std::binary_search(sorted.begin(), sorted.end(), variable);
  }

  /// Chickering's (1995) labelling, which looks only at each variable's latest parent.
  void keep_compelled(const Parents& dag) {
    const std::vector<int> order = topological_order(dag, indices(dag.size()));
    const std::vector<int> rank = ranks_in(order);
    for (const int child : order) {
      std::vector<int>& all = parents_[child];
      if (all.empty()) continue;
      const int last = *std::max_element(all.begin(), all.end(),
                                         [&](int a, int b) { return rank[a] < rank[b]; });
      const std::vector<int>& before = parents_[last];
      const bool continues_chain =
          !std::includes(all.begin(), all.end(), before.begin(), before.end());
      const bool collides = std::any_of(all.begin(), all.end(), [&](int parent) {
        return parent != last && !adjacent(parent, last);
      });
      if (!continues_chain && !collides) all = before;
    }
  }

  /// Meek's four rules: whether the other direction would make a cycle or a new v-structure.
  bool follows(int tail, int head, const Cancellation& cancellation) const {
    const auto any_parent = [&](int variable, const auto& holds) {
      cancellation.tick(kWorkPerLookup * (1 + parents_[variable].size()));
      return std::any_of(parents_[variable].begin(), parents_[variable].end(), holds);
    };
    if (any_parent(tail, [&](int a) { return !adjacent(a, head); })) return true;
    return any_parent(head, [&](int a) {
      if (directed(tail, a)) return true;
      const auto unlinked_sibling = [&](int from) {
        return [&, from](int b) { return b != from && undirected(tail, b) && !adjacent(b, from); };
      };
      return undirected(tail, a) &&
             (any_parent(head, unlinked_sibling(a)) || any_parent(a, unlinked_sibling(head)));
    });
  }

  Adjacency neighbours_, parents_;
};

}  // namespace detail

/// Both lists have each pair as the graph has it, the parent first.
struct Cpdag {
  Arcs arcs;   ///< Those that every graph of the class has.
  Arcs edges;  ///< Those that some graph has reversed.
};

/// The class of the graphs with this one's independences, which agree with it on each arc whose
/// direction the knowledge gives. A progress callback that cancels makes it throw Cancelled.
inline Cpdag cpdag(const Parents& parents, const Knowledge& knowledge = {},
                   const ProgressCallback& progress = {}) {
  detail::check_graph(parents, parents.size());
  const detail::Pdag pdag =
      detail::with_cancellation(progress, [&](const detail::Cancellation& cancellation) {
        return detail::Pdag(parents, knowledge, cancellation);
      });
  Cpdag result;
  for (int child = 0; child < pdag.variables(); ++child) {
    for (const int parent : parents[child])
      (pdag.directed(parent, child) ? result.arcs : result.edges).emplace_back(parent, child);
  }
  return result;
}

}  // namespace bnfastcore
