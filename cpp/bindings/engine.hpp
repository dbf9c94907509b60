// What Python asks of the engine beyond its public interface. These are defined beside the compiled
// library, in the one unit that has no pybind11, so that no part of the engine is compiled twice.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bnfastcore/learn/learn.hpp"
#include "bnfastcore/model/conditional/conditional_options.hpp"

namespace bnfastcore::bindings::engine {

struct ScoreFacts {
  std::string_view name, title;
  bool discrete_only, subsampled;
};

std::vector<ScoreFacts> scores();
const char* kernel();

/// Each calls the function of its name in bnfastcore::detail. With no score, the goal chooses one.
Options for_structure(const Dataset& data, Options options,
                      const std::optional<std::string>& score);
const char* suited_score(const Dataset& data);
std::vector<std::string> suited_kinds(const Dataset& data, const Parents& parents,
                                      const FitOptions& options);
double arc_penalty(const Options& options, int parent_states, int child_states, double sample_size);
std::pair<ParentSets, bool> parent_sets_of(const Dataset& data, const std::vector<int>& children,
                                           const Options& options, bool exhaustive);
std::vector<double> family_scores(const Dataset& data, const Parents& families,
                                  const Options& options);
detail::ConditionalModel fit_conditional(const Dataset& data, const Parents& parents, int target,
                                         const detail::ConditionalOptions& options);

}  // namespace bnfastcore::bindings::engine
