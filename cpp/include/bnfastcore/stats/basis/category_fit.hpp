// A category's regression on its parents: which terms it has, and its penalised likelihood.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "bnfastcore/stats/basis/smooth_logits.hpp"

namespace bnfastcore::detail {

/// States that too few rows have to show their own slopes share a class: if they are ordered with
/// a neighbour, and otherwise with each other. Within a class they keep their shares.
struct Classes {
  Classes(const std::vector<double>& counts, bool ordered) : of_state(counts.size()) {
    constexpr double kFewestRows = 3;
    constexpr double kLeastShare = 0.004;
    constexpr std::size_t kMostUnordered = 16;
    double total = 0;
    for (const double own : counts) total += own;
    const double enough = std::min(std::max(kFewestRows, kLeastShare * total), total / 4);
    std::vector<int> states = indices(counts.size());
    if (!ordered) sort_stably(states, [&](int a, int b) { return counts[a] > counts[b]; });
    std::vector<double> totals{0};
    double left = total;
    for (const int state : states) {
      const bool stands_alone = ordered || (totals.size() < kMostUnordered &&
                                            counts[states[totals.size() - 1]] >= enough);
      if (totals.back() >= enough && left >= enough && stands_alone) totals.push_back(0);
      of_state[state] = static_cast<int>(totals.size()) - 1;
      totals.back() += counts[state];
      left -= counts[state];
    }
    count = totals.size();
    for (const double own : totals) of_classes += own * std::log(own / total);
    // States that no row has get half a row between them.
    const auto absent = static_cast<double>(std::count(counts.begin(), counts.end(), 0.0));
    shares = counts;
    for (const int state : states) {
      if (counts[state] == 0) totals[of_state[state]] += shares[state] = 0.5 / absent;
    }
    for (const int state : states) {
      shares[state] /= totals[of_state[state]];
      log_likelihood += counts[state] * std::log(shares[state]);
    }
    parameters = static_cast<double>(counts.size() - count) - absent;
  }

  std::vector<int> of_state;
  std::size_t count;
  std::vector<double> shares;  ///< By state, within its class.
  double log_likelihood = 0;   ///< Of the states, given their classes.
  double of_classes = 0;       ///< The log-likelihood of the classes, at their overall shares.
  double parameters;           ///< Of the shares.
};

/// How closely a regression is fitted.
enum class Polish : std::uint8_t {
  kForScore,    ///< With the terms that pay, roughly.
  kLikelihood,  ///< With those terms, at the maximum likelihood.
  kShrunk,      ///< With those terms, under a weak prior.
  kSmooth,      ///< With all terms, under priors that are fitted too.
};

struct CategoryFit {
  /// Of a discrete child, or of a number: which of its point masses a row has, or else none.
  CategoryFit(const Expansion& table, int child, Span<Variable> parents, bool ordered,
              const TermCost& cost, Polish polish, const Cancellation& cancellation = {})
      : classes(counts_of(table[child], table.data().sample_size()), ordered) {
    const auto states = static_cast<double>(classes.count) + classes.parameters;
    alone_ = score =
        classes.log_likelihood + classes.of_classes - cost.per_parameter * (states - 1);
    if (classes.count < 2) return;
    const Basis& basis = table[child];
    const Column& column = column_of(table.data(), child);
    std::vector<int> labels(column.rows());
    for (std::size_t row = 0; row < labels.size(); ++row)
      labels[row] = classes.of_state[column.continuous() ? basis.grid.mass_at(column.values()[row])
                                                         : column[row]];
    logits.emplace(table, labels, classes.count, ordered);
    const Design design(table, parents, true);
    if (polish == Polish::kSmooth && !parents.empty()) {
      SmoothLogits(*logits, table, design).fit(cancellation);
      return;
    }
    const auto gain_of = [&](Logits& own) {
      const std::size_t terms = own.features.size();
      const std::vector<double> precisions(
          terms, polish == Polish::kLikelihood ? 1e-6 : Logits::kWeakPrecision);
      const double tolerance = polish == Polish::kForScore ? 0.25
                               : polish == Polish::kShrunk ? 0.02
                                                           : 1e-5;
      const std::size_t free = ordered ? 1 : classes.count - 1;
      return own.fit(precisions, tolerance, cancellation) - classes.of_classes - cost(terms, free) +
             cost(0, free);
    };
    logits->features = chosen(table, child, design, ordered, cost);
    if (logits->features.empty()) return;
    score += gain_of(*logits);
    // The curves may still be only the logistic function's bend. A search can do without knowing.
    std::vector<BasisCurve> lines = logits->features;
    remove_where(lines, [&](BasisCurve own) {
      return own.curve > 0 && table[own.variable].grid.states == 0;
    });
    if (polish == Polish::kForScore || lines.size() == logits->features.size()) return;
    Logits straight(table, labels, classes.count, ordered);
    straight.features = std::move(lines);
    if (gain_of(straight) > gain()) logits.emplace(std::move(straight));
  }

  /// Over the score without parents.
  double gain() const { return score - alone_; }
  Work work() const { return logits ? 20'000 + logits->work : 0; }

  Classes classes;
  std::optional<Logits> logits;  ///< Nothing if there is one class.
  double score = 0;

 private:
  static std::vector<double> counts_of(const Basis& basis, double total) {
    if (basis.grid.states > 0) return basis.counts;
    std::vector<double> counts(basis.counts.begin() + basis.grid.knots.size(), basis.counts.end());
    for (const double count : counts) total -= count;
    counts.push_back(std::max(total, 1e-6));
    return counts;
  }

  /// By least squares on the curves that stand for the child.
  std::vector<BasisCurve> chosen(const Expansion& table, int child, const Design& design,
                                 bool ordered, TermCost cost) const {
    const Basis& basis = table[child];
    const bool is_number = basis.grid.states == 0;
    const int responses = ordered || is_number ? 1 : basis.responses;
    std::vector<BasisCurve> all =
        design.with_child(child, is_number ? basis.scored + 1 : 0, responses);
    Sweep regression(table.moments(all), all.size());
    if (!ordered)
      cost.per_parameter *= std::max(1.0, static_cast<double>(classes.count - 1) / responses);
    // Least squares takes the bend of the logistic function for a curve, so a curve must gain more.
    cost.per_parameter += cost.sample_size * kBendPerRow;
    choose_terms(regression, design, cost);
    return features_in(regression, design);
  }

  static constexpr double kBendPerRow = 0.002;

  double alone_;
};

}  // namespace bnfastcore::detail
