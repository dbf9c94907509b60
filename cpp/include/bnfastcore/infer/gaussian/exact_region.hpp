// Exact answers for a region.
//
// Each block is integrated out for every configuration of its selectors, which leaves a table over
// them, as in Lauritzen's (1992) strong elimination. A variable that a CPT sees through bins adds
// its bin to that table. Two such in one block would need the probability of a box, which has no
// closed form. One number of another kind is left to quadrature.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/infer/gaussian/region.hpp"
#include "bnfastcore/infer/posterior.hpp"
#include "bnfastcore/infer/quadrature.hpp"
#include "bnfastcore/infer/tree/potentials.hpp"

namespace bnfastcore::detail {

class ExactRegion {
 public:
  explicit ExactRegion(Region& region)
      : region_(region), quadrature_(region), numbers_(region.row.codes.size()) {}

  /// Whether the region can be solved with tables, and solutions of blocks, of so many entries.
  /// `together` are discrete variables whose joint posterior will be wanted.
  bool plan(double most_cells, const std::vector<int>& together = {}) {
    if (most_cells == 0) return false;
    by_quadrature_ = quadrature_.plan();
    if (by_quadrature_) return true;
    scopes_.resize(region_.blocks() + region_.factors().size() + 1);
    auto scope = scopes_.begin();
    for (std::size_t index = 0; index < region_.blocks(); ++index, ++scope) {
      const ContinuousBlock& block = region_.block(index);
      if (!block.is_gaussian) return false;
      const double solutions = cells_of(block.selectors, states());
      const double cells = solutions * static_cast<double>(block.qr.cells());
      if (block.binned.size() > 1 || cells > (solutions > 1 ? most_cells : kMaxModelCells))
        return false;
      *scope = block.selectors;
      scope->insert(scope->end(), block.binned.begin(), block.binned.end());
    }
    for (const int child : region_.factors()) {
      scope->clear();
      region_.for_each_unobserved(child, [&](int member) { scope->push_back(member); });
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
    if (!region_.model().continuous(variable)) return true;
    const std::vector<int>& binned = region_.block(region_.block_of(variable)).binned;
    return binned.empty() || binned.front() == variable;
  }

  /// Returns the logarithm of the density of the region's evidence. If that is finite, the
  /// functions below may follow.
  double solve() {
    if (by_quadrature_) return quadrature_.solve();
    potentials_.tables.resize(scopes_.size());
    double log_scale = 0;
    for (std::size_t index = 0; index < scopes_.size(); ++index) {
      std::vector<double>& table = potentials_.tables[index];
      table.clear();
      masses_.clear();
      for_each_configuration(scopes_[index], states(), region_.row.codes, [&](std::size_t) {
        region_.cancellation.tick(kWorkPerEntry);
        table.push_back(log_entry(index));
        if (index < region_.blocks() && !region_.block(index).binned.empty())
          masses_.push_back(binned_part(region_.block(index)).log_mass());
      });
      // Far in a tail, the density of the evidence would round the bins' masses away.
      const double largest = table[mode_of(table)];
      if (masses_.empty() || largest == -kInfinity) continue;
      log_scale += largest;
      for (std::size_t entry = 0; entry < table.size(); ++entry)
        table[entry] = table[entry] - largest + masses_[entry];
    }
    return log_scale + potentials_.solve(region_.cancellation);
  }

  std::vector<double> probabilities(std::vector<int> scope) {
    for (int& member : scope) member = numbers_[member];
    return potentials_.posterior(scope, region_.cancellation);
  }

  /// For variables that it `answers`, all in one block.
  std::vector<Mixture> mixtures(const std::vector<int>& targets) {
    if (by_quadrature_) return {quadrature_.mixture()};
    std::vector<Mixture> found(targets.size());
    for_each_case(region_.block_of(targets.front()), [&](ContinuousBlock& block, double weight) {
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

  /// Gives the discrete variables in the row their jointly most probable states.
  void choose_states() {
    std::vector<int> discrete;
    for (const int variable : coded_) {
      if (!region_.model().continuous(variable)) discrete.push_back(numbers_[variable]);
    }
    put_codes(potentials_.most_probable(discrete));
  }

  /// Gives the continuous variables in the row their means on the modelled scale. If a CPT rules
  /// those out, they are the means within the most probable bins.
  void choose_numbers() {
    if (by_quadrature_) return quadrature_.choose_number();
    for (std::size_t index = 0; index < region_.blocks(); ++index) {
      std::vector<double> means(region_.block(index).variables.size());
      for_each_case(index, [&](ContinuousBlock& block, double weight) {
        find_means(block);
        for (std::size_t unknown = 0; unknown < means.size(); ++unknown)
          means[unknown] += weight * values_[unknown];
      });
      region_.assign(region_.block(index), means);
    }
    if (coded_.empty() || region_.log_density() > -kInfinity) return;
    put_codes(potentials_.most_probable(indices(coded_.size())));
    for (std::size_t index = 0; index < region_.blocks(); ++index) {
      find_means(region_.block(index));
      region_.assign(region_.block(index), values_);
    }
  }

  /// Draws the region's variables into the row.
  void draw(Random& random) {
    if (by_quadrature_) return quadrature_.draw(random);
    put_codes(potentials_.draw(random));
    for (std::size_t index = 0; index < region_.blocks(); ++index) {
      ContinuousBlock& block = region_.block(index);
      region_.condition(block);
      const double within = block.binned.empty() ? 0 : binned_part(block).quantile(random.unit());
      block.qr.draw(values_, random);
      move_binned(block, within);
      region_.assign(block, values_);
    }
  }

 private:
  static constexpr Work kWorkPerEntry = 50;

  const std::vector<int>& states() const { return region_.model().states(); }

  void put_codes(const std::vector<int>& by_number) {
    for (const int variable : coded_) region_.row.codes[variable] = by_number[numbers_[variable]];
  }

  /// Puts a block's means, given the codes in the row, into `values_`.
  void find_means(ContinuousBlock& block) {
    region_.condition(block);
    const double within = block.binned.empty() ? 0 : binned_part(block).moments().first;
    block.qr.means(values_);
    move_binned(block, within);
  }

  /// A variable's number among the potentials'.
  int number(int variable) {
    if (numbers_[variable] < 0) {
      numbers_[variable] = static_cast<int>(coded_.size());
      coded_.push_back(variable);
      potentials_.states.push_back(states()[variable]);
    }
    return numbers_[variable];
  }

  /// Of a scope's table, at the codes in the row, before the mass of any bin.
  double log_entry(std::size_t scope) {
    if (scope + 1 == scopes_.size()) return 0;
    if (scope >= region_.blocks())
      return region_.model().log_density(region_.factors()[scope - region_.blocks()], region_.row);
    return region_.condition(region_.block(scope));
  }

  /// The distribution of a conditioned block's binned variable, within the bin that the row has.
  TruncatedNormal binned_part(ContinuousBlock& block) {
    const int variable = block.binned.front();
    const int unknown = region_.unknown_of(variable);
    block.qr.means(values_);
    return region_.model().in_bin(variable, region_.row.codes[variable], values_[unknown],
                                  std::sqrt(block.qr.variance(unknown)));
  }

  /// Gives any binned variable in `values_` this value.
  void move_binned(ContinuousBlock& block, double value) {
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
  Quadrature quadrature_;
  bool by_quadrature_ = false;
  Scopes scopes_;  ///< The blocks', then the factors', and last the variables wanted together.
  std::vector<int> coded_, numbers_;
  Potentials potentials_;
  std::vector<double> values_, covariances_, masses_;
};

}  // namespace bnfastcore::detail
