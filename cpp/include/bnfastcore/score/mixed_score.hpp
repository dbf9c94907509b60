// The score of a table with discrete and continuous variables.
//
// A discrete child is counted, and sees its continuous parents through their bins. A continuous
// child has a regression on its continuous parents for each configuration of its discrete ones.
// Either way a family is a proper conditional density, so arcs can be compared in both directions.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/score/data_score.hpp"
#include "bnfastcore/score/gaussian_score.hpp"
#include "bnfastcore/score/regression_penalty.hpp"
#include "bnfastcore/stats/moments/conditional_screen.hpp"
#include "bnfastcore/stats/moments/regression.hpp"
#include "bnfastcore/support/ranges.hpp"

namespace bnfastcore::detail {

class MixedScore final : public DataScore {
 public:
  /// `discrete` scores the discrete children. `gaussian` is the likelihood less `penalty`, for
  /// families without a discrete member.
  MixedScore(const Dataset& data, std::unique_ptr<DataScore> discrete,
             std::unique_ptr<const GaussianMetric> gaussian, RegressionPenalty penalty)
      : DataScore(data.variables()),
        data_(data),
        penalty_(penalty),
        continuous_(continuous_variables(data)),
        places_(data.variables(), kDiscrete),
        counts_(std::move(discrete)),
        gaussian_(data, continuous_, std::move(gaussian)) {
    for (const int place : indices(continuous_.size())) places_[continuous_[place]] = place;
  }

  void build(int threads, const Budget& budget) override {
    counts_->build(threads, budget);
    gaussian_.build(threads, budget);
    whole_.emplace(data_, continuous_);
    if (const auto rows = pilot_rows(); !rows.empty())
      pilot_.emplace(take_rows(data_, rows), continuous_);
  }

  std::unique_ptr<Worker> worker() const override {
    auto scratch = std::make_unique<Scratch>();
    scratch->counting = counts_->worker();
    scratch->gaussian = gaussian_.worker();
    return scratch;
  }

  FamilyScore score_any(int child, Span<Variable> parents, Worker& worker) const override {
    auto& scratch = static_cast<Scratch&>(worker);
    if (is_discrete(child)) return counts_->score_any(child, parents, *scratch.counting);
    const Size size = size_of(parents);
    FamilyScore scored;
    if (size.configurations == 1) {
      scratch.placed.clear();
      for (const int parent : parents) {
        if (!is_discrete(parent)) scratch.placed.push_back(static_cast<Variable>(places_[parent]));
      }
      scored = gaussian_.score_any(places_[child], scratch.placed, *scratch.gaussian);
    } else {
      scored.score = scratch.regression.fit(data_, child, parents) - penalty(size) +
                     gaussian_.copula_term(places_[child]);
      scored.work = 500 + data_.rows() * (4 + triangle(size.continuous + 2)) / 4;
    }
    scored.superset_bound = ceiling(child, size.with_continuous());
    return scored;
  }

  void extend(Span<Pass> batch, Extensions* out, Worker& worker) const override {
    auto& scratch = static_cast<Scratch&>(worker);
    for (const Pass& pass : batch) {
      if (is_discrete(pass.family.child)) {
        Pass over_all = pass;
        over_all.among = nullptr;  // counting is cheap beside the screen
        counts_->extend({&over_all, 1}, out, *scratch.counting);
      } else if (pass.to_beat < kInfinity) {
        LocalScore::extend({&pass, 1}, out, worker);  // the screen's error has no bound
      } else if (!pass.family.parents.full()) {
        screen(pass, *out, scratch);
      }
      ++out;
    }
  }

  bool admissible(const Family& family) const override {
    if (is_discrete(family.child)) return counts_->admissible(family);
    return size_of(family.parents).parameters() <= kMaxCptCells;
  }
  double ceiling(const Family& family) const override {
    return is_discrete(family.child) ? counts_->ceiling(family)
                                     : ceiling(family.child, size_of(family.parents));
  }
  double bound(const Family& family) const override {
    return is_discrete(family.child)
               ? counts_->bound(family)
               : ceiling(family.child, size_of(family.parents).with_continuous());
  }
  double penalty(const Family& family) const override {
    return is_discrete(family.child) ? counts_->penalty(family) : penalty(size_of(family.parents));
  }

  double cost() const override {
    const auto continuous = static_cast<double>(continuous_.size());
    const double screening = static_cast<double>(data_.rows()) * (10 + variables() / 5.0);
    return counts_->cost() + screening * continuous / variables();
  }
  double usual_cost() const override {
    return std::min(cost(), 15.0 * static_cast<double>(data_.rows()) + 2e4);
  }

  bool favours_stages() const override { return counts_->favours_stages(); }
  bool favours_shortlists() const override { return pilot_.has_value(); }

  double listing_cost(const SearchSpace& space) const override {
    return enumeration_cost(space, 500 + 4.0 * static_cast<double>(data_.rows()));
  }
  std::optional<FoundSets> list(const SearchSpace& space, const Budget& budget) const override {
    return enumerate_sets(*this, space, budget);
  }

