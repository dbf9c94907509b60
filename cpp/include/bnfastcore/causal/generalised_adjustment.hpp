// What to adjust for in a PAG, by the generalised adjustment criterion (Perković, Textor, Kalisch
// and Maathuis 2018). An unsettled pair is taken to have any edge at all.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "bnfastcore/graph/pag.hpp"
#include "bnfastcore/graph/separation.hpp"

namespace bnfastcore {

struct PagAdjustment {
  /// Whether a possibly directed path leads from the cause to the outcome. If not, there is no
  /// effect, whatever is hidden.
  bool has_path = false;
  /// A set that gives the effect in every graph of the class, if there is one.
  std::optional<std::vector<int>> set;
  /// If such a path begins with an edge that is not visible, the other end of that edge.
  std::optional<int> invisible;
};

namespace detail {

/// By variable, the neighbours that it may be a parent of.
inline Adjacency possible_children(const Pag& pag) {
  const MarkedGraph& graph = pag.graph();
  Adjacency children(graph.variables());
  for (int variable = 0; variable < graph.variables(); ++variable) {
    for (const int other : graph.neighbours(variable)) {
      if (graph.mark(other, variable) != Mark::kArrow) children[variable].push_back(other);
    }
  }
  for (const auto& [a, b] : pag.unsettled()) {
    children[a].push_back(b);
    children[b].push_back(a);
  }
  return children;
}

/// A directed graph in which only the paths that are not causal join the cause and the outcome. Any
/// one MAG of the class will do for that. Unsettled pairs give it cycles, which separation allows.
inline Parents back_door_graph(const Pag& pag, int cause, const std::vector<int>& first_steps) {
  Admg graph = admg_of(pag.mag());
  for (const int first : first_steps) graph.set_link(cause, first, kNoEdge);
  for (const auto& [a, b] : pag.unsettled())
    graph.set_link(a, b, kForward | kBackward | kBidirected);
  return canonical_dag(graph);
}

/// Nothing unless the set separates the cause and the outcome. A member that then says nothing more
/// of the outcome can only widen an interval (Henckel, Perković and Maathuis 2022), so it goes.
inline std::optional<std::vector<int>> pruned(std::vector<int> set, const Parents& graph, int cause,
                                              int outcome) {
  const Adjacency children = children_of(graph);
  if (!d_separated(graph, children, {cause}, {outcome}, set)) return std::nullopt;
  for (std::size_t index = set.size(); index-- > 0;) {
    std::vector<int> given = set;
    given[index] = cause;
    if (d_separated(graph, children, {set[index]}, {outcome}, given))
      set.erase(set.begin() + static_cast<std::ptrdiff_t>(index));
  }
  return set;
}

}  // namespace detail

inline PagAdjustment generalised_adjustment(const Pag& pag, int cause, int outcome) {
  const int variables = pag.graph().variables();
  detail::check_distinct({cause, outcome}, variables, "as the cause and the outcome");
  const detail::Adjacency children = detail::possible_children(pag);
  const detail::Adjacency parents = detail::children_of(children);
  PagAdjustment found;
  detail::Visited below(variables), above(variables);

  // Those that lead to the outcome without passing the cause.
  above.insert(cause);
  above.insert(outcome);
  above.close_under(parents, 1);
  std::vector<int> first_steps;
  for (const int child : children[cause]) {
    if (!above.contains(child)) continue;
    first_steps.push_back(child);
    if (!pag.visible(cause, child) && found.invisible != outcome) found.invisible = child;
  }
  found.has_path = !first_steps.empty();
  if (found.invisible) return found;

  // If any set will do, so will the possible ancestors of the two, less what a causal path leads
  // to.
  above.close_under(parents);
  for (const int first : first_steps) below.insert(first);
  below.close_under(children);
  std::vector<int> set;
  for (int variable = 0; variable < variables; ++variable) {
    if (above.contains(variable) && !below.contains(variable) && variable != cause &&
        variable != outcome)
      set.push_back(variable);
  }
  found.set = detail::pruned(set, detail::back_door_graph(pag, cause, first_steps), cause, outcome);
  return found;
}

}  // namespace bnfastcore
