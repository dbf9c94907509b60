// Complete caches for a table of few variables, from one count of each subset of them.
//
// A score is term(P + {X}) - term(P), so every child shares the same terms. That takes n times
// fewer counts than scoring families does, and each refines the count of a subset by one variable.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/score/local_score.hpp"
#include "bnfastcore/score/metric.hpp"
#include "bnfastcore/stats/counts/merged_rows.hpp"
#include "bnfastcore/support/parallel.hpp"

namespace bnfastcore::detail {

/// No useful family has more cells. A set whose penalty alone is worse than the base set's score is
/// useless, as are its supersets.
inline double most_useful_cells(const CountIndex& index, const Metric& metric,
                                const SearchSpace& space) {
  double most = 1;
  for (int child = 0; child < space.variables(); ++child) {
    const int states = index.states(child);
    if (states == 1) continue;
    const double cells = states * metric.most_configurations(states, space.base[child].score);
    most = std::max(most, std::min(cells, kMaxCptCells));
  }
  return most;
}

class SubsetLattice {
 public:
  SubsetLattice(const CountIndex& index, const Metric& metric, const SearchSpace& space)
      : space_(space),
        index_(index),
        metric_(metric),
        most_cells_(most_useful_cells(index, metric, space)) {}

  bool fits() const { return space_.variables() <= kMostVariables && arrays_in_memory() >= 2; }

  /// What `caches` will cost, given that it fits.
  double work() const {
    std::map<std::pair<double, std::size_t>, double> wanted_by_shape{{{1, 0}, 1}};
    for (int variable = 0; variable < space_.variables(); ++variable) {
      for (const auto& [shape, count] : decltype(wanted_by_shape)(wanted_by_shape)) {
        const std::pair larger{shape.first * index_.states(variable), shape.second + 1};
        if (wanted(larger.first, larger.second)) wanted_by_shape[larger] += count;
      }
    }
    double counted = 0;
    for (const auto& [shape, count] : wanted_by_shape) counted += count;
    return counted * static_cast<double>(work_per_count(index_.rows().size)) +
           subsets() * space_.variables() * 4;
  }

  /// Nothing if the budget ends first.
  std::optional<Caches> caches(const Budget& budget) {
    // Work that depends on other threads cannot be tested inside the loops, so it is tested here.
    if (!budget.timed() && work() > budget.work_left(space_.threads)) return std::nullopt;
    budget.monitor().enter("parent sets");
    count_subsets(budget);
    Caches found(space_.variables());
    const double threads = std::min<double>(space_.threads, arrays_in_memory() - 1);
    parallel_for(found.size(), static_cast<int>(threads), [&](int child, int /*worker*/) {
      if (!budget.interrupted()) found[child] = cache_of(child);
    });
    if (budget.interrupted()) return std::nullopt;
    return found;
  }

 private:
  using Subset = std::uint32_t;
  /// Each further variable doubles the time and the memory.
  static constexpr int kMostVariables = 24;
  /// Each subset of the first so many variables starts a parallel task.
  static constexpr int kTaskVariables = 7;

  struct Scratch {
    std::vector<RowKeys> keys;  ///< By the size of the subset.
    std::vector<std::uint32_t> counts;
  };

  double subsets() const { return std::ldexp(1, space_.variables()); }
  /// One array over the subsets holds the terms, and each thread needs another.
  double arrays_in_memory() const { return space_.memory / (subsets() * sizeof(double)); }
  Work work_per_count(std::size_t rows) const {
    return rows * (1 + metric_.work_per_cell() / 2) + 100;
  }
  bool wanted(double cells, std::size_t size) const {
    return cells <= most_cells_ && size <= space_.constraints.max_parents + 1;
  }

  void count_subsets(const Budget& budget) {
    const MergedRows table(index_.data(), 2, index_.kernel());
    terms_.assign(static_cast<std::size_t>(subsets()), std::numeric_limits<double>::quiet_NaN());
    const int fixed = std::min(kTaskVariables, space_.variables());
    std::vector<Scratch> scratch(space_.threads, {std::vector<RowKeys>(kMostVariables + 1), {}});
    parallel_for(std::size_t{1} << fixed, space_.threads, [&](int subset, int worker) {
      RowKeys& keys = scratch[worker].keys[popcount(subset)];
      keys.reset(table.rows().size);
      double cells = 1;
      for_each_bit(subset, [&](int variable) {
        keys.append(column_of(table.data(), variable), index_.kernel());
        cells *= index_.states(variable);
      });
      if (wanted(cells, popcount(subset)))
        descend(table, subset, cells, fixed, scratch[worker], budget);
    });
  }

  /// Counts a subset, whose keys are ready, and its supersets by variables from `next` on.
  void descend(const MergedRows& table, Subset subset, double cells, int next, Scratch& scratch,
               const Budget& budget) {
    if (budget.interrupted()) return;
    const std::size_t size = popcount(subset);
    RowKeys& keys = scratch.keys[size];
    // Renumbering here serves every superset; left to them, each would do it again.
    if (next < space_.variables() && keys.range() > table.rows().size) keys.renumber();
    keys.histogram(table.rows(), scratch.counts);
    terms_[subset] = metric_.term(scratch.counts, cells);
    budget.spend(work_per_count(table.rows().size));
    for (int variable = next; variable < space_.variables(); ++variable) {
      const double more_cells = cells * index_.states(variable);
      if (!wanted(more_cells, size + 1)) continue;
      scratch.keys[size + 1].assign(keys);
      scratch.keys[size + 1].append(column_of(table.data(), variable), index_.kernel());
      descend(table, subset | Subset{1} << variable, more_cells, variable + 1, scratch, budget);
    }
  }

  Cache cache_of(int child) const {
    const ScoredSet& base = space_.base[child];
    Cache cache{base};
    if (index_.states(child) == 1) return cache;
    Subset required = 0;
    Subset optional = 0;
    for (int parent = 0; parent < space_.variables(); ++parent) {
      if (base.parents.contains(parent)) {
        required |= Subset{1} << parent;
      } else if (space_.constraints.allows(parent, child) && index_.states(parent) > 1) {
        optional |= Subset{1} << parent;
      }
    }
    // Subsets of the optional parents in ascending order, so that each follows its own subsets.
    std::vector<double> best_within(std::size_t{optional} + 1);
    best_within[0] = base.score;
    for (Subset added = -optional & optional; added != 0; added = (added - optional) & optional) {
      const Subset parents = required | added;
      const double score = terms_[parents | Subset{1} << child] - terms_[parents];
      if (std::isnan(score)) continue;
      double best = -kInfinity;
      for_each_bit(added, [&](int parent) {
        best = std::max(best, best_within[added ^ Subset{1} << parent]);
      });
      best_within[added] = std::max(best, score);
      if (score <= best) continue;
      cache.push_back({score, {}});
      for_each_bit(parents, [&](int parent) { cache.back().parents.insert(parent); });
    }
    std::sort(cache.begin(), cache.end(), ranks_before);
    return cache;
  }

  const SearchSpace& space_;
  const CountIndex& index_;
  const Metric& metric_;
  double most_cells_;
  std::vector<double> terms_;  ///< By subset; NaN for those that no useful family needs.
};

}  // namespace bnfastcore::detail
