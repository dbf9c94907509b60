// Regressions for a category. Unlike a table they take numbers by value, and a further parent adds
// parameters rather than multiplying them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "bnfastcore/local/cpt.hpp"
#include "bnfastcore/local/predictor.hpp"
#include "bnfastcore/stats/basis/category_fit.hpp"

namespace bnfastcore {
namespace detail {

inline Polish polish_for(Prior prior) {
  if (!prior.pseudocount()) return Polish::kSmooth;
  return prior.pseudocount() == 0 ? Polish::kLikelihood : Polish::kShrunk;
}

/// Gives a predictor each state's logit, as its outputs from `first` on.
inline void add_logits(Predictor& predictor, std::size_t first, const CategoryFit& fit,
                       const Expansion& table) {
  const Classes& classes = fit.classes;
  const std::size_t states = classes.shares.size();
  for (std::size_t state = 0; state < states; ++state)
    predictor.intercepts[first + state] = std::log(classes.shares[state]);
  if (!fit.logits) return;
  const Logits& logits = *fit.logits;
  // Calls `visit(output, its predictor)`. Of two classes, the first has none.
  const auto for_each_output = [&](const auto& visit) {
    for (std::size_t state = 0; state < states; ++state) {
      const std::size_t label = classes.of_state[state] + logits.predictors();
      if (label >= classes.count) visit(first + state, label - classes.count);
    }
  };
  for_each_output([&](std::size_t output, std::size_t own) {
    predictor.intercepts[output] += logits.intercepts[own];
  });
  std::size_t term = 0;
  for (const BasisCurve feature : logits.features) {
    for_each_output([&](std::size_t output, std::size_t own) {
      predictor.add(table, feature, output, logits.coefficient(own, term));
    });
    ++term;
  }
  for (const auto& [a, b] : logits.products) {
    Curve& weights = predictor.add_product(table, a, b);
    for_each_output([&](std::size_t output, std::size_t own) {
      weights[output] = logits.coefficient(own, term);
    });
    ++term;
  }
}

/// What the two kinds share.
class CategoricalRegression : public LocalDistribution {
 public:
  static constexpr bool kContinuous = false;

  static double size(const Layout& layout) {
    return Predictor::size(layout) * layout.domain.states;
  }

  Domain domain() const override { return {states_}; }
  Parameters summary() const override { return table_ ? table_->summary() : Parameters{}; }
  /// If the parents are discrete, and their configurations few.
  const Cpt* as_table() const override { return table_ ? &*table_ : nullptr; }
  void check(const Layout& layout) const override { predictor_.check(layout); }

  double log_density(const Layout& layout, const Assignment& row) const override {
    return table_ ? table_->log_density(layout, row)
                  : log_share(predictor_(layout, row), row.codes[layout.child]);
  }

  double draw(const Layout& layout, const Assignment& row, Random& random) const override {
    if (table_) return table_->draw(layout, row, random);
    return draw_index(shares(predictor_(layout, row)), random);
  }

 protected:
  CategoricalRegression(Predictor predictor, std::size_t states)
      : predictor_(std::move(predictor)), states_(static_cast<int>(states)) {}

  /// Given the predictor's outputs: each state's probability, and the logarithm of one state's,
  /// which does not round to 0 far in a tail.
  virtual std::vector<double> shares(std::vector<double> outputs) const = 0;
  virtual double log_share(std::vector<double> outputs, int state) const = 0;
  const Predictor& predictor() const { return predictor_; }

  /// The last step of construction.
  template <class Derived>
  void tabulate(const Derived& whole) {
    constexpr double kMostCells = 1 << 17;
    const Layout layout = predictor_.own_layout();
    if (!layout.regressors.empty() || layout.configurations * states_ > kMostCells) return;
    Cpt& cpt = table_.emplace(states_);
    for_each_configuration(layout, [&](const Assignment& row) {
      for (const double share : whole.Derived::shares(predictor_(layout, row)))
        cpt.table.push_back(share);
    });
  }

 private:
  Predictor predictor_;
  int states_;
  std::optional<Cpt> table_;
};

}  // namespace detail

/// Each state has a logit. A small share of stray rows ignores the parents: far from the other rows
/// a sum of curves would claim odds that no table of this length can show.
class Softmax final : public detail::CategoricalRegression {
 public:
  static constexpr std::string_view kName = "softmax";

  Softmax(const detail::Predictor& logits, double stray_share)
      : CategoricalRegression(logits, logits.outputs()), stray_share_(stray_share) {
    tabulate(*this);
  }

  static Softmax fit(const Training& training) {
    const bool is_smooth = detail::polish_for(training.prior) == detail::Polish::kSmooth;
    const detail::FamilyBases family(training, is_smooth && training.layout.domain.states == 2);
    const detail::CategoryFit fit(family.table, family.child, family.parents, false, family.cost,
                                  detail::polish_for(training.prior), training.cancellation);
    detail::Predictor logits(family.table, family.parents, training.layout.domain.states);
    detail::add_logits(logits, 0, fit, family.table);
    logits.drop_idle_knots();
    const bool has_strays = training.prior.pseudocount() != 0;
    return {logits, has_strays ? 1 / (1 + family.cost.sample_size) : 0};
  }

