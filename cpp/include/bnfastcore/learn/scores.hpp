// The table of scores.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "bnfastcore/learn/options.hpp"
#include "bnfastcore/score/metric.hpp"

namespace bnfastcore::detail {

struct ScoreKind {
  std::string_view name;
  std::string_view title;  ///< As the literature writes it.
};

inline constexpr std::array<ScoreKind, 3> kScores{
    {{"bic", "BIC"}, {"aic", "AIC"}, {"bdeu", "BDeu"}}};

/// The score that the options name, if the rest of them suit it.
inline const ScoreKind& check_score(const Options& options) {
  std::string names;
  for (const ScoreKind& kind : kScores) {
    names += (names.empty() ? "" : ", ") + std::string(kind.name);
    if (kind.name != options.score) continue;
    Metric(options.score, options.equivalent_sample_size, 1);
    return kind;
  }
  fail("score must be one of ", names, ", not '", options.score, "'");
}

/// What the score charges for an arc between variables of so many states, in a table of so many
/// observations. It is 0 for a score without a penalty.
inline double arc_penalty(const Options& options, int parent_states, int child_states,
                          std::size_t observations) {
  const Metric metric(options.score, options.equivalent_sample_size, observations);
  return metric.penalty(child_states, parent_states - 1);
}

}  // namespace bnfastcore::detail
