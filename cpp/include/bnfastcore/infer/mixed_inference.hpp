// Inference in a model that has continuous variables, in their own units.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "bnfastcore/infer/mixed_row.hpp"

namespace bnfastcore {

struct Observation {
  int variable = 0;
  double value = 0;  ///< A discrete variable's state, or a continuous one's value.
};

struct InferenceOptions {
  /// For answers that cannot be exact. By default 20,000 for a query, and 1,000 for a row.
  std::optional<std::size_t> samples;
  std::uint64_t seed = 0;
  std::optional<int> threads;  ///< For tables and for sampling. No answer depends on it.
  ProgressCallback progress;   ///< Cancelling throws Cancelled.
  bool always_sample = false;  ///< Even where an answer could be exact.
};

struct RowAnswers {
  std::vector<double> values;           ///< The same number for each row, row after row.
  std::vector<double> standard_errors;  ///< One for each row; 0 where it is exact.
  std::size_t sampled_rows = 0;
};

struct Imputation {
  Dataset data;
  std::size_t sampled_rows = 0;
};

/// Answers are exact where they can be, and otherwise by importance sampling. Threads may share
/// one. A table's continuous columns may have any scale: only their values are read.
class MixedInference {
 public:
  explicit MixedInference(const Model& model)
      : compiled_(std::make_shared<const detail::CompiledMixedModel>(model)) {}

  const Model& model() const { return compiled_->locals.model(); }

  /// Each target's posterior.
  std::vector<Posterior> marginals(const std::vector<int>& targets,
                                   const std::vector<Observation>& evidence = {},
                                   const InferenceOptions& options = {}) const {
    detail::check_distinct(targets, model().variables(), "in the query");
    return ask(evidence, options, [&](detail::MixedRow& row) { return row.marginals(targets); });
  }

  /// The joint posterior of discrete targets, row-major in their order.
  Posterior joint(const std::vector<int>& targets, const std::vector<Observation>& evidence = {},
                  const InferenceOptions& options = {}) const {
    detail::check_distinct(targets, model().variables(), "in the query");
    for (const int target : targets) {
      if (model().continuous(target))
        detail::fail(detail::Named{target}, " is continuous, so it cannot be in a joint table");
    }
    return ask(evidence, options, [&](detail::MixedRow& row) { return row.joint(targets); });
  }

