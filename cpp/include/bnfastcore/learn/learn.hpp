// The entry points of learning. Their definitions are in learn_impl.hpp.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bnfastcore/candidates/parent_sets.hpp"
#include "bnfastcore/learn/options.hpp"

namespace bnfastcore {

/// Learns a network. A run that the callback cancels returns its best so far.
Result learn(const Dataset& data, const Options& options = {});

/// Learns a network from parent sets alone.
Result learn(const ParentSets& sets, const Options& options = {});

/// The score, cost of an arc and prior that best recover the graph that made a table. Given a
/// score, it chooses the rest to suit. Set any other option on the result.
Options structure_options(const Dataset& data, const std::optional<std::string>& score = {});

/// Insightful Searching. An exhaustive search goes on until it has every useful set, unless the
/// options limit it.
ParentSets parent_sets(const Dataset& data, const Options& options = {}, bool exhaustive = false);

/// The score of any acyclic graph. Reads the options on the score, missing values and threads.
double score(const Dataset& data, const Parents& parents, const Options& options = {});

struct FitOptions {
  std::optional<int> threads{};  ///< By default, the cores that this process may use.
  ProgressCallback progress{};   ///< Cancelling throws Cancelled.
  /// Each variable's kind of distribution, as in `Result::kinds`. By default a discrete variable
  /// has a "table", and a continuous one is "linear-gaussian".
  std::vector<std::string> kinds{};
};

/// Fits each CPT under `prior`: a number to add to the count of every cell, or `Prior::fitted()`.
/// Regressions are at the maximum likelihood whatever the prior. Missing values are handled by EM.
Model fit(const Dataset& data, const Parents& parents, Prior prior = detail::kDefaultPrior,
          const FitOptions& options = {});

}  // namespace bnfastcore
