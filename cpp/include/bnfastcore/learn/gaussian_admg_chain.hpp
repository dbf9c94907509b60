// A chain over linear Gaussian ADMGs, which chooses all the edges into one variable at a time.
//
// Randomness comes from noise in the cost of each edge, drawn afresh for each sweep. If edges did
// not interact, logistic noise would give exactly the posterior at that temperature.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "bnfastcore/graph/constraints.hpp"
#include "bnfastcore/stats/moments/ricf.hpp"
#include "bnfastcore/stats/moments/stepwise.hpp"

namespace bnfastcore::detail {

class GaussianAdmgChain {
 public:
  /// Each edge costs `edge_cost` nats.
  GaussianAdmgChain(const Parents& start, const Correlations& correlations, double sample_size,
                    double edge_cost, const Constraints& constraints, Random random)
      : graph_(start),
        ricf_(correlations, graph_),
        stepwise_(sample_size, Ricf::kRidge / 2),
        edge_cost_(edge_cost),
        constraints_(constraints),
        random_(random),
        near_(start.size()),
        below_(start.size()) {
    for (int variable = 0; variable < graph_.variables(); ++variable) {
      terms_.clear();
      for (const int parent : start[variable]) terms_.push_back({parent, false});
      choose(variable, /*fixed=*/~Word{0});
    }
  }
  GaussianAdmgChain(const GaussianAdmgChain&) = delete;
  GaussianAdmgChain& operator=(const GaussianAdmgChain&) = delete;

  const Admg& graph() const { return graph_; }

  void sweep(double temperature) {
    temperature_ = temperature;
    noise_ = random_.next();
    for (const int variable : random_order(graph_.variables(), random_)) {
      if (!find_near(variable)) continue;
      below_.reach(variable, graph_.children);
      terms_.clear();
      Word required = 0;
      for (const int other : near_.members()) {
        if (below_.contains(other) || !constraints_.allows(other, variable)) continue;
        if (constraints_.required[variable].contains(other)) required |= bit(terms_.size());
        terms_.push_back({other, false});
      }
      for (const int other : near_.members()) {
        if (other != variable) terms_.push_back({other, true});
      }
      choose(variable, required);
    }
  }

 private:
  /// Of the variables two steps away. More find a missing edge sooner, and a step takes time as
  /// the square of their number.
  static constexpr std::size_t kStrangers = 7;
  /// Each gives two terms. The variable itself is one of them, and gives none.
  static constexpr std::size_t kMostNear = Stepwise::kMostTerms / 2 + 1;

  /// Lists the variables that may have an edge into this one. Returns false if it has too many.
  bool find_near(int variable) {
    near_.clear();
    near_.insert(variable);
    for (const int parent : graph_.parents[variable]) near_.insert(parent);
    for (const int sibling : graph_.siblings[variable]) near_.insert(sibling);
    if (near_.members().size() > kMostNear) return false;
    const std::size_t most = std::min(near_.members().size() + kStrangers + 1, kMostNear);
    if (near_.members().size() < most) near_.insert(most_correlated(variable));
    neighbours_.clear();
    strangers_.clear();
    graph_.list_neighbours(variable, neighbours_);
    for (const int neighbour : neighbours_) graph_.list_neighbours(neighbour, strangers_);
    random_.shuffle(strangers_);
    for (const int other : strangers_) {
      if (near_.members().size() < most && !is_in(other, neighbours_)) near_.insert(other);
    }
    return true;
  }

  /// The variable, not yet near, whose error says most about this one's.
  int most_correlated(int variable) const {
    int best = variable;
    double most = 0;
    for (int other = 0; other < graph_.variables(); ++other) {
      const double covariance = ricf_.error_covariance(variable, other);
      const double explained = covariance * covariance / ricf_.error_covariance(other, other);
      if (explained <= most || near_.contains(other)) continue;
      most = explained;
      best = other;
    }
    return best;
  }

  /// Both ends of a bidirected edge draw the same noise.
  double cost(int variable, EdgeTerm term) const {
    const std::uint64_t low = std::min(variable, term.from), high = std::max(variable, term.from);
    const int direction = variable < term.from ? 1 : 2;
    const std::uint64_t edge =
        (low * graph_.variables() + high) * 3 + (term.bidirected ? 0 : direction);
    const double unit = Random(noise_, edge).unit();
    return edge_cost_ + temperature_ * std::log(unit / (1 - unit));
  }

  static Link link_of(EdgeTerm term) { return term.bidirected ? kBidirected : kForward; }

  /// Chooses among `terms_`, which has all that the variable has now, and fits them.
  void choose(int variable, Word fixed) {
    Word present = 0;
    costs_.clear();
    for (const EdgeTerm term : terms_) {
      if ((graph_.link(term.from, variable) & link_of(term)) != 0) present |= bit(costs_.size());
      costs_.push_back(cost(variable, term));
    }
    ricf_.take_out(variable);
    double* const moments = stepwise_.reset(terms_.size());
    ricf_.moments(terms_, moments, stepwise_.stride());
    stepwise_.select(costs_, present, fixed);
    chosen_.clear();
    coefficients_.clear();
    for_each_bit(stepwise_.chosen(), [&](int index) {
      chosen_.push_back(terms_[index]);
      coefficients_.push_back(stepwise_.coefficient(index));
    });
    if (!ricf_.put_back(chosen_, coefficients_, stepwise_.variance())) return;
    for_each_bit((stepwise_.chosen() ^ present) & ~fixed, [&](int index) {
      const int other = terms_[index].from;
      graph_.set_link(other, variable, graph_.link(other, variable) ^ link_of(terms_[index]));
    });
  }

  Admg graph_;
  Ricf ricf_;
  Stepwise stepwise_;
  double edge_cost_;
  const Constraints& constraints_;
  Random random_;
  double temperature_ = 0;
  std::uint64_t noise_ = 0;  ///< The seed of this sweep's.
  Visited near_, below_;
  std::vector<int> neighbours_, strangers_;
  std::vector<EdgeTerm> terms_, chosen_;
  std::vector<double> costs_, coefficients_;
};

}  // namespace bnfastcore::detail
