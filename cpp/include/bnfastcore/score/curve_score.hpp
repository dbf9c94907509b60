// A score on moments alone: each variable's curves are regressed on its parents' curves as if they
// were normal. It reads no rows, and stands in for the flexible score while a search is wide.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "bnfastcore/score/data_score.hpp"
#include "bnfastcore/stats/basis/terms.hpp"

namespace bnfastcore::detail {

class CurveScore final : public DataScore {
 public:
  /// With `lines`, a number has no curve but its line. Equivalent graphs of numbers then score
  /// alike.
  CurveScore(std::shared_ptr<Expansion> table, double penalty, bool lines)
      : DataScore(table->data().variables()),
        table_(std::move(table)),
        cost_(TermCost::of(table_->data().sample_size(), penalty)),
        lines_(lines) {}

  void build(int threads, const Budget& budget) override {
    if (!table_->built()) table_->build(threads, budget);
  }
  std::unique_ptr<Worker> worker() const override { return std::make_unique<Scratch>(); }
  double cost() const override { return 2e4 + 200.0 * variables(); }

  /// It is 0 without parents.
  FamilyScore score_any(int child, Span<Variable> parents, Worker& /*worker*/) const override {
    const Design design(*table_, parents, false, lines_);
    FamilyScore scored{parents.empty() || (*table_)[child].size() == 0 ? 0 : -kInfinity};
    if (scored.score == 0) return scored;
    for (const int responses : views_of(child)) {
      scored.score = std::max(scored.score, regress(child, design, responses).score);
      scored.work += 1500 + 10 * design.size() * design.size();
    }
    return scored;
  }

  void extend(Span<Pass> batch, Extensions* out, Worker& worker) const override {
    if (!table_->built()) return LocalScore::extend(batch, out, worker);
    for (const Pass& pass : batch) {
      for (const int responses : views_of(pass.family.child))
        extend(pass.family, responses, &pass.score, pass.floor, *out, worker);
      keep_each_once(out++->found);
    }
  }

  /// Lists the parents that gain more than `floor` in a regression of so many of the child's
  /// curves, over that regression's own score unless another is given. The table is built.
  void extend(const Family& family, int responses, const double* score, double floor,
              Extensions& out, Worker& worker) const {
    auto& scratch = static_cast<Scratch&>(worker);
    const Design design(*table_, family.parents, false, lines_);
    const Regression fit = regress(family.child, design, responses);
    const double behind = score != nullptr ? *score - fit.score : 0;
    const std::vector<std::size_t> terms = terms_of(fit.sweep);
    read_moments(family.child, design, fit.sweep, terms, scratch);
    out.work += 3000 + 10 * design.size() * design.size() +
                (terms.size() + 2) * (responses + 1) * scratch.explained.size() / 2;
    const double before = cost_.score(fit.sweep, terms.size(), responses);
    for (int parent = 0; parent < variables(); ++parent) {
      if (parent == family.child || family.parents.contains(parent)) continue;
      if (!is_promising(parent, design, fit.sweep, behind + floor, scratch)) continue;
      fill_block(parent, design, fit.sweep, terms, scratch);
      const std::size_t fewest = (*table_)[parent].fewest;
      const double gain = best_width(scratch.block, responses, fewest, terms.size(), cost_).second -
                          before - behind;
      if (gain > floor) out.found.push_back({gain, static_cast<Variable>(parent)});
      out.work += 1500 + 10 * terms.size() * terms.size();
    }
  }

  /// Leaves each parent's best gain, and puts the best first.
  static void keep_each_once(std::vector<Extension>& found) {
    keep_best(found, found.size());
    std::vector<Variable> seen;
    remove_where(found, [&](const Extension& by) {
      if (is_in(by.parent, seen)) return true;
      seen.push_back(by.parent);
      return false;
    });
  }

  /// The numbers of its curves that may stand for a child. An ordinal one may do with its line.
  std::vector<int> views_of(int child) const {
    const Basis& basis = (*table_)[child];
    if (basis.size() == 0) return {};
    if (basis.responses == 1 || column_of(table_->data(), child).levels().empty())
      return {basis.responses};
    return {1, basis.responses};
  }

 private:
  struct Scratch : Worker {
    std::vector<const RowVector*> of_terms;  ///< Their moments with all features.
    std::vector<RowVector> of_residuals;     ///< Likewise, by response.
    RowVector explained;                     ///< Roughly, the share of each feature's variance.
    Sweep block;
    std::vector<double> crossed, slopes;
  };

