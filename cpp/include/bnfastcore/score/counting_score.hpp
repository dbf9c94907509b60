// What the scores of discrete variables share: the counting index, and what its passes cost.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

#include "bnfastcore/score/data_score.hpp"
#include "bnfastcore/score/metric.hpp"
#include "bnfastcore/stats/counts/pass_runner.hpp"

namespace bnfastcore::detail {

class CountingScore : public DataScore {
 public:
  void build(int threads, const Budget& budget) override { index_.build(threads, budget); }

  bool admissible(const Family& family) const override {
    return shape_of(family).cells() <= kMaxCptCells;
  }

  double cost() const override {
    double work = charged_rows() + variables();
    for (const Block& block : index_.one_hot().blocks())
      work += charged_rows() / 2 + 100.0 * block.slots;
    return work;
  }
  /// A search in stages makes passes whose buckets, with many states, cost as much as their rows.
  double usual_cost() const override {
    const double counting = std::min(cost(), 12 * charged_rows() + 2e4);
    if (!favours_stages()) return counting;
    double slots = 0;
    for (const Block& block : index_.one_hot().blocks()) slots += block.slots;
    const double states = 1 + slots * kLanes / std::max(kLanes, index_.one_hot().lanes());
    return counting + std::min(counting, 2 * states * states * slots);
  }
  std::size_t batch_size() const final {
    const bool shares = index_.tiled(1) ||
                        static_cast<int>(index_.one_hot().blocks().size()) >= kBlocksWorthSharing;
    return shares ? PassRunner::kPassesTogether : 1;
  }

  bool favours_shortlists() const override {
    return index_.built() && index_.one_hot().lanes() >= kShortlistsFrom;
  }
  std::unique_ptr<Shortlist> shortlist(const std::vector<int>& variables) const final {
    auto made = std::make_unique<ShortTable>();
    made->variables = variables;
    made->table = index_.one_hot_of(variables);
    made->work = variables.size() * index_.rows().size / 2;
    return made;
  }

  Shape shape_of(int child, Span<Variable> parents) const {
    Shape shape{index_.states(child), 1};
    for (const int parent : parents) shape.configurations *= index_.states(parent);
    return shape;
  }
  Shape shape_of(const Family& family) const { return shape_of(family.child, family.parents); }

 protected:
  /// Covers the caller's sorting too.
  static constexpr Work kWorkPerExtension = 25;

  struct CountingWorker : Worker {
    explicit CountingWorker(const CountIndex& index) : counter(index), runner(index) {}
    Counter counter;
    PassRunner runner;
    std::vector<PassRequest> requests;
  };

  CountingScore(const Dataset& data, const Kernel& kernel)
      : DataScore(data.variables()), index_(data, kernel) {}

  const CountIndex& index() const { return index_; }
  double rows() const { return static_cast<double>(index_.rows().size); }

  /// The variables that a pass tries.
  const OneHot& table_of(const Pass& pass) const {
    return pass.among == nullptr ? index_.one_hot()
                                 : static_cast<const ShortTable*>(pass.among)->table;
  }

 private:
  /// With fewer variables, a pass over all of them is worth its price.
  static constexpr int kShortlistsFrom = 1500;
  /// A table of fewer blocks stays in the processor's cache anyway, so batches would not help.
  static constexpr int kBlocksWorthSharing = 3;

  struct ShortTable : Shortlist {
    OneHot table;
  };

  /// Nearly every row with a real weight is heavy.
  double charged_rows() const {
    const auto heavy = static_cast<double>(index_.unit() == 1 ? 0 : index_.rows().heavy());
    return rows() + (CountIndex::kHeavyFrom - 1) * heavy;
  }

  CountIndex index_;
};

}  // namespace bnfastcore::detail
