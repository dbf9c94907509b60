// Interventions and uncertain evidence, as changes to a model that ordinary queries then answer.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <utility>
#include <variant>
#include <vector>

#include "bnfastcore/model/conditionals.hpp"
#include "bnfastcore/model/model.hpp"

namespace bnfastcore {

/// How likely some finding is under each of a variable's states. Only the ratios matter.
struct Likelihood {
  int variable = 0;
  std::vector<double> weights;
  /// For a continuous variable: weight k is that of (edges[k - 1], edges[k]].
  std::vector<double> edges{};
};

namespace detail {

inline void check_likelihood(const Model& model, const Likelihood& likelihood) {
  const Named named{likelihood.variable};
  const bool continuous = model.continuous(likelihood.variable);
  if (!continuous && !likelihood.edges.empty()) fail(named, " is discrete, so it takes no edges");
  Scale intervals;
  intervals.edges = likelihood.edges;
  check_scale(intervals);
  const std::vector<double>& weights = likelihood.weights;
  const std::size_t size = continuous ? intervals.bins() : model.states()[likelihood.variable];
  if (weights.size() != size) fail(named, " has ", weights.size(), " likelihoods, not ", size);
  for (const double weight : weights) {
    if (!(weight >= 0 && std::isfinite(weight)))
      fail("a likelihood of ", named, " must be finite and not negative, but one is ", weight);
  }
  if (*std::max_element(weights.begin(), weights.end()) == 0)
    fail("the evidence rules out every value of ", named);
}

/// For each bin of the fine edges, the bin of the coarse ones that holds it.
inline std::vector<int> enclosing_bins(const std::vector<double>& fine,
                                       const std::vector<double>& coarse) {
  std::vector<int> bins;
  bins.reserve(fine.size() + 1);
  for (const double edge : fine)
    bins.push_back(
        static_cast<int>(std::lower_bound(coarse.begin(), coarse.end(), edge) - coarse.begin()));
  bins.push_back(static_cast<int>(coarse.size()));
  return bins;
}

/// A model's parts, while they are changed.
class Amendment {
 public:
  explicit Amendment(const Model& model) : parents_(model.parents()), states_(model.states()) {
    for (int variable = 0; variable < model.variables(); ++variable) {
      if (model.continuous(variable)) {
        locals_.emplace_back(model.gaussian(variable));
      } else {
        locals_.emplace_back(Cpt{states_[variable], model.table(variable)});
      }
    }
  }

  /// Any distribution that allows every value will do, since the variable is then observed.
  void cut_from_parents(int variable) {
    parents_[variable].clear();
    if (auto* const gaussian = std::get_if<LinearGaussian>(&locals_[variable])) {
      *gaussian = {{0}, {}, {1}, gaussian->scale};
    } else {
      locals_[variable] =
          Cpt{states_[variable], std::vector<double>(states_[variable], 1.0 / states_[variable])};
    }
  }

  /// Pearl's virtual evidence: a child whose state 1 has this likelihood.
  void add_finding(const Likelihood& likelihood) {
    const std::vector<double>& weights = likelihood.weights;
    std::vector<int> places = indices(weights.size());
    if (auto* const gaussian = std::get_if<LinearGaussian>(&locals_[likelihood.variable])) {
      split_bins(likelihood.variable, gaussian->scale, likelihood.edges);
      widen_range(gaussian->scale, likelihood);
      places = enclosing_bins(gaussian->scale.edges, likelihood.edges);
    }
    const double largest = *std::max_element(weights.begin(), weights.end());
    Cpt cpt{2, {}};
    for (const int place : places)
      cpt.table.insert(cpt.table.end(), {1 - weights[place] / largest, weights[place] / largest});
    parents_.push_back({likelihood.variable});
    states_.push_back(2);
    locals_.emplace_back(std::move(cpt));
  }

  Model finish() && { return {std::move(parents_), std::move(locals_)}; }

 private:
  bool continuous(int variable) const {
    return std::holds_alternative<LinearGaussian>(locals_[variable]);
  }

  /// A discrete child treats the parts of a bin alike.
  void split_bins(int variable, Scale& scale, const std::vector<double>& edges) {
    std::vector<double> finer;
    std::set_union(scale.edges.begin(), scale.edges.end(), edges.begin(), edges.end(),
                   std::back_inserter(finer));
    const std::vector<int> old_bins = enclosing_bins(finer, scale.edges);
    const std::size_t old_count =
        std::exchange(states_[variable], static_cast<int>(old_bins.size()));
    scale.edges = std::move(finer);
    local_shapes(states_, parents_, [&](int any) { return continuous(any); });
    for (std::size_t child = 0; child < locals_.size(); ++child) {
      const std::vector<int>& family = parents_[child];
      const auto place = std::find(family.begin(), family.end(), variable);
      Cpt* const cpt = std::get_if<Cpt>(&locals_[child]);
      if (cpt == nullptr || place == family.end()) continue;
      const auto stride =
          static_cast<std::size_t>(cells_of({place + 1, family.end()}, states_) * cpt->states);
      std::vector<double> table;
      for (std::size_t first = 0; first < cpt->table.size(); first += stride * old_count) {
        for (const int bin : old_bins)
          std::copy_n(&cpt->table[first + bin * stride], stride, std::back_inserter(table));
      }
      cpt->table = std::move(table);
    }
  }

  /// Samples keep to the range, unless the finding puts them beyond it.
  static void widen_range(Scale& scale, const Likelihood& likelihood) {
    const std::vector<double>& edges = likelihood.edges;
    if (edges.empty()) return;
    if (likelihood.weights.front() == 0 && edges.front() >= scale.highest)
      scale.highest = kInfinity;
    if (likelihood.weights.back() == 0 && edges.back() < scale.lowest) scale.lowest = -kInfinity;
  }

  Parents parents_;
  std::vector<int> states_;
  std::vector<LocalDistribution> locals_;
};

}  // namespace detail

/// The model in which the `set` variables have no parents, so that to observe one is to intervene
/// on it. Each likelihood becomes a further variable, in order, to be observed in state 1.
inline Model amended(const Model& model, const std::vector<int>& set,
                     const std::vector<Likelihood>& likelihoods = {}) {
  std::vector<int> changed = set;
  for (const Likelihood& likelihood : likelihoods) {
    detail::check_likelihood(model, likelihood);
    changed.push_back(likelihood.variable);
  }
  detail::check_distinct(changed, model.variables(), "among the interventions and likelihoods");
  detail::Amendment amendment(model);
  for (const int variable : set) amendment.cut_from_parents(variable);
  for (const Likelihood& likelihood : likelihoods) amendment.add_finding(likelihood);
  return std::move(amendment).finish();
}

}  // namespace bnfastcore
