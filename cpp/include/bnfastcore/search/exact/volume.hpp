// Tightens the cluster bound without an LP solver, by the volume algorithm (Barahona and Anbil
// 2000): a subgradient method that steers by the running mean of the relaxed solutions. That mean
// nears the LP's solution, so it also shows which inequalities to add.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "bnfastcore/search/exact/cluster_cuts.hpp"
#include "bnfastcore/search/exact/subproblem.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore::detail {

class Volume {
 public:
  /// It goes on from the subproblem's multipliers.
  Volume(Subproblem& problem, Random random)
      : problem_(problem),
        table_(problem.table()),
        rows_(problem.rows()),
        random_(random),
        best_(table_, rows_),
        mean_(table_.size()) {
    for (const int family : best_.choices) mean_[family] = 1;
  }

  /// Until the bound stops rising.
  void run(const Budget& budget) {
    for (int idle = 0; idle < kPatience && !problem_.solved() && !budget.exhausted();) {
      const double before = best_.bound;
      revise_rows(budget);
      for (int step = 0; step < kStepsPerRound && !budget.exhausted(); ++step) climb(budget);
      problem_.raise_bound(best_.bound);
      idle = best_.bound - before > kLeastRise * (problem_.loss() - before) ? 0 : idle + 1;
    }
  }

 private:
  /// The weight of the newest solution in the mean. Less is steadier, and slower.
  static constexpr double kNewest = 0.03;
  static constexpr int kStepsPerRound = 50;
  /// It stops after so many rounds that each close less than this share of the gap.
  static constexpr int kPatience = 20;
  static constexpr double kLeastRise = 1e-3;
  /// The step length, as a share of Polyak's, grows on success and shrinks on failure.
  static constexpr double kLonger = 1.2;
  static constexpr double kShorter = 0.95;
  static constexpr double kShortest = 1e-3;

  /// Drops the idle rows, and adds those that the mean breaks.
  void revise_rows(const Budget& budget) {
    std::vector<double> costs = best_.reduced;
    for (std::size_t family = 0; family < costs.size(); ++family)
      costs[family] *= 1 - mean_[family];
    budget.spend(problem_.round(costs));
    const auto idle = [](const LpRow& row) { return row.multiplier == 0; };
    remove_where(rows_, idle);
    if (const std::vector<bool> kept = problem_.eliminate(best_); !kept.empty()) {
      keep_marked(mean_, kept);
      best_ = Lagrangian(table_, rows_);
    }
    Point point;
    for (int family = 0; family < table_.size(); ++family) {
      if (mean_[family] > kNewest / 3) point.push_back({family, mean_[family]});
    }
    if (bytes_of(rows_) < problem_.room()) {
      for (Inequality& cut : ClusterSearch(table_, point, random_).find(table_.variables(), budget))
        rows_.push_back(row_of(std::move(cut)));
    }
    const Selection selection(table_, point);
    excess_.clear();
    for (const LpRow& row : rows_) excess_.push_back(selection.excess(*row.inequality, point));
  }

  void climb(const Budget& budget) {
    double square = 1e-3;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      if (excess_[row] > 0 || rows_[row].multiplier > 0) square += excess_[row] * excess_[row];
    }
    const double step = length_ * (problem_.loss() - best_.bound) / square;
    std::vector<LpRow> trial = rows_;
    for (std::size_t row = 0; row < rows_.size(); ++row)
      trial[row].multiplier = std::max(0.0, trial[row].multiplier + step * excess_[row]);
    Lagrangian prices(table_, trial);
    budget.spend(2 * prices.work);

    for (double& share : mean_) share = share < 1e-9 ? 0 : share * (1 - kNewest);
    for (const int family : prices.choices) mean_[family] += kNewest;
    const Selection chosen(table_, prices.choices);
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      int excess = -rows_[row].inequality->limit;
      chosen.read(*rows_[row].inequality, [&](int /*child*/, int taken) { excess += taken; });
      excess_[row] += kNewest * (excess - excess_[row]);
    }
    const bool better = prices.bound > best_.bound;
    length_ = std::clamp(length_ * (better ? kLonger : kShorter), kShortest, 1.0);
    if (!better) return;
    best_ = std::move(prices);
    rows_ = std::move(trial);
  }

  Subproblem& problem_;
  const FamilyTable& table_;
  std::vector<LpRow>& rows_;
  Random random_;
  Lagrangian best_;
  std::vector<double> mean_;    ///< By family.
  std::vector<double> excess_;  ///< By row, at the mean.
  double length_ = 0.1;
};

}  // namespace bnfastcore::detail
