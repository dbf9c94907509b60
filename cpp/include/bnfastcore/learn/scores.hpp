// The table of scores. A new score is one header and one row here.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "bnfastcore/learn/options.hpp"
#include "bnfastcore/score/bdeu.hpp"
#include "bnfastcore/score/count_score.hpp"
#include "bnfastcore/score/penalised_likelihood.hpp"

namespace bnfastcore::detail {

using MakeMetric = std::unique_ptr<const Metric> (*)(const Options&, std::size_t observations);

inline std::unique_ptr<const Metric> make_bic(const Options& /*options*/,
                                              std::size_t observations) {
  return std::make_unique<PenalisedLikelihood>(std::log(observations) / 2, observations);
}

inline std::unique_ptr<const Metric> make_aic(const Options& /*options*/,
                                              std::size_t observations) {
  return std::make_unique<PenalisedLikelihood>(1, observations);
}

inline std::unique_ptr<const Metric> make_bdeu(const Options& options, std::size_t observations) {
  const double prior = options.equivalent_sample_size;
  if (!(prior >= Bdeu::kLeastPrior && prior <= Bdeu::kMostPrior)) {
    fail("equivalent_sample_size must be from 1e-6 to 1e6, not ", prior);
  }
  return std::make_unique<Bdeu>(prior, observations);
}

struct ScoreKind {
  std::string_view name;
  std::string_view title;  ///< As the literature writes it.
  bool bayesian;           ///< It takes `equivalent_sample_size`.
  MakeMetric metric;
};

inline constexpr std::array<ScoreKind, 3> kScores{{
    {"bic", "BIC", false, make_bic},
    {"aic", "AIC", false, make_aic},
    {"bdeu", "BDeu", true, make_bdeu},
}};

/// The score that the options name, if the rest of them suit it.
inline const ScoreKind& checked_score(const Options& options) {
  std::string names;
  for (const ScoreKind& kind : kScores) {
    names += (names.empty() ? "" : ", ") + std::string(kind.name);
    if (kind.name != options.score) continue;
    if (!kind.bayesian && options.equivalent_sample_size != 1) {
      fail("equivalent_sample_size applies only to the score bdeu");
    }
    return kind;
  }
  fail("score must be one of ", names, ", not '", options.score, "'");
}

/// Ready for single families. The table must have no missing value.
inline std::unique_ptr<CountScore> score_for(const Dataset& data, const Options& options) {
  return std::make_unique<CountScore>(data,
                                      checked_score(options).metric(options, data.observations()));
}

/// Ready for a search.
inline std::unique_ptr<LocalScore> score_for(const Dataset& data, const Options& options,
                                             int threads, const Budget& budget) {
  std::unique_ptr<CountScore> score = score_for(data, options);
  score->build(threads, budget);
  return score;
}

/// What the score charges for an arc between variables of so many states, in a table of so many
/// observations. It is 0 for a score without a penalty.
inline double arc_penalty(const Options& options, int parent_states, int child_states,
                          std::size_t observations) {
  return checked_score(options)
      .metric(options, observations)
      ->penalty({child_states, parent_states - 1.0});
}

}  // namespace bnfastcore::detail
