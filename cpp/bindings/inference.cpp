// Queries and effects.
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "bnfastcore/causal/effect.hpp"
#include "bnfastcore/model/likelihood.hpp"

namespace bnfastcore::bindings {
namespace {

using Observations = std::vector<std::pair<int, double>>;
/// Python's `Sampling`: the samples, the seed, the threads and the most exact cells.
using Sampling = std::tuple<std::optional<std::size_t>, std::uint64_t, std::optional<int>,
                            std::optional<double>>;

InferenceOptions options_from(const Sampling& sampling, const ProgressCallback& progress) {
  const auto& [samples, seed, threads, most_exact_cells] = sampling;
  return {samples, seed, threads, progress, false, most_exact_cells};
}

std::vector<Observation> evidence_from(const Observations& given) {
  std::vector<Observation> evidence;
  evidence.reserve(given.size());
  for (const auto& [variable, value] : given) evidence.push_back({variable, value});
  return evidence;
}

template <class Job>
auto ask_on_threads(const Sampling& sampling, const Job& job) {
  return run_interruptibly(py::none(), [&](const ProgressCallback& progress) {
    return job(options_from(sampling, progress));
  });
}

/// Binds a query of the form `(what is wanted..., evidence, options)`. Most are exact, and end
/// sooner than a thread would start, so it uses threads only if they or samples were asked for.
template <auto Ask, class... Wanted>
auto ask_query(const Inference& inference, const Wanted&... wanted, const Observations& given,
               Sampling sampling) {
  const std::vector<Observation> evidence = evidence_from(given);
  const auto ask = [&](const InferenceOptions& options) {
    return (inference.*Ask)(wanted..., evidence, options);
  };
  auto& [samples, seed, threads, most_exact_cells] = sampling;
  if (!samples && (!threads || inference.model().all_tables())) threads = 1;
  if (threads != 1) return ask_on_threads(sampling, ask);
  return run_here(
      [&](const ProgressCallback& progress) { return ask(options_from(sampling, progress)); });
}

/// Binds a query of the form `(table, what is wanted..., options)`.
template <auto Ask, class... Wanted>
auto ask_rows(const Inference& inference, const Dataset& data, const Wanted&... wanted,
              const Sampling& sampling) {
  return ask_on_threads(sampling, [&](const InferenceOptions& options) {
    return (inference.*Ask)(data, wanted..., options);
  });
}

/// Each target's probabilities; and by place, the posteriors of which there is more to tell.
py::tuple marginals(const Inference& inference, const std::vector<int>& targets,
                    const Observations& evidence, const Sampling& sampling) {
  std::vector<Posterior> posteriors =
      ask_query<&Inference::marginals, std::vector<int>>(inference, targets, evidence, sampling);
  py::list probabilities;
  py::dict others;
  for (Posterior& posterior : posteriors) {
    probabilities.append(posterior.probabilities);
    if (!posterior.exact || posterior.continuous)
      others[py::int_(probabilities.size() - 1)] = std::move(posterior);
  }
  return py::make_tuple(probabilities, others);
}

/// The likelihoods' variables have no children, so they are eliminated first.
Inference given(const Inference& inference, const std::vector<int>& set,
                const std::vector<Likelihood>& likelihoods) {
  Model model = set.empty() ? inference.model() : intervened(inference.model(), set);
  if (!likelihoods.empty()) model = with_likelihoods(model, likelihoods);
  std::vector<int> order = inference.elimination_order();
  for (int added = inference.model().variables(); !order.empty() && added < model.variables();)
    order.insert(order.begin(), added++);
  return Inference(model, order);
}

Effect find_effect(const Inference& inference, int cause, int outcome,
                   std::optional<std::array<double, 2>> between, std::optional<int> state,
                   const Knowledge& knowledge, const Sampling& sampling,
                   const std::vector<double>& numbers, double sample_size) {
  return ask_on_threads(sampling, [&](const InferenceOptions& options) {
    return effect(inference, cause, outcome,
                  {between, state, knowledge, options, numbers, sample_size});
  });
}

double find_share_lacking(const Inference& inference, int variable, double value,
                          const std::vector<int>& confounders, const Observations& given,
                          double sample_size, const Sampling& sampling) {
  detail::check_variable(variable, inference.model().variables());
  detail::check_distinct(confounders, inference.model().variables(), "among the confounders");
  detail::check_value(inference.model(), variable, value);
  const std::vector<Observation> evidence = evidence_from(given);
  return run_here([&](const ProgressCallback& progress) {
    InferenceOptions options = options_from(sampling, progress);
    options.threads = 1;
    return detail::share_lacking(inference, {variable, value}, confounders, evidence, sample_size,
                                 options);
  });
}

/// For pickles, a row of five numbers for each part of the mixture.
py::tuple state_of(const ContinuousPosterior& posterior) {
  std::vector<double> numbers;
  for (const auto& [weight, part] : posterior.mixture())
    numbers.insert(numbers.end(), {weight, part.centre, part.sd, part.low, part.high});
  return py::make_tuple(to_array(numbers), Scale(posterior.scale()));
}

ContinuousPosterior posterior_from(const py::tuple& state) {
  const std::vector<double> numbers = to_vector(state[0].cast<Array<double>>());
  detail::Mixture mixture;
  for (auto row = numbers.begin(); numbers.end() - row >= 5; row += 5)
    mixture.emplace_back(row[0], detail::TruncatedNormal{row[1], row[2], row[3], row[4]});
  return {std::move(mixture), detail::checked_scale(state[1].cast<Scale>())};
}

void register_answers(py::module_& module) {
  py::class_<ContinuousPosterior>(module, "ContinuousPosterior")
      .def_property_readonly("mean", &ContinuousPosterior::mean)
      .def_property_readonly("sd", &ContinuousPosterior::sd)
      .def("cdf", &ContinuousPosterior::cdf, WithoutGil())
      .def("quantile", &ContinuousPosterior::quantile, WithoutGil())
      .def(py::pickle(&state_of, &posterior_from));

  py::class_<Posterior>(module, "Posterior")
      .def_property_readonly("probabilities",
                             [](const Posterior& posterior) {
                               return to_list(posterior.probabilities,
                                              [](double share) { return share; });
                             })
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

  py::class_<Effect>(module, "Effect")
      .def_readonly("between", &Effect::between)
      .def_readonly("value", &Effect::value)
      .def_readonly("low", &Effect::low)
      .def_readonly("high", &Effect::high)
      .def_readonly("identified", &Effect::identified)
      .def_readonly("adjustments", &Effect::adjustments)
      .def_readonly("overlaps", &Effect::overlaps)
      .def_readonly("values", &Effect::values)
      .def_readonly("standard_error", &Effect::standard_error);
}

}  // namespace

void register_inference(py::module_& module) {
  register_answers(module);
  py::class_<Likelihood>(module, "Likelihood")
      .def(py::init<int, std::vector<double>, std::vector<double>>())
      .def_readonly("variable", &Likelihood::variable);

  py::class_<Inference>(module, "Inference")
      .def(py::init<const Model&, const std::vector<int>&>(), WithoutGil())
      .def("given", &given, WithoutGil())
      .def("marginals", &marginals)
      .def("joint", &ask_query<&Inference::joint, std::vector<int>>)
      .def("most_probable", &ask_query<&Inference::most_probable>)
      .def("sample", &ask_query<&Inference::sample, std::size_t>)
      .def("log_likelihood", &ask_rows<&Inference::log_likelihood>)
      .def("posteriors", &ask_rows<&Inference::posteriors, int, std::vector<double>>)
      .def("impute", &ask_rows<&Inference::impute>)
      .def("draw_missing", &ask_rows<&Inference::draw_missing>)
      .def("effect", &find_effect)
      .def("share_lacking", &find_share_lacking);
}

}  // namespace bnfastcore::bindings
