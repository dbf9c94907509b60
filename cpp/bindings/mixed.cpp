// Inference in models that have continuous variables.
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "bnfastcore/infer/mixed_inference.hpp"

namespace bnfastcore::bindings {
namespace {

using Observations = std::vector<std::pair<int, double>>;

template <class Job>
auto ask_on_threads(InferenceOptions options, const Job& job) {
  return run_interruptibly(py::none(), [&](const ProgressCallback& progress) {
    options.progress = progress;
    return job(options);
  });
}

/// Binds a query of the form `(what is wanted, evidence, options)`.
template <auto Ask, class Wanted = std::vector<int>>
auto ask_query(const MixedInference& inference, const Wanted& wanted, const Observations& given,
               InferenceOptions options) {
  std::vector<Observation> evidence;
  evidence.reserve(given.size());
  for (const auto& [variable, value] : given) evidence.push_back({variable, value});
  const auto ask = [&](const InferenceOptions& with) {
    return (inference.*Ask)(wanted, evidence, with);
  };
  if (options.threads != 1) return ask_on_threads(options, ask);
  return run_here([&](const ProgressCallback& progress) {
    options.progress = progress;
    return ask(options);
  });
}

/// Binds a query of the form `(table, options)`.
template <auto Ask>
auto ask_rows(const MixedInference& inference, const Dataset& data, const InferenceOptions& given) {
  return ask_on_threads(
      given, [&](const InferenceOptions& options) { return (inference.*Ask)(data, options); });
}

}  // namespace

void register_mixed(py::module_& module) {
  py::class_<InferenceOptions>(module, "InferenceOptions")
      .def(py::init([](std::optional<std::size_t> samples, std::uint64_t seed,
                       std::optional<int> threads, bool always_sample) {
             return InferenceOptions{samples, seed, threads, {}, always_sample};
           }),
           py::kw_only(), py::arg("samples") = py::none(), py::arg("seed") = 0,
           py::arg("threads") = py::none(), py::arg("always_sample") = false);

  py::class_<ContinuousPosterior>(module, "ContinuousPosterior")
      .def_property_readonly("mean", &ContinuousPosterior::mean)
      .def_property_readonly("sd", &ContinuousPosterior::sd)
      .def("cdf", &ContinuousPosterior::cdf, WithoutGil())
      .def("quantile", &ContinuousPosterior::quantile, WithoutGil());

  py::class_<Posterior>(module, "Posterior")
      .def_property_readonly("probabilities", as_array(&Posterior::probabilities))
      .def_readonly("continuous", &Posterior::continuous)
      .def_readonly("exact", &Posterior::exact)
      .def_property_readonly("standard_errors", as_array(&Posterior::standard_errors))
      .def_readonly("effective_samples", &Posterior::effective_samples);

  py::class_<RowAnswers>(module, "RowAnswers")
      .def_property_readonly("values", as_array(&RowAnswers::values))
      .def_property_readonly("standard_errors", as_array(&RowAnswers::standard_errors))
      .def_readonly("sampled_rows", &RowAnswers::sampled_rows);

  py::class_<Imputation>(module, "Imputation")
      .def_readonly("data", &Imputation::data)
      .def_readonly("sampled_rows", &Imputation::sampled_rows);

  py::class_<MixedInference>(module, "MixedInference")
      .def(py::init<const Model&>(), WithoutGil())
      .def("marginals", &ask_query<&MixedInference::marginals>)
      .def("joint", &ask_query<&MixedInference::joint>)
      .def("sample", &ask_query<&MixedInference::sample, std::size_t>)
      .def("log_likelihood", &ask_rows<&MixedInference::log_likelihood>)
      .def("impute", &ask_rows<&MixedInference::impute>)
      .def("draw_missing", &ask_rows<&MixedInference::draw_missing>)
      .def("posteriors", [](const MixedInference& inference, const Dataset& data, int target,
                            const std::vector<double>& levels, const InferenceOptions& given) {
        return ask_on_threads(given, [&](const InferenceOptions& options) {
          return inference.posteriors(data, target, levels, options);
        });
      });
}

}  // namespace bnfastcore::bindings
