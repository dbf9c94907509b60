// Exact answers for a region.
//
// Each block is integrated out for every configuration of its selectors, which leaves a table over
// them, as in Lauritzen's (1992) strong elimination. A variable that a CPT sees through bins adds
// its bin to that table. Two such in one block would need the probability of a box, which has no
// closed form.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/infer/posterior.hpp"
#include "bnfastcore/infer/potentials.hpp"
#include "bnfastcore/infer/region.hpp"

namespace bnfastcore::detail {

class ExactRegion {
 public:
  explicit ExactRegion(Region& region) : region_(region), numbers_(region.row.codes.size()) {}

  /// Whether the region can be solved with tables, and solutions of blocks, of so many entries.
  /// `together` are discrete variables whose joint posterior will be wanted.
  bool plan(double most_cells, const std::vector<int>& together = {}) {
    if (most_cells == 0) return false;
    scopes_.resize(region_.blocks() + region_.factors().size() + 1);
    auto scope = scopes_.begin();
    for (std::size_t index = 0; index < region_.blocks(); ++index, ++scope) {
      const GaussianBlock& block = region_.block(index);
      const double solutions = cells_of(block.selectors, states());
      const double cells = solutions * static_cast<double>(block.qr.cells());
      if (block.binned.size() > 1 || cells > (solutions > 1 ? most_cells : kMaxModelCells))
        return false;
      *scope = block.selectors;
      scope->insert(scope->end(), block.binned.begin(), block.binned.end());
    }
    for (const int child : region_.factors()) {
      scope->clear();
      region_.for_each_hidden(child, [&](int member) { scope->push_back(member); });
      ++scope;
    }
    *scope = together;

    coded_.clear();
    potentials_.states.clear();
    potentials_.scopes = scopes_;
    for (const int variable : region_.variables()) numbers_[variable] = -1;
    for (std::vector<int>& members : potentials_.scopes) {
      for (int& member : members) member = number(member);
    }
    return potentials_.plan(region_.cancellation) <= most_cells;
  }

  /// Whether a variable's posterior has a closed form. A bin of another variable skews it.
  bool answers(int variable) const {
    if (!region_.locals().continuous(variable)) return true;
    const std::vector<int>& binned = region_.block(region_.block_of(variable)).binned;
    return binned.empty() || binned.front() == variable;
  }

  /// Returns the logarithm of the density of the region's evidence. If that is finite, the
  /// functions below may follow.
  double solve() {
    potentials_.tables.resize(scopes_.size());
    for (std::size_t index = 0; index < scopes_.size(); ++index) {
      std::vector<double>& table = potentials_.tables[index];
      table.clear();
      for_each_configuration(scopes_[index], states(), region_.row.codes, [&](std::size_t) {
        region_.cancellation.tick(kWorkPerEntry);
        table.push_back(log_entry(index));
      });
    }
    return potentials_.solve(region_.cancellation);
  }

  std::vector<double> probabilities(std::vector<int> scope) {
    for (int& member : scope) member = numbers_[member];
    return potentials_.posterior(scope, region_.cancellation);
  }

  /// For variables that it `answers`, all in one block.
  std::vector<Mixture> mixtures(const std::vector<int>& targets) {
    std::vector<Mixture> found(targets.size());
    for_each_case(region_.block_of(targets.front()), [&](GaussianBlock& block, double weight) {
      block.qr.means(values_);
      for (std::size_t index = 0; index < targets.size(); ++index) {
        const int unknown = region_.unknown_of(targets[index]);
        region_.cancellation.tick(block.qr.cells());
        found[index].emplace_back(
            weight, block.binned.empty()
                        ? TruncatedNormal{values_[unknown], std::sqrt(block.qr.variance(unknown))}
                        : binned_part(block));
      }
    });
    return found;
  }

  /// Gives each variable in the row its most probable state, or its mean on the modelled scale.
  void estimate() {
    for (std::size_t index = 0; index < region_.blocks(); ++index) {
      std::vector<double> means(region_.block(index).variables.size());
      for_each_case(index, [&](GaussianBlock& block, double weight) {
        const double within = block.binned.empty() ? 0 : binned_part(block).moments().first;
        block.qr.means(values_);
        move_binned(block, within);
        for (std::size_t unknown = 0; unknown < means.size(); ++unknown)
          means[unknown] += weight * values_[unknown];
      });
      region_.assign(region_.block(index), means);
    }
    for (const int variable : region_.variables()) {
      if (region_.locals().continuous(variable)) continue;
      const std::vector<double> shares = probabilities({variable});
      region_.row.codes[variable] =
          static_cast<int>(std::max_element(shares.begin(), shares.end()) - shares.begin());
    }
  }

  /// Draws the region's variables into the row.
  void draw(Random& random) {
    const std::vector<int>& codes = potentials_.draw(random);
    for (const int variable : coded_) region_.row.codes[variable] = codes[numbers_[variable]];
    for (std::size_t index = 0; index < region_.blocks(); ++index) {
      GaussianBlock& block = region_.block(index);
      region_.condition(block);
      const double within = block.binned.empty() ? 0 : binned_part(block).quantile(random.unit());
      block.qr.draw(values_, random);
      move_binned(block, within);
      region_.assign(block, values_);
    }
  }

 private:
  static constexpr Work kWorkPerEntry = 50;

  const std::vector<int>& states() const { return region_.locals().states(); }

  /// A variable's number among the potentials'.
  int number(int variable) {
    if (numbers_[variable] < 0) {
      numbers_[variable] = static_cast<int>(coded_.size());
      coded_.push_back(variable);
      potentials_.states.push_back(states()[variable]);
    }
    return numbers_[variable];
  }

  /// Of a scope's table, at the codes in the row.
  double log_entry(std::size_t scope) {
    if (scope + 1 == scopes_.size()) return 0;
    if (scope >= region_.blocks())
      return region_.locals().log_density(region_.factors()[scope - region_.blocks()], region_.row);
    GaussianBlock& block = region_.block(scope);
    const double log_evidence = region_.condition(block);
    return block.binned.empty() ? log_evidence : log_evidence + binned_part(block).log_mass();
  }

  /// The distribution of a conditioned block's binned variable, within the bin that the row has.
  TruncatedNormal binned_part(GaussianBlock& block) {
    const int variable = block.binned.front();
    const int unknown = region_.unknown_of(variable);
    block.qr.means(values_);
    return region_.locals().in_bin(variable, region_.row.codes[variable], values_[unknown],
                                   std::sqrt(block.qr.variance(unknown)));
  }

  /// Gives any binned variable in `values_` this value.
  void move_binned(GaussianBlock& block, double value) {
    if (block.binned.empty()) return;
    const int unknown = region_.unknown_of(block.binned.front());
    block.qr.covariances(unknown, covariances_);
    move_to(values_, unknown, value, covariances_);
  }

  /// Calls `visit(block, probability)` with the block conditioned on each entry of its table.
  template <class Visit>
  void for_each_case(std::size_t index, const Visit& visit) {
    constexpr double kNegligible = 1e-30;
    const std::vector<double> weights = probabilities(scopes_[index]);
    for_each_configuration(scopes_[index], states(), region_.row.codes, [&](std::size_t entry) {
      if (weights[entry] < kNegligible) return;
      region_.condition(region_.block(index));
      visit(region_.block(index), weights[entry]);
    });
  }

  Region& region_;
  Scopes scopes_;  ///< The blocks', then the factors', and last the variables wanted together.
  std::vector<int> coded_, numbers_;
  Potentials potentials_;
  std::vector<double> values_, covariances_;
};

}  // namespace bnfastcore::detail
