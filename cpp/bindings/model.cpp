// Local distributions and models. Python knows a kind of distribution only by its name.
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "bnfastcore/local/kinds.hpp"
#include "bnfastcore/model/sampling.hpp"

namespace bnfastcore::bindings {
namespace {

AnyDistribution make_distribution(const std::string& kind,
                                  const std::map<std::string, Array<double>>& arrays, int states,
                                  const std::shared_ptr<Scale>& scale) {
  const Domain domain{states, scale};
  Parameters parameters;
  for (const auto& [name, array] : arrays) parameters.emplace_back(name, to_vector(array));
  return detail::kind_named(kind, domain).rebuild(std::move(parameters), domain);
}

template <Parameters (LocalDistribution::*List)() const>
py::dict arrays_of(const Model& model, int variable) {
  py::dict arrays;
  for (const auto& [name, numbers] : (model.local(variable).*List)())
    arrays[py::str(name)] = to_array(numbers);
  return arrays;
}

}  // namespace

void register_model(py::module_& module) {
  py::class_<AnyDistribution>(module, "Distribution").def(py::init(&make_distribution));

  py::class_<Model>(module, "Model")
      .def(py::init<Parents, std::vector<AnyDistribution>>())
      .def("kind", [](const Model& model, int variable) { return model.local(variable).kind(); })
      .def("regressors",
           [](const Model& model, int variable) { return model.layout(variable).regressors; })
      .def("parameters", &arrays_of<&LocalDistribution::parameters>)
      .def("summary", &arrays_of<&LocalDistribution::summary>)
      .def("table",
           [](const Model& model, int variable) { return to_array(model.table(variable)); })
      .def("sample", [](const Model& model, std::size_t rows, std::uint64_t seed) {
        return run_here(
            [&](const ProgressCallback& progress) { return sample(model, rows, seed, progress); });
      });
}

}  // namespace bnfastcore::bindings
