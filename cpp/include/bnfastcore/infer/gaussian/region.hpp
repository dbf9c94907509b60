// The unobserved variables that a query links, in a model that has more than CPTs.
//
// Regions are independent given the evidence, so each is solved alone, exactly if it can be. Within
// one, continuous variables that enter distributions by value form blocks. If those distributions
// are all linear Gaussian, a block is jointly Gaussian once its unobserved discrete parents, its
// selectors, have values.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/infer/gaussian/sparse_qr.hpp"
#include "bnfastcore/infer/relevance.hpp"
#include "bnfastcore/model/model.hpp"

namespace bnfastcore::detail {

struct ContinuousBlock {
  std::vector<int> variables;  ///< The unknowns of `qr`, in order.
  std::vector<int> equations;  ///< The children of the distributions that read their values.
  std::vector<int> selectors;
  std::vector<int> binned;  ///< Those of the variables whose bins a needed CPT reads.
  bool is_gaussian = true;  ///< If not, the rest has no meaning.
  SparseQr qr;
  std::vector<int> solved_for;  ///< The selectors' states in `qr`, if `log_evidence` is set.
  std::optional<double> log_evidence;
  /// For a sampler, while `qr` stands: some unknowns, each with its covariances given those before.
  std::vector<std::pair<int, std::vector<double>>> covariances;
};

/// Gives one of some Gaussian unknowns this value. The others follow by their regression on it.
inline void move_to(std::vector<double>& values, int unknown, double value,
                    const std::vector<double>& covariances) {
  const double step = (value - values[unknown]) / covariances[unknown];
  for (std::size_t other = 0; other < values.size(); ++other)
    values[other] += step * covariances[other];
}

/// Belongs to one thread. A copy may draw the present region on another.
class Region {
 public:
  explicit Region(const CompiledModel& compiled)
      : row(compiled.model().variables()),
        compiled_(&compiled),
        places_(compiled.model().variables()) {
    query.observed.resize(places_.size());
    query.needs = Needs::kAncestors;
  }

  Assignment row;  ///< The evidence. The other variables' values are scratch.
  Query query;
  Cancellation cancellation;

  const Model& model() const { return compiled_->model(); }
  int rank(int variable) const { return compiled_->rank(variable); }
  bool unobserved(int variable) const { return query.observed[variable] == 0; }

  /// Leaves out what is no ancestor of the targets or the evidence, and forgets past regions.
  void start(const std::vector<int>& targets) {
    query.targets = targets;
    needed_ = &relevance_.needed(*compiled_, query);
    reached_.assign(places_.size(), 0);
    taken_.assign(places_.size(), 0);
    cancellation.tick(10 * places_.size());
  }

  bool needed(int variable) const { return (*needed_)[variable] != 0; }
  /// Whether a variable is needed and unobserved, and has been in no region since `start`.
  bool waiting(int variable) const {
    return unobserved(variable) && needed(variable) && reached_[variable] == 0;
  }

  /// Becomes the region of these variables, or the union of theirs.
  void grow(Span<int> seeds) {
    variables_.clear();
    factors_.clear();
    block_count_ = 0;
    for (const int seed : seeds) reach(seed);
    for (std::size_t next = 0; next < variables_.size();) {
      const int variable = variables_[next++];
      take_factor(variable);
      for (const int child : compiled_->children(variable)) take_factor(child);
    }
  }

  const std::vector<int>& variables() const { return variables_; }
  /// The children of the region's local distributions that are in no block.
  const std::vector<int>& factors() const { return factors_; }
  std::size_t blocks() const { return block_count_; }
  ContinuousBlock& block(std::size_t index) { return blocks_[index]; }
  /// For a continuous variable: the number of its block, and its own number in that.
  std::size_t block_of(int variable) const { return places_[variable].block; }
  int unknown_of(int variable) const { return places_[variable].unknown; }

  /// Visits the unobserved members of a family.
  template <class Visit>
  void for_each_unobserved(int child, const Visit& visit) const {
    for (const int parent : model().parents()[child]) {
      if (unobserved(parent)) visit(parent);
    }
    if (unobserved(child)) visit(child);
  }

