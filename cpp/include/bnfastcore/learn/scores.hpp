// The table of scores. A new score is one header and one row here.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "bnfastcore/learn/options.hpp"
#include "bnfastcore/score/bdeu.hpp"
#include "bnfastcore/score/count_score.hpp"
#include "bnfastcore/score/gaussian_score.hpp"
#include "bnfastcore/score/mixed_score.hpp"
#include "bnfastcore/score/penalised_likelihood.hpp"

namespace bnfastcore::detail {

/// What a score is made from, beside the table.
struct ScoreSettings {
  double per_parameter;  ///< The penalty, for a score that has one.
  double equivalent_sample_size;
  std::size_t observations;
};

inline std::unique_ptr<const Metric> make_likelihood(const ScoreSettings& settings) {
  return std::make_unique<PenalisedLikelihood>(settings.per_parameter, settings.observations);
}
inline std::unique_ptr<const Metric> make_bdeu(const ScoreSettings& settings) {
  return std::make_unique<Bdeu>(settings.equivalent_sample_size, settings.observations);
}
inline std::unique_ptr<const GaussianMetric> make_gaussian_likelihood(
    const ScoreSettings& settings) {
  return std::make_unique<GaussianLikelihood>(settings.per_parameter, settings.observations);
}
inline std::unique_ptr<const GaussianMetric> make_bge(const ScoreSettings& settings) {
  return std::make_unique<Bge>(settings.equivalent_sample_size, settings.observations);
}

inline double half_log(double observations) { return std::log(observations) / 2; }
inline double one_nat(double /*observations*/) { return 1; }

struct ScoreKind {
  std::string_view name;
  std::string_view title;  ///< As the literature writes it.
  /// The penalty on a parameter. Null for a Bayesian score, which takes `equivalent_sample_size`.
  double (*per_parameter)(double observations);
  /// Either is null if the score is not for such variables. A score with both is for mixed tables.
  std::unique_ptr<const Metric> (*discrete)(const ScoreSettings&);
  std::unique_ptr<const GaussianMetric> (*gaussian)(const ScoreSettings&);
};

inline constexpr std::array<ScoreKind, 4> kScores{{
    {"bic", "BIC", half_log, make_likelihood, make_gaussian_likelihood},
    {"aic", "AIC", one_nat, make_likelihood, make_gaussian_likelihood},
    {"bdeu", "BDeu", nullptr, make_bdeu, nullptr},
    {"bge", "BGe", nullptr, nullptr, make_bge},
}};

/// The score that the options name, if the rest of them suit it.
inline const ScoreKind& checked_score(const Options& options) {
  // Outside this range, single precision would lose the prior or the counts.
  const auto check_range = [](double value, const char* name) {
    if (!(value >= 1e-6 && value <= 1e6)) fail(name, " must be from 1e-6 to 1e6, not ", value);
  };
  std::string names;
  for (const ScoreKind& kind : kScores) {
    names += (names.empty() ? "" : ", ") + std::string(kind.name);
    if (kind.name != options.score) continue;
    if (kind.per_parameter == nullptr) {
      if (options.penalty != 1) fail("penalty applies only to the scores bic and aic");
      check_range(options.equivalent_sample_size, "equivalent_sample_size");
    } else {
      if (options.equivalent_sample_size != 1)
        fail("equivalent_sample_size applies only to the score bdeu, and to bge");
      check_range(options.penalty, "penalty");
    }
    return kind;
  }
  fail("score must be one of ", names, ", not '", options.score, "'");
}

inline ScoreSettings score_settings(const Options& options, std::size_t observations) {
  const auto per_parameter = checked_score(options).per_parameter;
  return {per_parameter == nullptr
              ? 0
              : options.penalty * per_parameter(static_cast<double>(observations)),
          options.equivalent_sample_size, observations};
}

/// Ready for single families. The table must have no missing value.
inline std::unique_ptr<DataScore> score_for(const Dataset& data, const Options& options) {
  const ScoreKind& kind = checked_score(options);
  const ScoreSettings settings = score_settings(options, data.observations());
  for (int variable = 0; variable < data.variables(); ++variable) {
    const bool continuous = column_of(data, variable).continuous();
    if (continuous ? kind.gaussian != nullptr : kind.discrete != nullptr) continue;
    fail("the score ", kind.name, " is not for ", continuous ? "continuous" : "discrete",
         " variables, such as ", Named{variable}, "; bic and aic take both kinds");
  }
  const std::vector<int> continuous = continuous_variables(data);
  if (continuous.empty()) return std::make_unique<CountScore>(data, kind.discrete(settings));
  if (static_cast<int>(continuous.size()) == data.variables()) {
    return std::make_unique<GaussianScore>(data, continuous, kind.gaussian(settings));
  }
  return std::make_unique<MixedScore>(data, kind.discrete(settings), settings.per_parameter);
}

/// Ready for a search.
inline std::unique_ptr<LocalScore> score_for(const Dataset& data, const Options& options,
                                             int threads, const Budget& budget) {
  std::unique_ptr<DataScore> score = score_for(data, options);
  Team::lead(threads, [&] { score->build(threads, budget); });
  return score;
}

/// What the score charges for an arc between discrete variables of so many states, in a table of so
/// many observations. It is 0 for a score without a penalty.
inline double arc_penalty(const Options& options, int parent_states, int child_states,
                          std::size_t observations) {
  return score_settings(options, observations).per_parameter * (parent_states - 1) *
         (child_states - 1);
}

}  // namespace bnfastcore::detail
