// Queries on a model, in its variables' own units. The definitions are in inference_impl.hpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "bnfastcore/data/dataset.hpp"
#include "bnfastcore/infer/posterior.hpp"
#include "bnfastcore/support/budget.hpp"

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
  explicit Inference(const Model& model, const std::vector<int>& elimination_order = {});

  const Model& model() const;
  /// As it was given.
  const std::vector<int>& elimination_order() const;

  /// Each target's posterior.
  std::vector<Posterior> marginals(const std::vector<int>& targets,
                                   const std::vector<Observation>& evidence = {},
                                   const InferenceOptions& options = {}) const;

  /// The joint posterior of discrete targets, row-major in their order.
  Posterior joint(const std::vector<int>& targets, const std::vector<Observation>& evidence = {},
                  const InferenceOptions& options = {}) const;

  /// The most probable state of all variables together, which must be discrete.
  std::vector<int> most_probable(const std::vector<Observation>& evidence = {},
                                 const InferenceOptions& options = {}) const;

  /// Rows from the posterior. Where that has no exact answer they are chosen by weight from
  /// importance samples, and a few may repeat.
  Imputation sample(std::size_t rows, const std::vector<Observation>& evidence,
                    const InferenceOptions& options = {}) const;

  /// For each row, the logarithm of the probability, or density, of the values that it has.
  RowAnswers log_likelihood(const Dataset& data, const InferenceOptions& options = {}) const;

  /// The target's posterior given the rest of each row; its own column is ignored. A discrete
  /// target has its states' probabilities, and the largest of their errors. A continuous one has
  /// its mean, its sd and its quantile at each level, and the mean's error.
  RowAnswers posteriors(const Dataset& data, int target, const std::vector<double>& levels = {},
                        const InferenceOptions& options = {}) const;

  /// Fills each row's missing states with the jointly most probable, and its missing numbers with
  /// their means on the modelled scale; with the means given those states, if the row would
  /// otherwise be a thousand times less likely.
  Imputation impute(const Dataset& data, const InferenceOptions& options = {}) const;

  /// Draws each row's missing values from their joint posterior.
  Imputation draw_missing(const Dataset& data, const InferenceOptions& options = {}) const;

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

}  // namespace bnfastcore
