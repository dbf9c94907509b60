// Queries on a model, in its variables' own units.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "bnfastcore/data/missing_values.hpp"
#include "bnfastcore/infer/solver.hpp"

namespace bnfastcore {

struct Observation {
  int variable = 0;
  double value = 0;  ///< A discrete variable's state, or a continuous one's value.
};

struct InferenceOptions {
  /// The draws for an answer that cannot be exact. By default 20,000 for a query and 1,000 for a
  /// row, or more if those are too uneven in weight. A model of CPTs alone has no default: it
  /// refuses what is too wide for a junction tree.
  std::optional<std::size_t> samples{};
  std::uint64_t seed = 0;
  std::optional<int> threads{};  ///< For tables and for sampling. No answer depends on it.
  ProgressCallback progress{};   ///< Cancelling throws Cancelled.
  bool always_sample = false;    ///< Even where an answer could be exact.
  /// Samples whatever needs tables of more entries than this, which bounds the time of an answer.
  std::optional<double> most_exact_cells{};
};

/// Answers are exact where the distributions allow, and otherwise by importance sampling. Threads
/// may share one. Impossible evidence throws Error, and a query that needs too much memory throws
/// TooLargeError before allocating it. Of a table's continuous columns only the values are read.
class Inference {
 public:
  /// Pass the elimination order of a bounded result: no tree is then larger than that order's.
  explicit Inference(const Model& model, const std::vector<int>& elimination_order = {})
      : shared_(std::make_shared<Shared>(model, elimination_order)) {
    if (!elimination_order.empty()) detail::check_order(elimination_order, model.variables());
  }

  const Model& model() const { return shared_->compiled.model(); }
  /// As it was given.
  const std::vector<int>& elimination_order() const { return shared_->order; }

  /// Each target's posterior.
  std::vector<Posterior> marginals(const std::vector<int>& targets,
                                   const std::vector<Observation>& evidence = {},
                                   const InferenceOptions& options = {}) const {
    detail::check_distinct(targets, model().variables(), "in the query");
    return ask(evidence, options, [&](Solver& solver) { return solver.marginals(targets); });
  }

  /// The joint posterior of discrete targets, row-major in their order.
  Posterior joint(const std::vector<int>& targets, const std::vector<Observation>& evidence = {},
                  const InferenceOptions& options = {}) const {
    detail::check_distinct(targets, model().variables(), "in the query");
    for (const int target : targets) {
      if (model().continuous(target))
        detail::fail(detail::Named{target}, " is continuous, so it cannot be in a joint table");
    }
    return ask(evidence, options, [&](Solver& solver) { return solver.joint(targets); });
  }

  /// The most probable state of all variables together, which must be discrete.
  std::vector<int> most_probable(const std::vector<Observation>& evidence = {},
                                 const InferenceOptions& options = {}) const {
    for (int variable = 0; variable < model().variables(); ++variable) {
      if (!model().continuous(variable)) continue;
      detail::fail("the most probable assignment needs a discrete network, but ",
                   detail::Named{variable},
                   " is continuous; ask for the joint posterior of discrete variables, or impute "
                   "a row");
    }
    return ask(evidence, options, [](Solver& solver) {
      solver.estimate();
      if (solver.sampled())
        detail::fail<TooLargeError>("the network is too wide for its most probable assignment");
      return solver.values().codes;
    });
  }

  /// Rows from the posterior. Where that has no exact answer they are chosen by weight from
  /// importance samples, and a few may repeat.
  Imputation sample(std::size_t rows, const std::vector<Observation>& evidence,
                    const InferenceOptions& options = {}) const {
    return ask(evidence, options, [&](Solver& solver) {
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

  /// For each row, the logarithm of the probability, or density, of the values that it has.
  RowAnswers log_likelihood(const Dataset& data, const InferenceOptions& options = {}) const {
    return ask_each_row(data, 1, options, [](Solver& solver, double* out) {
      const auto [logarithm, error] = solver.log_likelihood();
      *out = logarithm;
      return error;
    });
  }

  /// The target's posterior given the rest of each row; its own column is ignored. A discrete
  /// target has its states' probabilities, and the largest of their errors. A continuous one has
  /// its mean, its sd and its quantile at each level, and the mean's error.
  RowAnswers posteriors(const Dataset& data, int target, const std::vector<double>& levels = {},
                        const InferenceOptions& options = {}) const {
    const bool continuous = model().continuous(target);
    if (!continuous && !levels.empty())
      detail::fail(detail::Named{target}, " is discrete, so it has no quantiles");
    std::for_each(levels.begin(), levels.end(), detail::check_level);
    detail::check_same_states(model(), data);
    const std::vector<int> targets{target};
    return ask_each_row(
        detail::without_values(data, target), continuous ? 2 + levels.size() : data.states(target),
        options,
        [&](Solver& solver, double* out) { return solver.summarise(targets, levels, out); });
  }

  /// Fills each row's missing states with the jointly most probable, and its missing numbers with
  /// their means, on the modelled scale, given those states.
  Imputation impute(const Dataset& data, const InferenceOptions& options = {}) const {
    return on_table(options,
                    [&](const auto& rows) { return rows.filled(data, &Solver::estimate); });
  }

  /// Draws each row's missing values from their joint posterior.
  Imputation draw_missing(const Dataset& data, const InferenceOptions& options = {}) const {
    return on_table(options, [&](const auto& rows) { return rows.filled(data, &Solver::draw); });
  }

 private:
  using Solver = detail::Solver;

  struct Shared {
    Shared(const Model& model, const std::vector<int>& given_order)
        : order(given_order), compiled(model, given_order), solver(compiled) {}
    std::vector<int> order;
    detail::CompiledModel compiled;
    /// Kept so that the next query with the same variables observed reuses the tree.
    Solver solver;
    std::mutex solver_in_use;
  };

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
    std::vector<double> values(model().variables(), std::nan(""));
    for (const auto& [variable, value] : evidence) {
      detail::check_value(model(), variable, value);
      if (!std::isnan(std::exchange(values[variable], value)))
        detail::fail(detail::Named{variable}, " is in the evidence twice");
    }
    return values;
  }

  template <class Answer>
  std::invoke_result_t<Answer, Solver&> ask(const std::vector<Observation>& evidence,
                                            const InferenceOptions& options,
                                            const Answer& answer) const {
    const std::vector<double> values = checked_values(evidence);
    detail::Sampling how = sampling(options, kForQuery);
    how.threads = options.threads;
    const std::unique_lock<std::mutex> lock(shared_->solver_in_use, std::try_to_lock);
    std::optional<Solver> own;
    Solver& solver = lock ? shared_->solver : own.emplace(shared_->compiled);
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
    return job(detail::TableSolver{shared_->compiled, sampling(options, kForRow),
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

  std::shared_ptr<Shared> shared_;
};

}  // namespace bnfastcore
