// Scores from counts: one family exactly, or all of its one-parent extensions as a screen.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/score/metric.hpp"
#include "bnfastcore/stats/counts/counter.hpp"
#include "bnfastcore/support/limits.hpp"

namespace bnfastcore::detail {

struct Extension {
  float gain;  ///< Over the set that it extends, within the metric's tolerance.
  Variable parent;
};

/// Puts the best `count` first, in order, and drops the rest.
inline void keep_best(std::vector<Extension>& extensions, std::size_t count) {
  const auto better = [](const Extension& a, const Extension& b) {
    return a.gain != b.gain ? a.gain > b.gain : a.parent < b.parent;
  };
  if (extensions.size() > count) {
    std::nth_element(extensions.begin(), extensions.begin() + static_cast<std::ptrdiff_t>(count),
                     extensions.end(), better);
    extensions.resize(count);
  }
  std::sort(extensions.begin(), extensions.end(), better);
}

/// The variables that an extension pass tries.
enum class Among : std::uint8_t { kShortlist, kAll };

struct FamilyScore {
  double score;
  double superset_ceiling;  ///< No proper superset of the parents scores above this.
};

/// Belongs to one thread.
class alignas(kCacheLine) Scorer {
 public:
  Scorer(const CountIndex& index, const Metric& metric)
      : index_(&index), metric_(&metric), counter_(index) {}

  const Metric& metric() const { return *metric_; }
  int states(int variable) const { return index_->states(variable); }

  /// q, as a double because it can pass 2^64.
  double configurations(Span<Variable> parents) const {
    double q = 1;
    for (const int parent : parents) q *= states(parent);
    return q;
  }

  /// Whether a search may choose this family: its probability table must be storable.
  bool storable(int child, Span<Variable> parents) const {
    return configurations(parents) * states(child) <= kMaxCptCells;
  }

  FamilyScore evaluate(int child, Span<Variable> parents) {
    const FamilyCounts& counts = counter_.count(child, parents);
    const double q = configurations(parents);
    work_ += counts.cells.size() * (metric_->penalised() ? 1 : 10);
    return {metric_->family(counts.cells, counts.configurations, states(child), q),
            metric_->superset_ceiling(counts.cells, states(child), q)};
  }

  double score(int child, Span<Variable> parents) { return evaluate(child, parents).score; }

  /// Every further parent whose gain seems to be above `floor`, in no order, given the score of
  /// `parents`. Those that cannot pay, even with more parents, are left out. The result is the
  /// caller's to rearrange until the next call.
  std::vector<Extension>& extensions(int child, Span<Variable> parents, double score, double floor,
                                     Among among = Among::kAll) {
    found_.clear();
    const int r = states(child);
    if (r == 1) return found_;
    const double q = configurations(parents);
    const double information = metric_->information(score, r, q);
    const auto may_pay = [&](int parent_states) {
      return q * r * parent_states <= kMaxCptCells &&
             !metric_->cannot_pay(information, parent_states, r, q);
    };
    const auto is_new = [&](int variable) {
      return variable != child &&
             std::find(parents.begin(), parents.end(), variable) == parents.end();
    };
    const auto score_alone = [&](int variable) {
      if (!is_new(variable) || !may_pay(states(variable))) return;
      extended_.assign(parents.begin(), parents.end());
      extended_.push_back(static_cast<Variable>(variable));
      const double gain = this->score(child, extended_) - score;
      if (gain > floor) found_.push_back({static_cast<float>(gain), extended_.back()});
    };

    // Lanes ascend by states, so those that may pay come first.
    const OneHot& table = among == Among::kAll ? index_->one_hot() : shortlist_table();
    const float* const lane_states = table.states().data();
    const int lanes = static_cast<int>(
        std::partition_point(lane_states, lane_states + table.lanes(),
                             [&](float count) { return may_pay(static_cast<int>(count)); }) -
        lane_states);
    const double prior = metric_->prior() / q;
    const float* const sums =
        lanes == 0 ? nullptr
                   : counter_.extend(table, child, parents, lanes, static_cast<float>(prior / r),
                                     static_cast<float>(prior));
    if (sums == nullptr) {
      for (int lane = 0; lane < lanes; ++lane) score_alone(table.variable(lane));
    } else {
      const auto per_state = static_cast<float>(metric_->penalty(r, q));
      const auto baseline = static_cast<float>(metric_->penalised() ? 0 : score);
      const auto lowest = static_cast<float>(floor);
      for (int lane = 0; lane < lanes; ++lane) {
        const float gain = sums[lane] - baseline - per_state * (lane_states[lane] - 1);
        if (gain > lowest && is_new(table.variable(lane))) {
          found_.push_back({gain, static_cast<Variable>(table.variable(lane))});
        }
      }
      work_ += lanes + kWorkPerExtension * found_.size();
    }
    for (const int variable : table.left_out()) score_alone(variable);
    return found_;
  }

  /// Sets what `Among::kShortlist` means. Its table is built when a pass first needs it.
  void set_shortlist(const std::vector<int>& variables) {
    shortlist_ = variables;
    shortlist_table_.reset();
  }

  /// Adds work that a caller did itself, so that it has one figure to take.
  void charge(Work work) { work_ += work; }
  Work take_work() { return std::exchange(work_, 0) + counter_.take_work(); }

 private:
  /// Covers the caller's sorting too.
  static constexpr Work kWorkPerExtension = 25;

  const OneHot& shortlist_table() {
    if (shortlist_table_) return *shortlist_table_;
    work_ += shortlist_.size() * index_->rows().rows / 2;
    return shortlist_table_.emplace(index_->one_hot_of(shortlist_));
  }

  const CountIndex* index_;
  const Metric* metric_;
  Counter counter_;
  std::vector<Extension> found_;
  std::vector<Variable> extended_;
  std::vector<int> shortlist_;
  std::optional<OneHot> shortlist_table_;
  Work work_ = 0;
};

/// A table made ready for scoring, with a scorer for each thread.
class Scorers {
 public:
  Scorers(const Dataset& data, Metric metric, int threads, const Budget& budget,
          const Kernel& kernel = active_kernel())
      : index_(data, kernel), metric_(std::move(metric)), scorers_(threads, {index_, metric_}) {
    index_.build(threads, budget);
  }
  Scorers(const Scorers&) = delete;
  Scorers& operator=(const Scorers&) = delete;

  Scorer& operator[](int worker) { return scorers_[worker]; }
  const CountIndex& index() const { return index_; }
  const Metric& metric() const { return metric_; }

  /// The work of a typical extension pass: the scale of default efforts.
  double pass_work() const {
    const auto rows = static_cast<double>(index_.rows().rows);
    double work = rows + index_.variables();
    for (const Block& block : index_.one_hot().blocks()) work += rows / 2 + 100.0 * block.slots;
    return work;
  }

 private:
  CountIndex index_;
  Metric metric_;
  std::vector<Scorer> scorers_;
};

}  // namespace bnfastcore::detail
