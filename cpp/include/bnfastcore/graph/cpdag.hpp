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
#include "bnfastcore/graph/marked_graph.hpp"
#include "bnfastcore/support/cancellation.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore {
namespace detail {

/// A partially directed graph, in which an edge is directed if all the graphs of a class agree on
/// it. So any one undirected edge may be oriented either way (Meek 1995).
class Pdag : public MarkedGraph {
 public:
  Pdag(const Parents& dag, const Knowledge& knowledge, const Cancellation& cancellation)
      : MarkedGraph(dag) {
    keep_compelled(dag);
    orient(known_arcs(dag, knowledge), cancellation);
  }

  /// By directed edges, in ascending order.
  const std::vector<int>& parents(int variable) const { return arrows_into(variable); }

  /// Narrows the class to the graphs with these arcs, of which it must have one.
  void orient(const Arcs& arcs, const Cancellation& cancellation) {
    std::deque<int> waiting;
    std::vector<std::uint8_t> is_waiting(variables());
    const auto wake = [&](int variable) {
      if (std::exchange(is_waiting[variable], 1) == 0) waiting.push_back(variable);
    };
    const auto direct = [&](int tail, int head) {
      set_mark(tail, head, Mark::kArrow);
      // A rule that uses the new arc orients an edge at one of its ends, or at the head's child.
      wake(tail);
      wake(head);
      cancellation.tick(kWorkPerLookup * neighbours(head).size());
      for (const int next : neighbours(head)) {
        if (directed(head, next)) wake(next);
      }
    };
    for (const auto& [tail, head] : arcs) {
      if (!directed(tail, head)) direct(tail, head);
    }
    for (; !waiting.empty(); waiting.pop_front()) {
      const int one = waiting.front();
      is_waiting[one] = 0;
      for (const int other : neighbours(one)) {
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

  /// Chickering's (1995) labelling, which looks only at each variable's latest parent.
  void keep_compelled(const Parents& dag) {
    const std::vector<int> order = topological_order(dag, indices(dag.size()));
    const std::vector<int> rank = ranks_in(order);
    for (const int child : order) {
      const std::vector<int> all = parents(child);
      if (all.empty()) continue;
      const int last = *std::max_element(all.begin(), all.end(),
                                         [&](int a, int b) { return rank[a] < rank[b]; });
      const std::vector<int>& before = parents(last);
      const bool continues_chain =
          !std::includes(all.begin(), all.end(), before.begin(), before.end());
      const bool collides =
          any_of(all, [&](int parent) { return parent != last && !adjacent(parent, last); });
      if (continues_chain || collides) continue;
      for (const int parent : all) {
        if (!directed(parent, last)) set_mark(parent, child, Mark::kTail);
      }
    }
  }

  /// Meek's four rules: whether the other direction would make a cycle or a new v-structure.
  bool follows(int tail, int head, const Cancellation& cancellation) const {
    const auto any_parent = [&](int variable, const auto& holds) {
      cancellation.tick(kWorkPerLookup * (1 + parents(variable).size()));
      return any_of(parents(variable), holds);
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
};

}  // namespace detail

struct Cpdag {
  /// Both lists have each pair as the DAG has it, the parent first.
  Arcs arcs;   ///< Those that every graph of the class has.
  Arcs edges;  ///< Those that some graph has reversed.
  MarkedGraph graph{Parents{}};
};

/// The class of the graphs with this one's independences, which agree with it on each arc whose
/// direction the knowledge gives. A progress callback that cancels makes it throw Cancelled.
inline Cpdag cpdag(const Parents& parents, const Knowledge& knowledge = {},
                   const ProgressCallback& progress = {}) {
  Cpdag result;
  result.graph = detail::with_cancellation(progress, [&](const detail::Cancellation& cancellation) {
    return detail::Pdag(parents, knowledge, cancellation);
  });
  for (int child = 0; child < result.graph.variables(); ++child) {
    for (const int parent : parents[child]) {
      Arcs& list = result.graph.directed(parent, child) ? result.arcs : result.edges;
      list.emplace_back(parent, child);
    }
  }
  return result;
}

}  // namespace bnfastcore
