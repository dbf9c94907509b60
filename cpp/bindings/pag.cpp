// PAGs: learning one, and what it implies.
#include <array>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "bnfastcore/learn/learn_pag.hpp"

namespace bnfastcore::bindings {
namespace {

/// Each edge as its two variables, and the mark at each.
using MarkedEdges = std::vector<std::array<int, 4>>;

MarkedEdges edges_of(const MarkedGraph& graph) {
  MarkedEdges edges;
  for (int a = 0; a < graph.variables(); ++a) {
    for (const int b : graph.neighbours(a)) {
      if (a < b)
        edges.push_back(
            {a, b, static_cast<int>(graph.mark(b, a)), static_cast<int>(graph.mark(a, b))});
    }
  }
  return edges;
}

Pag pag_of_mag(std::size_t variables, const MarkedEdges& edges, const Knowledge& knowledge,
               const Arcs& unsettled) {
  detail::check_pag_size(variables);
  const auto mark = [](int number) {
    if (number < 0 || number > static_cast<int>(Mark::kCircle))
      detail::fail("there is no mark ", number);
    return static_cast<Mark>(number);
  };
  MarkedGraph mag{Parents(variables)};
  for (const auto& [a, b, at_a, at_b] : edges) mag.set_edge(a, mark(at_a), mark(at_b), b);
  return Pag(std::move(mag), knowledge, unsettled);
}

Pag learned_pag(const Dataset& data, Options options, const py::object& show) {
  return run_interruptibly(show, [&](const ProgressCallback& progress) {
    options.progress = progress;
    return learn_pag(data, options);
  });
}

/// Keyed as the options of Python's `learn_pag`.
py::dict pag_choices(const Dataset& data, std::optional<int> threads) {
  const Options options = run_interruptibly(py::none(), [&](const ProgressCallback& progress) {
    Options given;
    given.threads = threads;
    given.progress = progress;
    return pag_options(data, given);
  });
  return score_choices(options);
}

bool is_visible(const Pag& pag, int tail, int head) {
  detail::check_distinct({tail, head}, pag.graph().variables(), "in an edge");
  return pag.visible(tail, head);
}

}  // namespace

void register_pag(py::module_& module) {
  py::class_<PagAdjustment>(module, "PagAdjustment")
      .def_readonly("has_path", &PagAdjustment::has_path)
      .def_readonly("set", &PagAdjustment::set)
      .def_readonly("invisible", &PagAdjustment::invisible);
  py::class_<Pag>(module, "Pag")
      .def(py::init(&pag_of_mag))
      .def_static("of_dag", &Pag::of_dag, WithoutGil())
      .def_property_readonly("edges", [](const Pag& pag) { return edges_of(pag.graph()); })
      .def_property_readonly("mag", [](const Pag& pag) { return edges_of(pag.mag()); })
      .def_property_readonly("unsettled", &Pag::unsettled)
      .def("visible", &is_visible)
      .def("adjustment", &generalised_adjustment, WithoutGil());
  module.def("pag_choices", &pag_choices);
  module.def("learn_pag", &learned_pag);
}

}  // namespace bnfastcore::bindings
