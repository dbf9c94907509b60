// Importance sampling for a region that has no exact answer.
//
// Variables are drawn parents first, as in likelihood weighting, but with more of the evidence in
// the proposal. A discrete variable is drawn in proportion to every local distribution that it is
// the last to complete. A block is drawn whole, from its exact Gaussian posterior, unless one of
// its own bins must be known before its selectors are.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "bnfastcore/infer/posterior.hpp"
#include "bnfastcore/infer/potentials.hpp"
#include "bnfastcore/infer/region.hpp"

namespace bnfastcore::detail {

class ImportanceSampler {
 public:
  explicit ImportanceSampler(Region& region) : region_(region), step_of_(region.row.codes.size()) {}

  /// Draws the region, and keeps these of its variables. Returns the logarithm of the estimated
  /// density of its evidence. If that is finite, the functions below may follow.
  double run(std::size_t samples, const std::vector<int>& kept, Random& random) {
    checked_answer_size(static_cast<double>(samples) * static_cast<double>(kept.size() + 1));
    plan();
    kept_ = kept;
    weights_.clear();
    drawn_.clear();
    while (weights_.size() < samples) {
      weights_.push_back(draw_once(random));
      for (const int variable : kept) {
        drawn_.push_back(continuous(variable) ? region_.row.values[variable]
                                              : region_.row.codes[variable]);
      }
    }
    return normalise_logarithms(weights_) - std::log(samples);
  }

  double effective_samples() const { return 1 / squared_weights(); }

  /// Of what `run` returned.
  double variance_of_logarithm() const {
    return std::max(0.0, squared_weights() - 1 / static_cast<double>(weights_.size()));
  }

  /// Of the kept variable at this place.
  Posterior marginal(std::size_t place) const {
    const int variable = kept_[place];
    if (!continuous(variable)) {
      return tabulate(region_.locals().states()[variable],
                      [&](std::size_t sample) { return at(sample, place); });
    }
    Mixture points;
    for (std::size_t sample = 0; sample < weights_.size(); ++sample) {
      if (weights_[sample] > 0)
        points.emplace_back(weights_[sample], TruncatedNormal{at(sample, place), 0});
    }
    const auto& scale = region_.locals().scale(variable);
    Posterior posterior = sampled();
    const double mean = posterior.continuous.emplace(std::move(points), scale).mean();
    double variance = 0;
    for (std::size_t sample = 0; sample < weights_.size(); ++sample)
      variance += std::pow(weights_[sample] * (scale->from_modelled(at(sample, place)) - mean), 2);
    posterior.standard_errors = {std::sqrt(variance)};
    return posterior;
  }

  /// Of discrete variables that are each kept or observed.
  Posterior joint(const std::vector<int>& targets) {
    const std::vector<int>& states = region_.locals().states();
    return tabulate(static_cast<std::size_t>(cells_of(targets, states)), [&](std::size_t sample) {
      restore(sample);
      return entry_of(targets, states, region_.row.codes);
    });
  }

  /// Gives each kept variable in the row its most probable state, or its mean on the modelled
  /// scale.
  void estimate() {
    for (std::size_t place = 0; place < kept_.size(); ++place) {
      if (continuous(kept_[place])) {
        double mean = 0;
        for (std::size_t sample = 0; sample < weights_.size(); ++sample)
          mean += weights_[sample] * at(sample, place);
        region_.locals().set_value(kept_[place], mean, region_.row);
      } else {
        const std::vector<double> shares = marginal(place).probabilities;
        region_.row.codes[kept_[place]] =
            static_cast<int>(std::max_element(shares.begin(), shares.end()) - shares.begin());
      }
    }
  }

  /// Puts one of the samples into the row, chosen by weight.
  void draw(Random& random) { restore(draw_index(weights_, random)); }

 private:
  struct Step {
    int time;
    int variable;  ///< Drawn alone, unless there is a block.
    GaussianBlock* block;
    std::vector<int> completed;  ///< The children of the factors that are then known.
  };

  bool continuous(int variable) const { return region_.locals().continuous(variable); }
  double at(std::size_t sample, std::size_t place) const {
    return drawn_[sample * kept_.size() + place];
  }
  double squared_weights() const {
    return std::inner_product(weights_.begin(), weights_.end(), weights_.begin(), 0.0);
  }

