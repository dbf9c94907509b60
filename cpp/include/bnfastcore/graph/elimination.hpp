// The cliques that eliminating a graph's variables in a given order creates.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <vector>

#include "bnfastcore/graph/dag.hpp"
#include "bnfastcore/support/cancellation.hpp"

namespace bnfastcore::detail {

/// Sets of variables that must each lie within one clique, such as a network's families.
using Scopes = std::vector<std::vector<int>>;

inline Scopes families_of(Adjacency parents) {
  for (std::size_t child = 0; child < parents.size(); ++child)
    parents[child].push_back(static_cast<int>(child));
  return parents;
}

/// The inverse of a permutation.
inline std::vector<int> ranks_in(const std::vector<int>& order) {
  std::vector<int> rank(order.size());
  for (std::size_t index = 0; index < order.size(); ++index)
    rank[order[index]] = static_cast<int>(index);
  return rank;
}

/// A tree decomposition with a clique for each variable: the variable, and its *separator*, the
/// neighbours that it still has when its turn comes. The first of those to go is its parent.
class EliminationTree {
 public:
  EliminationTree() = default;
  EliminationTree(const Scopes& scopes, const std::vector<int>& order,
                  const Cancellation& cancellation = {}) {
    assign(scopes, order, cancellation);
  }

  /// Starts afresh, reusing the memory.
  void assign(const Scopes& scopes, const std::vector<int>& order,
              const Cancellation& cancellation = {}) {
    if (separators_.size() < order.size()) separators_.resize(order.size());
    for (std::vector<int>& separator : separators_) separator.clear();
    const std::vector<int> rank = ranks_in(order);
    const auto earlier = [&](int a, int b) { return rank[a] < rank[b]; };
    for (const std::vector<int>& scope : scopes) {
      if (scope.empty()) continue;
      const int first = *std::min_element(scope.begin(), scope.end(), earlier);
      std::remove_copy(scope.begin(), scope.end(), std::back_inserter(separators_[first]), first);
    }
    for (const int variable : order) {
      std::vector<int>& separator = separators_[variable];
      cancellation.tick(10 * separator.size());
      std::sort(separator.begin(), separator.end(), earlier);
      separator.erase(std::unique(separator.begin(), separator.end()), separator.end());
      if (separator.empty()) continue;
      std::vector<int>& above = separators_[separator.front()];
      above.insert(above.end(), separator.begin() + 1, separator.end());
    }
  }

  /// In the order of elimination.
  const std::vector<int>& separator(int variable) const { return separators_[variable]; }
  /// -1 for a root.
  int parent(int variable) const {
    return separators_[variable].empty() ? -1 : separators_[variable].front();
  }

  int width() const {
    std::size_t widest = 0;
    for (const auto& separator : separators_) widest = std::max(widest, separator.size());
    return static_cast<int>(widest);
  }

  /// The entries of a clique's table.
  double cells(int variable, const std::vector<int>& states) const {
    double product = states[variable];
    for (const int member : separators_[variable]) product *= states[member];
    return product;
  }

  double total_cells(const std::vector<int>& states) const {
    double total = 0;
    for (std::size_t variable = 0; variable < states.size(); ++variable)
      total += cells(static_cast<int>(variable), states);
    return total;
  }

 private:
  Adjacency separators_;
};

}  // namespace bnfastcore::detail
