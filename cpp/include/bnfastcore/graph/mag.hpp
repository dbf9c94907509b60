// Maximal ancestral graphs (Richardson and Spirtes 2002), without selection bias.
//
// A MAG joins two variables if no set of the others makes them independent. The edge is an arc if
// one is an ancestor of the other, and bidirected if neither is.
#pragma once

#include <cstddef>
#include <vector>

#include "bnfastcore/graph/admg.hpp"
#include "bnfastcore/graph/marked_graph.hpp"

namespace bnfastcore::detail {

/// Writes the MAG that has the graph's independences and ancestors (Hu and Evans 2020).
inline void project(const Admg& graph, const Ancestry& ancestry, MarkedGraph& mag) {
  Visited district(graph.variables()), reached(graph.variables());
  // The district of `a` among the ancestors of the two.
  const auto reach = [&](int a, int b) {
    reached.clear();
    reached.insert(a);
    for (std::size_t next = 0; next < reached.members().size(); ++next) {
      for (const int sibling : graph.siblings[reached.members()[next]]) {
        if (ancestry.is_ancestor(sibling, a) || ancestry.is_ancestor(sibling, b))
          reached.insert(sibling);
      }
    }
  };
  mag.remove_edges();
  for (int variable = 0; variable < graph.variables(); ++variable) {
    reach(variable, variable);
    for (const int member : reached.members()) {
      if (member != variable) mag.set_edge(member, Mark::kTail, Mark::kArrow, variable);
      for (const int parent : graph.parents[member])
        mag.set_edge(parent, Mark::kTail, Mark::kArrow, variable);
    }
    district.reach(variable, graph.siblings);
    for (const int other : district.members()) {
      if (other <= variable || ancestry.is_ancestor(other, variable) ||
          ancestry.is_ancestor(variable, other))
        continue;
      reach(variable, other);
      if (reached.contains(other)) mag.set_edge(variable, Mark::kArrow, Mark::kArrow, other);
    }
  }
}

inline MarkedGraph mag_of(const Admg& graph) {
  MarkedGraph mag{Parents(graph.variables())};
  project(graph, Ancestry(graph), mag);
  return mag;
}

/// The graph's edges, each of which must be an arc or bidirected.
inline Admg admg_of(const MarkedGraph& mag) {
  Admg graph{Parents(mag.variables())};
  for (int b = 0; b < mag.variables(); ++b) {
    for (const int a : mag.neighbours(b)) {
      if (mag.mark(a, b) == Mark::kCircle || mag.undirected(a, b))
        fail("the edge of ", Named{a}, " and ", Named{b}, " is neither an arc nor bidirected");
      if (mag.mark(a, b) == Mark::kArrow)
        graph.set_link(a, b, mag.directed(a, b) ? kForward : kBidirected);
    }
  }
  return graph;
}

/// Refuses a graph that is not ancestral, or not maximal.
inline void check_mag(const MarkedGraph& mag) {
  const Admg graph = admg_of(mag);
  check_graph(graph.parents, graph.parents.size());
  const MarkedGraph legal = mag_of(graph);
  for (int b = 0; b < mag.variables(); ++b) {
    for (const int a : legal.neighbours(b)) {
      if (!mag.adjacent(a, b))
        fail("the graph is not maximal: nothing separates ", Named{a}, " and ", Named{b});
      if (mag.mark(a, b) != legal.mark(a, b))
        fail("the graph is not ancestral: ", Named{b}, " is an ancestor of its sibling ", Named{a});
    }
  }
}

/// The ADMG of a DAG's first `observed` variables, when the rest are hidden.
inline Admg latent_projection(const Parents& dag, int observed) {
  const Admg whole(dag);
  Admg graph{Parents(observed)};
  Visited reached(dag.size());
  for (int source = 0; source < whole.variables(); ++source) {
    std::vector<int> effects;
    reached.clear();
    reached.insert(source);
    for (std::size_t next = 0; next < reached.members().size(); ++next) {
      const int variable = reached.members()[next];
      if (variable != source && variable < observed) {
        effects.push_back(variable);
        continue;
      }
      for (const int child : whole.children[variable]) reached.insert(child);
    }
    for (const int a : effects) {
      if (source < observed) {
        graph.set_link(source, a, graph.link(source, a) | kForward);
        continue;
      }
      for (const int b : effects) {
        if (a < b) graph.set_link(a, b, graph.link(a, b) | kBidirected);
      }
    }
  }
  return graph;
}

/// A DAG with the graph's independences: each bidirected edge becomes a further variable.
inline Parents canonical_dag(const Admg& graph) {
  Parents dag = graph.parents;
  for (int b = 0; b < graph.variables(); ++b) {
    for (const int a : graph.siblings[b]) {
      if (a > b) break;
      dag[a].push_back(static_cast<int>(dag.size()));
      dag[b].push_back(static_cast<int>(dag.size()));
      dag.emplace_back();
    }
  }
  return dag;
}

}  // namespace bnfastcore::detail
