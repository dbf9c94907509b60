// The adaptive score: a family's marginal likelihood under a prior that is fitted to it.
//
// A pass holds the prior where the family has it, which makes it one sum over buckets. Refitting
// mostly raises a gain, so the best few are scored exactly even if they seem to lose.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/score/counting_score.hpp"
#include "bnfastcore/score/enumeration.hpp"
#include "bnfastcore/stats/fitted_prior.hpp"

namespace bnfastcore::detail {

class AdaptiveScore final : public CountingScore {
 public:
  explicit AdaptiveScore(const Dataset& data, const Kernel& kernel = active_kernel())
      : CountingScore(data, kernel), most_cells_(most_cells(data)) {}

  std::unique_ptr<Worker> worker() const override { return std::make_unique<Scratch>(index()); }

  /// Leaves the family's prior in the worker.
  FamilyScore score_any(int child, Span<Variable> parents, Worker& worker) const override {
    const int states = index().states(child);
    if (states == 1) return {0, 0};
    auto& scratch = static_cast<Scratch&>(worker);
    const FamilyCounts& counts = scratch.counter.count(child, parents);
    FittedPrior& prior = scratch.prior;
    const double unit = index().unit();
    prior.reset(states);
    counts.for_each_cell(states,
                         [&](int state, std::uint32_t n) { prior.add_cell(state, unit * n); });
    for (const std::uint32_t n : counts.configurations) {
      if (n > 0) prior.add_configuration(unit * n);
    }
    const double likelihood = std::min(0.0, prior.fit());
    return {likelihood - prior.cost_of_mean(), 0,
            scratch.counter.take_work() + 2 * counts.cells.size() + prior.work()};
  }

  void extend(Span<Pass> batch, Extensions* out, Worker& worker) const override {
    auto& scratch = static_cast<Scratch&>(worker);
    scratch.requests.clear();
    scratch.state_priors.resize(std::max(scratch.state_priors.size(), batch.size()));
    for (std::size_t number = 0; number < batch.size(); ++number)
      scratch.requests.push_back(request_for(batch[number], number, out[number], scratch));
    scratch.runner.run(scratch.requests, [&](std::size_t number, const CountedPass& counted) {
      read(batch[number], scratch.requests[number], counted, out[number], scratch);
    });
  }

  bool admissible(const Family& family) const override {
    return shape_of(family).cells() <= most_cells_;
  }
  bool favours_stages() const override { return true; }
  double ceiling(const Family& /*family*/) const override { return 0; }
  double bound(const Family& /*family*/) const override { return 0; }

  double listing_cost(const SearchSpace& space) const override {
    return enumeration_cost(space, kWorkToFit + 2 * rows());
  }
  std::optional<FoundSets> list(const SearchSpace& space, const Budget& budget) const override {
    return enumerate_sets(*this, space, budget);
  }

 private:
  /// More miss fewer parents that pay only under another prior, and each costs a count and a fit.
  static constexpr std::size_t kRescored = 2;
  /// A pass's prior is no stronger than this for each state, since the parent that matters most
  /// is the one that makes the child nearly deterministic.
  static constexpr double kStrongestInPass = 0.2;
  static constexpr double kWorkToFit = 1e4;

  struct Scratch : CountingWorker {
    using CountingWorker::CountingWorker;
    FittedPrior prior;
    std::vector<std::vector<float>> state_priors;  ///< By pass.
  };

  /// Empty cells are free to the score, but not to the model that stores them. A higher limit
  /// admits more of the large and nearly deterministic CPTs that real networks have.
  static double most_cells(const Dataset& data) {
    constexpr double kPerObservation = 64;
    constexpr double kAlwaysAdmitted = 1 << 14;
    return std::min({std::max(kAlwaysAdmitted, kPerObservation * data.sample_size()),
                     kMaxModelCells / data.variables(), kMaxCptCells});
  }

  /// Asks for no lanes where gains must be sure, since the error of an estimate has no bound.
  PassRequest request_for(const Pass& pass, std::size_t number, Extensions& out,
                          Scratch& scratch) const {
    const auto& [child, parents] = pass.family;
    const OneHot& table = table_of(pass);
    const int states = index().states(child);
    if (states == 1 || pass.to_beat < kInfinity) return {&table, child, parents, 0, 0, 0};
    out.work += score_any(child, parents, scratch).work;
    const double strength = std::min(scratch.prior.strength(), kStrongestInPass * states);
    std::vector<float>& priors = scratch.state_priors[number];
    priors.resize(states);
    for (int state = 0; state < states; ++state)
      priors[state] = static_cast<float>(strength * scratch.prior.mean(state));
    return {&table, child, parents, table.lanes(), 0, static_cast<float>(strength), priors.data()};
  }

  void read(const Pass& pass, const PassRequest& request, const CountedPass& counted,
            Extensions& out, Scratch& scratch) const {
    const auto& [child, parents] = pass.family;
    const Shape shape = shape_of(pass.family);
    if (shape.states == 1 || parents.full()) return;
    out.work += counted.work() + kWorkPerExtension * request.lanes;
    if (counted.sums() == nullptr) return LocalScore::extend({&pass, 1}, &out, scratch);
    const OneHot& table = *request.table;
    for (const int parent : table.left_out()) extend_by(parent, pass, out, scratch);

    std::array<Extension, kRescored> best;
    best.fill({-kInfinity, 0});
    for (int lane = 0; lane < request.lanes; ++lane) {
      Extension by{counted.sums()[lane] - pass.score, static_cast<Variable>(table.variable(lane))};
      if ((by.gain <= pass.floor && by.gain <= best.back().gain) || by.parent == child ||
          parents.contains(by.parent) ||
          shape.with_parent(index().states(by.parent)).cells() > most_cells_) {
        continue;
      }
      for (Extension& kept : best) {
        if (by.gain > kept.gain) std::swap(by, kept);
      }
      if (by.gain > pass.floor) out.found.push_back(by);
    }
    for (const Extension& by : best) {
      if (by.gain > -kInfinity) extend_by(by.parent, pass, out, scratch);
    }
  }

  double most_cells_;
};

}  // namespace bnfastcore::detail
