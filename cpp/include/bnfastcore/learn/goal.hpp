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
  // Times ln(variables). At 1, a table of independent columns gets several arcs by chance; more
  // than this loses weak true arcs, and there are no more chance ones to stop.
  constexpr double kArcCost = 1.5;
  Options options;
  options.score = score.value_or("adaptive");
  options.prior = Prior::fitted();
  options.arc_cost =
      (kArcCost - (detail::checked_score(options).sparse ? 1 : 0)) * std::log(data.variables());
  return options;
}

}  // namespace bnfastcore
