// Whether an answer under an intervention follows from the equivalence class and from the rows.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/causal/adjustment.hpp"

namespace bnfastcore {

/// Returns an undirected edge on whose direction the answer depends, as a set variable and its
/// neighbour: one that may begin a directed path to a target or to the evidence (Perković 2020).
inline std::optional<std::pair<int, int>> deciding_edge(const Parents& parents,
                                                        const Knowledge& knowledge,
                                                        const std::vector<int>& set,
                                                        const std::vector<int>& observed,
                                                        const std::vector<int>& targets,
                                                        const ProgressCallback& progress = {}) {
  detail::check_graph(parents, parents.size());
  enum Role : std::uint8_t { kNone, kTarget, kFixed };
  std::vector<Role> roles(parents.size());
  for (const std::vector<int>* variables : {&targets, &observed, &set}) {
    for (const int variable : *variables) {
      detail::check_variable(variable, parents.size());
      roles[variable] = variables == &targets ? kTarget : kFixed;
    }
  }
  const auto matters = [&](int variable) { return roles[variable] != kNone; };
  const auto search = [&](const detail::Cancellation& cancellation) {
    const detail::Pdag whole(parents, knowledge, cancellation);
    std::optional<std::pair<int, int>> found;
    for (const int variable : set) {
      const std::vector<int>& neighbours = whole.neighbours(variable);
      // Where all that may cause it is fixed, to set a variable is to observe it, in any graph.
      const auto is_open = [&](int other) {
        return roles[other] != kFixed && !whole.directed(variable, other);
      };
      if (std::none_of(neighbours.begin(), neighbours.end(), is_open)) continue;
      for (const int sibling : neighbours) {
        if (found || !whole.undirected(variable, sibling)) continue;
        detail::Pdag part = whole;
        part.orient({{variable, sibling}}, cancellation);
        if (detail::may_lead(part, sibling, matters, set, cancellation))
          found.emplace(variable, sibling);
      }
    }
    return found;
  };
  return detail::with_cancellation(progress, search);
}

/// The parents of a set variable that also bear on those targets which it affects.
inline std::vector<int> confounders_of(const Parents& parents, int variable,
                                       const std::vector<int>& targets) {
  detail::check_graph(parents, parents.size());
  detail::check_variable(variable, parents.size());
  const detail::Adjacency children = detail::children_of(parents);
  const std::vector<std::uint8_t> follows = detail::descendants_of(children, variable);
  std::vector<int> affected;
  for (const int target : targets) {
    detail::check_variable(target, parents.size());
    if (target != variable && follows[target] != 0) affected.push_back(target);
  }
  std::vector<int> confounders;
  for (const int parent : parents[variable]) {
    std::vector<int> given = parents[variable];
    std::replace(given.begin(), given.end(), parent, variable);
    if (!detail::d_separated(parents, children, {parent}, affected, given))
      confounders.push_back(parent);
  }
  return confounders;
}

}  // namespace bnfastcore
