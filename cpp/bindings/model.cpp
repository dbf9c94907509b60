// Parameters, inference and sampling.
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "bnfastcore/infer/junction_tree.hpp"
#include "bnfastcore/model/amendment.hpp"
#include "bnfastcore/model/sampling.hpp"

namespace bnfastcore::bindings {
namespace {

using Threads = std::optional<int>;

Model make_model(const std::vector<int>& states, Parents parents,
                 const std::vector<Array<double>>& arrays) {
  std::vector<std::vector<double>> tables;
  tables.reserve(arrays.size());
  for (const Array<double>& array : arrays) tables.push_back(to_vector(array));
  return {states, std::move(parents), std::move(tables)};
}

template <class Job>
auto run_batch(Threads threads, const Job& job) {
  return run_interruptibly(py::none(), [&](const ProgressCallback& progress) {
    return job(BatchOptions{threads, progress});
  });
}

Dataset draw_rows(const Model& model, std::size_t rows, std::uint64_t seed) {
  return run_here(
      [&](const ProgressCallback& progress) { return sample(model, rows, seed, progress); });
}

std::vector<std::vector<double>> marginals(const JunctionTree& tree,
                                           const std::vector<int>& targets,
                                           const Evidence& evidence) {
  return run_here([&](const ProgressCallback& progress) {
    return tree.marginals(targets, evidence, progress);
  });
}

py::list joint(const JunctionTree& tree, const std::vector<int>& targets,
               const Evidence& evidence) {
  const std::vector<double> table = run_here(
      [&](const ProgressCallback& progress) { return tree.joint(targets, evidence, progress); });
  return to_list(table, [](double probability) { return probability; });
}

std::vector<int> most_probable(const JunctionTree& tree, const Evidence& evidence) {
  return run_here(
      [&](const ProgressCallback& progress) { return tree.most_probable(evidence, progress); });
}

Dataset draw_given(const JunctionTree& tree, std::size_t rows, const Evidence& evidence,
                   std::uint64_t seed) {
  return run_here([&](const ProgressCallback& progress) {
    return tree.sample(rows, evidence, seed, progress);
  });
}

}  // namespace

void register_model(py::module_& module) {
  py::class_<Cpt>(module, "Cpt").def(py::init([](int states, const Array<double>& table) {
    return Cpt{states, to_vector(table)};
  }));

  py::class_<LinearGaussian>(module, "LinearGaussian")
      .def(py::init([](const Array<double>& intercepts, const Array<double>& coefficients,
                       const Array<double>& variances, const Scale& scale) {
        return LinearGaussian{to_vector(intercepts), to_vector(coefficients), to_vector(variances),
                              scale};
      }))
      .def_property_readonly("intercepts", as_array(&LinearGaussian::intercepts))
      .def_property_readonly("coefficients", as_array(&LinearGaussian::coefficients))
      .def_property_readonly("variances", as_array(&LinearGaussian::variances))
      .def_property_readonly("scale",
                             [](const LinearGaussian& gaussian) { return gaussian.scale; });

  py::class_<Likelihood>(module, "Likelihood")
      .def(py::init<int, std::vector<double>, std::vector<double>>())
      .def_readonly("variable", &Likelihood::variable);

  py::class_<Model>(module, "Model")
      .def(py::init(&make_model))
      .def(py::init<Parents, std::vector<LocalDistribution>>())
      .def("continuous", &Model::continuous)
      .def("gaussian", &Model::gaussian, py::return_value_policy::copy)
      .def("table",
           [](const Model& model, int variable) { return to_array(model.table(variable)); })
      .def("amended", &amended, WithoutGil())
      .def("sample", &draw_rows);

  py::class_<JunctionTree>(module, "JunctionTree")
      .def(py::init<const Model&, const std::vector<int>&>(), WithoutGil())
      .def("marginals", &marginals)
      .def("joint", &joint)
      .def("most_probable", &most_probable)
      .def("sample", &draw_given)
      .def("draw_missing",
           [](const JunctionTree& tree, const Dataset& data, std::uint64_t seed, Threads threads) {
             return run_batch(threads, [&](const BatchOptions& options) {
               return tree.draw_missing(data, seed, options);
             });
           })
      .def("log_likelihood",
           [](const JunctionTree& tree, const Dataset& data, Threads threads) {
             return to_array(run_batch(threads, [&](const BatchOptions& options) {
               return tree.log_likelihood(data, options);
             }));
           })
      .def("posteriors",
           [](const JunctionTree& tree, const Dataset& data, int target, Threads threads) {
             return to_array(run_batch(threads, [&](const BatchOptions& options) {
               return tree.posteriors(data, target, options);
             }));
           })
      .def("impute", [](const JunctionTree& tree, const Dataset& data, Threads threads) {
        return run_batch(threads,
                         [&](const BatchOptions& options) { return tree.impute(data, options); });
      });
}

}  // namespace bnfastcore::bindings