  /// Conditions a block on the selectors' states in `row`. Returns the logarithm of the density of
  /// its observed variables.
  double condition(ContinuousBlock& block) {
    block.solved_for.resize(block.selectors.size());
    for (std::size_t index = 0; index < block.selectors.size(); ++index) {
      const int state = row.codes[block.selectors[index]];
      if (std::exchange(block.solved_for[index], state) != state) block.log_evidence.reset();
    }
    if (block.log_evidence) return *block.log_evidence;
    block.qr.clear();
    block.covariances.clear();
    double log_sds = 0;
    for (const int child : block.equations) {
      const auto& gaussian = model().gaussian(child);
      const Layout& layout = model().layout(child);
      const std::size_t configuration = layout.configuration(row);
      const double sd = std::sqrt(gaussian.variances[configuration]);
      double right_side = gaussian.intercepts[configuration];
      const auto add_term = [&](int member, double coefficient) {
        if (unobserved(member)) {
          block.qr.set(unknown_of(member), coefficient / sd);
        } else {
          right_side -= coefficient * row.values[member];
        }
      };
      add_term(child, 1);
      const double* coefficient =
          gaussian.coefficients.data() + configuration * layout.regressors.size();
      for (const int parent : layout.regressors) add_term(parent, -*coefficient++);
      block.qr.add(right_side / sd, cancellation);
      log_sds += std::log(sd);
    }
    return block.log_evidence.emplace(block.qr.log_integral() - log_sds);
  }

  /// The logarithm of the product of the region's distributions, at the values in `row`.
  double log_density() const {
    double sum = 0;
    for (const int child : factors_) sum += model().log_density(child, row);
    for (std::size_t index = 0; index < block_count_; ++index) {
      for (const int child : blocks_[index].equations) sum += model().log_density(child, row);
    }
    cancellation.tick(20 * variables_.size());
    return sum;
  }

  /// Puts values for a block's unknowns into `row`.
  void assign(const ContinuousBlock& block, const std::vector<double>& values) {
    for (std::size_t unknown = 0; unknown < values.size(); ++unknown)
      model().set_value(block.variables[unknown], values[unknown], row);
  }

 private:
  struct Place {
    std::size_t block = 0;
    int unknown = 0;
  };

  bool take(int child) { return needed(child) && std::exchange(taken_[child], 1) == 0; }

  /// A distribution that reads an unobserved value is left for that value's block to take.
  void take_factor(int child) {
    if (!needed(child) || taken_[child] != 0) return;
    for_each_unobserved(child, [&](int member) { reach(member); });
    if (take(child)) factors_.push_back(child);
  }

  void reach(int variable) {
    if (!waiting(variable)) return;
    if (model().continuous(variable)) {
      grow_block(variable);
    } else {
      reach_discrete(variable);
    }
  }

  void reach_discrete(int variable) {
    if (std::exchange(reached_[variable], 1) == 0) variables_.push_back(variable);
  }

  void grow_block(int seed) {
    if (block_count_ == blocks_.size()) blocks_.emplace_back();
    ContinuousBlock& block = blocks_[block_count_];
    for (auto* list : {&block.variables, &block.equations, &block.selectors, &block.binned})
      list->clear();
    block.log_evidence.reset();
    block.is_gaussian = true;
    const auto join = [&](int member) {
      if (!model().continuous(member)) {
        block.selectors.push_back(member);
        reach_discrete(member);
      } else if (std::exchange(reached_[member], 1) == 0) {
        places_[member] = {block_count_, static_cast<int>(block.variables.size())};
        block.variables.push_back(member);
        variables_.push_back(member);
      }
    };
    const auto take_equation = [&](int child) {
      if (!take(child)) return;
      block.equations.push_back(child);
      block.is_gaussian = block.is_gaussian && model().local(child).as_linear_gaussian() != nullptr;
      for_each_unobserved(child, join);
    };
    join(seed);
    for (std::size_t next = 0; next < block.variables.size();) {
      const int variable = block.variables[next++];
      take_equation(variable);
      bool binned = false;
      for (const int child : compiled_->children(variable)) {
        const bool sees_bins = model().layout(child).sees_bins;
        if (!sees_bins) take_equation(child);
        binned = binned || (sees_bins && needed(child));
      }
      if (binned) block.binned.push_back(variable);
    }
    std::sort(block.selectors.begin(), block.selectors.end());
    block.selectors.erase(std::unique(block.selectors.begin(), block.selectors.end()),
                          block.selectors.end());
    if (block.is_gaussian) plan(block);
    ++block_count_;
  }

  void plan(ContinuousBlock& block) {
    scopes_.resize(block.equations.size());
    for (std::size_t index = 0; index < scopes_.size(); ++index) {
      scopes_[index].clear();
      for_each_unobserved(block.equations[index], [&](int member) {
        if (model().continuous(member)) scopes_[index].push_back(unknown_of(member));
      });
    }
    block.qr.plan(scopes_, block.variables.size(), cancellation);
  }

  const CompiledModel* compiled_;
  Relevance relevance_;
  const std::vector<std::uint8_t>* needed_ = nullptr;
  std::vector<std::uint8_t> reached_, taken_;
  std::vector<Place> places_;
  std::vector<int> variables_, factors_;
  std::vector<ContinuousBlock> blocks_;  ///< Those past `block_count_` are kept for their memory.
  std::size_t block_count_ = 0;
  Scopes scopes_;
};

}  // namespace bnfastcore::detail
