// Any score, less a cost for each arc: the logarithm of a prior that favours sparse graphs.
// Where rows come in groups, a family also pays for how little they differ within one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/score/data_score.hpp"
#include "bnfastcore/score/group_penalty.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore::detail {

class ArcCost final : public DataScore {
 public:
  /// The cost is not negative, so the score's bounds and pruning still hold.
  ArcCost(std::unique_ptr<DataScore> score, double cost, GroupPenalty for_groups = {})
      : DataScore(score->variables()),
        inner_(std::move(score)),
        cost_(cost),
        for_groups_(std::move(for_groups)) {}

  void build(int threads, const Budget& budget) override { inner_->build(threads, budget); }

  std::unique_ptr<Worker> worker() const override {
    auto scratch = std::make_unique<Scratch>();
    scratch->inner = inner_->worker();
    return scratch;
  }

  FamilyScore score_any(int child, Span<Variable> parents, Worker& worker) const override {
    FamilyScore scored = inner_->score_any(child, parents, *static_cast<Scratch&>(worker).inner);
    scored.score -= cost_of(child, parents);
    scored.superset_bound -= cost_of(child, parents) + cost_;
    return scored;
  }

  void extend(Span<Pass> batch, Extensions* out, Worker& worker) const override {
    auto& scratch = static_cast<Scratch&>(worker);
    scratch.passes.assign(batch.begin(), batch.end());
    for (Pass& pass : scratch.passes) {
      pass.score += cost_of(pass.family);
      pass.floor += cost_;
      pass.to_beat += cost_;
    }
    inner_->extend(scratch.passes, out, *scratch.inner);
    for (std::size_t number = 0; number < batch.size(); ++number) {
      // The cost's rounding must not take a gain from above `to_beat` to below it.
      const double to_beat = batch[number].to_beat;
      for (Extension& by : out[number].found)
        by.gain = std::max(by.gain - cost_, by.gain >= to_beat + cost_ ? to_beat : -kInfinity);
      if (for_groups_) charge_for_groups(batch[number], out[number].found);
    }
  }

  /// Every smaller family also saves one cost. What it saves for groups differs by parent.
  void shrink(const Family& family, double own, Extensions& out, Worker& worker) const override {
    if (for_groups_) return LocalScore::shrink(family, own, out, worker);
    inner_->shrink(family, own + cost_of(family) - cost_, out,
                   *static_cast<Scratch&>(worker).inner);
  }

  bool admissible(const Family& family) const override { return inner_->admissible(family); }
  double ceiling(const Family& family) const override {
    return inner_->ceiling(family) - cost_of(family);
  }
  double bound(const Family& family) const override {
    return inner_->bound(family) - cost_of(family) - cost_;
  }
  double penalty(const Family& family) const override {
    return inner_->penalty(family) + cost_of(family);
  }

  double unit() const override { return inner_->unit(); }
  bool symmetric() const override { return !for_groups_ && inner_->symmetric(); }
  double cost() const override { return inner_->cost(); }
  double usual_cost() const override { return inner_->usual_cost(); }
  std::size_t batch_size() const override { return inner_->batch_size(); }
  bool favours_regrowing() const override { return inner_->favours_regrowing(); }
  bool favours_stages() const override { return inner_->favours_stages(); }
  bool favours_shortlists() const override { return inner_->favours_shortlists(); }
  std::unique_ptr<Shortlist> shortlist(const std::vector<int>& variables) const override {
    return inner_->shortlist(variables);
  }

  std::vector<Adjacency> suggested_graphs(const Budget& budget) const override {
    return inner_->suggested_graphs(budget);
  }

  double listing_cost(const SearchSpace& space) const override {
    return inner_->listing_cost(without_costs(space));
  }
  std::optional<FoundSets> list(const SearchSpace& space, const Budget& budget) const override {
    std::optional<FoundSets> found = inner_->list(without_costs(space), budget);
    if (!found) return found;
    for (int child = 0; child < variables(); ++child) {
      Cache& cache = found->caches[child];
      if (budget.interrupted()) return std::nullopt;
      for (ScoredSet& set : cache) set.score -= cost_of(child, set.parents);
      prune(cache);
    }
    return found;
  }

 private:
  struct Scratch : Worker {
    std::unique_ptr<Worker> inner;
    std::vector<Pass> passes;
  };

  double cost_of(int child, Span<Variable> parents) const {
    return cost_ * static_cast<double>(parents.size()) + for_groups_(child, parents);
  }
  double cost_of(const Family& family) const { return cost_of(family.child, family.parents); }

  void charge_for_groups(const Pass& pass, std::vector<Extension>& found) const {
    const auto& [child, parents] = pass.family;
    const double paid = for_groups_(child, parents);
    for (Extension& by : found) {
      // An estimate that reached `to_beat` may stand for any gain above that.
      const double least = !by.exact && by.gain >= pass.to_beat ? pass.to_beat : -kInfinity;
      by.gain = std::max(least, by.gain + paid - for_groups_(child, parents.with(by.parent)));
    }
    remove_where(found, [&](const Extension& by) {
      return by.gain <= pass.floor && by.gain < pass.to_beat;
    });
  }

  SearchSpace without_costs(SearchSpace space) const {
    for (int child = 0; child < static_cast<int>(space.base.size()); ++child)
      space.base[child].score += cost_of(child, space.base[child].parents);
    return space;
  }

  std::unique_ptr<DataScore> inner_;
  double cost_;
  GroupPenalty for_groups_;
};

}  // namespace bnfastcore::detail
