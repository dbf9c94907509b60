// Effects from rows, what a graph allows of them, and the check of a model against rows.
#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "bnfastcore/causal/estimate.hpp"
#include "bnfastcore/causal/identification.hpp"
#include "bnfastcore/model/check/check.hpp"

namespace bnfastcore::bindings {
namespace {

using CovariateLists = std::pair<std::vector<int>, std::vector<int>>;

std::vector<std::optional<CovariateLists>> find_covariates(const Parents& parents, int cause,
                                                           int outcome, const Knowledge& knowledge,
                                                           bool complete,
                                                           const std::vector<int>& subgroup,
                                                           bool doubts_reverse) {
  const auto sets = run_here([&](const ProgressCallback& progress) {
    return covariates_for(parents, cause, outcome,
                          {knowledge, complete, subgroup, doubts_reverse, progress});
  });
  std::vector<std::optional<CovariateLists>> lists;
  for (const std::optional<Covariates>& set : sets) {
    std::optional<CovariateLists>& own = lists.emplace_back();
    if (set) own.emplace(set->needed, set->optional);
  }
  return lists;
}

std::optional<std::pair<int, int>> find_deciding_edge(const Parents& parents,
                                                      const Knowledge& knowledge,
                                                      const std::vector<int>& set,
                                                      const std::vector<int>& observed,
                                                      const std::vector<int>& targets) {
  return run_here([&](const ProgressCallback& progress) {
    return deciding_edge(parents, knowledge, set, observed, targets, progress);
  });
}

/// Binds an estimate of the form `(table, cause, outcome, covariates, values, {state, level,
/// progress})`.
template <auto Estimator, class Values>
auto estimate_by(const Dataset& data, int cause, int outcome, const CovariateLists& covariates,
                 const Values& values, std::optional<int> state, double level) {
  return run_here([&](const ProgressCallback& progress) {
    return Estimator(data, cause, outcome, {covariates.first, covariates.second}, values,
                     {state, level, progress});
  });
}

ModelCheck run_check(const Model& model, const Dataset& data, double alpha, std::uint64_t seed) {
  return run_here([&](const ProgressCallback& progress) {
    return check_model(model, data, {alpha, seed, progress});
  });
}

void register_estimates(py::module_& module) {
  py::class_<Figure>(module, "Figure")
      .def_readonly("value", &Figure::value)
      .def_readonly("standard_error", &Figure::standard_error)
      .def_readonly("low", &Figure::low)
      .def_readonly("high", &Figure::high);
  py::class_<Estimate>(module, "Estimate")
      .def_readonly("between", &Estimate::between)
      .def_readonly("change", &Estimate::change)
      .def_readonly("overlap", &Estimate::overlap)
      .def_readonly("least", &Estimate::least)
      .def_readonly("greatest", &Estimate::greatest)
      .def_readonly("rows", &Estimate::rows);
  py::class_<EstimatedCurve>(module, "EstimatedCurve")
      .def_readonly("values", &EstimatedCurve::values)
      .def_readonly("means", &EstimatedCurve::means)
      .def_readonly("rows", &EstimatedCurve::rows);
  module.def("estimate_effect",
             &estimate_by<&estimate_effect, std::optional<std::array<double, 2>>>);
  module.def("estimate_curve", &estimate_by<&estimate_curve, std::vector<double>>);
}

void register_check(py::module_& module) {
  py::class_<Finding>(module, "Finding")
      .def_property_readonly("kind", [](const Finding& own) { return static_cast<int>(own.kind); })
      .def_readonly("variable", &Finding::variable)
      .def_readonly("other", &Finding::other)
      .def_readonly("log_p", &Finding::log_p)
      .def_readonly("size", &Finding::size);
  py::class_<Profile>(module, "Profile")
      .def_readonly("calibration", &Profile::calibration)
      .def_readonly("parent", &Profile::parent)
      .def_readonly("state", &Profile::state)
      .def_readonly("trend", &Profile::trend);
  py::class_<ModelCheck>(module, "ModelCheck")
      .def_readonly("findings", &ModelCheck::findings)
      .def_readonly("independences", &ModelCheck::independences)
      .def_readonly("profiles", &ModelCheck::profiles);
  module.def("check_model", &run_check);
}

}  // namespace

void register_causal(py::module_& module) {
  module.def("covariates_for", &find_covariates);
  module.def("deciding_edge", &find_deciding_edge);
  module.def("confounders_of", &confounders_of, WithoutGil());
  register_estimates(module);
  register_check(module);
}

}  // namespace bnfastcore::bindings
