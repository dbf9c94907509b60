// The table of scores. A new score is one header and one row here.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bnfastcore/learn/options.hpp"
#include "bnfastcore/score/adaptive_score.hpp"
#include "bnfastcore/score/arc_cost.hpp"
#include "bnfastcore/score/bdeu.hpp"
#include "bnfastcore/score/count_score.hpp"
#include "bnfastcore/score/flexible_score.hpp"
#include "bnfastcore/score/gaussian_score.hpp"
#include "bnfastcore/score/interventional_score.hpp"
#include "bnfastcore/score/mixed_score.hpp"
#include "bnfastcore/score/penalised_likelihood.hpp"
#include "bnfastcore/score/qnml.hpp"
#include "bnfastcore/score/regression_penalty.hpp"

namespace bnfastcore::detail {

/// What a score is made from, beside the table.
struct ScoreSettings {
  double per_parameter;  ///< The penalty, for a score that has one.
  double equivalent_sample_size;
  double sample_size;
  double penalty;  ///< As a multiple of the score's own.
};

template <class Formula, class... Settings>
std::unique_ptr<DataScore> make_count_score(const Dataset& data, Settings... settings) {
  return std::make_unique<CountScore>(
      data, std::make_unique<Formula>(settings..., data.sample_size(), whole_counts(data).unit));
}
inline std::unique_ptr<DataScore> make_likelihood(const Dataset& data,
                                                  const ScoreSettings& settings) {
  return make_count_score<PenalisedLikelihood>(data, settings.per_parameter);
}
inline std::unique_ptr<DataScore> make_bdeu(const Dataset& data, const ScoreSettings& settings) {
  return make_count_score<Bdeu>(data, settings.equivalent_sample_size);
}
inline std::unique_ptr<DataScore> make_qnml(const Dataset& data,
                                            const ScoreSettings& /*settings*/) {
  return make_count_score<Qnml>(data);
}
inline std::unique_ptr<DataScore> make_adaptive(const Dataset& data,
                                                const ScoreSettings& /*settings*/) {
  return std::make_unique<AdaptiveScore>(data);
}
inline std::unique_ptr<DataScore> make_flexible(const Dataset& data,
                                                const ScoreSettings& settings) {
  return std::make_unique<FlexibleScore>(expansion_of(data), settings.penalty);
}
inline std::unique_ptr<const GaussianMetric> make_gaussian_likelihood(
    const ScoreSettings& settings) {
  return std::make_unique<GaussianLikelihood>(settings.per_parameter, settings.sample_size);
}
inline std::unique_ptr<const GaussianMetric> make_corrected_likelihood(
    const ScoreSettings& settings) {
  return std::make_unique<CorrectedLikelihood>(settings.per_parameter, settings.sample_size);
}
inline std::unique_ptr<const GaussianMetric> make_bge(const ScoreSettings& settings) {
  return std::make_unique<Bge>(settings.equivalent_sample_size, settings.sample_size);
}

inline double half_log(double sample_size) { return std::log(sample_size) / 2; }
inline double one_nat(double /*sample_size*/) { return 1; }
inline double no_penalty(double /*sample_size*/) { return 0; }

/// The option that tunes a score.
enum class Tuning : std::uint8_t { kNone, kPenalty, kSampleSize };

enum Trait : std::uint8_t {
  /// It guards against chance arcs: it charges ln(variables) for each, the price of naming the
  /// parent, and corrects regressions for small samples.
  kSparse = 1,
  /// A family can gain from a parent that only repeats another, since the prior is also spread over
  /// configurations that never occur.
  kGainsFromCopies = 2,
  /// It would take a bootstrap sample's repeated rows for a deterministic CPT, so replicates must
  /// be
  /// drawn without replacement.
  kSubsampled = 4,
  /// It chooses each family's kind of distribution, and what scores its categories scores numbers
  /// too.
  kFlexible = 8,
};

struct ScoreKind {
  std::string_view name;
  std::string_view title;  ///< As the literature writes it.
  Tuning tuning;
  double (*per_parameter)(double sample_size);
  /// Either is null if the score is not for such variables. A score with both is for mixed tables.
  std::unique_ptr<DataScore> (*discrete)(const Dataset&, const ScoreSettings&);
  std::unique_ptr<const GaussianMetric> (*gaussian)(const ScoreSettings&);
  unsigned traits = 0;

