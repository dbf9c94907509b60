// The answers to queries, and the checks that all methods of inference share.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bnfastcore/model/model.hpp"
#include "bnfastcore/support/normal.hpp"

namespace bnfastcore {

/// The evidence has probability 0, or no sample agreed with it.
class ImpossibleEvidence : public Error {
 public:
  using Error::Error;
};

namespace detail {

/// On the modelled scale: truncated normal distributions, or points, with weights that sum to 1.
using Mixture = std::vector<std::pair<double, TruncatedNormal>>;

inline void check_level(double level) {
  if (!(level > 0 && level < 1)) fail("a quantile's level must be between 0 and 1, not ", level);
}

/// Refuses what is no state of a discrete variable, or too large a value of a continuous one.
inline void check_value(const Model& model, int variable, double value) {
  if (model.continuous(variable)) {
    if (std::abs(value) <= kMaxMagnitude) return;
    fail("the value of ", Named{variable}, " must be finite and at most ", kMaxMagnitude,
         " in size, not ", value);
  }
  if (!(value >= 0 && value < model.states()[variable] && value == std::floor(value)))
    fail(Named{variable}, " has no state ", value);
}

inline std::size_t checked_answer_size(double cells) {
  if (cells > kMaxModelCells) {
    fail<TooLargeError>("the answer would take ", readable_bytes(cells * sizeof(double)),
                        "; the limit is ", readable_bytes(kMaxModelCells * sizeof(double)),
                        ". Ask for less at a time");
  }
  return static_cast<std::size_t>(cells);
}

/// For messages. Rows are numbered from 1, and 0 is evidence outside a table.
inline std::string evidence_named(std::size_t row) {
  return row == 0 ? "the evidence" : "row " + std::to_string(row);
}

inline void require_possible_row(double log_probability, std::size_t row) {
  if (!(log_probability > -kInfinity))
    fail<ImpossibleEvidence>(evidence_named(row), " has probability 0 in this network");
}

}  // namespace detail

/// A continuous variable's distribution, in its own units.
class ContinuousPosterior {
 public:
  ContinuousPosterior(detail::Mixture mixture, std::shared_ptr<const Scale> scale)
      : mixture_(std::move(mixture)), scale_(std::move(scale)) {
    double total = 0;
    double squares = 0;
    for_each_linear_part([&](double weight, double mean, double variance) {
      const double distance = mean - mean_;
      const double share = weight / (total + weight);
      squares += weight * variance + total * share * distance * distance;
      mean_ += share * distance;
      total += weight;
    });
    sd_ = std::sqrt(squares / total);
  }

  double mean() const { return mean_; }
  double sd() const { return sd_; }
  /// What it was made from.
  const detail::Mixture& mixture() const { return mixture_; }
  const Scale& scale() const { return *scale_; }

  double cdf(double value) const {
    if (std::isnan(value)) detail::fail("the cdf needs a number, not NaN");
    if (!scale_->recorded) return modelled_cdf(scale_->to_modelled(value));
    if (value < scale_->lowest || value >= scale_->highest) return value < scale_->lowest ? 0 : 1;
    // A recorded value stands for all that round to it.
    const double nearest = scale_->rounded(value);
    const double half = scale_->spacing() / 2;
    return modelled_cdf(scale_->to_modelled(nearest + (nearest <= value ? half : -half)));
  }

  /// For a level strictly between 0 and 1.
  double quantile(double level) const {
    constexpr int kHalvings = 64;
    detail::check_level(level);
    double low = detail::kInfinity;
    double high = -detail::kInfinity;
    for (const auto& [weight, part] : mixture_) {
      const double own = part.quantile(level);
      low = std::min(low, own);
      high = std::max(high, own);
    }
    for (int step = 0; step < kHalvings && low < high; ++step) {
      const double middle = low + (high - low) / 2;
      (modelled_cdf(middle) < level ? low : high) = middle;
    }
    const double value = scale_->from_modelled(high);
    return scale_->recorded ? scale_->nearest(value) : value;
  }

 private:
  double modelled_cdf(double modelled) const {
    double sum = 0;
    for (const auto& [weight, part] : mixture_) sum += weight * part.cdf(modelled);
    return std::min(1.0, sum);
  }

  /// Calls `visit(weight, mean, variance)` for stretches on which the copula's map is linear, and
  /// for the bounds, which take all that lies beyond them.
  template <class Visit>
  void for_each_linear_part(const Visit& visit) const {
    const std::vector<double>& scores = scale_->normal_scores;
    const double lowest = scale_->recorded ? scale_->lowest : -detail::kInfinity;
    const double highest = scale_->recorded ? scale_->highest : detail::kInfinity;
    const double first = scale_->to_modelled(lowest);
    const double last = scale_->to_modelled(highest);
    for (auto [weight, whole] : mixture_) {
      if (whole.sd == 0) {
        visit(weight, std::clamp(scale_->from_modelled(whole.centre), lowest, highest), 0);
        continue;
      }
      const double log_mass = whole.log_mass();
      const auto visit_bound = [&, all = weight](double bound,
                                                 const detail::TruncatedNormal& beyond) {
        const double share = all * std::exp(beyond.log_mass() - log_mass);
        if (share > 0) visit(share, bound, 0);
      };
      visit_bound(lowest, {whole.centre, whole.sd, whole.low, std::min(whole.high, first)});
      visit_bound(highest, {whole.centre, whole.sd, std::max(whole.low, last), whole.high});
      whole = {whole.centre, whole.sd, std::max(whole.low, first), std::min(whole.high, last)};
      for (std::size_t piece = 0; piece <= scores.size(); ++piece) {
        detail::TruncatedNormal part = whole;
        if (piece > 0) part.low = std::max(part.low, scores[piece - 1]);
        if (piece < scores.size()) part.high = std::min(part.high, scores[piece]);
        const double share = weight * std::exp(part.log_mass() - log_mass);
        if (share == 0) continue;
        const auto [mean, variance] = part.moments();
        visit(share, scale_->from_modelled(mean), variance / std::pow(scale_->slope(piece), 2));
      }
    }
  }

  detail::Mixture mixture_;
  std::shared_ptr<const Scale> scale_;
  double mean_ = 0;
  double sd_ = 0;
};

struct Posterior {
  std::vector<double> probabilities;              ///< Of discrete variables' states.
  std::optional<ContinuousPosterior> continuous;  ///< Or this, for a continuous variable.
  bool exact = true;                              ///< Or else by importance sampling.
  /// If sampled: of each probability, or of the mean.
  std::vector<double> standard_errors;
  /// If sampled: as many independent draws would be as accurate. With few, the errors are too low.
  double effective_samples = 0;
};

struct RowAnswers {
  std::vector<double> values;           ///< The same number for each row, row after row.
  std::vector<double> standard_errors;  ///< One for each row; 0 where it is exact.
  std::size_t sampled_rows = 0;
};

struct Imputation {
  Dataset data;
  std::size_t sampled_rows = 0;
};

}  // namespace bnfastcore
