// The best network so far, which is what a run returns whenever it stops.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "bnfastcore/graph/dag.hpp"
#include "bnfastcore/score/scored_set.hpp"
#include "bnfastcore/support/budget.hpp"

namespace bnfastcore::detail {

/// What a method has to say about how it ended, beyond what its budget shows.
enum class Ending : std::uint8_t {
  kBudgetSpent,
  kProven,        ///< The incumbent is optimal.
  kConverged,     ///< Longer rounds of the search gained nothing.
  kFinished,      ///< The method has nothing left to try, though it has no proof.
  kOutOfMemory,   ///< It had to stop at the memory limit.
  kFirstPassCut,  ///< It was stopped before it had scored every single parent.
};

class Incumbent {
 public:
  /// Gains up to `noise` do not count. One that is `shown` reports its score as the run's progress.
  Incumbent(ProgressMonitor& monitor, double noise, bool shown = true)
      : monitor_(&monitor), noise_(noise), shown_(shown) {}

  /// Keeps the graph if it is better. A bounded search also gives its elimination order.
  bool offer(const ScoredGraph& graph, std::vector<int> elimination_order = {}) {
    const double score = total_score(graph);
    if (!beaten_by(score)) return false;
    graph_ = graph;
    score_ = score;
    elimination_order_ = std::move(elimination_order);
    if (shown_) monitor_->show(score);
    trace_.emplace_back(monitor_->seconds(), score);
    return true;
  }

  /// Notes that no network scores above this.
  void bound_by(double bound) {
    constexpr double kApart = 1.02;  // a ratio of times, since a bound can fall millions of times
    if (!bounds_.empty() && bound >= bounds_.back().second) return;
    if (shown_) monitor_->show_bound(bound);
    const double now = monitor_->seconds();
    if (bounds_.size() > 1 && now < kApart * bounds_[bounds_.size() - 2].first) bounds_.pop_back();
    bounds_.emplace_back(now, bound);
  }

  void set_elimination_order(std::vector<int> order) { elimination_order_ = std::move(order); }

  bool beaten_by(double score) const { return graph_.empty() || score > score_ + noise_; }
  const ScoredGraph& graph() const { return graph_; }
  double score() const { return score_; }
  const std::vector<int>& elimination_order() const { return elimination_order_; }
  /// The seconds and score of each improvement.
  const std::vector<std::pair<double, double>>& trace() const { return trace_; }
  /// The seconds and value of the upper bound as it fell.
  const std::vector<std::pair<double, double>>& bounds() const { return bounds_; }

 private:
  ProgressMonitor* monitor_;
  double noise_;
  bool shown_;
  ScoredGraph graph_;
  double score_ = -kInfinity;
  std::vector<int> elimination_order_;
  std::vector<std::pair<double, double>> trace_;
  std::vector<std::pair<double, double>> bounds_;
};

}  // namespace bnfastcore::detail
