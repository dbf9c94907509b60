// The definitions of what inference.hpp declares.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "bnfastcore/data/missing_values.hpp"
#include "bnfastcore/infer/inference.hpp"
#include "bnfastcore/infer/solver.hpp"
#include "bnfastcore/support/linkage.hpp"

namespace bnfastcore {

struct Inference::Shared {
  using Solver = detail::Solver;

  Shared(const Model& model, const std::vector<int>& given_order)
      : order(given_order), compiled(model, given_order), kept_solver(compiled) {}

  std::vector<int> order;
  detail::CompiledModel compiled;
  /// So that the next query with the same variables observed reuses the tree.
  Solver kept_solver;
  std::mutex solver_in_use;

  /// A table has many rows, so each turns to sampling sooner than a query does, and asks less of
  /// it.
  static constexpr detail::Sampling kForQuery{1 << 24, 20'000, 100};
  static constexpr detail::Sampling kForRow{1 << 20, 1'000, 10};

  static detail::Sampling sampling(const InferenceOptions& options, detail::Sampling how) {
    how.seed = options.seed;
    if (options.samples) {
      if (*options.samples < 2) detail::fail("samples must be at least 2, not ", *options.samples);
      how.samples = *options.samples;
      how.fewest_effective = 0;
      how.most_tree_cells = detail::kMaxModelCells;
    }
    if (options.always_sample || options.most_exact_cells) {
      const double most = options.always_sample ? 0 : *options.most_exact_cells;
      if (!(most >= 0)) detail::fail("most_exact_cells must not be negative, but is ", most);
      how.most_tree_cells = how.most_region_cells = std::min(most, detail::kMaxModelCells);
    }
    return how;
  }

  std::vector<double> checked_values(const std::vector<Observation>& evidence) const {
    std::vector<double> values(compiled.model().variables(), std::nan(""));
    for (const auto& [variable, value] : evidence) {
      detail::check_value(compiled.model(), variable, value);
      if (!std::isnan(std::exchange(values[variable], value)))
        detail::fail(detail::Named{variable}, " is in the evidence twice");
    }
    return values;
  }

  template <class Answer>
  std::invoke_result_t<Answer, Solver&> ask(const std::vector<Observation>& evidence,
                                            const InferenceOptions& options, const Answer& answer) {
    const std::vector<double> values = checked_values(evidence);
    detail::Sampling how = sampling(options, kForQuery);
    how.threads = options.threads;
    const std::unique_lock<std::mutex> lock(solver_in_use, std::try_to_lock);
    std::optional<Solver> own;
    Solver& solver = lock ? kept_solver : own.emplace(compiled);
    return detail::with_cancellation(options.progress, [&](const auto& cancellation) {
      solver.configure(how, cancellation);
      solver.observe(values);
      return answer(solver);
    });
  }

  template <class Job>
  std::invoke_result_t<Job, detail::TableSolver> on_table(const InferenceOptions& options,
                                                          const Job& job) const {
    detail::ProgressMonitor monitor(options.progress);
    const detail::Budget budget(monitor);
    return job(detail::TableSolver{compiled, sampling(options, kForRow),
                                   detail::thread_count(options.threads), budget});
  }

  /// `answer(solver, out)` writes a row's `width` numbers, and returns their standard error.
  template <class Answer>
  RowAnswers ask_each_row(const Dataset& data, std::size_t width, const InferenceOptions& options,
                          const Answer& answer) const {
    RowAnswers answers;
    answers.values.resize(
        detail::checked_answer_size(static_cast<double>(data.rows()) * static_cast<double>(width)));
    answers.standard_errors.resize(data.rows());
    answers.sampled_rows = on_table(options, [&](const detail::TableSolver& rows) {
      return rows.for_each_row(data, [&](Solver& solver, std::size_t row, int /*part*/) {
        answers.standard_errors[row] = answer(solver, &answers.values[row * width]);
      });
    });
    return answers;
  }
};

BNFASTCORE_DETAIL_API Inference::Inference(const Model& model,
                                           const std::vector<int>& elimination_order)
    : shared_(std::make_shared<Shared>(model, elimination_order)) {
  if (!elimination_order.empty()) detail::check_order(elimination_order, model.variables());
}

BNFASTCORE_DETAIL_API const Model& Inference::model() const { return shared_->compiled.model(); }

BNFASTCORE_DETAIL_API const std::vector<int>& Inference::elimination_order() const {
  return shared_->order;
}

BNFASTCORE_DETAIL_API std::vector<Posterior> Inference::marginals(
    const std::vector<int>& targets, const std::vector<Observation>& evidence,
    const InferenceOptions& options) const {
  detail::check_distinct(targets, model().variables(), "in the query");
  return shared_->ask(evidence, options,
                      [&](detail::Solver& solver) { return solver.marginals(targets); });
}

BNFASTCORE_DETAIL_API Posterior Inference::joint(const std::vector<int>& targets,
                                                 const std::vector<Observation>& evidence,
                                                 const InferenceOptions& options) const {
  detail::check_distinct(targets, model().variables(), "in the query");
  for (const int target : targets) {
    if (model().continuous(target))
      detail::fail(detail::Named{target}, " is continuous, so it cannot be in a joint table");
  }
  return shared_->ask(evidence, options,
                      [&](detail::Solver& solver) { return solver.joint(targets); });
}

BNFASTCORE_DETAIL_API std::vector<int> Inference::most_probable(
    const std::vector<Observation>& evidence, const InferenceOptions& options) const {
  for (int variable = 0; variable < model().variables(); ++variable) {
    if (!model().continuous(variable)) continue;
    detail::fail("the most probable assignment needs a discrete network, but ",
                 detail::Named{variable},
                 " is continuous; ask for the joint posterior of discrete variables, or impute "
                 "a row");
  }
  return shared_->ask(evidence, options, [](detail::Solver& solver) {
    solver.estimate();
    if (solver.sampled())
      detail::fail<TooLargeError>("the network is too wide for its most probable assignment");
    return solver.values().codes;
  });
}

BNFASTCORE_DETAIL_API Imputation Inference::sample(std::size_t rows,
                                                   const std::vector<Observation>& evidence,
                                                   const InferenceOptions& options) const {
  return shared_->ask(evidence, options, [&](detail::Solver& solver) {
    detail::Columns columns = solver.sample(rows);
    // What was given is neither rounded nor kept to the range.
    for (const auto& [variable, value] : evidence) {
      if (!model().continuous(variable)) continue;
      columns[variable] = std::make_shared<detail::Column>(std::vector<double>(rows, value),
                                                           model().scale(variable));
    }
    return Imputation{detail::DatasetAccess::make(std::move(columns), {}),
                      solver.sampled() ? rows : 0};
  });
}

BNFASTCORE_DETAIL_API RowAnswers Inference::log_likelihood(const Dataset& data,
                                                           const InferenceOptions& options) const {
  return shared_->ask_each_row(data, 1, options, [](detail::Solver& solver, double* out) {
    const auto [logarithm, error] = solver.log_likelihood();
    *out = logarithm;
    return error;
  });
}

BNFASTCORE_DETAIL_API RowAnswers Inference::posteriors(const Dataset& data, int target,
                                                       const std::vector<double>& levels,
                                                       const InferenceOptions& options) const {
  const bool continuous = model().continuous(target);
  if (!continuous && !levels.empty())
    detail::fail(detail::Named{target}, " is discrete, so it has no quantiles");
  std::for_each(levels.begin(), levels.end(), detail::check_level);
  detail::check_same_states(model(), data);
  const std::vector<int> targets{target};
  return shared_->ask_each_row(
      detail::without_values(data, target), continuous ? 2 + levels.size() : data.states(target),
      options,
      [&](detail::Solver& solver, double* out) { return solver.summarise(targets, levels, out); });
}

BNFASTCORE_DETAIL_API Imputation Inference::impute(const Dataset& data,
                                                   const InferenceOptions& options) const {
  return shared_->on_table(
      options, [&](const auto& rows) { return rows.filled(data, &detail::Solver::estimate); });
}

BNFASTCORE_DETAIL_API Imputation Inference::draw_missing(const Dataset& data,
                                                         const InferenceOptions& options) const {
  return shared_->on_table(
      options, [&](const auto& rows) { return rows.filled(data, &detail::Solver::draw); });
}

}  // namespace bnfastcore
