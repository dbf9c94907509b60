// The score of a table of discrete variables: a metric, fed by the counting kernels.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/score/counting_score.hpp"
#include "bnfastcore/score/metric.hpp"
#include "bnfastcore/score/subset_lattice.hpp"
#include "bnfastcore/score/subset_terms.hpp"

namespace bnfastcore::detail {

class CountScore final : public CountingScore {
 public:
  CountScore(const Dataset& data, std::unique_ptr<const Metric> metric,
             const Kernel& kernel = active_kernel())
      : CountingScore(data, kernel),
        metric_(std::move(metric)),
        entropies_(data.variables(), kInfinity),
        places_(data.variables()) {
    const OneHot& table = index().one_hot();
    for (int lane = 0; lane < table.lanes(); ++lane) places_[table.variable(lane)] = lane;
    int place = table.lanes();
    for (const int variable : table.left_out()) places_[variable] = place++;
  }

  void build(int threads, const Budget& budget) override {
    CountingScore::build(threads, budget);
    const auto observations = static_cast<double>(index().data().observations());
    for (int variable = 0; variable < variables(); ++variable) {
      if (index().marginal(variable).empty()) continue;
      entropies_[variable] = 0;
      for (const double n : index().marginal(variable)) {
        if (n > 0) entropies_[variable] += index().unit() * n * std::log(observations / n);
      }
    }
  }

  std::unique_ptr<Worker> worker() const override { return std::make_unique<Scratch>(index()); }

  FamilyScore score_any(int child, Span<Variable> parents, Worker& worker) const override {
    const Shape shape = shape_of(child, parents);
    if (shape.states == 1) return {0, 0};
    Counter& counter = static_cast<Scratch&>(worker).counter;
    const FamilyCounts& counts = counter.count(child, parents);
    return {metric_->family(counts, shape), metric_->superset_bound(counts, shape),
            counter.take_work() + counts.cells.size() * metric_->work_per_cell()};
  }

  void extend(Span<Pass> batch, Extensions* out, Worker& worker) const override {
    auto& scratch = static_cast<Scratch&>(worker);
    scratch.requests.clear();
    for (const Pass& pass : batch) scratch.requests.push_back(request_for(pass));
    scratch.runner.run(scratch.requests, [&](std::size_t number, const CountedPass& counted) {
      read(batch[number], scratch.requests[number], counted, out[number], scratch);
    });
  }

  double ceiling(const Family& family) const override { return -penalty(family); }
  double bound(const Family& family) const override {
    return -metric_->penalty(shape_of(family).with_parent(2));
  }
  double penalty(const Family& family) const override { return metric_->penalty(shape_of(family)); }
  bool favours_stages() const override { return metric_->tolerates_sparse_tables(); }
  bool symmetric() const override { return true; }

  double listing_cost(const SearchSpace& space) const override {
    return std::min(lattice_cost(space), terms_cost(space));
  }
  std::optional<FoundSets> list(const SearchSpace& space, const Budget& budget) const override {
    if (terms_cost(space) < lattice_cost(space))
      return SubsetTerms(index(), *metric_, space).sets(budget);
    std::optional<Caches> caches = SubsetLattice(index(), *metric_, space).caches(budget);
    if (!caches) return std::nullopt;
    return FoundSets{std::move(*caches), true};
  }

 private:
  struct Scratch : CountingWorker {
    using CountingWorker::CountingWorker;
    FamilyCounts extended;
  };

  double lattice_cost(const SearchSpace& space) const {
    const SubsetLattice lattice(index(), *metric_, space);
    return lattice.fits() ? lattice.work() : kInfinity;
  }
  double terms_cost(const SearchSpace& space) const {
    const SubsetTerms terms(index(), *metric_, space);
    return terms.fits() ? terms.work(cost()) : kInfinity;
  }

  bool worth_trying(Shape shape, double score, int parent_states, double parent_entropy) const {
    return shape.states > 1 && shape.with_parent(parent_states).cells() <= kMaxCptCells &&
           metric_->may_pay(shape, score, parent_states, parent_entropy);
  }

  PassRequest request_for(const Pass& pass) const {
    const OneHot& table = table_of(pass);
    const Shape shape = shape_of(pass.family);
    // Lanes ascend by states, so those that may pay come first.
    const float* const states = table.states().data();
    const int wanted =
        pass.each_pair_once ? std::min(places_[pass.family.child], table.lanes()) : table.lanes();
    const float* const end = std::partition_point(states, states + wanted, [&](float count) {
      return worth_trying(shape, pass.score, static_cast<int>(count), kInfinity);
    });
    const Screen screen = metric_->screen(shape, pass.score);
    return {&table,
            pass.family.child,
            pass.family.parents,
            static_cast<int>(end - states),
            static_cast<float>(screen.cell_prior),
            static_cast<float>(screen.configuration_prior)};
  }

  /// Turns a pass's sums into gains, and scores one by one the variables that it did not cover.
  void read(const Pass& pass, const PassRequest& request, const CountedPass& counted,
            Extensions& out, Scratch& scratch) const {
    const OneHot& table = *request.table;
    const Family& family = pass.family;
    const Shape shape = shape_of(family);
    const auto may_pay = [&](int parent) {
      return worth_trying(shape, pass.score, index().states(parent), entropies_[parent]);
    };
    for (const int parent : table.left_out()) {
      if (pass.each_pair_once && places_[parent] >= places_[family.child]) break;
      if (may_pay(parent)) extend_by(parent, pass, out, scratch);
    }
    out.work += counted.work() + request.lanes;
    const float* const sums = counted.sums();
    if (sums == nullptr) {
      for (int lane = 0; lane < request.lanes; ++lane) {
        if (may_pay(table.variable(lane))) extend_by(table.variable(lane), pass, out, scratch);
      }
      return;
    }
    const Screen screen = metric_->screen(shape, pass.score);
    const double lowest = std::min(pass.floor, pass.to_beat - screen.tolerance);
    int states = 0;
    double charge = 0;  // for a parent of so many states
    for (int lane = 0; lane < request.lanes; ++lane) {
      if (const auto own = static_cast<int>(table.states()[lane]); own != states) {
        states = own;
        charge = metric_->penalty(shape.with_parent(states)) - metric_->penalty(shape);
      }
      double gain = sums[lane] - screen.baseline - charge;
      if (gain <= lowest) continue;
      const int parent = table.variable(lane);
      if (parent == family.child || family.parents.contains(parent) || !may_pay(parent)) continue;
      const bool may_beat = gain + screen.tolerance >= pass.to_beat;
      const bool exact = may_beat && counted.tallied();
      if (exact) {
        counted.extended_counts(lane, scratch.extended);
        gain = metric_->family(scratch.extended, shape.with_parent(index().states(parent))) -
               pass.score;
        out.work += 10 * scratch.extended.cells.size();
      } else if (may_beat) {
        gain = std::max(gain, pass.to_beat);
      }
      if (gain > pass.floor) out.found.push_back({gain, static_cast<Variable>(parent), exact});
    }
    out.work += kWorkPerExtension * out.found.size();
  }

  std::unique_ptr<const Metric> metric_;
  std::vector<double> entropies_;  ///< N H(variable); infinite where it is not known.
  std::vector<int> places_;        ///< Each variable's lane; those that have none come after.
};

}  // namespace bnfastcore::detail
