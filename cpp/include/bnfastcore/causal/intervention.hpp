// Setting variables from outside, as a change to a model that ordinary queries then answer.
#pragma once

#include <utility>
#include <vector>

#include "bnfastcore/local/exogenous.hpp"
#include "bnfastcore/model/model.hpp"

namespace bnfastcore {

/// The model in which these variables have no parents, so that to observe one is to set it.
inline Model intervened(const Model& model, const std::vector<int>& variables) {
  detail::check_distinct(variables, model.variables(), "among the interventions");
  Parents parents = model.parents();
  std::vector<AnyDistribution> locals = model.locals();
  for (const int variable : variables) {
    parents[variable].clear();
    locals[variable] = detail::any_value(model.layout(variable).domain);
  }
  return {std::move(parents), std::move(locals)};
}

}  // namespace bnfastcore