  struct Regression {
    Sweep sweep;
    double score;  ///< Over that of no parents.
  };

  Regression regress(int child, const Design& design, int responses) const {
    const std::vector<BasisCurve> all =
        design.with_child(child, (*table_)[child].scored, responses);
    Regression fit{{table_->moments(all), all.size()}, cost_(0, responses)};
    fit.score += choose_terms(fit.sweep, design, cost_);
    return fit;
  }

  /// The place of a parent's first curve among all features, and the number of its curves.
  std::pair<std::size_t, std::size_t> curves_of(int parent) const {
    const Basis& basis = (*table_)[parent];
    const int count = basis.size() - basis.scored;
    return {table_->place({parent, basis.scored}),
            lines_ && basis.grid.states == 0 ? std::min(count, 1) : count};
  }

  void read_moments(int child, const Design& design, const Sweep& fit,
                    const std::vector<std::size_t>& terms, Scratch& scratch) const {
    scratch.of_terms.clear();
    for (const std::size_t term : terms)
      scratch.of_terms.push_back(&table_->moments(design.features[term]));
    scratch.of_residuals.resize(fit.size() - design.size());
    for (std::size_t response = 0; response < scratch.of_residuals.size(); ++response) {
      RowVector& own = scratch.of_residuals[response];
      own = table_->moments({child, (*table_)[child].scored + static_cast<int>(response)});
      for (std::size_t place = 0; place < terms.size(); ++place)
        add_scaled(own, -fit(terms[place], design.size() + response), *scratch.of_terms[place]);
    }
    scratch.explained.assign(scratch.of_residuals.front().size(), 0);
    for (const RowVector* const moments : scratch.of_terms)
      update(scratch.explained, *moments, [](auto& x, const auto& y) { x += y * y; });
  }

  /// Takes a parent's curves as uncorrelated, and then asks for only half of what they must gain.
  bool is_promising(int parent, const Design& design, const Sweep& fit, double floor,
                    const Scratch& scratch) const {
    constexpr float kLeastLeft = 0.02F;
    constexpr double kAllowance = 2;
    const auto [first, count] = curves_of(parent);
    const std::size_t responses = scratch.of_residuals.size();
    double gain = 0;
    for (std::size_t place = first; place < first + count; ++place) {
      double share = 0;
      for (std::size_t response = 0; response < responses; ++response) {
        const std::size_t own = design.size() + response;
        const double covariance = scratch.of_residuals[response][place];
        share += covariance * covariance / std::max(fit(own, own), Sweep::kLeastVariance);
      }
      share /= std::max(1 - scratch.explained[place], kLeastLeft);
      gain += kAllowance * cost_.sample_size / 2 * share - cost_.per_parameter * responses;
      if (gain > floor || share > 0.5) return true;
    }
    return false;
  }

  /// The covariances of a parent's curves and the responses, given the terms.
  void fill_block(int parent, const Design& design, const Sweep& fit,
                  const std::vector<std::size_t>& terms, Scratch& scratch) const {
    const auto [first, count] = curves_of(parent);
    const std::size_t responses = scratch.of_residuals.size();
    const std::size_t size = terms.size();
    std::vector<double>& crossed = scratch.crossed;
    std::vector<double>& slopes = scratch.slopes;
    crossed.resize(size * count);
    slopes.assign(size * count, 0);
    for (std::size_t term = 0; term < size; ++term)
      std::copy_n(&(*scratch.of_terms[term])[first], count, &crossed[term * count]);
    for (std::size_t a = 0; a < size; ++a) {
      for (std::size_t b = 0; b < size; ++b)
        subtract_scaled(&slopes[a * count], fit(terms[a], terms[b]), &crossed[b * count], count);
    }
    Sweep& block = scratch.block;
    block.reset(count + responses);
    for (std::size_t a = 0; a < count; ++a) {
      for (std::size_t b = 0; b < count; ++b) block(a, b) = a == b ? 1 : 0;
      for (std::size_t term = 0; term < size; ++term)
        subtract_scaled(&block(a, 0), slopes[term * count + a], &crossed[term * count], count);
    }
    for (std::size_t a = 0; a < responses; ++a) {
      for (std::size_t b = 0; b < count; ++b)
        block(count + a, b) = block(b, count + a) = scratch.of_residuals[a][first + b];
      for (std::size_t b = 0; b < responses; ++b)
        block(count + a, count + b) = fit(design.size() + a, design.size() + b);
    }
  }

  std::shared_ptr<Expansion> table_;
  TermCost cost_;
  bool lines_;
};

}  // namespace bnfastcore::detail