  bool has(Trait trait) const { return (traits & trait) != 0; }
  bool takes_numbers() const { return gaussian != nullptr || has(kFlexible); }
};

inline constexpr std::array<ScoreKind, 7> kScores{{
    {"bic", "BIC", Tuning::kPenalty, half_log, make_likelihood, make_gaussian_likelihood},
    {"aic", "AIC", Tuning::kPenalty, one_nat, make_likelihood, make_gaussian_likelihood},
    {"bdeu", "BDeu", Tuning::kSampleSize, no_penalty, make_bdeu, nullptr, kGainsFromCopies},
    {"bge", "BGe", Tuning::kSampleSize, no_penalty, nullptr, make_bge},
    {"qnml", "qNML", Tuning::kNone, no_penalty, make_qnml, nullptr, kSubsampled},
    {"adaptive", "adaptive score", Tuning::kNone, half_log, make_adaptive,
     make_corrected_likelihood, kSparse | kSubsampled},
    {"flexible", "flexible score", Tuning::kPenalty, half_log, make_flexible, nullptr,
     kSparse | kSubsampled | kFlexible},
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
    if (kind.tuning != Tuning::kPenalty && options.penalty != 1)
      fail("penalty applies only to the scores bic and aic, and to flexible");
    if (kind.tuning != Tuning::kSampleSize && options.equivalent_sample_size != 1)
      fail("equivalent_sample_size applies only to the score bdeu, and to bge");
    check_range(options.penalty, "penalty");
    check_range(options.equivalent_sample_size, "equivalent_sample_size");
    if (!(options.arc_cost >= 0 && options.arc_cost <= 1e6))
      fail("arc_cost must be from 0 to 1e6, not ", options.arc_cost);
    return kind;
  }
  fail("score must be one of ", names, ", not '", options.score, "'");
}

/// Whether the options say anything about the score.
inline bool chooses_score(const Options& options) {
  const Options defaults;
  return options.score != defaults.score || options.penalty != defaults.penalty ||
         options.equivalent_sample_size != defaults.equivalent_sample_size ||
         options.arc_cost != defaults.arc_cost;
}

/// What the score itself charges for each arc, whatever the counts.
inline double own_cost_of_arc(const Options& options, int variables) {
  return checked_score(options).has(kSparse) ? std::log(variables) : 0;
}

/// What each arc costs in all, beside its parameters.
inline double cost_of_arc(const Options& options, int variables) {
  return options.arc_cost + own_cost_of_arc(options, variables);
}

/// Makes each arc cost so many nats in all, counting what the score itself charges.
inline void set_cost_of_arc(Options& options, int variables, double nats) {
  options.arc_cost = nats - own_cost_of_arc(options, variables);
}

inline ScoreSettings score_settings(const Options& options, double sample_size) {
  return {options.penalty * checked_score(options).per_parameter(sample_size),
          options.equivalent_sample_size, sample_size, options.penalty};
}

/// Before any cost of arcs, and for a table without interventions.
inline std::unique_ptr<DataScore> plain_score(const Dataset& data, const Options& options) {
  const ScoreKind& kind = checked_score(options);
  const ScoreSettings settings = score_settings(options, data.sample_size());
  const std::vector<int> continuous = continuous_variables(data);
  if (continuous.empty() || kind.has(kFlexible)) return kind.discrete(data, settings);
  if (static_cast<int>(continuous.size()) == data.variables()) {
    return std::make_unique<GaussianScore>(data, continuous, kind.gaussian(settings));
  }
  return std::make_unique<MixedScore>(
      data, kind.discrete(data, settings), kind.gaussian(settings),
      RegressionPenalty{settings.per_parameter, kind.has(kSparse) ? settings.sample_size : 0});
}

/// The score that `plain` makes of a table's rows, with the table's interventions and the options'
/// cost of arcs.
inline std::unique_ptr<DataScore> score_for(
    const Dataset& data, const Options& options,
    FunctionRef<std::unique_ptr<DataScore>(const Dataset&)> plain) {
  const ScoreKind& kind = checked_score(options);
  for (int variable = 0; variable < data.variables(); ++variable) {
    const bool continuous = column_of(data, variable).continuous();
    if (continuous ? kind.takes_numbers() : kind.discrete != nullptr) continue;
    fail("the score ", kind.name, " is not for ", continuous ? "continuous" : "discrete",
         " variables, such as ", Named{variable},
         "; bic and aic take both kinds, as does adaptive");
  }
  std::unique_ptr<DataScore> score = data.interventions().empty()
                                         ? plain(data)
                                         : std::make_unique<InterventionalScore>(data, plain);
  const double arc_cost = cost_of_arc(options, data.variables());
  // A marginal likelihood has no stated penalty, and comes near to that of BIC.
  const auto per_parameter = [&](double sample_size) {
    return kind.tuning == Tuning::kPenalty ? score_settings(options, sample_size).per_parameter
                                           : half_log(sample_size);
  };
  GroupPenalty for_groups(data, per_parameter, arc_cost);
  if (arc_cost == 0 && !for_groups) return score;
  return std::make_unique<ArcCost>(std::move(score), arc_cost, std::move(for_groups));
}

/// Ready for single families. The table must have no missing value.
inline std::unique_ptr<DataScore> score_for(const Dataset& data, const Options& options) {
  return score_for(data, options, [&](const Dataset& rows) { return plain_score(rows, options); });
}

/// Ready for a search.
inline std::unique_ptr<LocalScore> score_for(const Dataset& data, const Options& options,
                                             int threads, const Budget& budget) {
  std::unique_ptr<DataScore> score = score_for(data, options);
  Team::lead(threads, [&] { score->build(threads, budget); });
  return score;
}

/// What the options charge for an arc between discrete variables of so many states, whatever the
/// counts. A score that has no fixed penalty adds nothing to `arc_cost`.
inline double arc_penalty(const Options& options, int parent_states, int child_states,
                          double sample_size) {
  if (checked_score(options).tuning != Tuning::kPenalty) return options.arc_cost;
  return options.arc_cost + score_settings(options, sample_size).per_parameter *
                                (parent_states - 1) * (child_states - 1);
}

}  // namespace bnfastcore::detail
