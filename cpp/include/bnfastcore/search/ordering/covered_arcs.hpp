// Another graph of the same equivalence class, in which paths of arcs point away from colliders.
//
// Two long paths that point at each other need extra arcs where they meet, and no small change can
// drop those: one path must first turn round whole. An arc is *covered* if its ends have the same
// other parents, and turning it keeps the class (Chickering 1995). Turning one after another brings
// the source of a path to the collider at its end, where a window can then undo both.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/candidates/problem.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore::detail {

/// Where a search of windows starts.
struct WindowStart {
  ScoredGraph graph;
  std::vector<int> promising{};  ///< The variables near which a gain is likeliest.
  Work work = 0;                 ///< Of finding it.
};

class CoveredArcs {
 public:
  CoveredArcs(const Problem& problem, const ScoredGraph& graph)
      : problem_(problem), graph_(graph), neighbours_(parents_of(graph)) {
    for (int child = 0; child < problem.variables(); ++child) {
      for (const int parent : graph[child].parents) neighbours_[parent].push_back(child);
    }
  }

  /// With sources as near to a random half of the colliders as the constraints allow. The colliders
  /// whose parents have turned are promising.
  WindowStart turned(Random& random, Worker& worker) const {
    const std::vector<int> ranks = ranks_from_colliders(random);
    WindowStart start{graph_};
    auto& [graph, promising, work] = start;
    for (std::vector<int> waiting = indices(graph.size()); !waiting.empty(); work += 50) {
      const int head = waiting.back();
      waiting.pop_back();
      for (const int tail : ParentSet(graph[head].parents)) {
        if (ranks[head] >= ranks[tail] || !turn(tail, head, graph)) continue;
        for (const int end : {tail, head})
          waiting.insert(waiting.end(), neighbours_[end].begin(), neighbours_[end].end());
      }
    }
    const auto has_turned = [&](int child) {
      return start.graph[child].parents != graph_[child].parents;
    };
    for (int child = 0; child < problem_.variables(); ++child) {
      if (any_of(graph_[child].parents, has_turned) && is_collider(child))
        promising.push_back(child);
      if (!has_turned(child)) continue;
      const FamilyScore scored = problem_.score->score_one({child, graph[child].parents}, worker);
      work += scored.work;
      if (scored.score == -kInfinity) return {graph_, {}, work};
      graph[child].score = scored.score;
    }
    return start;
  }

 private:
  bool is_collider(int child) const {
    const ParentSet& parents = graph_[child].parents;
    return any_of(parents, [&](int one) {
      return any_of(parents, [&](int other) {
        return one < other && !graph_[one].parents.contains(other) &&
               !graph_[other].parents.contains(one);
      });
    });
  }

  /// By a breadth-first search of the skeleton. What that does not reach comes last.
  std::vector<int> ranks_from_colliders(Random& random) const {
    const int unreached = problem_.variables();
    std::vector<int> ranks(graph_.size(), unreached);
    std::vector<int> reached;
    const auto reach = [&](int variable) {
      if (ranks[variable] < unreached) return;
      ranks[variable] = static_cast<int>(reached.size());
      reached.push_back(variable);
    };
    for (const int variable : random_order(graph_.size(), random)) {
      if (is_collider(variable) && random.chance(0.5)) reach(variable);
    }
    for (std::size_t done = 0; done < reached.size();) {
      for (const int neighbour : neighbours_[reached[done++]]) reach(neighbour);
    }
    return ranks;
  }

  /// Returns whether the arc was covered, and was allowed to turn.
  bool turn(int tail, int head, ScoredGraph& graph) const {
    const ParentSet shared = graph[head].parents.without(tail);
    if (shared != graph[tail].parents) return false;
    const Family larger{tail, shared.with(head)};
    if (!problem_.constraints.admits(head, shared) ||
        !problem_.constraints.admits(tail, larger.parents) || !problem_.score->admissible(larger))
      return false;
    graph[head].parents = shared;
    graph[tail].parents = larger.parents;
    return true;
  }

  const Problem& problem_;
  const ScoredGraph& graph_;
  Adjacency neighbours_;
};

}  // namespace bnfastcore::detail
