// Chooses how many of each parent's curves a regression has, from moments alone.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/stats/basis/expansion.hpp"
#include "bnfastcore/stats/basis/sweep.hpp"

namespace bnfastcore::detail {

/// What a regression's terms cost.
struct TermCost {
  double sample_size;
  double per_parameter;

  /// BIC's penalty, or a multiple of it.
  static TermCost of(double sample_size, double penalty) {
    return {sample_size, penalty * std::log(std::max(sample_size, 3.0)) / 2};
  }

  /// Of so many terms for each response, with the small-sample correction of AICc.
  double operator()(std::size_t terms, std::size_t responses = 1) const {
    constexpr double kLeastFreedom = 0.1;
    const auto count = static_cast<double>(terms + 2);
    const double correction =
        count * (count + 1) / std::max(kLeastFreedom, sample_size - count - 1);
    return static_cast<double>(responses) * (per_parameter * count + correction);
  }

  /// The normal log-likelihood of the last variables of a regression, but for a constant, less the
  /// cost.
  double score(const Sweep& regression, std::size_t terms, std::size_t responses) const {
    return -sample_size / 2 * regression.log_determinant(responses) - (*this)(terms, responses);
  }
};

/// For a block of curves that are out, followed by the responses: the best number to sweep in, of
/// at least `fewest`, and the score then. `others` are the terms that are in already.
inline std::pair<std::size_t, double> best_width(Sweep& block, std::size_t responses,
                                                 std::size_t fewest, std::size_t others,
                                                 const TermCost& cost) {
  std::pair<std::size_t, double> best{0, -kInfinity};
  for (std::size_t width = 1; width + responses <= block.size(); ++width) {
    others += block.set(width - 1, true) ? 1 : 0;
    if (width < fewest) continue;
    const double score = cost.score(block, others, responses);
    if (score > best.second) best = {width, score};
  }
  return best;
}

/// The curves that a family may use.
struct Design {
  /// In `own_units`, a number that has a normal score is first taken as it was measured. With
  /// `lines`, a number has only that first curve.
  Design(const Expansion& table, Span<Variable> parents, bool own_units, bool lines = false) {
    for (const int parent : parents) {
      const Basis& basis = table[parent];
      starts.push_back(features.size());
      fewest.push_back(std::min(basis.fewest, basis.size()));
      const int first = own_units ? 0 : basis.scored;
      const bool is_line = lines && basis.grid.states == 0;
      for (int curve = first; curve < (is_line ? std::min(first + 1, basis.size()) : basis.size());
           ++curve)
        features.push_back({parent, curve});
    }
    starts.push_back(features.size());
  }

  std::size_t parents() const { return fewest.size(); }
  std::size_t size() const { return features.size(); }

  /// The features, and then so many of the child's curves from `first` on.
  std::vector<BasisCurve> with_child(int child, int first, int count) const {
    std::vector<BasisCurve> all = features;
    for (int curve = first; curve < first + count; ++curve) all.push_back({child, curve});
    return all;
  }

  std::vector<BasisCurve> features;
  std::vector<std::size_t> starts;  ///< Of each parent's features, and their end.
  std::vector<std::size_t> fewest;
};

/// The variables of a regression that are in.
inline std::vector<std::size_t> terms_of(const Sweep& regression) {
  std::vector<std::size_t> terms;
  for (std::size_t index = 0; index < regression.size(); ++index) {
    if (regression.is_in(index)) terms.push_back(index);
  }
  return terms;
}

/// Sweeps in the best few curves of each parent in turn, given those of the others, and returns the
/// score. The regression has the design's features, and then the responses.
inline double choose_terms(Sweep& regression, const Design& design, const TermCost& cost) {
  const std::size_t responses = regression.size() - design.size();
  std::size_t terms = 0;
  const auto set_width = [&](std::size_t parent, std::size_t width) {
    bool changed = false;
    for (std::size_t index = design.starts[parent]; index < design.starts[parent + 1]; ++index) {
      const bool was_in = regression.is_in(index);
      if (regression.set(index, index < design.starts[parent] + width) == was_in) continue;
      terms = was_in ? terms - 1 : terms + 1;
      changed = true;
    }
    return changed;
  };
  for (std::size_t parent = 0; parent < design.parents(); ++parent)
    set_width(parent, design.fewest[parent]);
  Sweep block;
  std::vector<std::size_t> kept;
  // It ends once every parent has been tried since the last change, or after two rounds.
  for (std::size_t turn = 0, end = design.parents(); turn < end; ++turn) {
    const std::size_t parent = turn % design.parents();
    const std::size_t width = design.starts[parent + 1] - design.starts[parent];
    if (width == design.fewest[parent]) continue;
    kept.clear();
    for (std::size_t index = 0; index < width; ++index)
      kept.push_back(design.starts[parent] + index);
    for (std::size_t index = design.size(); index < regression.size(); ++index)
      kept.push_back(index);
    block.take(regression, kept);
    std::size_t others = terms;
    for (std::size_t index = 0; index < width; ++index) {
      others -= block.is_in(index) ? 1 : 0;
      block.set(index, false);
    }
    if (set_width(parent, best_width(block, responses, design.fewest[parent], others, cost).first))
      end = std::min(turn + design.parents(), 2 * design.parents());
  }
  return cost.score(regression, terms, responses);
}

}  // namespace bnfastcore::detail
