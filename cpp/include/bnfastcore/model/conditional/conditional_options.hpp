// What goes into a conditional fit, and what comes out.
#pragma once

#include <optional>
#include <vector>

#include "bnfastcore/model/model.hpp"
#include "bnfastcore/support/budget.hpp"

namespace bnfastcore::detail {

struct ConditionalOptions {
  double prior = 1;  ///< The precision of a main effect.
  std::optional<double> time_limit{};
  double effort = 1;  ///< Multiplies the most steps. Above 1, smaller gains count too.
  std::optional<int> threads{};
  /// The effects of a fit of the same graph to the same table, under another prior.
  std::vector<double> start{};
  ProgressCallback progress{};
};

struct ConditionalModel {
  Model model;
  std::vector<double> effects;
};

}  // namespace bnfastcore::detail
