// Scores, parent sets and the learners.
#include "bnfastcore/learn/learn.hpp"

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bindings.hpp"
#include "bnfastcore/candidates/jkl.hpp"
#include "bnfastcore/learn/missing_values.hpp"
#include "bnfastcore/learn/setup.hpp"
#include "engine.hpp"
#include "linear_solver.hpp"

namespace bnfastcore::bindings {
namespace {

/// Calls `job` with a copy of the options that can be cancelled.
template <class Job>
auto run_with(Options options, const py::object& show, const Job& job) {
  return run_interruptibly(show, [&](const ProgressCallback& progress) {
    options.progress = progress;
    return job(options);
  });
}

template <class Input>
Result learn_from(const Input& input, const Options& options, const py::object& show) {
  return run_with(options, show,
                  [&](const Options& cancellable) { return learn(input, cancellable); });
}

/// Joins the results of searches for different variables.
ParentSets merge(const std::vector<ParentSets>& parts) {
  detail::Caches merged(parts.at(0).variables());
  bool complete = true;
  for (const ParentSets& part : parts) {
    if (part.variables() != parts.front().variables())
      detail::fail("the parts are of different tables");
    for (int child = 0; child < part.variables(); ++child) {
      if (part.size(child) > 0) merged[child] = detail::ParentSetsAccess::caches(part)[child];
    }
    complete = complete && part.complete();
  }
  return detail::ParentSetsAccess::make(std::move(merged), complete);
}

/// None is the fitted prior.
Prior prior_from(std::optional<double> pseudocount) {
  return pseudocount ? Prior(*pseudocount) : Prior::fitted();
}

Model fit_model(const Dataset& data, const Parents& parents, std::optional<double> prior,
                std::optional<int> threads, const std::vector<std::string>& kinds) {
  return run_interruptibly(py::none(), [&](const ProgressCallback& progress) {
    return fit(data, parents, prior_from(prior), {threads, progress, kinds});
  });
}

/// Keyed as the options of Python's `learn`.
py::dict structure_choices(const Dataset& data, const std::optional<std::string>& score,
                           std::optional<int> threads) {
  Options given;
  given.threads = threads;
  const Options options = run_with(given, py::none(), [&](const Options& cancellable) {
    return engine::for_structure(data, cancellable, score);
  });
  const std::optional<double> prior = options.prior.pseudocount();
  py::dict choices = score_choices(options);
  choices["prior"] = prior ? py::cast(*prior) : py::cast("auto");
  return choices;
}

void register_options(py::module_& module) {
  py::class_<Options>(module, "Options")
      .def(py::init<>())
      .def_readwrite("method", &Options::method)
      .def_readwrite("score", &Options::score)
      .def_readwrite("equivalent_sample_size", &Options::equivalent_sample_size)
      .def_readwrite("penalty", &Options::penalty)
      .def_readwrite("arc_cost", &Options::arc_cost)
      .def_property(
          "prior", [](const Options& options) { return options.prior.pseudocount(); },
          [](Options& options, std::optional<double> prior) { options.prior = prior_from(prior); })
      .def_readwrite("treewidth", &Options::treewidth)
      .def_readwrite("max_parents", &Options::max_parents)
      .def_readwrite("time_limit", &Options::time_limit)
      .def_readwrite("effort", &Options::effort)
      .def_readwrite("memory_limit", &Options::memory_limit)
      .def_readwrite("seed", &Options::seed)
      .def_readwrite("chains", &Options::chains)
      .def_readwrite("threads", &Options::threads)
      .def_readwrite("required", &Options::required)
      .def_readwrite("forbidden", &Options::forbidden)
      .def_readwrite("tiers", &Options::tiers)
      .def_readwrite("roots", &Options::roots)
      .def_readwrite("start", &Options::start)
      .def_readwrite("start_order", &Options::start_order)
      .def_readwrite("missing", &Options::missing)
      .def_readwrite("method_options", &Options::method_options)
      .def(
          "use_linear_solver",
          [](Options& options, const py::object& solver) {
            options.linear_solver = std::make_shared<PythonSolver>(solver);
          },
          py::keep_alive<1, 2>());
}

/// What the options mean, for Python to ask rather than repeat.
void register_rules(py::module_& module) {
  py::dict titles;
  py::list discrete, subsampled;
  for (const engine::ScoreFacts& kind : engine::scores()) {
    titles[py::cast(kind.name)] = kind.title;
    if (kind.discrete_only) discrete.append(kind.name);
    if (kind.subsampled) subsampled.append(kind.name);
  }
  module.attr("DISCRETE_SCORES") = discrete;
  module.attr("SUBSAMPLED_SCORES") = subsampled;
  module.attr("SCORES") = titles;
  module.def("arc_penalty", &engine::arc_penalty);
  module.def("suited_score", &engine::suited_score, WithoutGil());
  module.def("suited_kinds",
             [](const Dataset& data, const Parents& parents, std::optional<int> threads) {
               return run_interruptibly(py::none(), [&](const ProgressCallback& progress) {
                 return engine::suited_kinds(data, parents, {threads, progress});
               });
             });
  module.def("structure_choices", &structure_choices);
  module.def("with_missing_rule", &detail::with_missing_rule, WithoutGil());
  module.def("require_complete", &detail::require_complete);
  py::class_<detail::Constraints>(module, "Constraints")
      .def(py::init(&detail::constraints_of))
      .def("allows", [](const detail::Constraints& constraints, int parent, int child) {
        detail::check_variable(parent, constraints.variables());
        detail::check_variable(child, constraints.variables());
        return constraints.allows(parent, child);
      });
}

void register_result(py::module_& module) {
  py::class_<Report>(module, "Report")
      .def_readonly("method", &Report::method)
      .def_readonly("seconds", &Report::seconds)
      .def_readonly("work", &Report::work)
      .def_readonly("trace", &Report::trace)
      .def_readonly("bounds", &Report::bounds)
      .def_readonly("stop_reason", &Report::stop_reason)
      .def_readonly("optimal", &Report::optimal)
      .def_readonly("sampled_rows", &Report::sampled_rows)
      .def_readonly("em_rounds", &Report::em_rounds);
  py::class_<Result>(module, "Result")
      .def_readonly("parents", &Result::parents)
      .def_readonly("kinds", &Result::kinds)
      .def_readonly("score", &Result::score)
      .def_readonly("elimination_order", &Result::elimination_order)
      .def_readonly("report", &Result::report)
      .def_readonly("completed", &Result::completed)
      .def_readonly("model", &Result::model);
}

void register_parent_sets(py::module_& module) {
  py::class_<ParentSets>(module, "ParentSets")
      .def_property_readonly("complete", &ParentSets::complete)
      .def("size", &ParentSets::size)
      .def("of",
           [](const ParentSets& sets, int variable) {
             py::list listed;
             for (const auto& [score, parents] : sets.of(variable))
               listed.append(py::make_tuple(score, parents));
             return listed;
           })
      .def("to_jkl", &detail::write_jkl, WithoutGil())
      .def_static(
          "from_jkl", [](const std::string& text) { return detail::JklReader(text).read(false); },
          WithoutGil())
      .def_static("merge", &merge)
      .def(py::pickle(
          [](const ParentSets& sets) {
            return py::make_tuple(detail::write_jkl(sets), sets.complete());
          },
          [](const py::tuple& state) {
            return detail::JklReader(state[0].cast<std::string>())
                .read(state[1].cast<bool>())
                .second;
          }));
}

}  // namespace

py::dict score_choices(const Options& options) {
  py::dict choices(py::arg("score") = options.score, py::arg("arc_cost") = options.arc_cost);
  if (options.equivalent_sample_size != Options().equivalent_sample_size)
    choices["equivalent_sample_size"] = options.equivalent_sample_size;
  return choices;
}

void register_learn(py::module_& module) {
  register_options(module);
  register_rules(module);
  register_result(module);
  register_parent_sets(module);
  module.def("learn", &learn_from<Dataset>);
  module.def("learn", &learn_from<ParentSets>);
  module.def("fit", &fit_model);
  module.def("fit_conditional", [](const Dataset& data, const Parents& parents, int target,
                                   double prior, std::optional<double> time_limit, double effort,
                                   std::optional<int> threads, const std::vector<double>& start) {
    auto [model, effects] = run_here([&](const ProgressCallback& progress) {
      return engine::fit_conditional(data, parents, target,
                                     {prior, time_limit, effort, threads, start, progress});
    });
    return std::pair(std::move(model), std::move(effects));
  });
  module.def("parent_sets", [](const Dataset& data, const std::vector<int>& children,
                               const Options& options, bool exhaustive, const py::object& show) {
    return run_with(options, show, [&](const Options& cancellable) {
      return engine::parent_sets_of(data, children, cancellable, exhaustive);
    });
  });
  module.def("family_scores",
             [](const Dataset& data, const detail::Scopes& families, const Options& options) {
               return run_with(options, py::none(), [&](const Options& cancellable) {
                 return engine::family_scores(data, families, cancellable);
               });
             });
}

}  // namespace bnfastcore::bindings
