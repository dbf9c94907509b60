// Querys about a graph alone.
#include <vector>

#include "bindings.hpp"
#include "bnfastcore/graph/treewidth.hpp"
#include "bnfastcore/model/model.hpp"

namespace bnfastcore::bindings {
namespace {

void check_graph(const Parents& parents) { detail::check_graph(parents, parents.size()); }

std::vector<int> topological_order(const Parents& parents) {
  check_graph(parents);
  return detail::topological_order(parents, detail::indices(parents.size()));
}

std::vector<int> elimination_order(const Parents& parents, const std::vector<int>& states,
                                   const std::vector<int>& known) {
  detail::check_graph(parents, states.size());
  if (!known.empty()) detail::check_order(known, parents.size());
  return detail::best_order(detail::families_of(parents), states, detail::Prefer::kNarrow, known);
}

detail::Adjacency separators(const Parents& parents, const std::vector<int>& order) {
  check_graph(parents);
  detail::check_order(order, parents.size());
  const detail::EliminationTree tree(detail::families_of(parents), order);
  detail::Adjacency all;
  for (const int variable : detail::indices(parents.size()))
    all.push_back(tree.separator(variable));
  return all;
}

int width_lower_bound(const Parents& parents) {
  check_graph(parents);
  return detail::treewidth_lower_bound(parents);
}

}  // namespace

void register_graph(py::module_& module) {
  module.def("topological_order", &topological_order, WithoutGil());
  module.def("elimination_order", &elimination_order, WithoutGil());
  module.def("separators", &separators, WithoutGil());
  module.def("width_lower_bound", &width_lower_bound, WithoutGil());
}

}  // namespace bnfastcore::bindings