 private:
  static constexpr int kDiscrete = -1;
  /// The pilot has this share of the rows, and at least so many. It sees only strong parents, and
  /// the fewer its rows, the more is left to the passes over all of them.
  static constexpr double kPilotShare = 0.1;
  static constexpr double kFewestPilotRows = 400;
  /// A gain in the pilot is believed above so many nats, and so many more a parameter. Less sends
  /// ascents after noise, and more leaves weak parents to the passes over all rows.
  static constexpr double kPilotEvidence = 3;
  static constexpr double kPilotEvidenceEach = 3;

  struct Scratch : Worker {
    std::unique_ptr<Worker> counting, gaussian;
    Regression regression;
    ConditionalScreen screen;
    std::vector<Variable> placed;
  };

  /// Of a continuous child's parents.
  struct Size {
    double configurations = 1;
    std::size_t continuous = 0;

    double parameters() const { return configurations * static_cast<double>(continuous + 2); }
    /// No useful parent adds fewer parameters.
    Size with_continuous() const { return {configurations, continuous + 1}; }
  };

  bool is_discrete(int variable) const { return places_[variable] == kDiscrete; }

  Size size_of(Span<Variable> parents) const {
    Size size;
    for (const int parent : parents) {
      if (is_discrete(parent)) {
        size.configurations *= data_.states(parent);
      } else {
        ++size.continuous;
      }
    }
    return size;
  }

  double penalty(Size size) const { return penalty_(size.configurations, size.continuous); }
  double ceiling(int child, Size size) const {
    const double log_variance = std::log(column_of(data_, child).least_variance());
    return -data_.sample_size() / 2 * (kLogTwoPi + log_variance) - penalty(size) +
           gaussian_.copula_term(places_[child]);
  }

  /// None if the table is too short to gain from a pilot.
  std::vector<std::uint32_t> pilot_rows() const {
    const double share =
        std::max(kPilotShare, kFewestPilotRows / static_cast<double>(data_.rows()));
    std::vector<std::uint32_t> rows;
    Random random(0, 0);
    for (std::uint32_t row = 0; row < data_.rows() && share < 0.5; ++row) {
      if (random.chance(share) && weight_of(data_, row) > 0) rows.push_back(row);
    }
    return rows;
  }

  void screen(const Pass& pass, Extensions& out, Scratch& scratch) const {
    const Family& family = pass.family;
    std::vector<int> discrete;
    std::vector<int> members;
    for (const int parent : family.parents) {
      is_discrete(parent) ? discrete.push_back(parent) : members.push_back(places_[parent]);
    }
    members.push_back(places_[family.child]);
    const bool piloted = pass.among != nullptr && pilot_;
    const Panels& panels = piloted ? *pilot_ : *whole_;
    const double scale = data_.sample_size() / panels.data().sample_size();
    ConditionalScreen& screen = scratch.screen;
    screen.prepare(panels, discrete, members);
    out.work += screen.preparing_work();

    const Size size = size_of(family.parents);
    const auto is_new = [&](int parent) {
      return parent != family.child && !family.parents.contains(parent);
    };
    const auto report = [&](int parent, double likelihood, Size larger) {
      const double parameters = larger.parameters() - size.parameters();
      if (piloted && likelihood < kPilotEvidence + kPilotEvidenceEach * parameters) return;
      // Chance alone gains half a nat a parameter, whatever the rows.
      const double gain =
          scale * likelihood - (scale - 1) / 2 * parameters - (penalty(larger) - penalty(size));
      if (gain > pass.floor) out.found.push_back({gain, static_cast<Variable>(parent)});
    };
    for (std::size_t first = 0; first < continuous_.size(); first += Panels::kWidth) {
      const auto gains = screen.continuous_gains(panels.panel(first / Panels::kWidth));
      out.work += screen.continuous_work();
      for (std::size_t place = first; place < std::min(continuous_.size(), first + gains.size());
           ++place) {
        if (is_new(continuous_[place]))
          report(continuous_[place], gains[place - first], size.with_continuous());
      }
    }
    const auto with = [&](int parent) {
      return Size{size.configurations * data_.states(parent), size.continuous};
    };
    const auto wanted = [&](int parent) {
      return is_new(parent) && (pass.among == nullptr || is_in(parent, pass.among->variables)) &&
             with(parent).parameters() <= kMaxCptCells &&
             ceiling(family.child, with(parent)) > pass.score + pass.floor;
    };
    for (const Bundle& bundle : panels.bundles()) {
      if (!any_of(bundle.variables, wanted)) continue;
      const double* gain = screen.discrete_gains(data_, bundle).data();
      for (const int parent : bundle.variables) {
        if (wanted(parent)) report(parent, *gain, with(parent));
        ++gain;
      }
      out.work += screen.discrete_work(bundle);
    }
  }

  Dataset data_;
  RegressionPenalty penalty_;
  std::vector<int> continuous_;
  std::vector<int> places_;  ///< Each variable's among the continuous ones, or kDiscrete.
  std::unique_ptr<DataScore> counts_;
  GaussianScore gaussian_;
  std::optional<Panels> whole_;
  std::optional<Panels>
      pilot_;  ///< A sample of the rows, which passes over shortlists read instead.
};

}  // namespace bnfastcore::detail
