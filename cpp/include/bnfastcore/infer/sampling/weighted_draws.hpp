// Weighted draws of some variables, and the posteriors and standard errors that they give.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

#include "bnfastcore/infer/posterior.hpp"
#include "bnfastcore/support/parallel.hpp"

namespace bnfastcore::detail {

/// Draws that are held at once. A variable is known by its place. Threads may keep different draws.
class Wave {
 public:
  void resize(const Model& model, const std::vector<int>& variables, std::size_t draws) {
    variables_ = variables;
    continuous_.clear();
    std::copy_if(variables.begin(), variables.end(), std::back_inserter(continuous_),
                 [&](int variable) { return model.continuous(variable); });
    log_weights_.resize(draws);
    codes_.resize(draws * variables_.size());
    values_.resize(draws * continuous_.size());
  }

  std::size_t draws() const { return log_weights_.size(); }
  const std::vector<int>& variables() const { return variables_; }
  const std::vector<double>& log_weights() const { return log_weights_; }
  /// Meaningless in a draw of weight 0, which was given up early.
  std::size_t code(std::size_t draw, std::size_t place) const {
    return codes_[draw * variables_.size() + place];
  }
  /// Draw after draw, of the continuous variables alone.
  const std::vector<double>& values() const { return values_; }

  void keep(std::size_t draw, double log_weight, const Assignment& row) {
    log_weights_[draw] = log_weight;
    std::uint16_t* code = codes_.data() + draw * variables_.size();
    for (const int variable : variables_) *code++ = static_cast<std::uint16_t>(row.codes[variable]);
    double* value = values_.data() + draw * continuous_.size();
    for (const int variable : continuous_) *value++ = row.values[variable];
  }

  void restore(std::size_t draw, Assignment& row) const {
    const std::uint16_t* code = codes_.data() + draw * variables_.size();
    for (const int variable : variables_) row.codes[variable] = *code++;
    const double* value = values_.data() + draw * continuous_.size();
    for (const int variable : continuous_) row.values[variable] = *value++;
  }

 private:
  std::vector<int> variables_, continuous_;
  std::vector<double> log_weights_, values_;
  std::vector<std::uint16_t> codes_;
};

/// Of all waves. Discrete variables need only sums; a continuous one's cdf needs every value.
class Summary {
 public:
  /// Variables that are tallied `together` are discrete.
  void start(const Model& model, const std::vector<int>& variables, bool together,
             std::size_t draws, const Cancellation& cancellation) {
    model_ = &model;
    variables_ = variables;
    together_ = together;
    continuous_ = 0;
    firsts_.clear();
    std::size_t cells = 0;
    for (const int variable : variables) {
      const bool continuous = model.continuous(variable);
      firsts_.push_back(continuous ? continuous_++ : cells);
      cells += continuous ? 0 : model.states()[variable];
    }
    if (together) cells = checked_answer_size(2 * cells_of(variables, model.states())) / 2;
    constexpr double kCellsPerPoint = 12;  // its weight, and its place in a growing mixture
    if (continuous_ > 0)
      checked_answer_size(static_cast<double>(draws) * (kCellsPerPoint + continuous_));
    cancellation.tick(cells);
    cells_.assign(cells, {});
    all_ = {};
    draws_ = 0;
    log_unit_ = -kInfinity;
    log_weights_.clear();
    values_.clear();
  }

  void add(const Wave& wave, int threads) {
    draws_ += wave.draws();
    std::vector<double> weights = wave.log_weights();
    const double largest = *std::max_element(weights.begin(), weights.end());
    if (largest == -kInfinity) return;
    if (largest > log_unit_) rescale(largest);
    if (continuous_ > 0) {
      log_weights_.insert(log_weights_.end(), weights.begin(), weights.end());
      values_.insert(values_.end(), wave.values().begin(), wave.values().end());
    }
    for (double& weight : weights) all_.add(weight = std::exp(weight - log_unit_));
    if (together_) {
      tally_together(wave, weights);
    } else {
      parallel_for((variables_.size() + kPlacesAtOnce - 1) / kPlacesAtOnce, threads,
                   [&](std::size_t part, int /*worker*/) { tally(wave, weights, part); });
    }
  }

  double log_mean_weight() const { return log_unit_ + std::log(all_.weights / draws_); }
  double effective_samples() const {
    return all_.weights > 0 ? all_.weights * all_.weights / all_.squares : 0;
  }
  /// Of `log_mean_weight`.
  double variance_of_logarithm() const {
    return std::max(0.0, 1 / effective_samples() - 1 / static_cast<double>(draws_));
  }

  /// Row-major over variables that were tallied together.
  Posterior joint() const { return of_cells(0, cells_.size()); }

