// A chain of simulated annealing over ADMGs, for any score of families.
#pragma once

#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/score/head_score.hpp"
#include "bnfastcore/search/hidden/rewiring.hpp"

namespace bnfastcore::detail {

class AdmgChain {
 public:
  /// `likely` has, by variable, those that it may well be joined to, however far away they are.
  AdmgChain(Admg start, const Adjacency& likely, HeadScore& score, const Constraints& constraints,
            Random random)
      : graph_(std::move(start)),
        likely_(likely),
        score_(score),
        rewiring_(graph_, constraints),
        random_(random),
        shares_(graph_.variables()),
        changed_(graph_.variables()),
        rescored_(graph_.variables()) {
    rescore(indices(graph_.variables()));
    keep();
  }
  AdmgChain(const AdmgChain&) = delete;
  AdmgChain& operator=(const AdmgChain&) = delete;

  const Admg& graph() const { return graph_; }

  /// Tries one change around each variable.
  void sweep(double temperature) {
    for (int variable = 0; variable < graph_.variables(); ++variable) {
      rewiring_.begin();
      if (!likely_[variable].empty() && random_.chance(kShareOfLikely)) {
        const int other = random_.pick(likely_[variable]);
        rewiring_.set(variable, other, random_.pick(Rewiring::kEdges));
      } else {
        rewiring_.draw(variable, random_);
      }
      if (rewiring_.valid() &&
          rescore(rewiring_.touched()) > temperature * std::log(random_.unit())) {
        keep();
      } else {
        rewiring_.undo();
      }
    }
  }

 private:
  /// Other changes stay within two steps, and would seldom restore an edge that the heat removed.
  static constexpr double kShareOfLikely = 0.15;

  /// Scores the districts that a change at these variables bears on, and returns the gain. Those
  /// of their descendants may have other ancestors now.
  double rescore(const std::vector<int>& touched) {
    changed_.clear();
    for (const int variable : touched) changed_.insert(variable);
    const std::size_t direct = changed_.members().size();
    changed_.close_under(graph_.children);
    rescored_.clear();
    new_shares_.clear();
    double gain = 0;
    for (std::size_t index = 0; index < changed_.members().size(); ++index) {
      const int variable = changed_.members()[index];
      const std::size_t first = rescored_.members().size();
      if ((index >= direct && graph_.siblings[variable].empty()) || !rescored_.insert(variable))
        continue;
      rescored_.close_under(graph_.siblings, first);
      const std::size_t size = rescored_.members().size() - first;
      const double score = score_.score(graph_, {&rescored_.members()[first], size});
      if (score == -kInfinity) return score;
      new_shares_.insert(new_shares_.end(), size, score / static_cast<double>(size));
      gain += score;
    }
    for (const int variable : rescored_.members()) gain -= shares_[variable];
    return gain;
  }

  void keep() {
    for (std::size_t index = 0; index < new_shares_.size(); ++index)
      shares_[rescored_.members()[index]] = new_shares_[index];
  }

  Admg graph_;
  const Adjacency& likely_;
  HeadScore& score_;
  Rewiring rewiring_;
  Random random_;
  /// A district's score is shared equally among its members. By variable, and as in `rescored_`.
  std::vector<double> shares_, new_shares_;
  Visited changed_, rescored_;
};

}  // namespace bnfastcore::detail