  static Softmax rebuild(Parameters parameters, const Domain& domain) {
    const detail::Predictor logits(parameters);
    if (static_cast<int>(logits.outputs()) != domain.states)
      detail::fail("the distribution needs an intercept for each state");
    const std::vector<double> share = detail::take_finite(parameters, "stray_share");
    if (share.size() != 1 || share[0] < 0 || share[0] > 1)
      detail::fail("the distribution needs one stray share, from 0 to 1");
    return {logits, share[0]};
  }

  std::string_view kind() const override { return kName; }
  Parameters parameters() const override {
    Parameters lists = predictor().parameters();
    lists.push_back({"stray_share", {stray_share_}});
    return lists;
  }

  std::vector<double> shares(std::vector<double> logits) const override {
    const double largest = *std::max_element(logits.begin(), logits.end());
    double sum = 0;
    for (double& own : logits) sum += own = std::exp(own - largest);
    const double each = stray_share_ / static_cast<double>(logits.size());
    for (double& own : logits) own = (1 - stray_share_) / sum * own + each;
    return logits;
  }

  double log_share(std::vector<double> logits, int state) const override {
    if (stray_share_ > 0) return std::log(shares(std::move(logits))[state]);
    detail::log_softmax(logits.data(), logits.size());
    return logits[state];
  }

 private:
  double stray_share_;
};

/// Proportional odds: the logit of a state or any before it is that state's cut, less the
/// predictor.
class Ordinal final : public detail::CategoricalRegression {
 public:
  static constexpr std::string_view kName = "ordinal";

  Ordinal(const detail::Predictor& shift, std::vector<double> cuts)
      : CategoricalRegression(shift, cuts.size() + 1), cuts_(std::move(cuts)) {
    if (shift.outputs() != 1 || !detail::are_ascending(cuts_))
      detail::fail("the distribution needs one intercept, and cuts that ascend");
    tabulate(*this);
  }

  static Ordinal fit(const Training& training) {
    const detail::FamilyBases family(training);
    const detail::CategoryFit fit(family.table, family.child, family.parents, true, family.cost,
                                  detail::polish_for(training.prior), training.cancellation);
    detail::Predictor shift(family.table, family.parents, 1);
    for (std::size_t term = 0; fit.logits && term < fit.logits->features.size(); ++term)
      shift.add(family.table, fit.logits->features[term], 0, fit.logits->coefficients[term]);
    shift.drop_idle_knots();
    return {shift, cuts_of(fit)};
  }

  static Ordinal rebuild(Parameters parameters, const Domain& domain) {
    std::vector<double> cuts = detail::take_finite(parameters, "cuts");
    if (static_cast<int>(cuts.size()) + 1 != domain.states)
      detail::fail("the distribution needs a cut between each two states");
    return {detail::Predictor(parameters), std::move(cuts)};
  }

  std::string_view kind() const override { return kName; }
  Parameters parameters() const override {
    Parameters lists = predictor().parameters();
    lists.emplace_back("cuts", cuts_);
    return lists;
  }

  std::vector<double> shares(std::vector<double> shift) const override {
    std::vector<double> all(cuts_.size() + 1);
    for (std::size_t state = 0; state < all.size(); ++state)
      all[state] = std::exp(log_share_at(shift.front(), state));
    return all;
  }

  double log_share(std::vector<double> shift, int state) const override {
    return log_share_at(shift.front(), state);
  }

 private:
  double log_share_at(double shift, std::size_t state) const {
    const auto log_logistic = [](double logit) {
      return std::min(logit, 0.0) - std::log1p(std::exp(-std::abs(logit)));
    };
    if (cuts_.empty()) return 0;
    if (state == 0) return log_logistic(cuts_.front() - shift);
    const double log_above = log_logistic(shift - cuts_[state - 1]);
    if (state == cuts_.size()) return log_above;
    return log_above + log_logistic(cuts_[state] - shift) +
           std::log(-std::expm1(cuts_[state - 1] - cuts_[state]));
  }

  /// States that share a class split its probability where the predictor is 0.
  static std::vector<double> cuts_of(const detail::CategoryFit& fit) {
    constexpr double kLeastGap = 1e-9;
    const detail::Classes& classes = fit.classes;
    const auto below = [&](std::size_t label) -> double {
      if (label == 0 || label == classes.count) return label == 0 ? 0 : 1;
      return 1 / (1 + std::exp(-fit.logits->intercepts[label - 1]));
    };
    std::vector<double> cuts;
    double sum = 0;
    for (std::size_t state = 0; state + 1 < classes.shares.size(); ++state) {
      const std::size_t label = classes.of_state[state];
      sum += classes.shares[state] * (below(label + 1) - below(label));
      const double cut = std::log(std::max(sum, 1e-15) / std::max(1 - sum, 1e-15));
      cuts.push_back(cuts.empty() ? cut : std::max(cut, cuts.back() + kLeastGap));
    }
    return cuts;
  }

  std::vector<double> cuts_;
};

}  // namespace bnfastcore
