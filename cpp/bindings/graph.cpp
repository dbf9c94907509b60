// Queries about a graph alone.
#include <array>
#include <vector>

#include "bindings.hpp"
#include "bnfastcore/graph/cpdag.hpp"
#include "bnfastcore/graph/separation.hpp"
#include "bnfastcore/graph/treewidth.hpp"

namespace bnfastcore::bindings {
namespace {

template <class Job>
auto run_cancellable(const Job& job) {
  return run_here(
      [&](const ProgressCallback& progress) { return detail::with_cancellation(progress, job); });
}

void check_graph(const Parents& parents) { detail::check_graph(parents, parents.size()); }

std::vector<int> topological_order(const Parents& parents) {
  check_graph(parents);
  return detail::topological_order(parents, detail::indices(parents.size()));
}

std::vector<int> elimination_order(const Parents& parents, const std::vector<int>& states,
                                   const std::vector<int>& known) {
  detail::check_graph(parents, states.size());
  if (!known.empty()) detail::check_order(known, parents.size());
  return run_cancellable([&](const detail::Cancellation& cancellation) {
    return detail::best_order(detail::families_of(parents), states, detail::Prefer::kNarrow, known,
                              cancellation);
  });
}

py::list separators(const Parents& parents, const std::vector<int>& order) {
  check_graph(parents);
  detail::check_order(order, parents.size());
  const detail::EliminationTree tree =
      run_cancellable([&](const detail::Cancellation& cancellation) {
        return detail::EliminationTree(detail::families_of(parents), order, cancellation);
      });
  // A wide graph's separators name each variable thousands of times, so they share its object.
  const std::vector<int> variables = detail::indices(parents.size());
  const std::vector<py::int_> numbers(variables.begin(), variables.end());
  return to_list(variables, [&](int variable) {
    return to_list(tree.separator(variable), [&](int member) { return numbers[member]; });
  });
}

int width_lower_bound(const Parents& parents) {
  check_graph(parents);
  return run_cancellable([&](const detail::Cancellation& cancellation) {
    return detail::treewidth_lower_bound(parents, cancellation);
  });
}

/// Each edge as its two variables, in the DAG's order, and the mark at each.
std::vector<std::array<int, 4>> cpdag_edges(const Parents& parents, const Knowledge& knowledge) {
  const MarkedGraph graph = run_here(
      [&](const ProgressCallback& progress) { return cpdag(parents, knowledge, progress).graph; });
  std::vector<std::array<int, 4>> edges;
  for (int b = 0; b < graph.variables(); ++b) {
    for (const int a : parents[b])
      edges.push_back(
          {a, b, static_cast<int>(graph.mark(b, a)), static_cast<int>(graph.mark(a, b))});
  }
  return edges;
}

}  // namespace

void register_graph(py::module_& module) {
  py::class_<Knowledge>(module, "Knowledge")
      .def(py::init<detail::Adjacency, Arcs, Arcs, detail::Adjacency, std::vector<int>>());
  module.def("cpdag", &cpdag_edges);
  module.def("d_separated", &d_separated, WithoutGil());
  module.def("markov_blanket", &markov_blanket, WithoutGil());
  module.def("topological_order", &topological_order, WithoutGil());
  module.def("elimination_order", &elimination_order);
  module.def("separators", &separators);
  module.def("width_lower_bound", &width_lower_bound);
}

}  // namespace bnfastcore::bindings