  Posterior marginal(std::size_t place) const {
    const int variable = variables_[place];
    if (!model_->continuous(variable)) return of_cells(firsts_[place], model_->states()[variable]);
    Mixture points;
    for_each_value(place, [&](double share, double value) {
      points.emplace_back(share, TruncatedNormal{value, 0});
    });
    const auto& scale = model_->scale(variable);
    Posterior posterior = sampled();
    const double mean = posterior.continuous.emplace(std::move(points), scale).mean();
    double variance = 0;
    for_each_value(place, [&](double share, double value) {
      variance += std::pow(share * (scale->from_modelled(value) - mean), 2);
    });
    posterior.standard_errors = {std::sqrt(variance)};
    return posterior;
  }

  /// Gives each continuous variable in the row its mean on the modelled scale.
  void put_means(Assignment& row) const {
    for (std::size_t place = 0; place < variables_.size(); ++place) {
      if (!model_->continuous(variables_[place])) continue;
      double mean = 0;
      for_each_value(place, [&](double share, double value) { mean += share * value; });
      model_->set_value(variables_[place], mean, row);
    }
  }

 private:
  /// Their codes in one draw fill two cache lines.
  static constexpr std::size_t kPlacesAtOnce = 64;

  struct Sums {
    double weights = 0;
    double squares = 0;

    void add(double weight) {
      weights += weight;
      squares += weight * weight;
    }
  };

  void rescale(double log_unit) {
    const double factor = std::exp(std::exchange(log_unit_, log_unit) - log_unit);
    const auto scaled = [=](const Sums& sums) {
      return Sums{sums.weights * factor, sums.squares * factor * factor};
    };
    all_ = scaled(all_);
    std::transform(cells_.begin(), cells_.end(), cells_.begin(), scaled);
  }

  void tally(const Wave& wave, const std::vector<double>& weights, std::size_t part) {
    std::vector<std::size_t> places;
    const std::size_t end = std::min(variables_.size(), (part + 1) * kPlacesAtOnce);
    for (std::size_t place = part * kPlacesAtOnce; place < end; ++place) {
      if (!model_->continuous(variables_[place])) places.push_back(place);
    }
    for (std::size_t draw = 0; draw < weights.size(); ++draw) {
      const double weight = weights[draw];
      if (weight == 0) continue;
      for (const std::size_t place : places)
        cells_[firsts_[place] + wave.code(draw, place)].add(weight);
    }
  }

  void tally_together(const Wave& wave, const std::vector<double>& weights) {
    for (std::size_t draw = 0; draw < weights.size(); ++draw) {
      if (weights[draw] == 0) continue;
      std::size_t cell = 0;
      for (std::size_t place = 0; place < variables_.size(); ++place)
        cell = cell * model_->states()[variables_[place]] + wave.code(draw, place);
      cells_[cell].add(weights[draw]);
    }
  }

  /// Calls `visit(share of all weight, value)` for a continuous variable.
  template <class Visit>
  void for_each_value(std::size_t place, const Visit& visit) const {
    for (std::size_t draw = 0; draw < log_weights_.size(); ++draw) {
      const double share = std::exp(log_weights_[draw] - log_unit_) / all_.weights;
      if (share > 0) visit(share, values_[draw * continuous_ + firsts_[place]]);
    }
  }

  Posterior sampled() const {
    Posterior posterior;
    posterior.exact = false;
    posterior.effective_samples = effective_samples();
    return posterior;
  }

  /// The variance of a self-normalised mean of f is about the sum of (weight (f - mean))^2. That
  /// is 0 for a rare state that no draw had, so the term of Wilson's interval is added, for four
  /// standard errors.
  Posterior of_cells(std::size_t first, std::size_t count) const {
    Posterior posterior = sampled();
    const double rare = 2 / posterior.effective_samples;
    for (std::size_t cell = first; cell < first + count; ++cell) {
      const double share = std::min(1.0, cells_[cell].weights / all_.weights);
      const double squares = cells_[cell].squares * (1 - 2 * share) + all_.squares * share * share;
      posterior.probabilities.push_back(share);
      posterior.standard_errors.push_back(
          std::hypot(std::sqrt(std::max(0.0, squares)) / all_.weights, rare));
    }
    return posterior;
  }

  const Model* model_ = nullptr;
  std::vector<int> variables_;
  bool together_ = false;
  /// By place: a discrete variable's first cell, or a continuous one's number among those.
  std::vector<std::size_t> firsts_;
  std::size_t continuous_ = 0;
  std::size_t draws_ = 0;
  double log_unit_ = 0;  ///< Sums count weights in units of the largest so far.
  Sums all_;
  std::vector<Sums> cells_;
  std::vector<double> log_weights_, values_;
};

}  // namespace bnfastcore::detail
