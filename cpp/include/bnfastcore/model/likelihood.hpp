// Uncertain evidence, as Pearl's virtual evidence: a further child, which is then observed.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <utility>
#include <vector>

#include "bnfastcore/local/kinds.hpp"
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

/// The scale with the likelihood's edges among its own. Samples keep to its range, unless the
/// likelihood puts them beyond that.
inline Scale split_at(Scale scale, const Likelihood& likelihood) {
  const std::vector<double> cuts = scale.cuts();
  const std::vector<double>& edges = likelihood.edges;
  scale.edges.clear();
  scale.edge_margin = 0;
  std::set_union(cuts.begin(), cuts.end(), edges.begin(), edges.end(),
                 std::back_inserter(scale.edges));
  if (edges.empty()) return scale;
  if (likelihood.weights.front() == 0 && edges.front() >= scale.highest) scale.highest = kInfinity;
  if (likelihood.weights.back() == 0 && edges.back() < scale.lowest) scale.lowest = -kInfinity;
  return scale;
}

/// A CPT for a parent whose bins were split. Each part has the rows of the bin that it came from.
/// `stride` is the number of entries from one of the parent's bins to the next.
inline Cpt with_split_parent(const Cpt& cpt, std::size_t stride, const std::vector<int>& old_bins) {
  const std::size_t block = stride * (old_bins.back() + 1);
  const std::size_t cells = cpt.table.size() / block * stride * old_bins.size();
  if (static_cast<double>(cells) > kMaxCptCells)
    fail<TooLargeError>("the ends of the evidence would give a CPT ", cells, " entries");
  Cpt split(cpt.states);
  for (std::size_t first = 0; first < cpt.table.size(); first += block) {
    for (const int bin : old_bins)
      std::copy_n(&cpt.table[first + bin * stride], stride, std::back_inserter(split.table));
  }
  return split;
}

}  // namespace detail

/// The model with a further variable for each likelihood, in order, to be observed in state 1.
inline Model with_likelihoods(const Model& model, const std::vector<Likelihood>& likelihoods) {
  Parents parents = model.parents();
  std::vector<AnyDistribution> locals = model.locals();
  std::vector<int> states = model.states();
  std::vector<int> weighed;
  for (const Likelihood& likelihood : likelihoods) {
    detail::check_likelihood(model, likelihood);
    weighed.push_back(likelihood.variable);
  }
  detail::check_distinct(weighed, model.variables(), "among the likelihoods");
  for (const Likelihood& likelihood : likelihoods) {
    const int variable = likelihood.variable;
    const std::vector<double>& weights = likelihood.weights;
    std::vector<int> places = detail::indices(weights.size());
    if (const auto& old = model.scale(variable)) {
      const auto scale = detail::checked_scale(detail::split_at(*old, likelihood));
      const Domain domain{scale->bins(), scale};
      locals[variable] = detail::kind_named(locals[variable]->kind(), domain)
                             .rebuild(locals[variable]->parameters(), domain);
      for (int child = 0; child < model.variables(); ++child) {
        const auto place = std::find(parents[child].begin(), parents[child].end(), variable);
        if (place == parents[child].end() || !model.layout(child).sees_bins) continue;
        const double later = detail::cells_of({place + 1, parents[child].end()}, states);
        locals[child] = detail::with_split_parent(
            *locals[child]->as_table(), static_cast<std::size_t>(later) * states[child],
            detail::enclosing_bins(scale->edges, old->cuts()));
      }
      states[variable] = domain.states;
      places = detail::enclosing_bins(scale->edges, likelihood.edges);
    }
    const double largest = *std::max_element(weights.begin(), weights.end());
    Cpt finding(2);
    for (const int place : places) {
      const double share = weights[place] / largest;
      finding.table.insert(finding.table.end(), {1 - share, share});
    }
    parents.push_back({variable});
    locals.emplace_back(std::move(finding));
  }
  return {std::move(parents), std::move(locals)};
}

}  // namespace bnfastcore
