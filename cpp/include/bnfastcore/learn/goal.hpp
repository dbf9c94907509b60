// The options that serve a goal. These rules are the same for all data.
#pragma once

#include <cmath>
#include <optional>
#include <string>

#include "bnfastcore/learn/options.hpp"
#include "bnfastcore/learn/scores.hpp"

namespace bnfastcore {

/// The score, cost of an arc and prior that best recover the graph that made a table. Given a
/// score, it chooses the rest to suit. Set any other option on the result.
inline Options structure_options(const Dataset& data,
                                 const std::optional<std::string>& score = {}) {
  Options options;
  const bool gaussian =
      static_cast<int>(detail::continuous_variables(data).size()) == data.variables();
  options.score = score.value_or(gaussian ? "bic" : "adaptive");
  options.prior = Prior::fitted();
  options.arc_cost = detail::checked_score(options).sparse ? 0 : std::log(data.variables());
  return options;
}

}  // namespace bnfastcore
