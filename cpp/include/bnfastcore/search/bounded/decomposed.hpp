// A graph and a tree decomposition that holds it.
#pragma once

#include <optional>
#include <vector>

#include "bnfastcore/graph/family_tree.hpp"
#include "bnfastcore/score/scored_set.hpp"

namespace bnfastcore::detail {

struct Decomposed {
  ScoredGraph graph;
  FamilyTree tree;

  /// `shape` and `order` shape the tree. Nothing if the graph's arcs do not all fit in it.
  static std::optional<Decomposed> of(const ScoredGraph& graph, const ScoredGraph& shape,
                                      const std::vector<int>& order, int width, int slack = 0) {
    Decomposed whole{graph, FamilyTree(parents_of(shape), order, width, slack)};
    for (int child = 0; child < static_cast<int>(graph.size()); ++child) {
      for (const int parent : graph[child].parents) {
        if (!whole.tree.add_arc(parent, child)) return std::nullopt;
      }
      whole.tree.commit();
    }
    return whole;
  }
};

}  // namespace bnfastcore::detail
