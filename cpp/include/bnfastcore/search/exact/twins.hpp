// Columns that repeat each other can trade places in any network. That makes so many ties that cuts
// barely move the bound, so all but one of them are put last and are nobody's parents.
//
// The test is on the scores alone, so it holds for any score and under any constraints. B gives way
// to A if nothing is lost when, in any order of the variables, A takes the earlier of their places
// and also stands in for B as a parent.
#pragma once

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "bnfastcore/score/scored_set.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore::detail {

class Twins {
 public:
  /// Removes from the caches the sets that twins make needless. Scores up to `noise` apart tie.
  Twins(Caches& caches, double noise) : noise_(noise) {
    std::vector<std::pair<double, int>> by_best;
    for (const int variable : indices(caches.size())) {
      if (caches[variable].size() > 1) by_best.emplace_back(caches[variable][0].score, variable);
    }
    std::sort(by_best.begin(), by_best.end());
    std::vector<char> gave_way(caches.size());
    for (auto b = by_best.begin(); b != by_best.end(); ++b) {
      for (auto a = std::make_reverse_iterator(b);
           a != by_best.rend() && b->first - a->first <= noise; ++a) {
        if (gave_way[a->second] != 0 || !give_way(caches, a->second, b->second)) continue;
        gave_way[b->second] = 1;
        break;
      }
    }
  }

  /// The most by which the optimum can have fallen, since equal scores are rounded differently.
  double rounding() const { return rounding_; }

  /// An order that scores as well over the sets that are left as this one did over all.
  std::vector<int> rearranged(std::vector<int> order) const {
    for (const auto& [a, b] : pairs_) {
      const auto place_of_a = std::find(order.begin(), order.end(), a);
      std::iter_swap(std::find(order.begin(), place_of_a, b), place_of_a);
    }
    return order;
  }

 private:
  /// False, and nothing changes, if B cannot give way to A.
  bool give_way(Caches& caches, int a, int b) {
    std::vector<double> lost(caches.size());
    // Whether `child` does as well as `set`, with A as a parent in place of B. Ties come first.
    const auto matched = [&](int child, const ScoredSet& set) {
      const Cache& cache = caches[child];
      const auto end = std::partition_point(
          cache.begin(), cache.end(),
          [&](const ScoredSet& other) { return other.score >= set.score - noise_; });
      const auto available = [&](int parent) {
        return parent == a || (parent != b && set.parents.contains(parent));
      };
      for (auto match = std::make_reverse_iterator(end); match != cache.rend(); ++match) {
        if (!all_of(match->parents, available)) continue;
        lost[child] = std::max(lost[child], set.score - match->score);
        return true;
      }
      return false;
    };
    for (const ScoredSet& set : caches[b]) {
      if (!set.parents.contains(a) && !matched(a, set)) return false;
    }
    for (const ScoredSet& set : caches[a]) {
      if (!matched(b, set)) return false;
    }
    const auto has_b = [&](const ScoredSet& set) { return set.parents.contains(b); };
    for (const int child : indices(caches.size())) {
      for (const ScoredSet& set : caches[child]) {
        if (child != a && has_b(set) && !matched(child, set)) return false;
      }
    }
    for (Cache& cache : caches) remove_where(cache, has_b);
    for (const double most : lost) rounding_ += most;
    pairs_.emplace_back(a, b);
    return true;
  }

  double noise_;
  double rounding_ = 0;
  std::vector<std::pair<int, int>> pairs_;  ///< A and B, in the order in which they were found.
};

}  // namespace bnfastcore::detail