  void plan() {
    // By block: the rank of the first unobserved variable that needs one of its bins.
    std::vector<int> due(region_.blocks(), kMaxVariables);
    for (const int child : region_.factors()) {
      region_.for_each_hidden(child, [&](int member) {
        if (!continuous(member) || !region_.hidden(child)) return;
        int& rank = due[region_.block_of(member)];
        rank = std::min(rank, region_.rank(child));
      });
    }
    // A variable's time is twice its rank, so that a block can come just after its last selector.
    steps_.clear();
    const auto add_alone = [&](int variable) {
      steps_.push_back({2 * region_.rank(variable), variable, nullptr, {}});
    };
    std::vector<int> factors = region_.factors();
    for (const int variable : region_.variables()) {
      if (!continuous(variable)) add_alone(variable);
    }
    for (std::size_t index = 0; index < region_.blocks(); ++index) {
      GaussianBlock& block = region_.block(index);
      int ready = -1;
      for (const int selector : block.selectors) ready = std::max(ready, region_.rank(selector));
      if (ready < due[index] && static_cast<double>(block.qr.cells()) <= kMaxModelCells) {
        steps_.push_back({2 * ready + 1, block.variables.front(), &block, {}});
      } else {
        std::for_each(block.variables.begin(), block.variables.end(), add_alone);
        factors.insert(factors.end(), block.equations.begin(), block.equations.end());
      }
    }
    std::stable_sort(steps_.begin(), steps_.end(),
                     [](const Step& a, const Step& b) { return a.time < b.time; });
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      step_of_[steps_[index].variable] = index;
      if (steps_[index].block == nullptr) continue;
      for (const int variable : steps_[index].block->variables) step_of_[variable] = index;
    }
    for (const int child : factors) {
      if (continuous(child) && region_.hidden(child)) continue;  // it is its own proposal
      std::size_t last = 0;
      region_.for_each_hidden(child, [&](int member) { last = std::max(last, step_of_[member]); });
      steps_[last].completed.push_back(child);
    }
  }

  /// Returns the logarithm of the sample's weight.
  double draw_once(Random& random) {
    constexpr Work kWorkPerFactor = 50;
    double log_weight = 0;
    for (const Step& step : steps_) {
      region_.watch.tick(kWorkPerFactor * (1 + step.completed.size()));
      log_weight +=
          continuous(step.variable) ? draw_continuous(step, random) : draw_discrete(step, random);
      if (log_weight == -kInfinity) break;
    }
    return log_weight;
  }

  double log_completed(const Step& step) const {
    double sum = 0;
    for (const int child : step.completed) sum += region_.locals().log_density(child, region_.row);
    return sum;
  }

  double draw_discrete(const Step& step, Random& random) {
    int& code = region_.row.codes[step.variable];
    scratch_.clear();
    for (code = 0; code < region_.locals().states()[step.variable]; ++code)
      scratch_.push_back(log_completed(step));
    const double log_total = normalise_logarithms(scratch_);
    code = log_total == -kInfinity ? 0 : draw_index(scratch_, random);
    return log_total;
  }

  double draw_continuous(const Step& step, Random& random) {
    if (step.block == nullptr) {
      region_.locals().draw(step.variable, region_.row, random);
      return log_completed(step);
    }
    const double log_evidence = region_.condition(*step.block);
    region_.watch.tick(step.block->qr.cells());
    step.block->qr.draw(scratch_, random);
    region_.assign(*step.block, scratch_);
    return log_evidence + log_completed(step);
  }

  void restore(std::size_t sample) {
    for (std::size_t place = 0; place < kept_.size(); ++place) {
      if (continuous(kept_[place])) {
        region_.locals().set_value(kept_[place], at(sample, place), region_.row);
      } else {
        region_.row.codes[kept_[place]] = static_cast<int>(at(sample, place));
      }
    }
  }

  Posterior sampled() const {
    Posterior posterior;
    posterior.exact = false;
    posterior.effective_samples = effective_samples();
    return posterior;
  }

  /// The variance of a self-normalised mean of f is about the sum of (weight (f - mean))^2.
  template <class CellOf>
  Posterior tabulate(std::size_t cells, const CellOf& cell_of) const {
    Posterior posterior = sampled();
    posterior.probabilities.resize(cells);
    posterior.standard_errors.resize(cells);
    for (std::size_t sample = 0; sample < weights_.size(); ++sample) {
      const auto cell = static_cast<std::size_t>(cell_of(sample));
      posterior.probabilities[cell] += weights_[sample];
      posterior.standard_errors[cell] += weights_[sample] * weights_[sample];
    }
    const double all = squared_weights();
    for (std::size_t cell = 0; cell < cells; ++cell) {
      const double share = posterior.probabilities[cell];
      double& error = posterior.standard_errors[cell];
      error = std::sqrt(std::max(0.0, error * (1 - 2 * share) + all * share * share));
    }
    return posterior;
  }

  Region& region_;
  std::vector<Step> steps_;
  std::vector<std::size_t> step_of_;
  std::vector<int> kept_;
  std::vector<double> weights_, drawn_, scratch_;
};

}  // namespace bnfastcore::detail