  /// For each row, the logarithm of the density of the values that it has.
  RowAnswers log_likelihood(const Dataset& data, const InferenceOptions& options = {}) const {
    return ask_each_row(data, 1, options, [](detail::MixedRow& row, double* out, double& error) {
      std::tie(*out, error) = row.log_likelihood();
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
    const std::size_t width = continuous ? 2 + levels.size() : model().states()[target];
    return ask_each_row(
        data, width, options, [&](detail::MixedRow& row, double* out, double& error) {
          row.forget(target);
          const Posterior posterior = std::move(row.marginals({target}).front());
          for (const double one : posterior.standard_errors) error = std::max(error, one);
          std::copy(posterior.probabilities.begin(), posterior.probabilities.end(), out);
          if (!continuous) return;
          *out++ = posterior.continuous->mean();
          *out++ = posterior.continuous->sd();
          for (const double level : levels) *out++ = posterior.continuous->quantile(level);
        });
  }

  /// Fills each missing value with its most probable state, or with its mean on the modelled scale.
  Imputation impute(const Dataset& data, const InferenceOptions& options = {}) const {
    return fill(data, options, [](detail::MixedRow& row) { row.estimate(); });
  }

  /// Draws each row's missing values from their joint posterior.
  Imputation draw_missing(const Dataset& data, const InferenceOptions& options = {}) const {
    return fill(data, options, [](detail::MixedRow& row) {
      row.check_observed_families();
      row.draw();
    });
  }

  /// Rows from the posterior. Where that has no exact answer they are chosen by weight from
  /// importance samples, and a few may repeat.
  Imputation sample(std::size_t rows, const std::vector<Observation>& evidence,
                    const InferenceOptions& options = {}) const {
    const detail::Conditionals& locals = compiled_->locals;
    const std::size_t at_once =
        std::min({rows, kRowsDrawnAtOnce, kCellsDrawnAtOnce / model().variables()});
    return ask(evidence, options, [&](detail::MixedRow& inference) {
      std::vector<detail::Assignment> drawn(at_once, detail::Assignment(0));
      std::size_t used = drawn.size();
      const auto next = [&]() -> const detail::Assignment& {
        if (used == drawn.size()) {
          inference.draw(drawn);
          used = 0;
        }
        return drawn[used++];
      };
      detail::Columns columns = detail::write_sample(locals, rows, inference.cancellation(), next);
      // What was given is neither rounded nor kept to the range.
      for (const auto& [variable, value] : evidence) {
        if (!locals.continuous(variable)) continue;
        columns[variable] = std::make_shared<detail::Column>(std::vector<double>(rows, value),
                                                             locals.scale(variable));
      }
      return Imputation{detail::DatasetAccess::make(std::move(columns), {}),
                        inference.sampled() ? rows : 0};
    });
  }

 private:
  /// A table has many rows, so each turns to sampling sooner than a query does.
  static constexpr detail::Sampling kForQuery{1 << 24, 20'000, 0};
  static constexpr detail::Sampling kForRow{1 << 20, 1'000, 0};

  /// Each region is solved again for so many rows, or cells, of a sample.
  static constexpr std::size_t kRowsDrawnAtOnce = 1 << 16;
  static constexpr std::size_t kCellsDrawnAtOnce = 1 << 21;

  static detail::Sampling sampling(const InferenceOptions& options, detail::Sampling defaults) {
    if (options.samples && *options.samples < 2)
      detail::fail("samples must be at least 2, not ", *options.samples);
    return {options.always_sample ? 0 : defaults.most_exact_cells,
            options.samples.value_or(defaults.samples), options.seed};
  }

  std::vector<double> checked_values(const std::vector<Observation>& evidence) const {
    std::vector<double> values(model().variables(), std::nan(""));
    for (const auto& [variable, value] : evidence) {
      const detail::Named named{variable};
      if (model().continuous(variable)) {
        if (!(std::abs(value) <= detail::kMaxMagnitude))
          detail::fail("the value of ", named, " must be finite and at most ",
                       detail::kMaxMagnitude, " in size, not ", value);
      } else if (!(value >= 0 && value < model().states()[variable] &&
                   value == std::floor(value))) {
        detail::fail(named, " has no state ", value);
      }
      if (!std::isnan(std::exchange(values[variable], value)))
        detail::fail(named, " is in the evidence twice");
    }
    return values;
  }

  template <class Answer>
  auto ask(const std::vector<Observation>& evidence, const InferenceOptions& options,
           const Answer& answer) const -> decltype(answer(std::declval<detail::MixedRow&>())) {
    const std::vector<double> values = checked_values(evidence);
    detail::Sampling how = sampling(options, kForQuery);
    how.threads = detail::thread_count(options.threads);
    return detail::with_cancellation(options.progress,
                                     [&](const detail::Cancellation& cancellation) {
                                       detail::MixedRow row(*compiled_, how, cancellation);
                                       row.observe([&](int variable) { return values[variable]; });
                                       return answer(row);
                                     });
  }

  template <class Answer>
  RowAnswers ask_each_row(const Dataset& data, std::size_t width, const InferenceOptions& options,
                          const Answer& answer) const {
    RowAnswers answers;
    answers.values.resize(
        detail::checked_answer_size(static_cast<double>(data.rows()) * static_cast<double>(width)));
    answers.standard_errors.resize(data.rows());
    detail::ProgressMonitor monitor(options.progress);
    answers.sampled_rows = detail::for_each_mixed_row(
        *compiled_, data, sampling(options, kForRow), detail::thread_count(options.threads),
        detail::Budget(monitor), [&](detail::MixedRow& inference, std::size_t row) {
          answer(inference, &answers.values[row * width], answers.standard_errors[row]);
        });
    return answers;
  }

  template <class Fill>
  Imputation fill(const Dataset& data, const InferenceOptions& options,
                  const Fill& fill_row) const {
    detail::ProgressMonitor monitor(options.progress);
    auto [filled, sampled] = detail::fill_mixed(*compiled_, data, sampling(options, kForRow),
                                                detail::thread_count(options.threads),
                                                detail::Budget(monitor), fill_row);
    return {std::move(filled), sampled};
  }

  std::shared_ptr<const detail::CompiledMixedModel> compiled_;
};

}  // namespace bnfastcore
